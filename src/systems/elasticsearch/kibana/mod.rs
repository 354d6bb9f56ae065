//! Renders a `Kibana`. Its objects' names are fixed, so a namespace has at most one.

mod deployment;
mod exposure;
mod resolve;

use k8s_openapi::api::core::v1::ServiceAccount;

use super::spec::KibanaSpec;
use super::{CLUSTER, GROUP, certificates, names};
use crate::k8s::{Strings, config_map, metadata, strings};
use crate::model::{Context, Object, Step, following};
use resolve::Kibana;
pub(super) use resolve::{ANNOTATIONS, EXPLAINED};

/// Of the Deployment, the account, the Service, the Route and the Secret for reaching Elasticsearch.
pub(super) const NAME: &str = "kibana";
pub(super) const PROXY_SECRET: &str = "kibana-proxy";
/// The Secret that OpenShift makes when the Route cannot be given our CA.
const SERVING_SECRET: &str = "kibana-serving";
const TRUSTED_CAS: &str = "kibana-trusted-ca-bundle";
pub(super) const PORT_NAME: &str = "oaproxy";

pub(super) fn render<'a>(cx: &mut Context<'a, '_>) -> Vec<Object<'a>> {
    let Some((spec, at)) = cx.spec::<KibanaSpec>() else { return Vec::new() };
    let Some(kibana) = Kibana::resolve(cx, &spec, at) else { return Vec::new() };
    if kibana.mints_certificates {
        certificates::of_kibana(cx, kibana.cluster);
    }

    // Makes the account an OAuth client that may send users back to the Route.
    let redirect =
        r#"{"kind":"OAuthRedirectReference","apiVersion":"v1","reference":{"kind":"Route","name":"kibana"}}"#;
    let mut account = ServiceAccount { metadata: kibana.cluster.metadata(NAME), ..ServiceAccount::default() };
    account.metadata.annotations =
        Some(strings([("serviceaccounts.openshift.io/oauth-redirectreference.first", redirect)]));
    let to_be_filled = strings([("config.openshift.io/inject-trusted-cabundle", "true")]);
    let trusted = config_map(metadata(TRUSTED_CAS, kibana.cluster.namespace, to_be_filled), Strings::new());

    let settings = exposure::resources(&kibana).into_iter().chain([account.into(), trusted.into()]);
    let mut objects: Vec<Object> = settings.map(|resource| Object::new(resource, Step::Config, at)).collect();
    objects.push(Object::new(deployment::of(&kibana, &spec), names::clients_step(), at));
    following(cx.input.in_namespace(GROUP, CLUSTER, kibana.cluster.namespace), objects)
}
