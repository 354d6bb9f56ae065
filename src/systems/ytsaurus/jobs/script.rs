//! Assembles scripts from the templates under `templates/ytsaurus/jobs/`, and quotes users' text for them.
//!
//! A Job's ConfigMap has only the operator's keys, so each script carries the functions that it uses.

use std::fmt::Write as _;

use serde_json::{Value as Json, json};

use crate::formats::shell;
use crate::formats::yson::{Map, Yson};

macro_rules! library {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/templates/ytsaurus/jobs/lib/", $name))
    };
}

const BASE: &str = library!("base.sh");
pub(super) const CYPRESS: &str = library!("cypress.sh");
const NATIVE: &str = library!("native.sh");
pub(super) const USER: &str = library!("user.sh");
pub(super) const PODS: &str = library!("pods.sh");
pub(super) const TABLES: &str = library!("tables.sh");
pub(super) const CONNECTION: &str = library!("connection.sh");

/// The body of a script, with its variables filled in. Each must be a word from this module.
macro_rules! body {
    ($name:literal, $($variables:tt)*) => {{
        static TEMPLATE: $crate::formats::template::Template = $crate::formats::template::Template::new(
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/templates/ytsaurus/jobs/", $name)),
        );
        TEMPLATE.fill(minijinja::context! { $($variables)* })
    }};
}
pub(super) use body;

pub(super) fn script(libraries: &[&str], body: &str) -> String {
    [&[BASE], libraries, &[body]].concat().join("\n")
}

/// A script that talks to the masters directly.
pub(super) fn native(libraries: &[&str], body: &str) -> String {
    script(&[&[CYPRESS, NATIVE], libraries].concat(), body)
}

/// A script that runs an image's own setup program.
pub(super) fn program(command: &[&str]) -> String {
    script(&[], &body!("program.sh", command => command.join(" ")))
}

/// Text that is already known to be printable, such as a host's name.
pub(super) fn word(text: &str) -> String {
    shell::word(text).into_owned()
}

pub(super) fn yson(value: impl Into<Yson>) -> String {
    word(&value.into().to_string())
}

pub(super) fn map<const N: usize>(entries: [(&str, Yson); N]) -> Yson {
    Yson::Map(Map::from_iter(entries))
}

/// A Cypress path. Its escapes, and control characters, of which a shell drops one, are spelt `\xNN`.
/// A script can then cut it at any `/`, and a step means the same inside a YSON string.
pub(super) fn path(text: &str) -> String {
    let (mut out, mut rest) = (String::new(), text.chars().peekable());
    while let Some(character) = rest.next() {
        if character == '\\' && rest.peek() != Some(&'x') {
            spell(&mut out, rest.next_if(|next| SPECIAL.contains(*next)).unwrap_or(character), true);
        } else {
            spell(&mut out, character, false);
        }
    }
    word(&out)
}

/// A name as one step of a Cypress path, whatever it holds.
pub(super) fn segment(name: &str) -> String {
    let mut out = String::new();
    name.chars().for_each(|character| spell(&mut out, character, SPECIAL.contains(character)));
    word(&out)
}

/// What has a meaning in a path, unless it is escaped.
const SPECIAL: &str = r"\/@&*[{";

fn spell(out: &mut String, character: char, is_escaped: bool) {
    if is_escaped || character.is_ascii_control() {
        let _ = write!(out, "\\x{:02x}", u32::from(character));
    } else {
        out.push(character);
    }
}

/// The value as `yt get --format json` prints it.
pub(super) fn json(value: &Yson) -> String {
    word(&to_json(value).to_string())
}

/// YTsaurus writes each byte as one character, and keeps keys that start with one `$` for itself.
fn to_json(value: &Yson) -> Json {
    let text = |bytes: &[u8]| bytes.iter().copied().map(char::from).collect::<String>();
    let object = |entries: &Map| {
        let key = |key: &str| text(format!("{}{key}", if key.starts_with('$') { "$" } else { "" }).as_bytes());
        Json::Object(entries.iter().map(|(name, value)| (key(name), to_json(value))).collect())
    };
    match value {
        Yson::Entity => Json::Null,
        Yson::Bool(value) => json!(value),
        Yson::Int(number) => json!(number),
        Yson::Uint(number) => json!(number),
        Yson::Double(number) => json!(number),
        Yson::String(string) => json!(text(string.as_bytes())),
        Yson::Bytes(bytes) => json!(text(bytes)),
        Yson::List(items) => items.iter().map(to_json).collect(),
        Yson::Map(entries) => object(entries),
        Yson::Attributed(attributes, value) => json!({ "$attributes": object(attributes), "$value": to_json(value) }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_one_step_and_a_path_keeps_its_steps() {
        assert_eq!(segment("a/@b\0'"), r"'a\x2f\x40b\x00'\'''");
        assert_eq!(path("//a\\/\\x41/@b\n\\"), r"'//a\x2f\x41/@b\x0a\x5c'");
    }

    #[test]
    fn json_is_spelt_as_ytsaurus_spells_it() {
        let value = Yson::parse(r#"{"$a" = <b = 1u> "\303\251"}"#).unwrap();
        assert_eq!(to_json(&value), json!({ "$$a": { "$attributes": { "b": 1 }, "$value": "Ã©" } }));
    }
}
