//! YAML as nearly all specs are written, to the same trees as the parser's, in a fifth of its time.
//!
//! It knows block maps and lists, comments, `|` blocks, and scalars and `[…]` or `{…}` that end on their line.
//! At anything else, valid or not, it gives up and the parser reads the file. So it reports no syntax error, and
//! decides nothing about YAML: tests and a fuzz target hold that what it does read, the parser reads alike.

use super::builder::Builder;
use super::limits::Budget;
use super::parse::Parsed;
use crate::bytes::ByteSet;
use crate::diagnostic::Span;

/// YAML allows 1,024 characters.
const LONGEST_KEY: usize = 1000;
/// To give up late costs a second reading, which a file that is over a limit must not wait for.
const LONGEST_TEXT: usize = 8 << 20;

/// The documents of `text`, which starts at offset `base`. If it gives up, `budget` is as it was.
pub(super) fn read(text: &str, base: usize, budget: &mut Budget) -> Option<Vec<Parsed>> {
    if text.len() > LONGEST_TEXT || !has_only_ordinary_characters(text) {
        return None;
    }
    let mut reader = Reader { text, base, at: 0, line_start: 0, builder: Builder::default(), budget: *budget };
    let documents = reader.documents()?;
    *budget = reader.budget;
    Some(documents)
}

/// No tab, no byte order mark, and no line end but `\n` in any version of YAML.
fn has_only_ordinary_characters(text: &str) -> bool {
    let is_ordinary = |character| matches!(character, '\u{a0}'..='\u{2027}' | '\u{2030}'..='\u{fefe}' | '\u{ff00}'..='\u{fffd}' | '\u{10000}'..);
    MAY_START_ODD.find_where(text, |at| !text[at..].starts_with(is_ordinary)).is_none()
}

/// Each method returns `None` to give up. One that reads whole lines stops at the next thing that is not a comment.
struct Reader<'a> {
    text: &'a str,
    base: usize,
    at: usize,
    line_start: usize,
    builder: Builder,
    budget: Budget,
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Block,
    Brackets,
}

impl Reader<'_> {
    fn documents(&mut self) -> Option<Vec<Parsed>> {
        let mut documents = Vec::new();
        self.skip_comments();
        while self.at < self.text.len() {
            if self.is_at_separator() {
                self.at += "---".len();
                self.end_line()?;
                if self.indent().is_none() {
                    // The parser takes an empty document for `~`.
                    self.budget.spend(1, 1).ok()?;
                }
                continue;
            }
            self.builder.start_document(documents.len());
            self.block()?;
            self.indent().is_none().then_some(())?;
            self.budget.spend_documents(1).ok()?;
            documents.push(self.builder.end_document());
        }
        Some(documents)
    }

    fn block(&mut self) -> Option<()> {
        if self.is_at_dash() { self.list(false) } else { self.map() }
    }

    fn map(&mut self) -> Option<()> {
        let column = self.column();
        self.begin(true, self.at)?;
        loop {
            self.key(Within::Block)?;
            if self.is_at_line_end() {
                self.end_line()?;
                match self.indent()? {
                    inner if inner > column => self.block()?,
                    inner if inner == column && self.is_at_dash() => self.list(true)?,
                    _ => return None,
                }
            } else {
                self.rest_of_line(column)?;
            }
            if self.indent() != Some(column) {
                return self.end_block(column);
            }
        }
    }

    fn list(&mut self, is_level_with_key: bool) -> Option<()> {
        let column = self.column();
        // The parser has such a list start at its first item.
        let rest = &self.text[self.at + 1..];
        self.begin(
            false,
            if is_level_with_key { self.text.len() - rest.trim_start_matches(' ').len() } else { self.at },
        )?;
        loop {
            self.at += 1;
            self.skip_spaces();
            if self.is_at_dash() || self.is_at_key() {
                self.block()?;
            } else {
                self.rest_of_line(column)?;
            }
            if self.indent() != Some(column) || !self.is_at_dash() {
                return self.end_block(column);
            }
        }
    }

    fn begin(&mut self, is_map: bool, at: usize) -> Option<()> {
        self.builder.begin(is_map, 0, Span::new(self.base + at, self.base + at), &mut self.budget).ok()
    }

    /// A line that is further in would go on with the last value.
    fn end_block(&mut self, column: usize) -> Option<()> {
        self.builder.close(self.span_to(self.at));
        self.indent().is_none_or(|indent| indent <= column).then_some(())
    }

    /// The value after the key or dash at `column`.
    fn rest_of_line(&mut self, column: usize) -> Option<()> {
        if self.byte(self.at) == b'|' {
            return self.literal(column);
        }
        self.inline(Within::Block)?;
        self.end_line()
    }

    fn inline(&mut self, within: Within) -> Option<()> {
        let (is_map, closing) = match self.byte(self.at) {
            b'{' => (true, b'}'),
            b'[' => (false, b']'),
            _ => return self.scalar(self.scalar_end(within)?),
        };
        self.begin(is_map, self.at)?;
        self.at += 1;
        self.skip_spaces();
        while self.byte(self.at) != closing {
            if is_map {
                self.key(Within::Brackets)?;
            }
            self.inline(Within::Brackets)?;
            self.skip_spaces();
            if self.byte(self.at) != closing {
                (self.byte(self.at) == b',').then_some(())?;
                self.at += 1;
                self.skip_spaces();
            }
        }
        self.builder.close(self.span_to(self.at + 1));
        self.at += 1;
        Some(())
    }

    /// With its colon, and the spaces after that.
    fn key(&mut self, within: Within) -> Option<()> {
        self.scalar(self.key_end(within)?)?;
        self.at += 1;
        self.skip_spaces();
        Some(())
    }

    fn key_end(&self, within: Within) -> Option<usize> {
        self.scalar_end(within).filter(|&end| self.stands_alone(b':', end) && end - self.at <= LONGEST_KEY)
    }

    fn scalar(&mut self, end: usize) -> Option<()> {
        let is_plain = !matches!(self.byte(self.at), b'"' | b'\'');
        let text = if is_plain { &self.text[self.at..end] } else { &self.text[self.at + 1..end - 1] };
        self.builder.scalar(text, is_plain, None, 0, self.span_to(end), &mut self.budget).ok()?;
        self.at = end;
        Some(())
    }

    /// Of the scalar that starts here, if it is its text as it stands, with or without quotes.
    fn scalar_end(&self, within: Within) -> Option<usize> {
        match (self.byte(self.at), self.byte(self.at + 1)) {
            (quote @ (b'"' | b'\''), _) => {
                let rest = &self.text.as_bytes()[self.at + 1..];
                let length = MAY_END_QUOTED.find_where(rest, |at| [quote, b'\\', b'\n'].contains(&rest[at]))?;
                (rest[length] == quote).then_some(self.at + length + 2)
            }
            (b'-' | b'.', b'-' | b'.') if self.at == self.line_start => None,
            (b'-', next) if !(next.is_ascii_alphanumeric() || next == b'-') => None,
            (b'\n' | b'?' | b':' | b',' | b'[' | b']' | b'{' | b'}' | b'#', _) => None,
            (b'&' | b'*' | b'!' | b'|' | b'>' | b'%' | b'@' | b'`', _) => None,
            _ => self.plain_end(within),
        }
    }

    fn plain_end(&self, within: Within) -> Option<usize> {
        let is_mark = |byte| within == Within::Brackets && matches!(byte, b',' | b'[' | b']' | b'{' | b'}');
        let mut end = self.at;
        loop {
            let rest = &self.text.as_bytes()[end..];
            end += MAY_END_PLAIN.find(rest).unwrap_or(rest.len());
            match (self.byte(end), self.byte(end + 1)) {
                (b'\n', _) | (b':', b' ' | b'\n') | (b' ', b'#') => break,
                (byte, _) if is_mark(byte) => break,
                // Parsers differ on `[a:]` and on `[a -]`.
                (b':', next) if is_mark(next) => return None,
                (b' ', b'-') if within == Within::Brackets => return None,
                _ => end += 1,
            }
        }
        Some(self.at + self.text[self.at..end].trim_ascii_end().len())
    }

    /// `|` or `|-`, and lines that are further in than `column`, of which the first is not blank.
    fn literal(&mut self, column: usize) -> Option<()> {
        let keeps_line_end = self.byte(self.at + 1) != b'-';
        self.at += if keeps_line_end { 1 } else { 2 };
        self.text[self.at..].starts_with('\n').then_some(())?;
        self.next_line();
        self.skip_spaces();
        let indent = self.indent().filter(|&indent| indent > column && self.byte(self.at) != b'\n')?;
        let (start, mut value) = (self.at, String::new());
        while self.at < self.text.len() && (self.column() == indent || self.byte(self.at) == b'\n') {
            let rest = &self.text[self.at..];
            let length = ByteSet::LINE_END.find(rest)?;
            value.push_str(&rest[..=length]);
            self.at += length;
            self.next_line();
            self.at += self.text[self.at..].bytes().take(indent).take_while(|&byte| byte == b' ').count();
        }
        (self.at == self.line_start || self.at < self.text.len()).then_some(())?;
        value.truncate(value.trim_end_matches('\n').len() + usize::from(keeps_line_end));
        let span = Span::new(self.base + start, self.base + self.at);
        self.builder.scalar(&value, false, None, 0, span, &mut self.budget).ok()?;
        self.skip_comments();
        Some(())
    }

    /// The text ends as a line does.
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    fn span_to(&self, end: usize) -> Span {
        Span::new(self.base + self.at, self.base + end)
    }

    fn column(&self) -> usize {
        self.at - self.line_start
    }

    /// `None` at the end of a document.
    fn indent(&self) -> Option<usize> {
        (self.at < self.text.len() && !self.is_at_separator()).then(|| self.column())
    }

    fn stands_alone(&self, mark: u8, at: usize) -> bool {
        self.byte(at) == mark && matches!(self.byte(at + 1), b' ' | b'\n')
    }

    fn is_at_dash(&self) -> bool {
        self.stands_alone(b'-', self.at)
    }

    fn is_at_key(&self) -> bool {
        self.key_end(Within::Block).is_some()
    }

    fn is_at_separator(&self) -> bool {
        self.at == self.line_start && self.text[self.at..].starts_with("--") && self.stands_alone(b'-', self.at + 2)
    }

    fn is_at_line_end(&self) -> bool {
        self.byte(self.at) == b'\n' || (self.byte(self.at) == b'#' && self.text[..self.at].ends_with(' '))
    }

    fn skip_spaces(&mut self) {
        while self.byte(self.at) == b' ' {
            self.at += 1;
        }
    }

    fn next_line(&mut self) {
        self.at += 1;
        self.line_start = self.at;
    }

    fn end_line(&mut self) -> Option<()> {
        self.skip_spaces();
        self.is_at_line_end().then(|| self.skip_comments())
    }

    fn skip_comments(&mut self) {
        while let Some(byte) = self.text.as_bytes().get(self.at) {
            match byte {
                b' ' => self.at += 1,
                b'\n' => self.next_line(),
                b'#' => {
                    let rest = &self.text.as_bytes()[self.at..];
                    self.at += ByteSet::LINE_END.find(rest).unwrap_or(rest.len());
                }
                _ => break,
            }
        }
    }
}

/// Controls but `\n`, and the first byte of each character beyond ASCII.
const MAY_START_ODD: ByteSet = ByteSet::of(b"\0-\t\x0b-\x1f\x7f\xc0-\xff");
const MAY_END_PLAIN: ByteSet = ByteSet::of(b"\n :,[]{}");
const MAY_END_QUOTED: ByteSet = ByteSet::of(b"\n\"'\\");

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use crate::input::both_readings;

    const STARTS: &[&str] =
        &["", "a: ", "- ", "a:\n  b: ", "a:\n- ", "a: [", "a: {b: ", "- a: |\n    x", "a: |-\n x\n"];
    const PIECES: &[&str] = &[
        "a", "1", "é", "b: ", "c:\n", " ", "  ", "\n", "\n ", "\n  ", "\n    ", "- ", "-", "---", "\n---\n", "...",
        ":", ": ", "#", " #", "'", "\"", "[", "]", "{", "}", ",", "|", "|\n", "?", "&", "*", "!", "<<", "%", "\\",
        "{a: b}", "，", "🙂", "\u{85}", "\u{feff}",
    ];
    const ENDS: &[&str] = &["", "\n", "]\n", "}\n", "\nz: 1\n"];

    #[test]
    fn takes_each_form_that_it_names() {
        let text = "# a\n---\na: 1 # b\n\"b\": 'c' \nd:\n- e: [f, {g: -1}]\n  h: |\n    i\n\n     # j\n- - k é，🙂\n---\n  - l\n";
        let [ours, parsed] = both_readings(text).unwrap();
        assert_eq!(ours, parsed);
    }

    #[test]
    fn takes_the_characters_at_each_edge_and_leaves_their_neighbours() {
        let with = |odd: char| both_readings(&format!("{odd}a: {odd} # {odd}\nb: [c{odd}, '{odd}']\nd: |\n  {odd}\n"));
        for taken in "\u{a0}\u{2027}\u{2030}\u{d7ff}\u{e000}\u{fefe}\u{ff00}\u{fffd}\u{10000}\u{10ffff}".chars() {
            let [ours, parsed] = with(taken).unwrap();
            assert_eq!(ours, parsed, "{taken:?}");
        }
        for left in "\0\t\r\x7f\u{85}\u{9f}\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".chars() {
            assert!(with(left).is_none(), "{left:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn what_it_reads_the_parser_reads_alike(start in select(STARTS), pieces in vec(select(PIECES), 0..7), end in select(ENDS)) {
            if let Some([ours, parsed]) = both_readings(&[start, &pieces.concat(), end].concat()) {
                prop_assert_eq!(ours, parsed);
            }
        }
    }
}
