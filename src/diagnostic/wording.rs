//! Turns the user's text and lists of names into parts of a message.

/// Longer text is cut, so that a message stays short whatever the input.
const LONGEST_QUOTE: usize = 100;

/// The text in backticks, on one line and cut short.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((cut, _)) => format!("`{}...`", visible(&text[..cut])),
        None => format!("`{}`", visible(text)),
    }
}

/// The text on one line, with what cannot be seen, or what a terminal would obey, as escapes.
pub(crate) fn visible(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || is_invisible(character) {
            out.extend(character.escape_default());
        } else {
            out.push(character);
        }
    }
    out
}

/// What copying from a web page leaves behind: a no-break space, a zero-width mark, a BOM.
fn is_invisible(character: char) -> bool {
    matches!(character, '\u{a0}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202f}' | '\u{feff}')
}

/// "`a`, `b` or `c`".
pub(crate) fn choices<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names: Vec<String> = names.into_iter().map(quoted).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} or {last}", names.join(", ")) }
}

/// The known name that `typed` is most likely a slip for.
pub(crate) fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if typed.len() > 253 {
        return None;
    }
    let fold = |name: &str| name.to_lowercase().replace(['-', '_'], "");
    let typed = fold(typed);
    let slips = typed.len().div_ceil(4).min(3);
    let distance = |name: &str| {
        let name = fold(name);
        let edits = strsim::osa_distance(&typed, &name);
        let part = typed.len().min(name.len()) >= 3 && (name.contains(&typed) || typed.contains(&name));
        (edits <= slips || part).then_some((edits > slips, edits))
    };
    known.into_iter().filter_map(|name| Some((distance(name)?, name))).min().map(|(_, name)| name)
}

/// "did you mean `name`?", if `typed` is likely a slip for one of `known`.
pub(crate) fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    closest(typed, known).map(|name| format!("did you mean {}?", quoted(name)))
}

/// The hint for what is none of `known`: a suggestion, or else all of them.
pub(crate) fn instead_of<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known = Vec::from_iter(known);
    suggestion(typed, known.iter().copied()).unwrap_or_else(|| format!("use {}", choices(known)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_slips_and_parts_but_not_strangers() {
        let known = ["replicas", "feEnvVars", "image", "imagePullPolicy"];
        assert_eq!(closest("replcas", known), Some("replicas"));
        assert_eq!(closest("image_pull_policy", known), Some("imagePullPolicy"));
        assert_eq!(closest("env", known), Some("feEnvVars"));
        assert_eq!(closest("colour", known), None);
    }

    #[test]
    fn a_quote_is_one_short_visible_line() {
        assert_eq!(quoted("a\nb\u{a0}"), "`a\\nb\\u{a0}`");
        assert_eq!(quoted(&"é".repeat(5000)).chars().count(), LONGEST_QUOTE + 5);
    }
}
