//! Text to a word that a POSIX shell reads as that text and nothing more.

use std::borrow::Cow;

use crate::bytes::ByteSet;

/// From `+` to `:` are `,`, `-`, `.`, `/` and the digits.
const IN_PLAIN_WORDS: ByteSet = ByteSet::of(b"a-zA-Z+-:_@%");

/// Quoted only if it has to be, so that ordinary paths stay as the operators write them.
pub(crate) fn word(text: &str) -> Cow<'_, str> {
    if !text.is_empty() && IN_PLAIN_WORDS.has_all(text) {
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
