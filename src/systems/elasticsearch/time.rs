//! Converts a time such as `15m` into milliseconds and into a cron schedule.

use super::codes;
use crate::diagnostic::{codes as shared, quoted};
use crate::formats::duration;
use crate::input::Place;
use crate::model::Context;

const MINUTE: u64 = 60_000;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;
/// Any reader of JSON holds a number up to this exactly. It is some 285,000 years.
const MOST_MILLIS: u64 = 1 << 53;

#[derive(Clone)]
pub(super) struct Time {
    /// As written: digits and a unit.
    pub text: String,
    pub millis: u64,
}

impl Time {
    fn parse(text: &str) -> Option<Time> {
        let millis = duration::millis_of_age(text).filter(|millis| *millis <= MOST_MILLIS)?;
        Some(Time { text: text.to_owned(), millis })
    }

    /// `text` is the field `key` of `parent`.
    pub fn read(cx: &mut Context<'_, '_>, text: &str, parent: Place<'_>, key: &str) -> Option<Time> {
        let time = Time::parse(text);
        if time.is_none() {
            let hint = "write a whole number and one of the units `s`, `m`, `h`, `d` and `w`, such as `7d`";
            cx.flag(shared::INVALID_VALUE, parent.key(key), format!("`{key}` cannot be {}", quoted(text)), hint);
        }
        time
    }

    /// The operator knows only minutes, and copies their digits.
    fn cron(&self) -> Option<String> {
        match (self.text.strip_suffix('m'), self.millis) {
            (_, 0) => None,
            (Some(minutes), _) => Some(format!("*/{minutes} * * * *")),
            _ if self.text.ends_with('s') => None,
            (None, DAY) => Some("0 0 * * *".to_owned()),
            (None, millis) => (millis < DAY).then(|| format!("0 */{} * * *", millis / HOUR)),
        }
    }

    pub fn schedule(&self, cx: &mut Context<'_, '_>, parent: Place<'_>, key: &str) -> Option<String> {
        let (schedule, at, text) = (self.cron(), parent.key(key), quoted(&self.text));
        if schedule.is_none() {
            let hint = "use `1m` to `59m`, `1h` to `24h`, or `1d`";
            cx.flag(shared::INVALID_VALUE, at, format!("`{key}` cannot be {text}: cron has no such interval"), hint);
        } else if self.text.ends_with('m') && self.millis >= HOUR {
            let message = format!("`{key}` is {text}, but an interval of over 59 minutes runs every hour");
            cx.flag(codes::HOURLY, at, message, "write it in hours, such as `1h` or `2h`");
        }
        schedule
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_digits_and_one_unit_and_never_wraps() {
        for (text, millis) in [("900s", 900_000), ("36H", 129_600_000), ("2w", 1_209_600_000), ("007m", 420_000)] {
            assert_eq!(Time::parse(text).map(|time| time.millis), Some(millis), "{text}");
        }
        for text in
            ["", "7", "d", "+7d", "-7d", "1.5h", "1h30m", "7D", "7 d", "7é", "30500568905w", "99999999999999999999s"]
        {
            assert!(Time::parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn only_minutes_hours_and_one_day_have_a_schedule() {
        let cron = |text| Time::parse(text).unwrap().cron();
        for (text, schedule) in [
            ("15m", "*/15 * * * *"),
            ("1440m", "*/1440 * * * *"),
            ("1h", "0 */1 * * *"),
            ("23H", "0 */23 * * *"),
            ("24h", "0 0 * * *"),
            ("1d", "0 0 * * *"),
        ] {
            assert_eq!(cron(text).as_deref(), Some(schedule), "{text}");
        }
        for text in ["0m", "0h", "60s", "86400s", "25h", "2d", "1w"] {
            assert_eq!(cron(text), None, "{text}");
        }
    }
}
