//! Compares two command lines argument by argument.

use std::collections::HashSet;

use super::comparison::{Change, Fate};
use super::fields::{between, fate};
use super::lines;
use super::masking::{Mask, is_name};
use crate::diagnostic::visible;
use crate::formats::edits::{Hunk, hunks};

/// `--name=value`, `--name value`, or a word that stands alone.
#[derive(PartialEq, Eq, Hash)]
struct Argument<'a> {
    flag: Option<&'a str>,
    value: &'a str,
    is_shown: bool,
    /// As written, so that another spelling is a change too.
    words: &'a [&'a str],
}

fn parse<'a>(mut words: &'a [&'a str], mask: &Mask) -> Vec<Argument<'a>> {
    let (mut arguments, mut is_suspect) = (Vec::new(), false);
    while let [word, rest @ ..] = words {
        let is_flag = |flag: &str| flag.starts_with('-') && flag.len() > 1 && is_name(flag);
        let (flag, value, length) = match (word.split_once('='), rest.first()) {
            (Some((flag, value)), _) if is_flag(flag) => (Some(flag), value, 1),
            (None, Some(next)) if is_flag(word) && !next.starts_with('-') => (Some(*word), *next, 2),
            _ => (None, *word, 1),
        };
        let is_shown = match flag {
            Some(flag) if flag.len() == 2 => mask.shows_line(&format!("{flag} {value}")),
            Some(flag) => mask.shows(flag, value, false),
            None if value.starts_with("--") && is_name(value) => !is_suspect,
            None => mask.shows("", value, is_suspect),
        };
        // After a word such as `set-password`, any later one may be that.
        is_suspect |= flag.is_none() && !value.starts_with(['-', '/']) && mask.suspects(value);
        arguments.push(Argument { flag, value, is_shown, words: &words[..length] });
        words = &words[length..];
    }
    arguments
}

/// `path` is that of the list.
pub(super) fn compare(path: &str, old: &[&str], new: &[&str], mask: &Mask) -> Vec<Change> {
    let (before, after) = (parse(old, mask), parse(new, mask));
    let mut changes = Vec::new();
    for Hunk { before: gone, after: come } in hunks(&before, &after) {
        let mut gone = before[gone.start as usize..gone.end as usize].iter().peekable();
        let come = &after[come.start as usize..come.end as usize];
        let flags = HashSet::<_>::from_iter(come.iter().map(|argument| argument.flag));
        for new in come {
            while let Some(old) = gone.next_if(|old| !flags.contains(&old.flag)) {
                changes.extend(of_one(path, Some(old), None, mask));
            }
            changes.extend(of_one(path, gone.next_if(|old| old.flag == new.flag), Some(new), mask));
        }
        changes.extend(gone.flat_map(|old| of_one(path, Some(old), None, mask)));
    }
    changes
}

fn of_one(path: &str, old: Option<&Argument<'_>>, new: Option<&Argument<'_>>, mask: &Mask) -> Vec<Change> {
    let flag = old.or(new).and_then(|argument| argument.flag);
    let path = flag.map_or(path.to_owned(), |flag| format!("{path}[{}]", visible(flag)));
    let [before, after] = [old, new].map(|argument| argument.map(|it| it.value));
    let is_script = |(old, new): &(&str, &str)| old != new && [old, new].iter().any(|it| it.trim().contains('\n'));
    let of_script = before.zip(after).filter(is_script).filter(|_| flag.is_none_or(|flag| !mask.suspects(flag)));
    match of_script.map(|(old, new)| lines::compare(&format!("{path} "), old, new, mask)) {
        Some(changes) if !changes.is_empty() => changes,
        _ if before == after => vec![Change::hidden(path, Fate::Changed)],
        _ if old.iter().chain(&new).all(|argument| argument.is_shown) => vec![between(&path, before, after)],
        _ => vec![Change::hidden(path, fate(old.is_some(), new.is_some()))],
    }
}
