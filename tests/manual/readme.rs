//! The README's example is real.

use super::page::Page;
use crate::support::{fixture, render, root};

#[test]
fn it_shows_a_real_input_and_its_output() {
    let readme = Page::read(&root().join("README.md"));
    let yaml: Vec<&str> = readme.blocks.iter().filter(|it| it.language == "yaml").map(|it| it.text.as_str()).collect();
    let [input, excerpt, ..] = yaml[..] else { panic!("the README has no example") };
    assert_eq!(input, fixture("starrocks/minimal"));
    assert!(readme.text.contains("render fixtures/starrocks/minimal.yaml"));
    let run = render(input);
    let rest = excerpt.split("# ...\n").try_fold(run.success(), |rest, part| Some(rest.split_once(part)?.1));
    assert!(rest.is_some(), "the excerpt is not in the output");
}
