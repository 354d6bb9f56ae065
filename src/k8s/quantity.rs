//! Parses a quantity into an exact amount, and spells one as the API server stores it. Printing any other spelling
//! leaves Argo CD out of sync for good.

use std::fmt;

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

/// How many [`Amount::nanos`] make one byte or one core.
pub(crate) const NANO: i128 = 1_000_000_000;
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Notation {
    Decimal,
    Binary,
    Exponent,
}

/// An exact amount. It displays in canonical form.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Amount {
    /// Billionths, the finest unit that Kubernetes keeps.
    pub nanos: i128,
    notation: Notation,
}

impl Amount {
    /// `None` for what is no quantity, or is beyond the 64 bits that Kubernetes computes with.
    pub fn parse(text: &str) -> Option<Amount> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let number_end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len());
        let (number, suffix) = unsigned.split_at(number_end);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits: i128 = [whole, fraction].concat().parse().ok()?;

        let position = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix).map(|index| index as i64);
        let (notation, digits, exponent) = if let Some(index) = position(&DECIMAL_SUFFIXES) {
            (Notation::Decimal, digits, index * 3 - 9)
        } else if let Some(index) = position(&BINARY_SUFFIXES) {
            (Notation::Binary, digits.checked_mul(1 << (10 * index))?, 0)
        } else {
            (Notation::Exponent, digits, i64::from(suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?))
        };
        let shift = exponent + 9 - i64::try_from(fraction.len()).ok()?;
        let power = u32::try_from(shift.abs()).ok().and_then(|shift| 10_i128.checked_pow(shift));
        let nanos = match power {
            _ if digits == 0 => 0,
            _ if shift >= 0 => digits.checked_mul(power?)?,
            Some(power) => (digits - 1) / power + 1,
            None => 1,
        };
        let sign = if text.starts_with('-') { -1 } else { 1 };
        (nanos <= i128::from(i64::MAX) * NANO).then_some(Amount { nanos: sign * nanos, notation })
    }

    pub fn of(quantity: &Quantity) -> Option<Amount> {
        Amount::parse(&quantity.0)
    }

    pub fn is_whole(self) -> bool {
        self.nanos % NANO == 0
    }
}

/// In billionths.
pub(crate) fn nanos(quantity: &Quantity) -> Option<i128> {
    Amount::of(quantity).map(|amount| amount.nanos)
}

impl From<Amount> for Quantity {
    fn from(amount: Amount) -> Quantity {
        Quantity(amount.to_string())
    }
}

/// Divides `value` by `base` while that is exact, at most `most` times.
fn reduce(mut value: i128, base: i128, most: usize) -> (i128, usize) {
    let mut times = 0;
    while times < most && value % base == 0 {
        value /= base;
        times += 1;
    }
    (value, times)
}

impl fmt::Display for Amount {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.nanos == 0 {
            return out.write_str("0");
        }
        if self.notation == Notation::Binary && self.nanos % (1024 * NANO) == 0 {
            let (value, index) = reduce(self.nanos / NANO, 1024, BINARY_SUFFIXES.len() - 1);
            return write!(out, "{value}{}", BINARY_SUFFIXES[index]);
        }
        let (value, index) = reduce(self.nanos, 1000, DECIMAL_SUFFIXES.len() - 1);
        match (self.notation, index as i32 * 3 - 9) {
            (Notation::Exponent, exponent) if exponent != 0 => write!(out, "{value}e{exponent}"),
            _ => write!(out, "{value}{}", DECIMAL_SUFFIXES[index]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_what_the_api_server_stores() {
        for (written, stored) in [
            ("4", "4"),
            ("0.5", "500m"),
            (".5", "500m"),
            ("5.", "5"),
            ("+1", "1"),
            ("-1.5", "-1500m"),
            ("1000m", "1"),
            ("2000", "2k"),
            ("1024Gi", "1Ti"),
            ("1.5Gi", "1536Mi"),
            ("0.5Ki", "512"),
            ("1.5Ki", "1536"),
            ("50437.5Ki", "51648k"),
            ("-62.5Ki", "-64k"),
            ("0.1Gi", "107374182400m"),
            ("1e3", "1e3"),
            ("15e2", "1500"),
            ("1E", "1E"),
            ("0Gi", "0"),
            ("0.0000000001", "1n"),
            ("1073741824", "1073741824"),
        ] {
            assert_eq!(Amount::parse(written).map(|amount| amount.to_string()).as_deref(), Some(stored), "{written}");
        }
    }

    #[test]
    fn refuses_what_is_no_quantity() {
        for text in ["", "Gi", "1 Gi", "10GB", "1K", "1gi", "1.2.3", "--1", "1e", "1e999999999", "9Ei", "１"] {
            assert!(Amount::parse(text).is_none(), "{text}");
        }
    }
}
