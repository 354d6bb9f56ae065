//! Writes a tree of files into a folder, which may hold other people's files and an earlier tree of ours.

mod dangers;
mod list;
pub(super) mod minted;
mod prepared;
mod swap;

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub(super) use list::{List, NAME as LIST_NAME};
pub(super) use prepared::Prepared;

use crate::diagnostic::{Diagnostic, codes};
use crate::output::flux::Flux;
use crate::output::tree::Tree;

type Failure = Box<Diagnostic>;

/// What has to change, by paths in the tree.
#[derive(Default)]
struct Plan<'a> {
    added: Vec<&'a str>,
    replaced: Vec<&'a str>,
    stale: Vec<&'a str>,
}

/// Leaves the folder as it was if anything is in the way, or the disk is full.
/// `flux` comes with its count of removals, and `inputs` are the real paths that the tree was rendered from.
fn write(folder: &Path, tree: &Tree, flux: Option<(&Flux, u32)>, inputs: &[PathBuf]) -> Result<(), Failure> {
    let absent = |path: &&Path| !path.as_os_str().is_empty() && fs::symlink_metadata(path).is_err();
    let created: Vec<&Path> = folder.ancestors().take_while(absent).collect();
    let outcome =
        fs::create_dir_all(folder).map_err(unwritable(folder)).and_then(|()| update(folder, tree, flux, inputs));
    if outcome.is_err() {
        created.iter().for_each(|path| drop(fs::remove_dir(path)));
    }
    outcome
}

fn update(folder: &Path, tree: &Tree, flux: Option<(&Flux, u32)>, inputs: &[PathBuf]) -> Result<(), Failure> {
    // Two runs take turns. Where a folder cannot be locked, one run alone is still safe.
    let _lock = File::open(folder).and_then(|handle| handle.lock().map(|()| handle));
    let old = List::read(folder)?;
    let real = folder.canonicalize().map_err(unwritable(folder))?;
    let input_above = real.ancestors().position(|above| inputs.iter().any(|input| input == above));
    let new = List::new(flux, input_above, tree.keys().cloned().collect());
    let plan = plan(folder, tree, old.as_ref(), |name| inputs.iter().any(|input| real.join(name).starts_with(input)))?;
    swap::run(folder, tree, &plan, old.as_ref(), &new)
}

fn plan<'a>(
    folder: &Path,
    tree: &'a Tree,
    old: Option<&'a List>,
    is_in_input: impl Fn(&str) -> bool,
) -> Result<Plan<'a>, Failure> {
    let mut plan = Plan::default();
    for (name, file) in tree {
        if let Some(obstacle) = obstacle(folder, name) {
            return Err(in_the_way(&obstacle, "is a link or a file, where offprint needs a folder"));
        }
        let path = folder.join(name);
        let metadata = match fs::symlink_metadata(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                plan.added.push(name);
                continue;
            }
            other => other.map_err(unwritable(&path))?,
        };
        let is_same = metadata.is_file()
            && metadata.len() == file.text.len() as u64
            && fs::read(&path).map_err(unwritable(&path))? == file.text.as_bytes();
        let is_listed = old.is_some_and(|old| old.files.contains(name));
        match () {
            // To list a file of the input would hide it from the next run, which would then remove it.
            () if is_same && (is_listed || !is_in_input(name)) => {}
            () if metadata.is_file() && is_listed => plan.replaced.push(name),
            () => return Err(in_the_way(&path, "is in the way, and offprint did not write it")),
        }
    }
    let listed = old.iter().flat_map(|old| &old.files).map(String::as_str);
    plan.stale = listed.filter(|name| !tree.contains_key(*name) && is_ours(folder, name)).collect();
    Ok(plan)
}

/// A listed file that has since become a link or a folder, or lies behind a link, is not what we wrote.
fn is_ours(folder: &Path, name: &str) -> bool {
    obstacle(folder, name).is_none() && fs::symlink_metadata(folder.join(name)).ok().is_none_or(|it| it.is_file())
}

/// The folders between `folder` and its file `name`, outermost first.
fn parents(folder: &Path, name: &str) -> impl DoubleEndedIterator<Item = PathBuf> {
    name.match_indices('/').map(move |(end, _)| folder.join(&name[..end]))
}

/// A parent that is no real folder. A link could lead anywhere.
fn obstacle(folder: &Path, name: &str) -> Option<PathBuf> {
    parents(folder, name).find(|path| fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_dir()))
}

fn in_the_way(path: &Path, why: &str) -> Failure {
    let hint = "move it, or choose another `--output-dir`".to_owned();
    Box::new(Diagnostic::new(codes::FOREIGN_FILE, format!("`{}` {why}", path.display()), hint, None))
}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |error| {
        let hint = match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                "make room, and run it again"
            }
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => "check its permissions",
            _ => "check that `--output-dir` names a folder that can be written to",
        };
        let message = format!("cannot write `{}`: {error}", path.display());
        Box::new(Diagnostic::new(codes::UNWRITABLE, message, hint.to_owned(), None))
    }
}
