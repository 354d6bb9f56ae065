//! What the cluster commands add to an object's identity.

use std::fmt;

use crate::diagnostic::visible;
pub(crate) use crate::k8s::Id;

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
