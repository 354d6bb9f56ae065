//! Leaves a pod one entry for each pull Secret and each aliased address. An operator's plain
//! update takes them twice, and server-side apply does not.

use std::collections::{HashMap, HashSet};

use k8s_openapi::api::core::v1::HostAlias;

use crate::k8s::Resource;

pub(super) fn join(resource: &mut Resource) {
    let Some(pod) = resource.pod_mut() else { return };
    if let Some(secrets) = &mut pod.image_pull_secrets {
        let mut seen = HashSet::new();
        secrets.retain(|secret| seen.insert(secret.name.clone()));
    }
    pod.host_aliases = pod.host_aliases.take().map(one_for_each_address);
}

fn one_for_each_address(aliases: Vec<HostAlias>) -> Vec<HostAlias> {
    let mut joined: Vec<HostAlias> = Vec::new();
    let mut positions = HashMap::new();
    for alias in aliases {
        let position = *positions.entry(alias.ip.clone()).or_insert(joined.len());
        match joined.get_mut(position) {
            Some(first) => first.hostnames.get_or_insert_default().extend(alias.hostnames.unwrap_or_default()),
            None => joined.push(alias),
        }
    }
    joined
}
