//! Resolves `indexManagement` into series of indices, each with its policy. The operator drops a policy or mapping that
//! is wrong without a word; here each is an error.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::codes;
use super::names::Names;
use super::spec::{self, IndexManagement, Mapping};
use super::time::Time;
use crate::diagnostic::{Problem, Span, choices, codes as shared, quoted, suggestion};
use crate::input::Place;
use crate::input::limits::Limit;
use crate::k8s::names::{CRON_JOB_NAME, Rule};
use crate::k8s::{given, items};
use crate::model::Context;

/// Elasticsearch takes 255 bytes, and we add up to 8.
const ALIAS: Rule = Rule {
    accepts: |name| {
        (1..=247).contains(&name.len())
            && !name.starts_with(['_', '-', '+'])
            && !matches!(name, "." | "..")
            && !name.contains(|c: char| c.is_whitespace() || c.is_control() || r#"\/*?"<>|,#:"#.contains(c))
    },
    hint: r#"use no space and none of `\/*?"<>|,#:`, and do not start with `_`, `-` or `+`"#,
};
const INDEX: Rule = Rule {
    accepts: |name| (ALIAS.accepts)(name) && !name.contains(char::is_uppercase),
    hint: r#"use lower case, no space and none of `\/*?"<>|,#:`, and do not start with `_`, `-` or `+`"#,
};

pub(super) struct Series<'a> {
    pub at: Place<'a>,
    pub name: String,
    pub aliases: BTreeSet<String>,
    /// `None` if nothing is to run.
    pub policy: Option<Policy>,
}

#[derive(Clone)]
pub(super) struct Policy {
    pub schedule: String,
    /// The write index's greatest age.
    pub rollover: Option<Time>,
    pub delete: Option<Delete>,
}

#[derive(Clone)]
pub(super) struct Delete {
    pub min_age: Time,
    /// 0 is off.
    pub disk_percent: u64,
    pub prune: Option<Prune>,
}

#[derive(Clone)]
pub(super) struct Prune {
    pub schedule: String,
    /// By the start of a namespace's name. `None` is the script's default.
    pub ages: BTreeMap<String, Option<Time>>,
}

impl Series<'_> {
    pub fn cron_job(&self, names: Names<'_>) -> String {
        names.with(&format!("im-{}", self.name))
    }

    pub fn prune_job(&self, names: Names<'_>) -> String {
        names.with(&format!("im-prune-{}", self.name))
    }
}

/// `None` if it lists nothing, which is the same as leaving it out.
pub(super) fn resolve<'a>(
    cx: &mut Context<'a, '_>,
    names: Names<'_>,
    spec: &IndexManagement,
    at: Place<'a>,
) -> Option<Vec<Series<'a>>> {
    let (listed, mappings) = (items(&spec.policies), items(&spec.mappings));
    if let Some(limit) = Limit::of_members(cx.document, mappings.len()) {
        cx.add(limit.passed(at.key("mappings").span));
        return None;
    }
    if listed.is_empty() && mappings.is_empty() {
        return None;
    }
    let used: HashSet<&str> = mappings.iter().map(|mapping| mapping.policy_ref.as_str()).collect();
    let (mut policies, mut seen) = (BTreeMap::new(), BTreeMap::new());
    for (index, it) in listed.iter().enumerate() {
        let at = at.key("policies").index(index);
        is_first(cx, "policy", &it.name, at.key("name"), &mut seen);
        policies.insert(it.name.as_str(), policy(cx, it, used.contains(it.name.as_str()), at));
    }

    let (mut all, mut seen) = (Vec::new(), BTreeMap::new());
    for (index, mapping) in mappings.iter().enumerate() {
        let at = at.key("mappings").index(index);
        let policy = policies.get(mapping.policy_ref.as_str()).cloned().unwrap_or_else(|| {
            let hint = match suggestion(&mapping.policy_ref, policies.keys().copied()) {
                Some(hint) => hint,
                None if policies.is_empty() => "add it under `policies`".to_owned(),
                None => format!("use {}", choices(policies.keys().copied().take(8))),
            };
            let message = format!("`policyRef` names no policy: there is no {}", quoted(&mapping.policy_ref));
            cx.flag(shared::MISSING_REFERENCE, at.key("policyRef"), message, hint);
            None
        });
        let aliases = items(&mapping.aliases).iter().chain([&mapping.name]).cloned().collect();
        let series = Series { at, name: mapping.name.clone(), aliases, policy };
        check_aliases(cx, mapping, at);
        if is_first(cx, "mapping", &mapping.name, at.key("name"), &mut seen) && is_named_well(cx, names, &series) {
            all.push(series);
        }
    }
    warn_of_overlaps(cx, &all);
    Some(all)
}

fn is_first<'n>(
    cx: &mut Context<'_, '_>,
    what: &str,
    name: &'n str,
    at: Place<'_>,
    seen: &mut BTreeMap<&'n str, Span>,
) -> bool {
    if name.trim().is_empty() {
        cx.flag(shared::INVALID_NAME, at, format!("this {what} has an empty `name`"), "give it one");
        return false;
    }
    let other = seen.insert(name, at.span);
    if let Some(other) = other {
        let message = format!("there is already a {what} named {}", quoted(name));
        cx.add(Problem::new(shared::DUPLICATE, at.span, message, "rename or remove one").also(other, "the other one"));
    }
    other.is_none()
}

fn policy(cx: &mut Context<'_, '_>, spec: &spec::Policy, is_used: bool, at: Place<'_>) -> Option<Policy> {
    let phases = at.key("phases");
    let interval = Time::read(cx, &spec.poll_interval, at, "pollInterval");
    let rollover = spec.phases.hot.as_ref().and_then(|hot| {
        let actions = phases.key("hot").key("actions");
        let Some(rollover) = hot.actions.as_ref().and_then(|actions| actions.rollover.as_ref()) else {
            let hint = "add `actions: {rollover: {maxAge: 8h}}`, or remove `hot`";
            cx.flag(shared::MISSING_FIELD, actions, "`hot` has no `actions.rollover.maxAge`", hint);
            return None;
        };
        Time::read(cx, &rollover.max_age, actions.key("rollover"), "maxAge")
    });
    let delete = spec.phases.delete.as_ref().and_then(|it| delete(cx, it, is_used, phases.key("delete")));
    let has_phases = spec.phases.hot.is_some() || spec.phases.delete.is_some();
    if !is_used {
        let message = format!("the policy {} has no effect: no mapping refers to it", quoted(&spec.name));
        cx.flag(shared::NO_EFFECT, at.key("name"), message, "name it in a mapping's `policyRef`, or remove it");
    } else if !has_phases {
        cx.no_effect(
            at,
            "pollInterval",
            "without a phase, so the index grows forever",
            "add a `hot` and a `delete` phase",
        );
    }
    let schedule = interval.filter(|_| is_used && has_phases)?.schedule(cx, at, "pollInterval")?;
    Some(Policy { schedule, rollover, delete })
}

fn delete(cx: &mut Context<'_, '_>, spec: &spec::DeletePhase, is_used: bool, at: Place<'_>) -> Option<Delete> {
    const INTERVAL: &str = "pruneNamespacesInterval";
    let min_age = Time::read(cx, &spec.min_age, at, "minAge");
    let percent = spec.disk_threshold_percent.unwrap_or(0);
    let disk_percent = u64::try_from(percent).ok().filter(|percent| *percent <= 100).unwrap_or_else(|| {
        let message = format!("`diskThresholdPercent` cannot be {percent}");
        cx.flag(shared::INVALID_VALUE, at.key("diskThresholdPercent"), message, "use 1 to 100, or 0 for no threshold");
        0
    });
    let interval = given(&spec.prune_namespaces_interval).map(|text| Time::read(cx, text, at, INTERVAL));
    let prune = match (&spec.namespaces, interval) {
        (None, _) => {
            cx.no_effect(at, INTERVAL, "without `namespaceSpec`", "list the namespaces to prune, or remove it");
            None
        }
        (Some(_), None) => {
            let message = format!("`namespaceSpec` needs `{INTERVAL}`");
            cx.flag(
                shared::MISSING_FIELD,
                at.key("namespaceSpec"),
                message,
                format!("add `{INTERVAL}: 30m` beside it"),
            );
            None
        }
        (Some(namespaces), Some(interval)) => {
            let ages = pruned_ages(cx, namespaces, at.key("namespaceSpec"));
            let schedule = interval.filter(|_| is_used).and_then(|it| it.schedule(cx, at, INTERVAL));
            schedule.map(|schedule| Prune { schedule, ages })
        }
    };
    Some(Delete { min_age: min_age?, disk_percent, prune })
}

fn pruned_ages(
    cx: &mut Context<'_, '_>,
    listed: &[spec::PrunedNamespace],
    at: Place<'_>,
) -> BTreeMap<String, Option<Time>> {
    let mut ages = BTreeMap::new();
    // From the end: of two entries for a namespace, the last counts.
    for (index, it) in listed.iter().enumerate().rev() {
        let (at, prefix) = (at.index(index), it.namespace.as_str());
        let age = given(&it.min_age).and_then(|text| Time::read(cx, text, at, "minAge"));
        let hint = "write a prefix with no `*`: `ci-` matches every namespace that starts with `ci-`";
        let mut flag = |code, message: String, hint| cx.flag(code, at.key("namespace"), message, hint);
        if prefix.is_empty() {
            flag(shared::INVALID_VALUE, "an empty `namespace` would prune every namespace".to_owned(), hint);
        } else if prefix.contains('$') {
            // Kubernetes would expand `$(NAME)` in the variable that carries it.
            flag(shared::INVALID_VALUE, format!("`namespace` cannot be {}", quoted(prefix)), hint);
        } else if ages.contains_key(prefix) {
            flag(
                shared::NO_EFFECT,
                format!("this entry has no effect: {} is listed again", quoted(prefix)),
                "remove one",
            );
        } else {
            if !prefix.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-') {
                flag(
                    shared::NO_EFFECT,
                    format!("this entry has no effect: no namespace starts with {}", quoted(prefix)),
                    hint,
                );
            }
            ages.insert(prefix.to_owned(), age);
        }
    }
    ages
}

fn is_named_well(cx: &mut Context<'_, '_>, names: Names<'_>, series: &Series<'_>) -> bool {
    let longest_job =
        series.policy.as_ref().map(|policy| match policy.delete.as_ref().and_then(|it| it.prune.as_ref()) {
            Some(_) => series.prune_job(names),
            None => series.cron_job(names),
        });
    let (message, hint) = match longest_job {
        _ if !(INDEX.accepts)(&series.name) => {
            (format!("an index cannot be named {}", quoted(&series.name)), INDEX.hint)
        }
        Some(job) if !(CRON_JOB_NAME.accepts)(&job) => {
            (format!("this mapping makes the name {}", quoted(&job)), CRON_JOB_NAME.hint)
        }
        _ => return true,
    };
    cx.flag(shared::INVALID_NAME, series.at.key("name"), message, hint);
    false
}

fn check_aliases(cx: &mut Context<'_, '_>, mapping: &Mapping, at: Place<'_>) {
    for (index, alias) in items(&mapping.aliases).iter().enumerate() {
        let hint = match alias {
            _ if !(ALIAS.accepts)(alias) => ALIAS.hint,
            _ if alias.ends_with("-write") => {
                "use another ending: the CronJobs roll over and delete the indices of `-write` aliases"
            }
            _ => continue,
        };
        cx.flag(
            shared::INVALID_NAME,
            at.key("aliases").index(index),
            format!("an alias cannot be named {}", quoted(alias)),
            hint,
        );
    }
}

/// A mapping's template and policy apply to every series whose name starts with its own.
fn warn_of_overlaps(cx: &mut Context<'_, '_>, all: &[Series<'_>]) {
    for series in all {
        if let Some(wider) = all.iter().find(|other| other.name != series.name && series.name.starts_with(&other.name))
        {
            let message = format!(
                "the policy and aliases of {} also apply to the indices of {}",
                quoted(&wider.name),
                quoted(&series.name)
            );
            let hint = "the shorter retention would win: rename one, so that neither name starts with the other";
            let problem = Problem::new(codes::OVERLAPPING_MAPPINGS, series.at.key("name").span, message, hint);
            cx.add(problem.also(wider.at.key("name").span, "matches every name with this prefix"));
        }
    }
}
