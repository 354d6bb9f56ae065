//! Parses durations.

use std::time::Duration;

const UNITS: [(&str, f64); 8] =
    [("ns", 1e-9), ("us", 1e-6), ("µs", 1e-6), ("μs", 1e-6), ("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];

/// Parses one as Go writes it, such as `1h30m`.
pub(crate) fn parse(text: &str) -> Option<Duration> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let (mut rest, mut seconds) = (Some(text.strip_prefix('+').unwrap_or(text)).filter(|it| !it.is_empty())?, 0.0);
    while !rest.is_empty() {
        let (number, tail) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        seconds += number.parse::<f64>().ok()? * UNITS.iter().find(|(name, _)| *name == unit)?.1;
        rest = tail;
    }
    // Go counts nanoseconds in 63 bits.
    Duration::try_from_secs_f64(seconds).ok().filter(|it| i64::try_from(it.as_nanos()).is_ok())
}

/// Parses a whole number with one unit, such as `7d`, into milliseconds.
pub(crate) fn millis_of_age(text: &str) -> Option<u64> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let seconds = match unit {
        "s" => 1,
        "m" => 60,
        "h" | "H" => 3600,
        "d" => 24 * 3600,
        "w" => 7 * 24 * 3600,
        _ => return None,
    };
    digits.parse::<u64>().ok()?.checked_mul(seconds * 1000)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_go_reads_with_a_unit_and_no_minus() {
        for (text, millis) in
            [("0s", 0), ("2610h", 9_396_000_000), ("1h30m", 5_400_000), ("+.5s", 500), ("1.5h250ms", 5_400_250)]
        {
            assert_eq!(parse(text).map(|it| it.as_millis()), Some(millis), "{text}");
        }
        for text in ["", "0", "7", "h", "7d", "-1h", "1h 30m", "1..5h", "1e3s", "2562048h"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
