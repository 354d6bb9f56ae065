//! Describes the StarRocks operator to `adopt`.

use super::CLUSTER;
use super::names::OWNER_LABEL;
use crate::model::Takeover;

pub(super) const TAKEOVER: Takeover = Takeover {
    // Any change to the resource starts `Reconcile`, which ends by setting this to its error or to nothing.
    scratch_status: Some((CLUSTER, "reason")),
    // On a warehouse's StatefulSet.
    finalizers: Some("starrocks.com"),
    label: Some((CLUSTER, OWNER_LABEL)),
    ..Takeover::under_lease("c6c79638.starrocks.com")
};
