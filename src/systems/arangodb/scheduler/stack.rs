//! Merges several profiles into one, as the operator's `With` methods do: each stronger profile is laid over the
//! weaker.
//!
//! The operator keeps fields in blocks, and a block is there if any of its fields is. It reads a profile
//! back from its status, so an empty list, map or plain string does not count.

use std::hash::Hash;

use k8s_openapi::api::core::v1::{
    Affinity, Lifecycle, LifecycleHandler, NodeSelector, NodeSelectorTerm, Probe, ResourceRequirements,
};

use super::lists::{append, mount_key, overlay, toleration_key, upsert};
use super::spec::{CommonPart, ContainerPart, ContainerParts, Method, PodPart, Template};
use crate::k8s::quantity::nanos;
use crate::k8s::{given, items};

/// In a `nodeSelector`, the value that removes its key.
pub(super) const REMOVED: &str = "-";
/// Required node terms multiply from one profile to the next.
pub(super) const MOST_NODE_TERMS: usize = 1000;

#[derive(Default)]
pub(super) struct Stack {
    pub pod: PodPart,
    pub containers: ContainerParts,
}

impl Stack {
    /// `None` if that makes more than [`MOST_NODE_TERMS`].
    pub fn add(&mut self, stronger: Template) -> Option<()> {
        let ContainerParts { all, containers, default } = stronger.container.unwrap_or_default();
        self.containers.all.get_or_insert_default().add(all.unwrap_or_default());
        self.containers.default.get_or_insert_default().add(default.unwrap_or_default());
        for (name, part) in containers.unwrap_or_default() {
            self.containers.containers.get_or_insert_default().entry(name).or_default().add(part);
        }
        self.pod.add(stronger.pod.unwrap_or_default())
    }
}

impl PodPart {
    pub fn sets_scheduling(&self) -> bool {
        self.node_selector.iter().flatten().next().is_some()
            || self.affinity.is_some()
            || !items(&self.tolerations).is_empty()
            || self.scheduler_name.is_some()
    }

    pub fn sets_account(&self) -> bool {
        given(&self.service_account_name).is_some() || self.automount_service_account_token.is_some()
    }

    fn add(&mut self, new: PodPart) -> Option<()> {
        let schedules = self.sets_scheduling();
        if new.sets_account() {
            self.service_account_name = new.service_account_name;
            self.automount_service_account_token = new.automount_service_account_token;
        }
        overlay(&mut self.labels, &new.labels);
        overlay(&mut self.annotations, &new.annotations);
        append(&mut self.owner_references, &new.owner_references);
        append(&mut self.image_pull_secrets, &new.image_pull_secrets);
        let has_volumes = !items(&self.volumes).is_empty();
        stacked(has_volumes, &mut self.volumes, new.volumes, |volume| volume.name.clone());
        stacked(schedules, &mut self.tolerations, new.tolerations, toleration_key);
        prefer(&mut self.scheduler_name, new.scheduler_name);
        prefer(&mut self.host_network, new.host_network);
        prefer(&mut self.host_pid, new.host_pid);
        prefer(&mut self.host_ipc, new.host_ipc);
        prefer(&mut self.share_process_namespace, new.share_process_namespace);
        prefer(&mut self.pod_security_context, new.pod_security_context);
        match self.node_selector.as_mut().filter(|old| !old.is_empty()) {
            None => self.node_selector = new.node_selector,
            Some(old) => {
                for (key, value) in new.node_selector.unwrap_or_default() {
                    drop(if value == REMOVED { old.remove(&key) } else { old.insert(key, value) });
                }
            }
        }
        if node_terms(&self.affinity).saturating_mul(node_terms(&new.affinity)) > MOST_NODE_TERMS {
            return None;
        }
        combine(&mut self.affinity, new.affinity, affinity);
        Some(())
    }
}

impl CommonPart {
    fn add(&mut self, new: CommonPart) {
        let has_variables = !(items(&self.env).is_empty() && items(&self.env_from).is_empty());
        stacked(has_variables, &mut self.env, new.env, |variable| variable.name.clone());
        append(&mut self.env_from, &new.env_from);
        stacked(!items(&self.volume_mounts).is_empty(), &mut self.volume_mounts, new.volume_mounts, mount_key);
        prefer(&mut self.security_context, new.security_context);
    }
}

impl ContainerPart {
    pub fn sets_command(&self) -> bool {
        !(items(&self.command).is_empty() && items(&self.args).is_empty())
            || given(&self.working_dir).is_some()
            || self.method.is_some()
    }

    fn add(&mut self, new: ContainerPart) {
        if new.sets_command() {
            self.args.take_if(|_| new.method != Some(Method::Append));
            append(&mut self.args, &new.args);
            (self.command, self.working_dir, self.method) = (new.command, new.working_dir, new.method);
        }
        if new.image.is_some() {
            (self.image, self.image_pull_policy) = (new.image, new.image_pull_policy);
        }
        self.common.add(new.common);
        combine(&mut self.resources, new.resources, |old, new| Some(merged_resources(raised(old), &raised(new))));
        combine(&mut self.liveness_probe, new.liveness_probe, probe);
        combine(&mut self.readiness_probe, new.readiness_probe, probe);
        combine(&mut self.startup_probe, new.startup_probe, probe);
        combine(&mut self.lifecycle, new.lifecycle, lifecycle);
        let has_ports = !items(&self.ports).is_empty();
        stacked(has_ports, &mut self.ports, new.ports, |port| port.name.clone().unwrap_or_default());
    }
}

/// The first profile to have a block keeps its list as it is, even where two items have one key.
fn stacked<T: Clone, K: Eq + Hash>(has_block: bool, old: &mut Option<Vec<T>>, new: Option<Vec<T>>, key: fn(&T) -> K) {
    if has_block { upsert(old, &new, key) } else { *old = new }
}

fn prefer<T>(old: &mut Option<T>, new: Option<T>) {
    combine(old, new, |_, new| Some(new));
}

/// Whichever is there, or what `both` makes of the two.
fn combine<T>(old: &mut Option<T>, new: Option<T>, both: impl FnOnce(T, T) -> Option<T>) {
    *old = match (old.take(), new) {
        (Some(old), Some(new)) => both(old, new),
        (old, new) => old.or(new),
    };
}

/// Each limit is raised to the request beside it, unless it is the 0 that removes it.
pub(crate) fn raised(mut resources: ResourceRequirements) -> ResourceRequirements {
    for (name, limit) in resources.limits.iter_mut().flatten() {
        let request = resources.requests.as_ref().and_then(|all| all.get(name));
        if let Some(request) = request.filter(|request| nanos(limit) != Some(0) && nanos(limit) < nanos(request)) {
            limit.clone_from(request);
        }
    }
    resources
}

/// The operator carries no `claims` over.
pub(super) fn merged_resources(mut old: ResourceRequirements, new: &ResourceRequirements) -> ResourceRequirements {
    overlay(&mut old.limits, &new.limits);
    overlay(&mut old.requests, &new.requests);
    ResourceRequirements { claims: None, ..old }
}

/// The action as a whole, and each number by itself.
fn probe(old: Probe, new: Probe) -> Option<Probe> {
    let number = |of: fn(&Probe) -> Option<i32>| [&new, &old].into_iter().filter_map(of).find(|number| *number != 0);
    let has_action = new.exec.is_some() || new.http_get.is_some() || new.tcp_socket.is_some() || new.grpc.is_some();
    Some(Probe {
        initial_delay_seconds: number(|it| it.initial_delay_seconds),
        timeout_seconds: number(|it| it.timeout_seconds),
        period_seconds: number(|it| it.period_seconds),
        success_threshold: number(|it| it.success_threshold),
        failure_threshold: number(|it| it.failure_threshold),
        termination_grace_period_seconds: new.termination_grace_period_seconds.or(old.termination_grace_period_seconds),
        ..if has_action { new } else { old }
    })
}

fn lifecycle(mut old: Lifecycle, new: Lifecycle) -> Option<Lifecycle> {
    let hook = |old, new| Some(if new == LifecycleHandler::default() { old } else { new });
    combine(&mut old.post_start, new.post_start, hook);
    combine(&mut old.pre_stop, new.pre_stop, hook);
    Some(Lifecycle { stop_signal: None, ..old })
}

fn node_terms(affinity: &Option<Affinity>) -> usize {
    let nodes = affinity.as_ref().and_then(|it| it.node_affinity.as_ref());
    let required = nodes.and_then(|it| it.required_during_scheduling_ignored_during_execution.as_ref());
    required.map_or(0, |it| it.node_selector_terms.len())
}

/// The terms of both. A part with no term is left out.
pub(crate) fn affinity(mut old: Affinity, new: Affinity) -> Option<Affinity> {
    macro_rules! to_pods {
        ($($part:ident),*) => {$(
            combine(&mut old.$part, new.$part, |mut old, new| {
                append(
                    &mut old.preferred_during_scheduling_ignored_during_execution,
                    &new.preferred_during_scheduling_ignored_during_execution,
                );
                append(
                    &mut old.required_during_scheduling_ignored_during_execution,
                    &new.required_during_scheduling_ignored_during_execution,
                );
                Some(old)
            });
            old.$part.take_if(|it| {
                items(&it.preferred_during_scheduling_ignored_during_execution).is_empty()
                    && items(&it.required_during_scheduling_ignored_during_execution).is_empty()
            });
        )*};
    }
    to_pods!(pod_affinity, pod_anti_affinity);
    combine(&mut old.node_affinity, new.node_affinity, |mut old, new| {
        append(
            &mut old.preferred_during_scheduling_ignored_during_execution,
            &new.preferred_during_scheduling_ignored_during_execution,
        );
        combine(
            &mut old.required_during_scheduling_ignored_during_execution,
            new.required_during_scheduling_ignored_during_execution,
            both_required,
        );
        Some(old)
    });
    old.node_affinity.take_if(|it| {
        let required = it.required_during_scheduling_ignored_during_execution.as_ref();
        items(&it.preferred_during_scheduling_ignored_during_execution).is_empty()
            && required.is_none_or(|it| it.node_selector_terms.is_empty())
    });
    (old != Affinity::default()).then_some(old)
}

/// Terms are alternatives, so a node satisfies both selectors if it satisfies one of their pairs of terms.
fn both_required(old: NodeSelector, new: NodeSelector) -> Option<NodeSelector> {
    let pair = |mut term: NodeSelectorTerm, other: &NodeSelectorTerm| {
        append(&mut term.match_expressions, &other.match_expressions);
        append(&mut term.match_fields, &other.match_fields);
        (term != NodeSelectorTerm::default()).then_some(term)
    };
    let terms = match (old.node_selector_terms, new.node_selector_terms) {
        (terms, none) | (none, terms) if none.is_empty() => terms,
        (old, new) => old.iter().flat_map(|term| new.iter().filter_map(|other| pair(term.clone(), other))).collect(),
    };
    (!terms.is_empty()).then_some(NodeSelector { node_selector_terms: terms })
}
