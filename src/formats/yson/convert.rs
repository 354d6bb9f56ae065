//! Writes a value as YSON, JSON, TOML or another format that YTsaurus's neighbours read.

use serde_json::Value as Json;

use super::Yson;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Yson,
    Toml,
    Json,
    /// Written as JSON, which is YAML too, and leaves no doubt about the type of a scalar.
    Yaml,
    /// JSON, exported from a CommonJS module.
    Module,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Format::Yson => "YSON",
            Format::Toml => "TOML",
            Format::Json | Format::Module => "JSON",
            Format::Yaml => "YAML",
        }
    }

    /// What this format has no way to write, if `value` itself is such a thing. [`Format::write`] leaves it out.
    pub fn lacks(self, value: &Yson) -> Option<&'static str> {
        match (self, value) {
            (Format::Yson, _) => None,
            (_, Yson::Attributed(..)) => Some("attributes"),
            (_, Yson::Bytes(_)) => Some("a string that is not UTF-8"),
            (Format::Toml, Yson::List(items)) if items.contains(&Yson::Entity) => Some("`#` in a list"),
            (Format::Toml, Yson::Uint(number)) if i64::try_from(*number).is_err() => Some("a number this large"),
            (Format::Toml, _) => None,
            (_, Yson::Double(number)) if !number.is_finite() => Some("a number that is not finite"),
            _ => None,
        }
    }

    pub fn write(self, value: &Yson) -> String {
        match self {
            Format::Yson => value.to_pretty(),
            Format::Toml => match to_toml(value) {
                Some(toml::Value::Table(table)) => table.to_string(),
                _ => String::new(),
            },
            Format::Json | Format::Yaml => format!("{:#}\n", to_json(value)),
            Format::Module => format!("module.exports = {:#}\n", to_json(value)),
        }
    }
}

/// TOML has no null, so a key that holds `#` goes.
fn to_toml(value: &Yson) -> Option<toml::Value> {
    Some(match value {
        Yson::Entity | Yson::Bytes(_) | Yson::Attributed(..) => return None,
        Yson::Bool(value) => toml::Value::Boolean(*value),
        Yson::Int(number) => toml::Value::Integer(*number),
        Yson::Uint(number) => toml::Value::Integer(i64::try_from(*number).ok()?),
        Yson::Double(number) => toml::Value::Float(*number),
        Yson::String(text) => toml::Value::String(text.clone()),
        Yson::List(items) => toml::Value::Array(items.iter().filter_map(to_toml).collect()),
        Yson::Map(entries) => toml::Value::Table(
            entries.iter().filter_map(|(key, value)| Some((key.to_owned(), to_toml(value)?))).collect(),
        ),
    })
}

fn to_json(value: &Yson) -> Json {
    match value {
        Yson::Entity | Yson::Bytes(_) | Yson::Attributed(..) => Json::Null,
        Yson::Bool(value) => Json::from(*value),
        Yson::Int(number) => Json::from(*number),
        Yson::Uint(number) => Json::from(*number),
        // As Go writes it, and the only way that Go reads it into an integer.
        Yson::Double(number) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => Json::from(*number as i64),
        Yson::Double(number) => Json::from(*number),
        Yson::String(text) => Json::from(text.as_str()),
        Yson::List(items) => items.iter().map(to_json).collect(),
        Yson::Map(entries) => entries.iter().map(|(key, value)| (key, to_json(value))).collect(),
    }
}
