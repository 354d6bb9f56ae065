//! Reads a field that holds a duration.

use std::time::Duration;

use crate::diagnostic::{codes, quoted};
use crate::formats::duration;
use crate::input::Place;
use crate::k8s::given;
use crate::model::Context;

/// The field `key` of `parent`, if it is set. It must be above zero.
pub(super) fn read(cx: &mut Context<'_, '_>, text: &Option<String>, parent: Place<'_>, key: &str) -> Option<Duration> {
    let text = given(text)?;
    let duration = duration::parse(text).filter(|it| !it.is_zero());
    if duration.is_none() {
        let hint = "write a duration above 0 in hours, minutes and seconds, such as `8760h` or `1h30m`";
        cx.flag(codes::INVALID_VALUE, parent.key(key), format!("`{key}` cannot be {}", quoted(text)), hint);
    }
    duration
}
