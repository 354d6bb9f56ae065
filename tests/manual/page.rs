//! Finds the pages, and splits each into prose and fenced blocks.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::root;

pub struct Page {
    /// `README` or `guide/flux`.
    pub name: String,
    pub path: PathBuf,
    pub text: String,
    /// The lines outside the blocks, with their numbers.
    pub prose: Vec<(usize, String)>,
    pub blocks: Vec<Block>,
}

pub struct Block {
    /// Of its opening fence.
    pub line: usize,
    pub language: String,
    pub text: String,
    /// The comments just before it, without their brackets.
    comments: Vec<String>,
}

impl Block {
    /// What follows `key` in a comment before the block.
    pub fn mark(&self, key: &str) -> Option<&str> {
        self.comments.iter().find_map(|comment| comment.strip_prefix(key)).map(str::trim)
    }

    pub fn is_skipped(&self) -> bool {
        self.mark("not run:").or(self.mark("run by:")).is_some()
    }
}

impl Page {
    pub fn read(path: &Path) -> Page {
        let text = fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let name = relative(path).trim_start_matches("docs/").trim_end_matches(".md").to_owned();
        let (mut prose, mut blocks, mut comments) = (Vec::new(), Vec::new(), Vec::new());
        let mut lines = (1..).zip(text.lines());
        while let Some((number, line)) = lines.next() {
            let bare = line.trim();
            if bare.starts_with("```") {
                let language = bare.trim_start_matches('`');
                let (fence, indent) = (&bare[..bare.len() - language.len()], &line[..line.find('`').unwrap()]);
                let inside = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != fence);
                let text = inside.flat_map(|line| [line.strip_prefix(indent).unwrap_or(line), "\n"]).collect();
                let comments = std::mem::take(&mut comments);
                blocks.push(Block { line: number, language: language.to_owned(), text, comments });
                continue;
            }
            match bare.strip_prefix("<!--").and_then(|rest| rest.strip_suffix("-->")) {
                Some(comment) => comments.push(comment.trim().to_owned()),
                None if bare.is_empty() => {}
                None => comments.clear(),
            }
            prose.push((number, line.to_owned()));
        }
        Page { name, path: path.to_owned(), text, prose, blocks }
    }

    /// `docs/guide/flux.md:12`
    pub fn place(&self, line: usize) -> String {
        format!("{}:{line}", relative(&self.path))
    }
}

/// The README and everything under `docs/`.
pub fn manual() -> Vec<Page> {
    let paths = files(&root().join("docs")).into_iter().chain([root().join("README.md")]);
    paths.filter(|path| path.extension().is_some_and(|it| it == "md")).map(|path| Page::read(&path)).collect()
}

/// The manual, and the pages whose commands are not run.
pub fn all() -> Vec<Page> {
    let others = ["ARCHITECTURE.md", "CHANGELOG.md"].map(|name| Page::read(&root().join(name)));
    manual().into_iter().chain(others).collect()
}

pub fn guides() -> Vec<Page> {
    manual().into_iter().filter(|page| page.name.starts_with("guide/")).collect()
}

/// `path` if it is a file, or else every file below it.
pub fn files(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let mut found: Vec<PathBuf> = fs::read_dir(path).unwrap().flat_map(|entry| files(&entry.unwrap().path())).collect();
    found.sort();
    found
}

pub fn relative(path: &Path) -> &str {
    path.strip_prefix(root()).unwrap().to_str().unwrap()
}

#[track_caller]
pub fn assert_none(faults: impl IntoIterator<Item = String>) {
    let faults = Vec::from_iter(faults);
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}
