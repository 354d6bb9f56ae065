//! Holds the result of a comparison. It holds no secret, and serialises to the documented JSON.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use crate::diagnostic::{Diagnostic, choices, codes};
use crate::model::annotations::{ALLOW, CONFIG_HASH, SECRET_HASH};

#[derive(Default)]
pub(crate) struct Comparison {
    /// Those that differ, by namespace and name.
    pub(super) clusters: Vec<Cluster>,
    /// How many objects are in another sync wave.
    pub(super) renumbered: usize,
    pub(super) idle_allows: Vec<IdleAllow>,
}

/// The gravest thing that a comparison found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Same,
    Change,
    Restart,
    Danger,
}

impl Comparison {
    pub fn verdict(&self) -> Verdict {
        let of = |cluster: &Cluster| match () {
            () if cluster.dangers.iter().any(|danger| !danger.accepted) => Verdict::Danger,
            () if !cluster.restarts.is_empty() || !cluster.waiting.is_empty() => Verdict::Restart,
            () => Verdict::Change,
        };
        let least = if self.renumbered > 0 { Verdict::Change } else { Verdict::Same };
        self.clusters.iter().map(of).max().unwrap_or(least)
    }
}

impl Comparison {
    /// Accepts every danger that has one of these codes.
    pub fn accept(&mut self, codes: &[String]) {
        let dangers = self.clusters.iter_mut().flat_map(|cluster| &mut cluster.dangers);
        for danger in dangers.filter(|danger| codes.contains(&danger.code)) {
            (danger.accepted, danger.allow) = (true, None);
        }
    }

    /// `object` is `KIND/NAME`.
    #[cfg(feature = "cluster")]
    pub fn has_danger(&self, code: &str, namespace: &str, object: &str) -> bool {
        let mut dangers = self.clusters.iter().filter(|it| it.namespace == namespace).flat_map(|it| &it.dangers);
        dangers.any(|danger| danger.code == code && danger.objects.iter().any(|other| other == object))
    }

    /// Drops a danger that the caller itself averts. `object` is `KIND/NAME`.
    #[cfg(feature = "cluster")]
    pub fn dismiss(&mut self, code: &str, namespace: &str, object: &str) {
        for cluster in self.clusters.iter_mut().filter(|cluster| cluster.namespace == namespace) {
            cluster.dangers.retain_mut(|danger| {
                danger.objects.retain(|other| danger.code != code || other != object);
                !danger.objects.is_empty()
            });
        }
    }

    /// The error for the dangers that nothing accepts, if there are any. `takes_flag` says that `--allow` is at hand.
    pub fn refusal(&self, takes_flag: bool) -> Option<Diagnostic> {
        let dangers = || self.clusters.iter().flat_map(|cluster| &cluster.dangers).filter(|danger| !danger.accepted);
        let codes = Vec::from_iter(BTreeSet::from_iter(dangers().map(|danger| danger.code.as_str())));
        let words = Vec::from_iter(BTreeSet::from_iter(dangers().filter_map(|danger| danger.allow.as_deref())));
        let message = format!("the change is dangerous, and you have not accepted {}", choices(codes.iter().copied()));
        let flag = if takes_flag { format!("`--allow {}` or ", codes.join(",")) } else { String::new() };
        let (first, words) = (codes.first()?, words.join(","));
        let hint = format!("follow `offprint explain {first}`, and then add {flag}the annotation `{ALLOW}: {words}`");
        Some(Diagnostic::new(codes::DANGEROUS_CHANGE, message, hint, None))
    }
}

/// A word of `offprint.dev/allow` that accepts nothing in this change.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct IdleAllow {
    /// `KIND/NAME`
    pub resource: String,
    pub namespace: String,
    pub word: String,
    /// An earlier change added it.
    #[serde(rename = "leftOver")]
    pub is_left_over: bool,
}

/// The objects of one custom resource, or those of a namespace that belong to none.
#[derive(Default, Serialize)]
pub(super) struct Cluster {
    /// `KIND/NAME`
    pub resource: Option<String>,
    pub namespace: String,
    pub objects: Vec<ObjectChange>,
    /// In the order that they happen in.
    pub restarts: Vec<Restart>,
    /// Pods that keep their old template until a person acts.
    pub waiting: Vec<Restart>,
    /// Workloads of the user's own that read something which changes, and do not restart.
    pub stale: Vec<Restart>,
    /// Jobs that run again.
    pub jobs: Vec<Restart>,
    pub procedures: Vec<Procedure>,
    pub requests: Requests,
    pub dangers: Vec<Danger>,
}

impl Cluster {
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.dangers.is_empty() && self.procedures.is_empty() && self.stale.is_empty()
    }

    /// What a danger stands in the way of cannot be said to need no person.
    pub fn drop_dangerous_procedures(&mut self) {
        let endangered = BTreeSet::from_iter(self.dangers.iter().flat_map(|danger| &danger.objects));
        self.procedures.retain_mut(|procedure| {
            procedure.objects.retain(|object| !endangered.contains(object));
            !procedure.objects.is_empty()
        });
    }

    /// One script restarts all the workloads that wait, and a danger may already show it.
    pub fn drop_repeated_scripts(&mut self) {
        let mut shown = BTreeSet::from_iter(self.dangers.iter().filter_map(|danger| danger.script.clone()));
        for restart in &mut self.waiting {
            restart.script.take_if(|script| !shown.insert(script.clone()));
        }
    }

    /// The same one in several workloads is listed once, for them all.
    pub fn add_procedure(&mut self, new: Procedure) {
        match self.procedures.iter_mut().find(|known| (&known.name, &known.message) == (&new.name, &new.message)) {
            Some(known) if known.objects.ends_with(&new.objects) => {}
            Some(known) => known.objects.extend(new.objects),
            None => self.procedures.push(new),
        }
    }
}

/// Something that is done to the members or the data, and that needs no person.
#[derive(Serialize)]
pub(super) struct Procedure {
    pub name: String,
    /// Each as `KIND/NAME`.
    pub objects: Vec<String>,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Fate {
    Added,
    Changed,
    Removed,
    /// Left out for now, and not to be pruned.
    Kept,
}

#[derive(Serialize)]
pub(super) struct ObjectChange {
    pub kind: String,
    pub name: String,
    pub fate: Fate,
    pub changes: Vec<Change>,
}

/// One value that differs.
#[derive(Clone, PartialEq, Serialize)]
pub(super) struct Change {
    /// The config file, if `path` is a key or a line of one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub path: String,
    pub fate: Fate,
    /// Absent on the side that lacks it, and on both if the value is hidden.
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Change {
    /// A change whose values are not shown.
    pub fn hidden(path: String, fate: Fate) -> Change {
        Change { file: None, path, fate, old: None, new: None }
    }

    /// From one image of a container to another.
    pub fn is_image(&self) -> bool {
        self.fate == Fate::Changed && self.path.ends_with("].image")
    }

    /// A restart hash. It is never the cause that we give.
    pub fn is_hash(&self) -> bool {
        self.path.ends_with(CONFIG_HASH) || self.path.ends_with(SECRET_HASH)
    }

    /// A hash tells a person nothing, and guesses at a password can be tested against it.
    pub fn without_hash(&self) -> Change {
        match () {
            () if self.path.ends_with(CONFIG_HASH) => {
                Change::hidden("the configuration that its pods read".to_owned(), Fate::Changed)
            }
            () if self.path.ends_with(SECRET_HASH) => {
                Change::hidden("a Secret that its pods read".to_owned(), Fate::Changed)
            }
            () => self.clone(),
        }
    }

    /// Whether it is at `path`, or inside what is there.
    pub fn is_under(&self, path: &str) -> bool {
        self.file.is_none()
            && self.path.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[', ' ']))
    }
}

/// `fe.conf: sys_log_level INFO -> WARN`
impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(out, "{file}: ")?;
        }
        let path = &self.path;
        match (&self.old, &self.new, self.fate) {
            (Some(old), Some(new), _) => write!(out, "{path} {old} -> {new}"),
            (None, Some(new), _) => write!(out, "{path} added: {new}"),
            (Some(old), None, _) => write!(out, "{path} removed: {old}"),
            (None, None, Fate::Added) => write!(out, "{path} added"),
            (None, None, Fate::Removed | Fate::Kept) => write!(out, "{path} removed"),
            (None, None, Fate::Changed) => write!(out, "{path} changed"),
        }
    }
}

#[derive(Serialize)]
pub(super) struct Restart {
    /// `KIND/NAME`
    pub workload: String,
    pub wave: i32,
    #[serde(flatten)]
    pub pods: Option<Pods>,
    pub causes: Vec<String>,
    /// Why it waits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    /// A bash script that restarts the pods which wait.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script: Option<String>,
}

/// A number of pods, which an autoscaler leaves open between two bounds. A DaemonSet has neither.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub(super) struct Pods {
    #[serde(rename = "pods")]
    pub least: Option<i64>,
    #[serde(rename = "maxPods")]
    pub most: Option<i64>,
}

impl fmt::Display for Pods {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.least.zip(self.most) {
            None => out.write_str("a pod on each node"),
            Some((1, 1)) => out.write_str("1 pod"),
            Some((least, most)) if least == most => write!(out, "{least} pods"),
            Some((least, most)) => write!(out, "{least} to {most} pods"),
        }
    }
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Requests {
    pub cpu_millicores: Total,
    pub memory_bytes: Total,
    pub disk_bytes: Total,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Total {
    pub old: i64,
    pub new: i64,
}

#[derive(Serialize)]
pub(super) struct Danger {
    pub code: String,
    /// Each as `KIND/NAME`.
    pub objects: Vec<String>,
    /// The user's text in it is between backticks, and holds none itself.
    pub message: String,
    /// Shell commands that make this very change safely.
    pub commands: Vec<String>,
    /// The whole of what a person has to do, for bash.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script: Option<String>,
    /// By `offprint.dev/allow`.
    pub accepted: bool,
    /// If it is not, the word that would accept it.
    pub allow: Option<String>,
}
