//! Finds where two sequences differ.

use std::hash::Hash;

pub(crate) use imara_diff::Hunk;
use imara_diff::{Algorithm, Diff, InternedInput, Interner};

/// Returns the runs of items that differ. It takes about linear time, even where all of them do.
pub(crate) fn hunks<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<Hunk> {
    let mut input = InternedInput { before: Vec::new(), after: Vec::new(), interner: Interner::new(old.len()) };
    input.update_before(old.iter());
    input.update_after(new.iter());
    Diff::compute(Algorithm::Myers, &input).hunks().collect()
}
