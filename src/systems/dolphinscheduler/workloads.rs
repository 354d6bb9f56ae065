//! Builds a server's workload: a StatefulSet where the operator makes bare pods, and else its Deployment.

use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec, StatefulSet, StatefulSetSpec};
use k8s_openapi::api::core::v1::{Container, ContainerPort, Lifecycle, PodSpec, PodTemplateSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::claims::{self, Folder};
use super::facts;
use super::names::{self, ACCOUNT, ALERT_SERVICE, HEADLESS_SERVICE, MEMBER, Role, app_label};
use super::resolve::Server;
use super::spec::{DeploymentPolicy, PodPolicy};
use crate::k8s::{self, Strings, list, pod};
use crate::model::{Context, Object};

const STOP: &str = include_str!("../../../templates/dolphinscheduler/stop.sh");

/// What the servers and the schema Job have in common.
pub(super) fn container(server: &Server<'_, '_>, name: &str, image: &str) -> Container {
    Container {
        image_pull_policy: Some("IfNotPresent".to_owned()),
        env: list(server.env.clone()),
        resources: server.policy.and_then(|policy| policy.resources.clone()),
        ..pod::container(name, image)
    }
}

pub(super) fn pod_spec(server: &Server<'_, '_>, policy: Option<&PodPolicy>, container: Container) -> PodSpec {
    PodSpec {
        containers: vec![container],
        service_account_name: Some(ACCOUNT.to_owned()),
        affinity: server.policy.and_then(|policy| policy.affinity.clone()),
        tolerations: server.policy.and_then(|policy| policy.tolerations.clone()),
        node_selector: policy.and_then(|policy| policy.node_selector.clone()),
        ..PodSpec::default()
    }
}

fn server_container(server: &Server<'_, '_>, name: &str) -> Container {
    let readiness_probe = server.has_probe.then(|| pod::tcp_probe(server.role.readiness_port()));
    Container { readiness_probe, lifecycle: stop_hook(server), ..container(server, name, &server.image) }
}

/// A server in the registry is given work until it leaves, so it must be told to stop. The others
/// get none once they are out of their Service, and keep the operator's pod if nothing else changes it.
fn stop_hook(server: &Server<'_, '_>) -> Option<Lifecycle> {
    // The pause lets the Service stop sending requests first.
    let pause = if server.role == Role::Api { "sleep 5\n" } else { "" };
    let hook = pod::exec_hook(&["/bin/bash", "-c", &format!("{pause}{STOP}")]);
    (server.joins_registry() || server.files.is_some())
        .then(|| Lifecycle { pre_stop: Some(hook), ..Lifecycle::default() })
}

fn template(server: &Server<'_, '_>, labels: Strings, annotations: Option<Strings>, pod: PodSpec) -> PodTemplateSpec {
    let mut template = pod::template(Some(labels), annotations, pod);
    if let Some(files) = &server.files {
        files.mount_in(&mut template);
    }
    template
}

pub(super) fn stateful_set<'a, 's>(
    cx: &mut Context<'a, '_>,
    server: &Server<'a, 's>,
    policy: Option<&PodPolicy>,
    lib_claim: Option<&'s str>,
) -> Object<'a> {
    let folders = claims::folders(server, lib_claim);
    folders.iter().for_each(|folder| folder.check_sharing(cx, server));
    let container = Container {
        volume_mounts: list(folders.iter().map(|folder| folder.mount.clone())),
        ..server_container(server, &server.document.name)
    };
    let pod = PodSpec { volumes: list(folders.iter().map(Folder::volume)), ..pod_spec(server, policy, container) };
    let annotations = policy.and_then(|policy| policy.annotations.clone());
    let spec = StatefulSetSpec {
        replicas: Some(server.replicas),
        selector: k8s::selector(app_label(server.role.app())),
        // The operator's subdomain, `ds-service`, names no Service, so its pods' names do not resolve.
        service_name: Some(HEADLESS_SERVICE.to_owned()),
        pod_management_policy: Some("Parallel".to_owned()),
        template: template(server, pod_labels(cx, server, policy), annotations, pod),
        ..StatefulSetSpec::default()
    };
    let metadata = names::metadata(server.role.app(), server.namespace());
    let set = StatefulSet { metadata, spec: Some(spec), status: None };
    Object { facts: facts::of_member(server, &folders), ..Object::new(set, names::servers_step(), server.at) }
}

/// The built-in labels win, as in the operator's `mergeLabels`.
fn pod_labels(cx: &mut Context<'_, '_>, server: &Server<'_, '_>, policy: Option<&PodPolicy>) -> Strings {
    let mut labels = policy.and_then(|policy| policy.labels.clone()).unwrap_or_default();
    for (key, value) in [("app", server.role.app()), ("ds-version", server.version), MEMBER] {
        if labels.insert(key.to_owned(), value.to_owned()).is_some_and(|own| own != value) {
            let at = server.policy_at().key("labels");
            cx.no_effect(at, key, "here: a built-in label has that key", "remove it, or use another key");
        }
    }
    labels
}

/// Up to 3.1 the pods equal the operator's to the letter, so that a takeover restarts none.
pub(super) fn deployment<'a>(server: &Server<'a, '_>, policy: Option<&DeploymentPolicy>, port: i32) -> Object<'a> {
    let app = server.role.app();
    let ports = list([ContainerPort { name: None, ..pod::tcp_port("", port) }]);
    let pod = PodSpec {
        // The others call the alert server by the host name in its heartbeat, which no setting changes.
        hostname: (server.role == Role::Alert && server.joins_registry()).then(|| ALERT_SERVICE.to_owned()),
        ..pod_spec(server, None, Container { ports, ..server_container(server, app) })
    };
    let spec = DeploymentSpec {
        replicas: Some(server.replicas),
        selector: k8s::selector(app_label(app)),
        template: template(server, app_label(app), None, pod),
        ..DeploymentSpec::default()
    };
    let metadata = ObjectMeta {
        labels: policy.and_then(|policy| policy.labels.clone()),
        annotations: policy.and_then(|policy| policy.annotations.clone()),
        ..names::unlabelled(&format!("{app}-deployment"), server.namespace())
    };
    let deployment = Deployment { metadata, spec: Some(spec), status: None };
    Object { facts: facts::of_server(server), ..Object::new(deployment, names::servers_step(), server.at) }
}
