//! The pages stay short enough to read.

use super::page::{Page, all, assert_none, guides};
use crate::support::root;

fn words(page: &Page) -> usize {
    page.text.split_whitespace().count()
}

#[test]
fn no_line_outside_a_table_is_over_120_columns() {
    assert_none(all().iter().flat_map(|page| {
        let is_row = |number| page.prose.iter().any(|(at, line)| *at == number && line.trim_start().starts_with('|'));
        let long = (1..).zip(page.text.lines()).filter(move |(at, line)| line.chars().count() > 120 && !is_row(*at));
        long.map(|(number, line)| format!("{}: {} columns", page.place(number), line.chars().count()))
    }));
}

#[test]
fn the_readme_is_under_900_words() {
    let count = words(&Page::read(&root().join("README.md")));
    assert!(count < 900, "the README has {count} words");
}

#[test]
fn the_guides_are_under_12000_words() {
    let count: usize = guides().iter().map(words).sum();
    assert!(count < 12_000, "the guides have {count} words");
}
