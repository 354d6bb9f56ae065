//! Quotes text so that a POSIX shell reads it as one word and nothing more.

use std::borrow::Cow;

/// Quoted only if it has to be, so that ordinary paths stay as the operators write them.
pub(crate) fn word(text: &str) -> Cow<'_, str> {
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "+,-./:_@%".contains(c)) {
        return text.into();
    }
    format!("'{}'", text.replace('\'', r"'\''")).into()
}

#[cfg(test)]
mod tests {
    use super::word;

    #[test]
    fn only_plain_text_goes_unquoted() {
        assert_eq!(word("/opt/a-1.sh"), "/opt/a-1.sh");
        assert_eq!(word(""), "''");
        assert_eq!(word("a $(b) 'c'"), r"'a $(b) '\''c'\'''");
    }
}
