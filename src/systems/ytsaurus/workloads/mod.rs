//! Builds a cluster's workloads, with their Services and ConfigMaps.

mod commands;
mod containers;
mod deployments;
mod exec;
mod heaters;
mod master;
mod pod;
mod services;

use std::collections::HashSet;

use k8s_openapi::api::apps::v1::{StatefulSet, StatefulSetSpec, StatefulSetUpdateStrategy};
use k8s_openapi::api::core::v1::{PersistentVolumeClaim, PersistentVolumeClaimSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::config::{self, File, Overrides};
use super::names::{Component, Names, cell_id};
use super::resolve::Cluster;
use super::server::{Cri, Role, Server};
use super::spec::{ClaimTemplate, CriService};
use super::steps::Phase;
use super::{facts, paths, plan, procedures};
use crate::input::Place;
use crate::k8s::{self, Strings};
use crate::model::{Context, Object, Step};

pub(super) fn of<'a>(
    cx: &mut Context<'a, '_>,
    cluster: &Cluster<'a, '_>,
    overrides: &mut Overrides<'a>,
) -> Vec<Object<'a>> {
    let mut objects = Vec::new();
    // A second group of one name is reported once, and not for each of its objects.
    let mut seen = HashSet::new();
    for server in cluster.servers.iter().filter(|server| seen.insert(server.names.workload())) {
        let names = &server.names;
        let part = || procedures::part_of(cluster, server);
        let mut add = |name: String, files| {
            let map = configured(cx, overrides, names, &name, files, server.at);
            objects.push(Object { part: part(), images: images_of_jobs(cluster, server), ..map });
        };
        add(names.config_map(), config::server(cluster, server));
        if let Some(delivery) = &server.delivery {
            add(names.sidecar_config_map(pod::TIMBERTRUCK), vec![config::timbertruck(cluster, server, delivery)]);
        }
        if let Role::ExecNode(exec) = server.role
            && let Some(cri) = Cri::of(exec).filter(|cri| cri.service != CriService::None)
        {
            add(names.sidecar_config_map(exec::JOBS), config::cri(&cri));
        }
        let step = Phase::of(names.component).step();
        let services = services::of(cluster, server).into_iter();
        objects
            .extend(services.map(|service| Object { part: part(), ..Object::new(service, step.clone(), server.at) }));
        objects.push(Object {
            facts: facts::of(cluster, server),
            // The client reads it anew on each run.
            unread: vec![(names.config_map(), paths::CLIENT_FILE)],
            ..Object::new(stateful_set(cx, cluster, server), step, server.at)
        });
        if !cx.has_room_after(&mut objects) {
            break;
        }
    }
    if let Some(spec) = cluster.spec {
        objects.extend(deployments::of(cx, cluster, spec, overrides));
        objects.extend(heaters::of(cluster, spec));
    }
    objects
}

/// The images that an exec node's configs have its container runtime pull.
fn images_of_jobs(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>) -> Vec<String> {
    let Role::ExecNode(exec) = server.role else { return Vec::new() };
    let Some(cri) = Cri::of(exec) else { return Vec::new() };
    let job = cluster.common.job_image.as_deref().unwrap_or(server.image);
    [job].into_iter().chain(cri.spec.sandbox_image.as_deref()).filter(|it| !it.is_empty()).map(str::to_owned).collect()
}

pub(super) fn config_map<'a>(names: &Names<'_>, name: &str, data: Strings, at: Place<'a>) -> Object<'a> {
    Object::new(k8s::config_map(names.metadata(name), data), Step::Config, at)
}

/// A ConfigMap of files with their overrides.
fn configured<'a>(
    cx: &mut Context<'a, '_>,
    overrides: &mut Overrides<'a>,
    names: &Names<'_>,
    name: &str,
    files: Vec<File>,
    at: Place<'a>,
) -> Object<'a> {
    config_map(names, name, overrides.apply(cx, name, files), at)
}

fn stateful_set(cx: &mut Context<'_, '_>, cluster: &Cluster<'_, '_>, server: &Server<'_, '_>) -> StatefulSet {
    let names = &server.names;
    let (mut labels, mut annotations) = (names.labels(), names.base.annotations.clone());
    for settings in cluster.spec.map(|spec| &spec.pod).into_iter().chain([&server.instance.pod]) {
        labels = k8s::overlaid(labels, &settings.pod_labels);
        annotations = k8s::overlaid(annotations, &settings.pod_annotations);
    }
    if let Role::Master(master) = server.role {
        let tag = master.connection.cell_tag;
        let cell = [("ytsaurus.tech/cell-tag", tag.to_string()), ("ytsaurus.tech/cell-id", cell_id(tag))];
        labels.extend(cell.map(|(key, value)| (key.to_owned(), value)));
    }
    // The operator prepares the cluster before it restarts masters or tablet nodes. Nothing else can.
    let waits = matches!(names.component, Component::Master | Component::TabletNode)
        || cluster.spec.is_some_and(|spec| plan::is_on_delete(spec, names));
    // Left unsaid, the default brings a `rollingUpdate` with it, and a later `OnDelete` is refused beside that.
    let strategy = if waits { "OnDelete" } else { "RollingUpdate" };
    let spec = StatefulSetSpec {
        pod_management_policy: Some("Parallel".to_owned()),
        replicas: Some(server.replicas),
        selector: k8s::selector(names.selector()),
        service_name: Some(names.service()),
        template: k8s::pod::template(Some(labels), Some(annotations), pod::of(cx, cluster, server)),
        update_strategy: Some(StatefulSetUpdateStrategy { type_: Some(strategy.to_owned()), rolling_update: None }),
        volume_claim_templates: k8s::list(server.instance.volume_claim_templates.iter().map(claim)),
        ..StatefulSetSpec::default()
    };
    StatefulSet { metadata: names.metadata(&names.workload()), spec: Some(spec), status: None }
}

fn claim(template: &ClaimTemplate) -> PersistentVolumeClaim {
    let metadata = ObjectMeta {
        name: Some(template.metadata.name.clone()),
        labels: template.metadata.labels.clone(),
        annotations: template.metadata.annotations.clone(),
        ..ObjectMeta::default()
    };
    // The server adds the mode, and under server-side apply Argo CD sees that as drift.
    let volume_mode = template.spec.volume_mode.clone().or_else(|| Some("Filesystem".to_owned()));
    let spec = PersistentVolumeClaimSpec { volume_mode, ..template.spec.clone() };
    PersistentVolumeClaim { metadata, spec: Some(spec), status: None }
}
