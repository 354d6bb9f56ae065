//! Builds the parts of a pod that recur, and walks a pod's containers.

use k8s_openapi::api::core::v1::{
    ConfigMapVolumeSource, Container, ContainerPort, EmptyDirVolumeSource, EnvVar, EnvVarSource, ExecAction,
    HTTPGetAction, LifecycleHandler, ObjectFieldSelector, PersistentVolumeClaim, PersistentVolumeClaimSpec,
    PersistentVolumeClaimVolumeSource, PodSpec, PodTemplateSpec, Probe, ResourceRequirements, SecretKeySelector,
    SecretVolumeSource, TCPSocketAction, Volume, VolumeMount, VolumeResourceRequirements,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::{Strings, items, text, words};

pub(crate) fn template(labels: Option<Strings>, annotations: Option<Strings>, pod: PodSpec) -> PodTemplateSpec {
    PodTemplateSpec { metadata: Some(ObjectMeta { labels, annotations, ..ObjectMeta::default() }), spec: Some(pod) }
}

pub(crate) fn container(name: &str, image: &str) -> Container {
    Container { name: name.to_owned(), image: Some(image.to_owned()), ..Container::default() }
}

/// Init containers, then the others.
pub(crate) fn containers(pod: &PodSpec) -> impl Iterator<Item = &Container> {
    items(&pod.init_containers).iter().chain(&pod.containers)
}

pub(crate) fn containers_mut(pod: &mut PodSpec) -> impl Iterator<Item = &mut Container> {
    pod.init_containers.iter_mut().flatten().chain(&mut pod.containers)
}

/// Both requests and limits, as a quota may demand.
pub(crate) fn cpu_and_memory(requests: [&str; 2], limits: [&str; 2]) -> ResourceRequirements {
    let amounts = |[cpu, memory]: [&str; 2]| {
        Some([("cpu", cpu), ("memory", memory)].map(|(name, it)| (name.to_owned(), Quantity(it.to_owned()))).into())
    };
    ResourceRequirements { requests: amounts(requests), limits: amounts(limits), claims: None }
}

pub(crate) fn env(name: &str, value: &str) -> EnvVar {
    EnvVar { name: name.to_owned(), value: Some(value.to_owned()), value_from: None }
}

/// A variable that holds a field of the pod itself.
pub(crate) fn field_env(name: &str, field_path: &str) -> EnvVar {
    let field_ref = Some(ObjectFieldSelector { field_path: field_path.to_owned(), api_version: None });
    EnvVar {
        name: name.to_owned(),
        value: None,
        value_from: Some(EnvVarSource { field_ref, ..EnvVarSource::default() }),
    }
}

/// A variable that holds one key of a Secret.
pub(crate) fn secret_env(name: &str, secret: &str, key: &str) -> EnvVar {
    let secret_key_ref = Some(SecretKeySelector { name: secret.to_owned(), key: key.to_owned(), optional: None });
    let value_from = Some(EnvVarSource { secret_key_ref, ..EnvVarSource::default() });
    EnvVar { name: name.to_owned(), value: None, value_from }
}

pub(crate) fn tcp_port(name: &str, port: i32) -> ContainerPort {
    ContainerPort {
        name: Some(name.to_owned()),
        container_port: port,
        protocol: Some("TCP".to_owned()),
        ..ContainerPort::default()
    }
}

pub(crate) fn http_probe(path: &str, port: i32) -> Probe {
    let action =
        HTTPGetAction { path: Some(path.to_owned()), port: IntOrString::Int(port), ..HTTPGetAction::default() };
    Probe { http_get: Some(action), ..Probe::default() }
}

pub(crate) fn tcp_probe(port: i32) -> Probe {
    Probe { tcp_socket: Some(TCPSocketAction { port: IntOrString::Int(port), host: None }), ..Probe::default() }
}

/// Text for a command. The kubelet would expand its `$(NAME)`, in quotes too, and turns `$$` into `$`.
pub(crate) fn unexpanded(text: &str) -> String {
    text.replace('$', "$$")
}

pub(crate) fn exec_hook(command: &[&str]) -> LifecycleHandler {
    let command = words(command.iter().copied());
    LifecycleHandler { exec: Some(ExecAction { command }), ..LifecycleHandler::default() }
}

/// An empty `sub_path` mounts the whole volume.
pub(crate) fn mount(volume: &str, path: &str, sub_path: &str) -> VolumeMount {
    VolumeMount {
        name: volume.to_owned(),
        mount_path: path.to_owned(),
        sub_path: text(sub_path),
        ..VolumeMount::default()
    }
}

pub(crate) fn read_only(volume: &str, path: &str) -> VolumeMount {
    VolumeMount { read_only: Some(true), ..mount(volume, path, "") }
}

/// A volume that has no source yet.
pub(crate) fn volume(name: &str) -> Volume {
    Volume { name: name.to_owned(), ..Volume::default() }
}

pub(crate) fn empty_dir(name: &str) -> Volume {
    Volume { empty_dir: Some(EmptyDirVolumeSource::default()), ..volume(name) }
}

pub(crate) fn claim_volume(name: &str, claim: &str) -> Volume {
    let source = PersistentVolumeClaimVolumeSource { claim_name: claim.to_owned(), read_only: None };
    Volume { persistent_volume_claim: Some(source), ..volume(name) }
}

pub(crate) fn config_map_volume(name: &str, config_map: &str, default_mode: Option<i32>) -> Volume {
    let source =
        ConfigMapVolumeSource { name: config_map.to_owned(), default_mode, ..ConfigMapVolumeSource::default() };
    Volume { config_map: Some(source), ..volume(name) }
}

pub(crate) fn secret_volume(name: &str, secret: &str) -> Volume {
    let source = SecretVolumeSource { secret_name: Some(secret.to_owned()), ..SecretVolumeSource::default() };
    Volume { secret: Some(source), ..volume(name) }
}

/// A claim template for one node at a time. It spells out `volumeMode`: the server adds it, and
/// under server-side apply Argo CD sees that as drift.
pub(crate) fn claim_template(name: &str, class: Option<String>, size: Quantity) -> PersistentVolumeClaim {
    PersistentVolumeClaim {
        metadata: ObjectMeta { name: Some(name.to_owned()), ..ObjectMeta::default() },
        spec: Some(PersistentVolumeClaimSpec {
            access_modes: Some(vec!["ReadWriteOnce".to_owned()]),
            resources: Some(VolumeResourceRequirements {
                requests: Some([("storage".to_owned(), size)].into()),
                limits: None,
            }),
            storage_class_name: class,
            volume_mode: Some("Filesystem".to_owned()),
            ..PersistentVolumeClaimSpec::default()
        }),
        status: None,
    }
}
