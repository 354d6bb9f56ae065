//! Describes the YTsaurus operator to `adopt`.

use super::CLUSTER;
use super::names::CLUSTER_LABEL;
use crate::model::Takeover;

pub(super) const TAKEOVER: Takeover = Takeover {
    label: Some((CLUSTER, CLUSTER_LABEL)),
    advice: &[
        "Make sure that no update by the operator is half done: the cluster would stay in safe mode or read-only.",
    ],
    ..Takeover::under_lease("6ab077f0.ytsaurus.tech")
};
