//! Builds Kibana's Deployment, in which it listens on localhost behind a proxy that logs users in.

use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec};
use k8s_openapi::api::core::v1::{Container, EnvVar, EnvVarSource, KeyToPath, PodSpec, ResourceFieldSelector};

use super::resolve::Kibana;
use super::{NAME, PORT_NAME, PROXY_SECRET, SERVING_SECRET, TRUSTED_CAS};
use crate::k8s::pod::{config_map_volume, env, read_only, secret_volume, tcp_port, template};
use crate::k8s::{list, metadata, selector, strings, words};
use crate::systems::elasticsearch::names::{KIBANA_IMAGE, OAUTH_PROXY_IMAGE, REST_PORT};
use crate::systems::elasticsearch::spec::KibanaSpec;
use crate::systems::elasticsearch::{pod, resources};

const PROXY: &str = "kibana-proxy";
const PROXY_PORT: i32 = 3000;
const ACCOUNT_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

pub(super) fn of(kibana: &Kibana<'_>, spec: &KibanaSpec) -> Deployment {
    let labels = strings([("component", NAME), ("logging-infra", NAME), ("provider", "openshift")]);
    let mut trusted = config_map_volume(TRUSTED_CAS, TRUSTED_CAS, None);
    trusted.config_map.get_or_insert_default().items =
        list([KeyToPath { key: "ca-bundle.crt".to_owned(), path: "tls-ca-bundle.pem".to_owned(), mode: None }]);
    let serving = kibana.ca.is_none().then(|| secret_volume(SERVING_SECRET, SERVING_SECRET));
    let pod = PodSpec {
        affinity: Some(pod::apart_from([("logging-infra", NAME)])),
        containers: vec![server(kibana, spec), proxy(kibana, spec)],
        volumes: list(
            [secret_volume(NAME, NAME), secret_volume(PROXY_SECRET, PROXY_SECRET), trusted].into_iter().chain(serving),
        ),
        ..pod::spec(NAME, spec.node_selector.clone(), spec.tolerations.clone())
    };
    Deployment {
        metadata: metadata(NAME, kibana.cluster.namespace, labels.clone()),
        spec: Some(DeploymentSpec {
            replicas: Some(spec.replicas.unwrap_or(0)),
            selector: selector(labels.clone()),
            template: template(Some(labels), None, pod),
            ..DeploymentSpec::default()
        }),
        status: None,
    }
}

fn server(kibana: &Kibana<'_>, spec: &KibanaSpec) -> Container {
    let hosts = format!(r#"["https://{}:{REST_PORT}"]"#, kibana.cluster.host(kibana.cluster.cluster));
    let resources = spec.resources.clone().unwrap_or_else(|| resources::modest("736Mi", true));
    Container {
        env: list([env("ELASTICSEARCH_HOSTS", &hosts), memory_limit("KIBANA_MEMORY_LIMIT", NAME)]),
        readiness_probe: Some(pod::readiness(&["/usr/share/kibana/probe/readiness.sh"], 5, 4)),
        volume_mounts: list([read_only(NAME, "/etc/kibana/keys")]),
        ..pod::container(NAME, KIBANA_IMAGE.of(kibana.options), resources)
    }
}

fn proxy(kibana: &Kibana<'_>, spec: &KibanaSpec) -> Container {
    let mut mounts =
        vec![read_only(PROXY_SECRET, "/secret"), read_only(TRUSTED_CAS, "/etc/pki/ca-trust/extracted/pem/")];
    // A Route with no CA trusts only OpenShift's own certificates for Services.
    let (certificate, key) = if kibana.ca.is_some() {
        ("/secret/server-cert", "/secret/server-key")
    } else {
        mounts.push(read_only(SERVING_SECRET, "/serving"));
        ("/serving/tls.crt", "/serving/tls.key")
    };
    let proxies = kibana.proxies.iter().flat_map(|(name, value)| [env(name, value), env(&name.to_lowercase(), value)]);
    let resources = spec.proxy.as_ref().and_then(|proxy| proxy.resources.clone());
    Container {
        args: words([
            &format!("--upstream-ca={ACCOUNT_PATH}/ca.crt"),
            &format!("--https-address=:{PROXY_PORT}"),
            "-provider=openshift",
            &format!("-client-id=system:serviceaccount:{}:{NAME}", kibana.cluster.namespace),
            &format!("-client-secret-file={ACCOUNT_PATH}/token"),
            "-cookie-secret-file=/secret/session-secret",
            &format!("-cookie-expire={}", kibana.cookie_expire),
            "-skip-provider-button",
            "-skip-auth-regex=^/api/status$",
            "-upstream=http://localhost:5601",
            "-scope=user:info user:check-access user:list-projects",
            &format!("--tls-cert={certificate}"),
            &format!("-tls-key={key}"),
            "-pass-access-token",
        ]),
        env: list(
            [env("OAP_DEBUG", "false"), memory_limit("OCP_AUTH_PROXY_MEMORY_LIMIT", PROXY)].into_iter().chain(proxies),
        ),
        ports: list([tcp_port(PORT_NAME, PROXY_PORT)]),
        volume_mounts: Some(mounts),
        ..pod::container(
            PROXY,
            OAUTH_PROXY_IMAGE.of(kibana.options),
            resources.unwrap_or_else(|| resources::modest("256Mi", true)),
        )
    }
}

fn memory_limit(variable: &str, container: &str) -> EnvVar {
    let field = ResourceFieldSelector {
        container_name: Some(container.to_owned()),
        resource: "limits.memory".to_owned(),
        divisor: None,
    };
    let source = EnvVarSource { resource_field_ref: Some(field), ..EnvVarSource::default() };
    EnvVar { name: variable.to_owned(), value: None, value_from: Some(source) }
}
