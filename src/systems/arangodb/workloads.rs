//! Builds each member's Deployment, claim and Service, and each group's disruption budget. Each member has a step of
//! its own.

use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec, DeploymentStrategy};
use k8s_openapi::api::core::v1::{PodSpec, PodTemplateSpec};
use k8s_openapi::api::policy::v1::{PodDisruptionBudget, PodDisruptionBudgetSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::containers::Containers;
use super::members::Member;
use super::names::{ACTIVE_LABEL, MEMBER_LABEL, Role};
use super::resolve::{Cluster, Group};
use super::spec::Mode;
use super::{claims, exporter, marks, scheduling, services, volumes};
use crate::k8s::{metadata, selector, text};
use crate::model::{Context, Fact, Object, Part, Step};

/// Agents and DB-Servers have no readiness probe, so time alone lets one rejoin before the next stops.
const MIN_READY_SECONDS: i32 = 30;

/// The servers of `ActiveFailover` share one step, and nothing can come after it: a follower is never Ready.
pub(super) fn failover_step(cluster: &Cluster<'_>) -> Option<Step> {
    let step = || Step::named(wave_after(cluster.agents().len()), cluster.names.with(Role::Single.name()));
    (cluster.spec.mode == Mode::ActiveFailover).then(step)
}

pub(super) fn wave_after(members: usize) -> i32 {
    i32::try_from(members + 1).unwrap_or(i32::MAX)
}

/// `earlier` members come before those of the group. Each gets `facts`.
pub(super) fn objects<'a>(
    cx: &mut Context<'_, '_>,
    cluster: &Cluster<'a>,
    group: &Group<'a>,
    earlier: usize,
    facts: &[Fact],
) -> Vec<Object<'a>> {
    let containers = Containers::of(cx, cluster, group);
    let (claim, pod) = (claims::of(cx, cluster, group), scheduling::of_members(cluster, group));
    let pod_metadata = pod_metadata(cx, cluster, group);
    let shared_step = failover_step(cluster).filter(|_| group.role == Role::Single);

    let mut objects = Vec::with_capacity(3 * group.members.len() + 1);
    for (index, member) in group.members.iter().enumerate() {
        let step = shared_step.clone().unwrap_or_else(|| Step::member(wave_after(earlier + index), &member.name));
        let service = services::of_member(cluster, group, member, &containers.others);
        let part = (group.role == Role::DbServer).then_some(Part::OutlastsDrain);
        objects.push(Object { part, ..Object::new(service, Step::Config, group.at) });
        if let Some(mut claim) = claim.clone() {
            claim.metadata.name = Some(member.claim.clone());
            objects.push(Object::new(claim, step.clone(), group.at));
        }
        let [first, main] = containers.for_member(cluster, group, member);
        let spec = PodSpec {
            containers: main,
            hostname: Some(member.name.clone()),
            init_containers: Some(first),
            volumes: Some(volumes::of(cluster, group, member)),
            ..pod.clone()
        };
        let mut metadata = pod_metadata.clone();
        metadata.labels.get_or_insert_default().insert(MEMBER_LABEL.to_owned(), member.id.clone());
        let workload =
            deployment(cluster, group, member, PodTemplateSpec { metadata: Some(metadata), spec: Some(spec) });
        objects.push(Object { facts: facts.to_vec(), ..Object::new(workload, step, group.at) });
        if !cx.has_room_after(&mut objects) {
            break;
        }
    }
    objects.extend(budget(cluster, group).map(|budget| Object::new(budget, Step::Config, group.at)));
    objects
}

fn pod_metadata(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>, group: &Group<'_>) -> ObjectMeta {
    let mut labels = cluster.names.role_labels(group.role);
    labels.insert(ACTIVE_LABEL.to_owned(), "true".to_owned());
    if cluster.has_exporter() {
        labels.extend(cluster.names.exporter_labels());
    }
    let annotations = exporter::annotations(cluster, group);
    marks::of_pod(cx, cluster, group, ObjectMeta { labels: Some(labels), annotations, ..ObjectMeta::default() })
}

/// Not a StatefulSet, which would overwrite the host name by which the agency knows the member.
fn deployment(cluster: &Cluster<'_>, group: &Group<'_>, member: &Member, template: PodTemplateSpec) -> Deployment {
    let labels = cluster.names.member_labels(group.role, &member.id);
    let spec = DeploymentSpec {
        min_ready_seconds: (!group.role.serves_clients()).then_some(MIN_READY_SECONDS),
        replicas: Some(1),
        selector: selector(labels.clone()),
        strategy: Some(DeploymentStrategy { type_: text("Recreate"), rolling_update: None }),
        template,
        ..DeploymentSpec::default()
    };
    Deployment { metadata: metadata(&member.name, cluster.names.namespace, labels), spec: Some(spec), status: None }
}

fn budget(cluster: &Cluster<'_>, group: &Group<'_>) -> Option<PodDisruptionBudget> {
    if !cluster.is_production() || cluster.spec.mode != Mode::Cluster {
        return None;
    }
    let all_but_one = i32::try_from(group.members.len()).ok()? - 1;
    let least = if group.role == Role::Coordinator { all_but_one.min(2) } else { all_but_one };
    let spec = PodDisruptionBudgetSpec {
        min_available: Some(IntOrString::Int(least)),
        selector: Some(selector(cluster.names.role_labels(group.role))),
        ..PodDisruptionBudgetSpec::default()
    };
    let metadata = cluster.names.metadata(cluster.names.with(&format!("{}-pdb", group.role.name())));
    Some(PodDisruptionBudget { metadata: marks::shared(cluster, metadata), spec: Some(spec), status: None })
}
