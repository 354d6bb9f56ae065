//! Leaves each container one variable of each name. The kubelet lets the last one win, but
//! server-side apply rejects the whole object.

use std::collections::{HashMap, HashSet};

use k8s_openapi::api::core::v1::EnvVar;

use crate::checks::trace;
use crate::diagnostic::{Problem, codes, quoted};
use crate::k8s::pod;
use crate::model::Generated;
use crate::model::Report;

pub(super) fn keep_last_of_each_name(one: &mut Generated<'_>, report: &mut Report) {
    let Some(pod) = one.object.resource.pod_mut() else { return };
    let lost: Vec<Lost> =
        pod::containers_mut(pod).filter_map(|container| container.env.as_mut()).flat_map(thin_out).collect();
    for Lost { name, is_used } in lost {
        let span = trace::text(one, &name);
        let problem = if is_used {
            let message = format!("{} is set twice, and `$({name:.63})` needs the first value", quoted(&name));
            Problem::new(codes::DUPLICATE, span, message, "only one variable of a name can be kept: rename the first")
        } else {
            // It names no workload, so that all that are made from one line draw one warning.
            let message = format!("{} is set twice, and only the last value is kept", quoted(&name));
            Problem::new(codes::DUPLICATE_ENV, span, message, "remove this one")
        };
        report.add(one.document, problem);
    }
}

/// A variable that gave way to a different one.
struct Lost {
    name: String,
    /// A variable that stays refers to it before it is set again.
    is_used: bool,
}

fn thin_out(env: &mut Vec<EnvVar>) -> Vec<Lost> {
    let last: HashMap<&str, usize> =
        env.iter().enumerate().map(|(index, variable)| (variable.name.as_str(), index)).collect();
    if last.len() == env.len() {
        return Vec::new();
    }
    let kept: Vec<bool> =
        env.iter().enumerate().map(|(index, variable)| last[variable.name.as_str()] == index).collect();
    let mut lost = Vec::new();
    let mut seen = HashSet::new();
    for (index, variable) in
        env.iter().enumerate().filter(|(index, variable)| !kept[*index] && seen.insert(&variable.name))
    {
        let winner = last[variable.name.as_str()];
        let reference = format!("$({})", variable.name);
        let is_used = (index + 1..=winner)
            .any(|later| kept[later] && env[later].value.as_ref().is_some_and(|value| value.contains(&reference)));
        if is_used || *variable != env[winner] {
            lost.push(Lost { name: variable.name.clone(), is_used });
        }
    }
    let mut kept = kept.into_iter();
    env.retain(|_| kept.next().unwrap_or(true));
    lost
}
