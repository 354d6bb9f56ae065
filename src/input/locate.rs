//! Gives each problem its file, line, column and snippet.

use std::collections::BTreeMap;
use std::ops::Range;

use super::source::File;
use super::{Document, Input, Node, Segment, secrecy};
use crate::diagnostic::{Class, Code, Diagnostic, Location, Problem, Snippet, Span, codes};

/// How many bytes of a line a snippet keeps on either side of the place.
const SNIPPET_REACH: usize = 300;
/// How far around the place a line is searched for a credential.
const SECRET_REACH: usize = 4096;
/// Beyond this many, diagnostics are counted and not shown.
const MOST_DIAGNOSTICS: usize = 1000;

impl Input {
    /// The problems as the user gets them: each once, in the order of the input, but a danger last, where it is seen.
    pub fn diagnose(&self, mut problems: Vec<Problem>) -> Vec<Diagnostic> {
        let place = |it: &Problem| (it.code.class == Class::Danger, it.span, it.code.name);
        let by_place = |a: &Problem, b: &Problem| (place(a), &a.message).cmp(&(place(b), &b.message));
        problems.sort_by(by_place);
        problems.dedup();
        if problems.len() > MOST_DIAGNOSTICS {
            problems.sort_by_key(|problem| problem.code.class == Class::Warning);
            let mut rest = problems.split_off(MOST_DIAGNOSTICS);
            problems.sort_by(by_place);
            self.secrecy().censor(&mut rest[0]);
            let message = format!("{} more diagnostics are not shown, starting with: {}", rest.len(), rest[0].message);
            problems.push(Problem::new(rest[0].code, Span::NOWHERE, message, "fix the others first"));
        }
        let spans = problems.iter().flat_map(|problem| [Some(problem.span), problem.related.map(|(span, _)| span)]);
        let locations = self.locations(spans.flatten().collect());
        let diagnostic = |mut problem: Problem| {
            self.secrecy().censor(&mut problem);
            let place = |span| locations.get(&span).map(|location| self.discreet(location.clone(), span, problem.code));
            let location = place(problem.span);
            let related = problem.related.and_then(|(span, label)| Some((label.to_owned(), place(span)?)));
            if problem.code == codes::SYNTAX && location.as_ref().is_some_and(|it| it.snippet.is_none()) {
                // The parser quotes the character that it stopped at.
                problem.message.truncate(problem.message.find(": `").unwrap_or(problem.message.len()));
            }
            if let Some(slip) = problem.is_error().then(|| self.slip_near(problem.span, problem.code)).flatten() {
                problem.hint = format!("{}; {slip}", problem.hint);
            }
            Diagnostic {
                related: Vec::from_iter(related),
                ..Diagnostic::new(problem.code, problem.message, problem.hint, location)
            }
        };
        problems.into_iter().map(diagnostic).collect()
    }

    /// A slip of typing on the line of `span`, or for a syntax error on the one before, which the parser reads on from.
    fn slip_near(&self, span: Span, code: Code) -> Option<&'static str> {
        let file = self.file_at(span)?;
        let line = |at: usize| line_around(&file.text, boundary(&file.text, at), SNIPPET_REACH);
        let own = line(file.range_of(span).start);
        let start = if code == codes::SYNTAX { line(own.start.saturating_sub(2)).start } else { own.start };
        let near = &file.text[start..own.end];
        if near.contains(['\u{a0}', '\u{200b}', '\u{202f}', '\u{3000}']) {
            Some("there is an invisible no-break or zero-width space here: type this line again")
        } else if [": “", ": ‘", ": „", "- “", "- ‘", "[“"].iter().any(|opening| near.contains(opening)) {
            Some("these are curly quotes, which YAML takes for part of the value: type straight ones")
        } else if self.is_at_variable(span, code) {
            Some(
                "`${...}` is for Flux to substitute, which it does after offprint has read the file: write the value, \
                 or pipe the input through `flux envsubst` first",
            )
        } else {
            (code == codes::SYNTAX && near.lines().any(lacks_a_space)).then_some("put a space after the key's colon")
        }
    }

    /// Whether a value of one line was refused with a `${` in it. Inside braces, that one ends the parsing.
    fn is_at_variable(&self, span: Span, code: Code) -> bool {
        let Some(file) = self.file_at(span) else { return false };
        let range = file.range_of(span);
        let at = boundary(&file.text, range.start);
        let written = match code {
            codes::SYNTAX => &file.text[line_around(&file.text, at, 2)],
            codes::WRONG_TYPE | codes::INVALID_VALUE | codes::INVALID_NAME => file.text.get(range).unwrap_or_default(),
            _ => "",
        };
        written.contains("${") && !written.contains('\n')
    }

    /// Drops the snippet where the text is not in a tree, and may be secret for all that we know.
    fn discreet(&self, location: Location, span: Span, code: Code) -> Location {
        let Some(file) = self.file_at(span) else { return location };
        let (text, at) = (file.text.as_str(), boundary(&file.text, file.range_of(span).start));
        let is_near_credential = || {
            let (from, to) = (boundary(text, at.saturating_sub(SECRET_REACH)), boundary(text, at + SECRET_REACH));
            secrecy::is_near_credential(&text[from..at], &text[at..to])
        };
        let is_hidden = match code {
            codes::LIMIT => true,
            codes::SYNTAX | codes::ENCODING if location.field.is_none() => secrecy::may_be_secret(text, at),
            // The value of a duplicate key is dropped from the tree.
            codes::SYNTAX | codes::DUPLICATE_KEY => is_near_credential(),
            _ => false,
        };
        Location { snippet: location.snippet.filter(|_| !is_hidden), ..location }
    }

    /// For messages that go elsewhere than into a diagnostic.
    pub fn censor(&self, problems: &mut [Problem]) {
        problems.iter_mut().for_each(|problem| self.secrecy().censor(problem));
    }

    /// One sweep over each file, however many spans fall in it.
    pub fn locations(&self, mut spans: Vec<Span>) -> BTreeMap<Span, Location> {
        spans.sort_unstable();
        let mut by_start: Vec<&Document> = self.documents.iter().collect();
        by_start.sort_by_key(|document| document.root.span.start);
        let mut cursor = Cursor::at_start(usize::MAX);
        let mut locations = BTreeMap::new();
        for span in spans {
            let Some(file) = self.file_at(span) else { continue };
            if cursor.base != file.base {
                cursor = Cursor::at_start(file.base);
            }
            let range = file.range_of(span);
            let range = boundary(&file.text, range.start)..boundary(&file.text, range.end);
            cursor.advance(&file.text, range.start);
            let document =
                by_start[..by_start.partition_point(|document| document.root.span.start <= span.start)].last();
            let field = document.and_then(|document| field_at(&document.root, span));
            let field = field.filter(|path| !self.secrecy().hides_path(span, path));
            let snippet = self.snippet(file, range);
            locations.insert(
                span,
                Location { file: file.name.clone(), line: cursor.line, column: cursor.column, field, snippet },
            );
        }
        locations
    }

    pub(super) fn file_at(&self, span: Span) -> Option<&File> {
        let files = &self.files[..self.files.partition_point(|file| file.base <= span.start as usize)];
        files.last().filter(|_| span != Span::NOWHERE)
    }

    fn snippet(&self, file: &File, range: Range<usize>) -> Option<Snippet> {
        let shown = line_around(&file.text, range.start, SNIPPET_REACH);
        let span = Span::new(file.base + shown.start, file.base + shown.end);
        let searched = &file.text[line_around(&file.text, range.start, SECRET_REACH)];
        if self.secrecy().hides(span, searched) {
            return None;
        }
        let marked = range.start - shown.start..range.end.min(shown.end) - shown.start;
        Some(Snippet { text: file.text[shown].to_owned(), marked }).filter(|snippet| !snippet.text.is_empty())
    }
}

/// `replicas:3`
fn lacks_a_space(line: &str) -> bool {
    line.trim_start().split_once(':').is_some_and(|(key, value)| {
        !key.is_empty()
            && key.bytes().all(|it| it.is_ascii_alphanumeric())
            && value.starts_with(|it| !" \t/".contains(it))
    })
}

struct Cursor {
    base: usize,
    offset: usize,
    line: usize,
    column: usize,
}

impl Cursor {
    fn at_start(base: usize) -> Cursor {
        Cursor { base, offset: 0, line: 1, column: 1 }
    }

    fn advance(&mut self, text: &str, to: usize) {
        let bytes = text.as_bytes();
        for at in self.offset..to {
            if bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')) {
                (self.line, self.column) = (self.line + 1, 1);
            } else if text.is_char_boundary(at) {
                self.column += 1;
            }
        }
        self.offset = to;
    }
}

/// The start of the character at `offset`.
fn boundary(text: &str, offset: usize) -> usize {
    (0..=offset.min(text.len())).rev().find(|&at| text.is_char_boundary(at)).unwrap_or(0)
}

/// The line at `offset`, or as much of it as lies within `reach`.
fn line_around(text: &str, offset: usize, reach: usize) -> Range<usize> {
    let (from, to) = (boundary(text, offset.saturating_sub(reach)), boundary(text, offset + reach));
    let start = text[from..offset].rfind(['\n', '\r']).map_or(from, |end| from + end + 1);
    start..text[offset..to].find(['\n', '\r']).map_or(to, |end| offset + end)
}

/// The path of the smallest field that holds `span`.
fn field_at(root: &Node, span: Span) -> Option<String> {
    let holds = |outer: Span| outer.start <= span.start && span.end <= outer.end;
    let mut steps = Vec::new();
    let mut node = root;
    while node.span != span
        && let Some((step, child, _)) = node.children().enumerate().find_map(|(index, child)| {
            let on_key = node.entries().get(index).is_some_and(|entry| entry.key_span == span);
            (on_key || holds(child.1.span)).then_some(child)
        })
    {
        steps.push(step);
        node = child;
    }
    (!steps.is_empty()).then(|| Segment::dotted(&steps))
}
