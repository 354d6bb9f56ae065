//! A duration as Go writes it, such as `1h30m`, to its length.

use std::time::Duration;

use crate::diagnostic::{codes, quoted};
use crate::input::Place;
use crate::k8s::given;
use crate::model::Context;

const UNITS: [(&str, f64); 8] =
    [("ns", 1e-9), ("us", 1e-6), ("µs", 1e-6), ("μs", 1e-6), ("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];

/// The field `key` of `parent`, if it is set. It must be above zero.
pub(super) fn read(cx: &mut Context<'_, '_>, text: &Option<String>, parent: Place<'_>, key: &str) -> Option<Duration> {
    let text = given(text)?;
    let duration = parse(text);
    if duration.is_none() {
        let hint = "write hours, minutes and seconds that add up to more than 0, such as `8760h` or `1h30m`";
        cx.flag(codes::INVALID_VALUE, parent.key(key), format!("`{key}` cannot be {}", quoted(text)), hint);
    }
    duration
}

fn parse(text: &str) -> Option<Duration> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let (mut rest, mut seconds) = (text.strip_prefix('+').unwrap_or(text), 0.0);
    while !rest.is_empty() {
        let (number, tail) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        seconds += number.parse::<f64>().ok()? * UNITS.iter().find(|(name, _)| *name == unit)?.1;
        rest = tail;
    }
    // Go counts nanoseconds in 63 bits.
    Duration::try_from_secs_f64(seconds).ok().filter(|it| !it.is_zero() && i64::try_from(it.as_nanos()).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_go_reads_above_zero() {
        for (text, millis) in [("2610h", 9_396_000_000), ("1h30m", 5_400_000), ("+.5s", 500), ("1.5h250ms", 5_400_250)]
        {
            assert_eq!(parse(text).map(|it| it.as_millis()), Some(millis), "{text}");
        }
        for text in ["", "0", "0s", "7", "h", "7d", "-1h", "1h 30m", "1..5h", "1e3s", "2562048h"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
