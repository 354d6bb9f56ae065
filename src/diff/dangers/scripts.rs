//! Gives a danger that takes a person the script that its system has for it.

use std::collections::BTreeSet;

use crate::diff::Sides;
use crate::diff::clusters::ClusterId;
use crate::diff::comparison::Danger;
use crate::diff::side::Object;
use crate::formats::shell::word;
use crate::k8s::Strings;
use crate::model::Rule;
use crate::systems;

/// A resource gets each script once, with the first danger that needs it.
pub(super) fn attach(dangers: &mut [(ClusterId, Danger)], sides: &Sides<'_>) {
    let mut given = BTreeSet::new();
    for workload in sides.new.objects() {
        for (code, rule) in workload.rules() {
            let Rule::Script { name, variables } = rule else { continue };
            let cluster = ClusterId::stated_by(workload);
            let mut needing = dangers.iter_mut().filter(|(id, danger)| *id == cluster && danger.code == code);
            if let Some(((_, danger), body)) = needing.next().zip(systems::script(name))
                && danger.script.is_none()
                && given.insert((cluster.clone(), name))
            {
                danger.script = Some(script(body, &workload.id.namespace, variables));
            }
        }
    }
}

/// The script for a workload that a person must restart, whether or not the change is a danger.
pub(in crate::diff) fn restart_script(workload: &Object) -> Option<String> {
    let (by_hand, _) = workload.rules().find(|(_, rule)| **rule == Rule::RestartByHand)?;
    workload.rules().find_map(|(code, rule)| match rule {
        Rule::Script { name, variables } if code == by_hand => {
            Some(script(systems::script(name)?, &workload.id.namespace, variables))
        }
        _ => None,
    })
}

/// Facts may come from a file that anyone wrote, so a name counts only if it is a plain one.
fn script(body: &str, namespace: &str, variables: &Strings) -> String {
    let is_plain = |name: &str| body.contains(name) && name.bytes().all(|it| it.is_ascii_uppercase() || it == b'_');
    let all = variables.iter().map(|(name, value)| (name.as_str(), value.as_str())).filter(|(name, _)| is_plain(name));
    let lines = [("NAMESPACE", namespace)].into_iter().chain(all).map(|(name, it)| format!("{name}={}\n", word(it)));
    let body = body.strip_prefix("#!").and_then(|rest| rest.split_once('\n')).map_or(body, |(_, rest)| rest);
    format!("#!/usr/bin/env bash\n{}{body}", String::from_iter(lines))
}
