//! Builds the ways to reach Kibana: a Service, a Route, and links in OpenShift's console.

use k8s_openapi::api::core::v1::{Service, ServicePort};

use super::resolve::Kibana;
use super::{NAME, PORT_NAME, SERVING_SECRET};
use crate::k8s::custom::openshift::{
    ApplicationMenu, ConsoleExternalLogLink, ConsoleLink, ConsoleLinkSpec, LogLinkSpec, Route, RouteSpec, RouteTarget,
    RouteTls, SERVING_CERT,
};
use crate::k8s::{Resource, Strings, metadata, service, strings};
use crate::systems::elasticsearch::names::cluster_wide;
use crate::systems::elasticsearch::services;

/// A week of one container's logs, newest first. The console fills in each `${...}`.
const POD_LOGS: &str = concat!(
    "/app/kibana#/discover?_g=(time:(from:now-1w,mode:relative,to:now))",
    "&_a=(columns:!(kubernetes.container_name,message),query:(query_string:(analyze_wildcard:!t,query:'",
    r#"kubernetes.pod_name:"${resourceName}" AND kubernetes.namespace_name:"${resourceNamespace}""#,
    r#" AND kubernetes.container_name.raw:"${containerName}"')),sort:!('@timestamp',desc))"#,
);

pub(super) fn resources(kibana: &Kibana<'_>) -> Vec<Resource> {
    let mut resources = vec![service(kibana).into(), route(kibana).into()];
    let Some(host) = kibana.host.filter(|_| kibana.is_in_console) else { return resources };
    if kibana.options.serves_kind::<ConsoleLink>() {
        let spec = ConsoleLinkSpec {
            application_menu: Some(ApplicationMenu { section: "Observability".to_owned(), image_url: None }),
            href: format!("https://{host}"),
            location: "ApplicationMenu".to_owned(),
            text: "Logging".to_owned(),
        };
        resources
            .push(ConsoleLink { spec, ..ConsoleLink::new(cluster_wide("kibana-public-url", Strings::new())) }.into());
    }
    if kibana.options.serves_kind::<ConsoleExternalLogLink>() {
        let spec = LogLinkSpec {
            href_template: format!("https://{host}{POD_LOGS}"),
            namespace_filter: None,
            text: "Show in Kibana".to_owned(),
        };
        resources
            .push(ConsoleExternalLogLink { spec, ..ConsoleExternalLogLink::new(cluster_wide(NAME, labels())) }.into());
    }
    resources
}

fn labels() -> Strings {
    strings([("component", "support"), ("logging-infra", "support"), ("provider", "openshift")])
}

fn service(kibana: &Kibana<'_>) -> Service {
    let mut metadata = metadata(NAME, kibana.cluster.namespace, strings([("logging-infra", "support")]));
    metadata.annotations = kibana.ca.is_none().then(|| strings([(SERVING_CERT, SERVING_SECRET)]));
    let port = ServicePort { name: None, ..service::port_to("", 443, PORT_NAME) };
    Service {
        metadata,
        spec: Some(services::spec(strings([("component", NAME), ("provider", "openshift")]), port)),
        status: None,
    }
}

fn route(kibana: &Kibana<'_>) -> Route {
    let tls = RouteTls {
        destination_ca_certificate: kibana.ca.clone(),
        insecure_edge_termination_policy: Some("Redirect".to_owned()),
        termination: "reencrypt".to_owned(),
        ..RouteTls::default()
    };
    let spec = RouteSpec {
        host: kibana.host.map(str::to_owned),
        tls: Some(tls),
        to: RouteTarget { kind: "Service".to_owned(), name: NAME.to_owned(), weight: None },
        ..RouteSpec::default()
    };
    Route { spec, ..Route::new(metadata(NAME, kibana.cluster.namespace, labels())) }
}
