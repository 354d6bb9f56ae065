//! Describes the DolphinScheduler operator to `adopt`.

use crate::model::Takeover;

pub(super) const TAKEOVER: Takeover = Takeover {
    finalizers: Some("github.com.apache.dolphinscheduler-operator"),
    ..Takeover::under_lease("c8424b0b.apache.dolphinscheduler.dev")
};
