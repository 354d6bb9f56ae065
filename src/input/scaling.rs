//! Reads which workload an autoscaler scales.

use super::Node;
use crate::k8s::Id;

/// Returns `None` for any other object. KEDA's ScaledObject may leave out the kind.
pub(crate) fn scale_target(id: &Id, object: &Node) -> Option<Id> {
    let target = object.at(&["spec", "scaleTargetRef"]).filter(|_| id.is_autoscaler())?;
    Some(id.beside("apps", target["kind"].text().unwrap_or("Deployment"), target["name"].text()?))
}
