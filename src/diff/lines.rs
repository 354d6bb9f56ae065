//! Compares two texts line by line.

use super::comparison::{Change, Fate};
use super::fields::{between, fate};
use super::masking::Mask;
use crate::formats::edits::{Hunk, hunks};

/// Nobody reads more changes to one file.
pub(super) const MOST_LISTED: usize = 1000;
/// A credential's name stands at most this many lines before its value.
const LINES_OF_CONTEXT: usize = 2;

/// Each change's path is `prefix` and the number of its line.
pub(super) fn compare(prefix: &str, old: &str, new: &str, mask: &Mask) -> Vec<Change> {
    let [before, after] = [old, new].map(|text| Vec::from_iter(text.lines()));
    let holds_key = [old, new].iter().any(|text| text.contains("PRIVATE KEY"));
    let [suspect_before, suspect_after] = [&before, &after].map(|lines| suspects(lines, mask));
    let change = |index: u32, is_new: bool| {
        let (lines, suspects) = if is_new { (&after, &suspect_after) } else { (&before, &suspect_before) };
        let (path, text) = (format!("{prefix}line {}", index + 1), lines[index as usize].trim());
        match holds_key || suspects[index as usize] || !mask.shows_line(text) {
            true => Change::hidden(path, fate(!is_new, is_new)),
            false => between(&path, (!is_new).then_some(text), is_new.then_some(text)),
        }
    };
    let of_hunk = |Hunk { before, after }| before.map(|it| change(it, false)).chain(after.map(|it| change(it, true)));
    let hunks = hunks(&before, &after);
    let count: usize = hunks.iter().map(|hunk| hunk.before.len() + hunk.after.len()).sum();
    let mut changes = Vec::from_iter(hunks.into_iter().flat_map(of_hunk).take(MOST_LISTED));
    changes.extend(rest(count));
    changes
}

/// Stands for the changes to a file that are too many to list, if `count` leaves any.
pub(super) fn rest(count: usize) -> Option<Change> {
    (count > MOST_LISTED).then(|| Change::hidden(format!("{} more", count - MOST_LISTED), Fate::Changed))
}

/// For each line, whether one that belongs with it is named like a credential. In XML, those are its `<property>`.
fn suspects(lines: &[&str], mask: &Mask) -> Vec<bool> {
    let mut suspects = vec![false; lines.len()];
    let (mut property, mut is_named) = (None, false);
    for (index, line) in lines.iter().enumerate() {
        if line.contains("<property") {
            (property, is_named) = (Some(index), false);
        }
        if mask.suspects(line) {
            is_named = true;
            // `key = value` is whole, and says nothing of the next line.
            let is_whole = line.split_once('=').is_some_and(|(_, value)| !value.trim_matches([' ', '\\']).is_empty());
            let reach = if is_whole && !line.contains('<') { 0 } else { LINES_OF_CONTEXT };
            suspects.iter_mut().skip(index + 1).take(reach).for_each(|suspect| *suspect = true);
        }
        if let Some(start) = property.take_if(|_| line.contains("</property") || index + 1 == lines.len()) {
            suspects[start..=index].iter_mut().for_each(|suspect| *suspect |= is_named);
        }
    }
    suspects
}
