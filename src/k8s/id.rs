//! Identifies an object by its group, kind, namespace and name.

use std::fmt;

use compact_str::CompactString;

use crate::diagnostic::visible;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id {
    pub group: CompactString,
    pub kind: CompactString,
    /// Empty for an object of the whole cluster.
    pub namespace: CompactString,
    pub name: CompactString,
}

impl Id {
    pub fn new(group: &str, kind: &str, namespace: &str, name: &str) -> Id {
        Id { group: group.into(), kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }

    /// Another object of the same namespace.
    pub fn beside(&self, group: &str, kind: &str, name: &str) -> Id {
        Id::new(group, kind, &self.namespace, name)
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group == group
    }

    /// `KIND/NAME`
    pub fn title(&self) -> String {
        format!("{}/{}", self.kind, self.name)
    }

    pub fn is_autoscaler(&self) -> bool {
        self.is("autoscaling", "HorizontalPodAutoscaler") || self.is("keda.sh", "ScaledObject")
    }
}

#[cfg(feature = "cluster")]
impl Id {
    /// Whether it has pods to wait for.
    pub fn is_workload(&self) -> bool {
        matches!(
            (self.group.as_str(), self.kind.as_str()),
            ("apps", "StatefulSet" | "Deployment" | "DaemonSet") | ("batch", "Job") | ("", "Pod")
        )
    }

    /// Whether it has pods, be it only now and then.
    pub fn has_pods(&self) -> bool {
        self.is_workload() || self.is("batch", "CronJob")
    }
}

/// `KIND/NAME in NAMESPACE`
impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&visible(&self.title()))?;
        if self.namespace.is_empty() { Ok(()) } else { write!(out, " in {}", visible(&self.namespace)) }
    }
}
