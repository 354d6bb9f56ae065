//! Reads an unquoted scalar as kubectl does: by YAML 1.1 as Go's `yaml.v2` has it, less dates and base 60.

use super::Value;

/// `None` for a string. A float may be infinite or NaN, which the caller must refuse.
pub(crate) fn resolve(text: &str) -> Option<Value> {
    match text {
        _ if !text.as_bytes().first().is_some_and(|first| matches!(first, b'0'..=b'9' | b'+' | b'-' | b'.')) => {
            keyword(text)
        }
        ".nan" | ".NaN" | ".NAN" => Some(Value::Float(f64::NAN)),
        _ if matches!(unsigned(text), ".inf" | ".Inf" | ".INF") => Some(Value::Float(f64::INFINITY)),
        _ if text.contains('_') && !text.starts_with('.') => number(&text.replace('_', "")),
        _ => number(text),
    }
}

pub(super) fn keyword(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Some(Value::Bool(true)),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Some(Value::Bool(false))
        }
        _ => None,
    }
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn number(text: &str) -> Option<Value> {
    integer(text).or_else(|| {
        // Rust also reads `inf` and `nan`, which are words here.
        let numeric = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
        numeric.then(|| text.parse::<f64>().ok())?.filter(|float| float.is_finite()).map(Value::number)
    })
}

fn integer(text: &str) -> Option<Value> {
    let (radix, digits) = match unsigned(text) {
        all if all.starts_with("0x") || all.starts_with("0X") => (16, &all[2..]),
        all if all.starts_with("0o") || all.starts_with("0O") => (8, &all[2..]),
        all if all.starts_with("0b") || all.starts_with("0B") => (2, &all[2..]),
        all if all.starts_with('0') => (8, all),
        all => (10, all),
    };
    let size = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    let value = if text.starts_with('-') { -size } else { size };
    Some(i64::try_from(value).map_or(Value::Float(value as f64), Value::Int))
}
