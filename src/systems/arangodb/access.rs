//! Settles who can reach the database and log in: root's password from `bootstrap`, and the Service for the outside.

use k8s_openapi::api::core::v1::EnvVar;

use super::names::DEPLOYMENT_LABEL;
use super::resolve::{Cluster, Group};
use super::secrets::PASSWORD;
use super::spec::Exposure;
use super::{codes, procedures};
use crate::diagnostic::quoted;
use crate::input::{Input, Store};
use crate::k8s::pod::secret_env;
use crate::k8s::service::PUBLIC_TYPES;
use crate::model::{Context, Fact, Lookup, Procedure, Rule, annotations};

pub(super) const VARIABLE: &str = "ARANGODB_DEFAULT_ROOT_PASSWORD";

/// The operator sets the password over HTTP. arangod can read it when it creates the user.
pub(super) fn password_variable(cluster: &Cluster<'_>, group: &Group<'_>) -> Option<EnvVar> {
    let secret = cluster.root_password.as_ref().filter(|_| group.role.serves_clients())?;
    Some(secret_env(VARIABLE, secret, PASSWORD))
}

pub(super) struct Access {
    /// The `type` of the Service for clients outside Kubernetes, if there is one.
    pub service_type: Option<&'static str>,
    /// For the members that clients reach.
    pub facts: Vec<Fact>,
}

impl Access {
    /// Warns if anyone who reaches the database can log in as root.
    pub fn settle(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>) -> Access {
        let mut service_type = match cluster.spec.external_access.type_ {
            Exposure::Auto | Exposure::LoadBalancer => Some("LoadBalancer"),
            Exposure::NodePort => Some("NodePort"),
            Exposure::None | Exposure::Managed => None,
        };
        let mut password = Fact::credential(codes::ROOT_PASSWORD, "root's password", Lookup::variable(VARIABLE));
        if procedures::sets_password(cluster) {
            password = password.covered_by(Procedure::Password, "sets root's new password in the database");
        }
        let mut facts = vec![password];
        let (how, at, remedy) = if cluster.jwt.is_none() {
            ("authentication is off", cluster.at.key("auth").key("jwtSecretName"), "remove `auth.jwtSecretName: None`")
        } else if is_empty(cx.input, cluster) {
            let at = cluster.at.key("bootstrap").key("passwordSecretNames").key("root");
            let remedy = "set `bootstrap: {passwordSecretNames: {root: Auto}}` and run `offprint secrets`";
            ("root's password is empty", at, remedy)
        } else {
            return Access { service_type, facts };
        };

        // The operator's default is a load balancer, whether or not there is a password.
        let is_withheld = !asks_for_access(cluster) && !annotations::allows(cx.document, codes::OPEN_DATABASE);
        service_type = service_type.filter(|_| !is_withheld);
        let ours = service_type.map(|kind| (kind, cluster.names.with("ea")));
        if let Some((kind, service)) = ours.or_else(|| given_service(cx.input, cluster)) {
            let (name, service) = (quoted(cluster.names.deployment), quoted(&service));
            let message = format!(
                "ANYONE CAN LOG IN to {name} as root: {how}, and the {kind} Service {service} opens it to the outside"
            );
            let hint = format!("{remedy}; or keep the database private with `externalAccess: {{type: None}}`");
            cx.flag(codes::OPEN_DATABASE, at, message, hint);
        } else if is_withheld {
            let message =
                format!("{how}, so any pod that reaches the database can log in; the load balancer is left out");
            cx.flag(codes::EMPTY_PASSWORD, at, message, remedy);
        } else if cluster.jwt.is_some() {
            let message = format!("{how}, so any pod that reaches the database can log in");
            cx.flag(codes::EMPTY_PASSWORD, at, message, remedy);
        }
        let open = Rule::NoLogin { how, types: PUBLIC_TYPES.to_vec(), services: Vec::new() };
        facts.push(Fact::new(codes::OPEN_DATABASE, open));
        facts.push(Fact::new(codes::EMPTY_PASSWORD, Rule::Unprotected { how, is_public: false }));
        Access { service_type, facts }
    }
}

/// Whether the spec says anything of the Service for the outside.
fn asks_for_access(cluster: &Cluster<'_>) -> bool {
    let is_set = |key: &&str| cluster.at.key("externalAccess").key(key).node.is_some_and(|node| !node.is_blank());
    ["type", "nodePort", "loadBalancerIP", "loadBalancerSourceRanges"].iter().any(is_set)
}

fn is_empty(input: &Input, cluster: &Cluster<'_>) -> bool {
    let Some(secret) = &cluster.root_password else {
        let mut own = cluster.serving().spec.envs.iter();
        return !own.any(|it| it.name == VARIABLE && it.value.as_ref().is_some_and(|value| !value.is_empty()));
    };
    let data = input.data(Store::Secret, cluster.names.namespace, secret);
    data.is_some_and(|data| data.values.get(PASSWORD).is_some_and(|password| password.is_empty()))
}

/// The type and name of a Service of the input that leads in from outside.
fn given_service<'a>(input: &'a Input, cluster: &Cluster<'_>) -> Option<(&'a str, String)> {
    input.in_namespace("", "Service", cluster.names.namespace).iter().find_map(|service| {
        let kind = service.root.text_at(&["spec", "type"]).filter(|it| PUBLIC_TYPES.contains(it))?;
        let leads_here = service.root.text_at(&["spec", "selector", DEPLOYMENT_LABEL])? == cluster.names.deployment;
        leads_here.then(|| (kind, service.name.to_string()))
    })
}
