//! Tells whether a new version of a file has lost its end. YAML that is cut off between two documents or two items
//! still parses, and what it lacks would be pruned.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use crate::formats::edits::hunks;

/// A file's lines as hashes, less those that say nothing.
pub(super) struct Outline {
    lines: Vec<u64>,
    pub ends_with_newline: bool,
    /// Its last line is `...`, with which YAML ends a document.
    pub has_end_marker: bool,
}

pub(super) fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl Outline {
    pub fn of(bytes: &[u8]) -> Outline {
        let says_something = |line: &&[u8]| !matches!(line.trim_ascii_start(), [] | [b'#', ..] | b"---");
        let lines = || bytes.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end).filter(says_something);
        Outline {
            lines: lines().map(hash).collect(),
            ends_with_newline: bytes.ends_with(b"\n"),
            has_end_marker: bytes.trim_ascii_end().ends_with(b"\n..."),
        }
    }

    /// Whether `earlier` went on where this ends. Edits further up do not hide that.
    pub fn stops_short_of(&self, earlier: &Outline) -> bool {
        let mut is_new = vec![false; self.lines.len()];
        for hunk in hunks(&earlier.lines, &self.lines) {
            is_new[hunk.after.start as usize..hunk.after.end as usize].fill(true);
        }
        // Documents are much alike, so a diff may match the end of the first with the end of the last.
        // Each line that was kept is therefore taken for the first one that it can be.
        let mut rest = earlier.lines.iter();
        let mut kept_to = 0;
        for (index, line) in self.lines.iter().enumerate().filter(|(index, _)| !is_new[*index]) {
            rest.find(|other| *other == line);
            kept_to = index + 1;
        }
        // Half a line is no replacement for a whole one.
        let replacements = (self.lines.len() - kept_to).saturating_sub(usize::from(!self.ends_with_newline));
        rest.len() > replacements
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn document(name: &str) -> String {
        format!("---\nkind: A\nname: {name}\nspec:\n  image: {name}\n  disks:\n  - one\n  - two\n  replicas: 10\n")
    }

    fn stops_short(later: &str, earlier: &str) -> bool {
        Outline::of(later.as_bytes()).stops_short_of(&Outline::of(earlier.as_bytes()))
    }

    #[test]
    fn a_cut_at_any_byte_is_seen_with_or_without_an_edit_above_it() {
        let earlier = ["a", "b", "c"].map(document).concat();
        for whole in [earlier.clone(), earlier.replace("image: a", "image: z\n  more: 1")] {
            let from = if whole == earlier { 0 } else { whole.find("  disks").unwrap() };
            for length in from..whole.len() - 1 {
                assert!(stops_short(&whole[..length], &earlier), "{}", &whole[..length]);
            }
            assert!(!stops_short(&whole[..whole.len() - 1], &earlier));
        }
    }

    #[test]
    fn other_edits_are_no_cut() {
        let earlier = ["a", "b", "c"].map(document).concat() + "# the end\n";
        for later in [
            ["b", "c"].map(document).concat(),
            ["a", "c"].map(document).concat(),
            ["a", "b", "c", "d"].map(document).concat(),
            earlier.replace("  - two\n", ""),
            earlier.replace("replicas: 10", "replicas: 1"),
            earlier.replace('\n', "\r\n"),
        ] {
            assert!(!stops_short(&later, &earlier), "{later}");
        }
    }
}
