//! Builds image heaters. These DaemonSets sleep in a component's images on each node that it may run on, so that the
//! images are there before its pods restart.

use k8s_openapi::api::apps::v1::{DaemonSet, DaemonSetSpec, DaemonSetUpdateStrategy, RollingUpdateDaemonSet};
use k8s_openapi::api::core::v1::{Affinity, Container, PodSpec, ResourceRequirements, SecurityContext};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::master::UPLOADER;
use super::pod::TIMBERTRUCK;
use crate::input::Place;
use crate::k8s;
use crate::k8s::pod::{container, template};
use crate::k8s::words;
use crate::model::Object;
use crate::systems::ytsaurus::names::Component;
use crate::systems::ytsaurus::plan;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::spec::{PodSettings, YtsaurusSpec};
use crate::systems::ytsaurus::steps::Phase;

struct Heater<'a> {
    /// The short names of the components that it serves, in order. It is named for the first.
    targets: Vec<String>,
    at: Place<'a>,
    concurrency: i32,
    pod: PodSpec,
}

pub(super) fn of<'a>(cluster: &Cluster<'a, '_>, spec: &YtsaurusSpec) -> Vec<Object<'a>> {
    let mut heaters = one_for_each(cluster, spec);
    heaters.sort_by_cached_key(|heater| cluster.naming.of(Component::ImageHeater, &heater.targets[0]).workload());
    let mut distinct: Vec<Heater> = Vec::new();
    for heater in heaters {
        match distinct.iter_mut().find(|other| other.concurrency == heater.concurrency && other.pod == heater.pod) {
            Some(same) => same.targets.extend(heater.targets),
            None => distinct.push(heater),
        }
    }
    distinct.into_iter().map(|heater| daemon_set(cluster, heater)).collect()
}

fn one_for_each<'a>(cluster: &Cluster<'a, '_>, spec: &YtsaurusSpec) -> Vec<Heater<'a>> {
    let placed = |own: &PodSettings, fallback, containers| PodSpec {
        automount_service_account_token: Some(false),
        containers,
        enable_service_links: Some(false),
        image_pull_secrets: spec.common.image_pull_secrets.clone(),
        node_selector: own.node_selector_or(fallback),
        termination_grace_period_seconds: Some(0),
        tolerations: own.tolerations_or(fallback),
        ..PodSpec::default()
    };
    let mut heaters = Vec::new();
    let mut add = |target: String, at, pod: &dyn Fn() -> PodSpec| {
        if let Some(concurrency) = plan::heating(spec, &target) {
            heaters.push(Heater { targets: vec![target], at, concurrency, pod: pod() });
        }
    };
    for server in &cluster.servers {
        add(server.names.workload(), server.at, &|| {
            let timbertruck = server.delivery.as_ref().map(|delivery| delivery.image);
            let images =
                [(UPLOADER, server.uploader_image()), ("image", Some(server.image)), (TIMBERTRUCK, timbertruck)];
            let containers = images.into_iter().filter_map(|(name, image)| Some(sleeper(name, image?))).collect();
            let nodes = server.instance.affinity.as_ref().and_then(|affinity| affinity.node_affinity.clone());
            let affinity = nodes.map(|nodes| Affinity { node_affinity: Some(nodes), ..Affinity::default() });
            PodSpec { affinity, ..placed(&server.instance.pod, Some(&spec.pod), containers) }
        });
    }
    let ui = spec.ui.as_ref().map(|it| (Component::Ui, "ui", &it.pod, it.image_in(spec)));
    let strawberry =
        spec.strawberry.as_ref().map(|it| (Component::Strawberry, "strawberry", &it.pod, it.image_in(spec)));
    for (component, key, settings, image) in ui.into_iter().chain(strawberry) {
        let pod = || placed(settings, None, vec![sleeper("image", image)]);
        add(cluster.names(component).workload(), cluster.at.key(key), &pod);
    }
    heaters
}

fn sleeper(name: &str, image: &str) -> Container {
    let amounts = |cpu: &str, memory: &str| {
        Some([("cpu", cpu), ("memory", memory)].map(|(name, it)| (name.to_owned(), Quantity(it.to_owned()))).into())
    };
    let security = SecurityContext {
        allow_privilege_escalation: Some(false),
        privileged: Some(false),
        read_only_root_filesystem: Some(true),
        run_as_group: Some(1000),
        run_as_non_root: Some(true),
        run_as_user: Some(1000),
        ..SecurityContext::default()
    };
    let resources = ResourceRequirements { requests: amounts("0", "0"), limits: amounts("100m", "32Mi"), claims: None };
    Container {
        command: words(["sleep", "inf"]),
        image_pull_policy: Some("Always".to_owned()),
        resources: Some(resources),
        security_context: Some(security),
        ..container(name, image)
    }
}

fn daemon_set<'a>(cluster: &Cluster<'_, '_>, mut heater: Heater<'a>) -> Object<'a> {
    let names = cluster.naming.of(Component::ImageHeater, &heater.targets[0]);
    let mut labels = names.labels();
    labels.insert("ytsaurus.tech/image-heater".to_owned(), names.group.clone());
    let mut metadata = names.metadata(&names.workload());
    metadata.labels = Some(labels.clone());
    heater.targets.sort();
    let annotations = metadata.annotations.get_or_insert_default();
    annotations.insert("ytsaurus.tech/image-heater-targets".to_owned(), heater.targets.join(" "));
    let rolling = RollingUpdateDaemonSet {
        max_unavailable: Some(IntOrString::Int(heater.concurrency)),
        max_surge: Some(IntOrString::Int(0)),
    };
    let spec = DaemonSetSpec {
        selector: k8s::selector(names.selector()),
        template: template(Some(labels), names.annotations(), heater.pod),
        update_strategy: Some(DaemonSetUpdateStrategy {
            type_: Some("RollingUpdate".to_owned()),
            rolling_update: Some(rolling),
        }),
        ..DaemonSetSpec::default()
    };
    Object::new(DaemonSet { metadata, spec: Some(spec), status: None }, Phase::ImageHeaters.step(), heater.at)
}
