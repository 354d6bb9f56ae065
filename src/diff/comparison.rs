//! Holds the result of a comparison. It holds no secret, and serialises to the documented JSON.

use std::fmt;

use serde::Serialize;

use crate::model::annotations::{CONFIG_HASH, SECRET_HASH};

#[derive(Default)]
pub(crate) struct Comparison {
    /// Those that differ, by namespace and name.
    pub(super) clusters: Vec<Cluster>,
    /// How many objects are in another sync wave.
    pub(super) renumbered: usize,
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

#[cfg(feature = "cluster")]
impl Comparison {
    /// As if every resource had these codes in `offprint.dev/allow`.
    pub fn accept(&mut self, codes: &[String]) {
        let dangers = self.clusters.iter_mut().flat_map(|cluster| &mut cluster.dangers);
        dangers.for_each(|danger| danger.accepted |= codes.contains(&danger.code));
    }

    /// Drops a danger that the caller itself averts. `object` is `KIND/NAME`.
    pub fn dismiss(&mut self, code: &str, namespace: &str, object: &str) {
        for cluster in self.clusters.iter_mut().filter(|cluster| cluster.namespace == namespace) {
            cluster.dangers.retain_mut(|danger| {
                danger.objects.retain(|other| danger.code != code || other != object);
                !danger.objects.is_empty()
            });
        }
    }

    /// The codes of the dangers that nothing accepts.
    pub fn unaccepted(&self) -> std::collections::BTreeSet<&str> {
        let dangers = self.clusters.iter().flat_map(|cluster| &cluster.dangers);
        dangers.filter(|danger| !danger.accepted).map(|danger| danger.code.as_str()).collect()
    }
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
    /// Jobs that run again.
    pub jobs: Vec<Restart>,
    pub requests: Requests,
    pub dangers: Vec<Danger>,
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
    /// By `offprint.dev/allow`.
    pub accepted: bool,
}
