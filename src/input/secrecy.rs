//! Decides which parts of the input a diagnostic must not show. In doubt, a line is hidden: the file, line and column
//! still say where to look.

use std::collections::BTreeSet;

use compact_str::CompactString;

use super::credentials::{
    declares_credential, embeds_credential, mentions_credential, names_credential, sets_credential,
};
use super::{Entry, Node, Value};
use crate::diagnostic::{Problem, Span, codes, quoted};

/// A shorter value is found in every line.
const SHORTEST_SEARCHED: usize = 4;
const NOT_SHOWN: &str = "(not shown)";

#[derive(Default)]
pub(super) struct Secrecy {
    /// What no snippet may touch.
    spans: Vec<Span>,
    /// Keys that may be a piece of a credential: YAML makes them of `{password:x}` and `{password: x,y}`.
    keys: Vec<Span>,
    /// The credentials themselves, which an anchor or a comment may repeat.
    values: BTreeSet<CompactString>,
}

impl Secrecy {
    /// Adds what is secret in `root`: all of a Secret, and of others what is named like a credential.
    pub fn find_in(&mut self, root: &Node) {
        let holds_data = root.get("stringData").is_some()
            || (root.get("data").is_some() && root.text_at(&["kind"]) != Some("ConfigMap"));
        let is_secret = holds_data || root.text_at(&["kind"]).is_some_and(|kind| kind.eq_ignore_ascii_case("Secret"));
        self.spans.extend(is_secret.then_some(root.span));
        // An alias can bring in a value from outside the object, so a Secret is walked too.
        self.walk(root, is_secret);
    }

    fn walk(&mut self, node: &Node, all: bool) {
        if let Some(text) = node.text() {
            // A value that is folded over several lines has its name on only one of them.
            if all || (!text.trim_end().contains('\n') && embeds_credential(text)) || declares_credential(text) {
                self.spans.push(node.span);
            }
            return;
        }
        let entries = node.entries();
        // Beside a user's name and no password, any other key may be what was typed for it.
        let lacks_password = node.get("username").is_some() && !entries.iter().any(|it| names_credential(&it.key));
        let names_one = |it: &Entry| it.node.text().is_some_and(names_credential) && resembles(&it.key, "name");
        let is_variable = entries.iter().any(names_one);
        let mut previous: Option<&Entry> = None;
        for entry in entries {
            let is_value =
                is_variable && (resembles(&entry.key, "value") || (entry.key == "valueFrom" && !entry.node.is_map()));
            let is_credential = is_value || names_credential(&entry.key);
            if is_value {
                self.spans.push(node.span);
            }
            if is_credential {
                self.add_credential(entry);
            } else if lacks_password && !entry.node.is_collection() {
                self.spans.push(entry.node.span);
            }
            let is_piece = previous.is_some_and(|previous| continues(previous, entry))
                || (lacks_password && entry.node.is_null())
                || (entry.key.contains([':', '=', ' ', '@']) && mentions_credential(&entry.key));
            if is_piece {
                self.add_key(entry);
            }
            let may_go_on = is_piece || is_credential || entry.node.text().is_some_and(may_be_cut_short);
            previous = (may_go_on && entry.node.text() != Some("")).then_some(entry);
            self.walk(&entry.node, all);
        }
        node.items().iter().for_each(|item| self.walk(item, all));
    }

    /// Unquoted, a password can be read as a number, a list or a map. A map with values is a reference to one.
    fn add_credential(&mut self, Entry { key_span, node, .. }: &Entry) {
        let value = match &node.value {
            // `!x` and `&x` are a tag and an anchor on nothing, and stand between the key and that.
            Value::Null | Value::Text(_) if node.span.start == node.span.end => {
                return self.spans.push(Span { start: key_span.start, end: node.span.end.max(key_span.end) });
            }
            Value::Null | Value::Bool(_) => return,
            Value::Text(text) if text.is_empty() => return,
            Value::Map(entries) => {
                return entries.iter().filter(|entry| entry.node.is_null()).for_each(|entry| self.add_key(entry));
            }
            Value::Text(text) => Some(text.trim().into()),
            Value::Int(number) => Some(number.to_string().into()),
            Value::Float(_) | Value::List(_) => None,
        };
        self.spans.push(node.span);
        self.values.extend(value.filter(|value: &CompactString| value.len() >= SHORTEST_SEARCHED));
    }

    fn add_key(&mut self, entry: &Entry) {
        self.keys.push(entry.key_span);
        self.spans.push(entry.key_span);
    }

    /// Whether the text at `span`, which is part of `line`, must stay out of a snippet.
    pub fn hides(&self, span: Span, line: &str) -> bool {
        self.spans.iter().any(|secret| secret.overlaps(span))
            || sets_credential(line)
            || self.values.iter().any(|value| line.contains(value.as_str()))
    }

    /// Whether the path of the field at `span` would spell a credential.
    pub fn hides_path(&self, span: Span, path: &str) -> bool {
        self.keys.contains(&span) || embeds_credential(path) || (path.contains([':', ' ']) && sets_credential(path))
    }

    /// Takes out of the message what it quotes of a credential.
    pub fn censor(&self, problem: &mut Problem) {
        let is_piece = |span: Span| self.keys.contains(&span);
        if is_piece(problem.span) || problem.related.is_some_and(|(span, _)| is_piece(span)) {
            let complaint = match problem.code {
                codes::UNKNOWN_FIELD => "unknown field",
                codes::DUPLICATE_KEY => "duplicate key",
                _ => "bad key",
            };
            problem.message = format!("{complaint}, which may be part of a password and is not shown");
            problem.hint = "put a space after the colon, and the password in quotes".to_owned();
            return;
        }
        if problem.message.contains("be `") && self.spans.iter().any(|secret| secret.overlaps(problem.span)) {
            for value in &self.values {
                problem.message = problem.message.replace(&format!("be {}", quoted(value)), &format!("be {NOT_SHOWN}"));
            }
        }
        let is_secret = |quote: &str| embeds_credential(quote) || (quote.contains(':') && sets_credential(quote));
        let quotes = problem.message.split('`').skip(1).step_by(2);
        if let Some(start) = quotes.filter(|quote| is_secret(quote)).find_map(|it| problem.message.find(it)) {
            problem.message = format!("{}{NOT_SHOWN}", problem.message[..start].trim_end_matches('`'));
        }
    }
}

fn resembles(typed: &str, key: &str) -> bool {
    typed.len().abs_diff(key.len()) <= 2 && strsim::osa_distance(&typed.to_ascii_lowercase(), key) <= 2
}

/// A URL that a comma may have cut in the middle of its password.
fn may_be_cut_short(text: &str) -> bool {
    text.starts_with("jdbc:") || (!text.contains('\n') && embeds_credential(text))
}

/// Whether `entry` may be what follows a comma in the unquoted value of `previous`.
fn continues(previous: &Entry, entry: &Entry) -> bool {
    let is_unquoted = (entry.key_span.end - entry.key_span.start) as usize == entry.key.len();
    let touches = entry.key_span.start.saturating_sub(previous.node.span.end.max(previous.key_span.end)) <= 1;
    !previous.node.is_collection() && (entry.node.is_null() || (is_unquoted && touches))
}

/// Whether the line at `offset` may be secret, in a document that could not be parsed.
pub(super) fn may_be_secret(text: &str, offset: usize) -> bool {
    let (before, after) = text.split_at(offset);
    let before = &before[before.rfind("\n---").unwrap_or(0)..];
    let after = &after[..after.find("\n---").unwrap_or(after.len())];
    let document = [before, after].concat();
    let squeezed = document.to_ascii_lowercase().replace(['"', '\'', ' '], "");
    // With no tree, there is no telling where a credential's value starts or ends.
    ["kind:secret", "stringdata"].iter().any(|mark| squeezed.contains(mark))
        || !squeezed.contains("kind:")
        || (squeezed.contains("username:") && !squeezed.contains("password:"))
        || document.lines().any(mentions_credential)
}

/// Whether the line between `before` and `after` may be the rest of a credential, or the `value` beside its `name`.
pub(super) fn is_near_credential(before: &str, after: &str) -> bool {
    before.lines().rev().take(4).chain(after.lines().take(3)).any(mentions_credential)
}
