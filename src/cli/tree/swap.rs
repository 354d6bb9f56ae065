//! Carries out a plan so that neither a full disk nor a kill does harm.
//!
//! Everything that needs room comes first, and is undone if it fails: writing each file aside, then
//! giving the new ones their names. Replacing and removing need none. From the first change to the
//! last, the list names the files of both trees, so the run after a kill knows them all as ours.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::list::{self, List};
use super::{Failure, Plan, parents, unwritable};
use crate::output::tree::Tree;

/// Its files have no ending, so that no tool takes them for manifests.
const STAGING: &str = ".offprint-staging";

pub(super) fn run(folder: &Path, tree: &Tree, plan: &Plan<'_>, old: Option<&List>, new: &List) -> Result<(), Failure> {
    let swap = Swap { folder, staging: folder.join(STAGING), plan };
    swap.clear().map_err(unwritable(&swap.staging))?;
    if plan.added.is_empty() && plan.replaced.is_empty() && old == Some(new) {
        return Ok(());
    }
    let outcome = swap.stage(tree, old, new).and_then(|()| swap.add()).and_then(|()| swap.finish());
    outcome.and(swap.clear().map_err(unwritable(&swap.staging)))
}

struct Swap<'a> {
    folder: &'a Path,
    staging: PathBuf,
    plan: &'a Plan<'a>,
}

impl Swap<'_> {
    /// Of a link, this removes the link alone.
    fn clear(&self) -> io::Result<()> {
        ignoring_absence(fs::remove_dir_all(&self.staging))
    }

    fn stage(&self, tree: &Tree, old: Option<&List>, new: &List) -> Result<(), Failure> {
        fs::create_dir(&self.staging).map_err(unwritable(self.folder))?;
        let put = |aside: &str, name: &str, text: &str, is_private| {
            create(&self.staging.join(aside), text, is_private).map_err(unwritable(&self.folder.join(name)))
        };
        for (kind, names) in [("added", &self.plan.added), ("replaced", &self.plan.replaced)] {
            for (index, name) in names.iter().enumerate() {
                put(&format!("{kind}-{index}"), name, &tree[*name].text, tree[*name].is_private)?;
            }
        }
        let mut both = new.clone();
        if let Some(old) = old {
            both.files.extend(old.files.iter().cloned());
            put("old-list", list::NAME, &old.to_json(), false)?;
        }
        put("both-lists", list::NAME, &both.to_json(), false)?;
        put("new-list", list::NAME, &new.to_json(), false)?;
        flush(&self.staging).map_err(unwritable(self.folder))
    }

    fn place(&self, aside: &str, name: &str) -> Result<(), Failure> {
        let path = self.folder.join(name);
        fs::rename(self.staging.join(aside), &path).map_err(unwritable(&path))
    }

    fn add(&self) -> Result<(), Failure> {
        self.place("both-lists", list::NAME)?;
        for (index, name) in self.plan.added.iter().enumerate() {
            let parent = parents(self.folder, name).next_back();
            let made = parent.map_or(Ok(()), |parent| fs::create_dir_all(&parent).map_err(unwritable(&parent)));
            if let Err(failure) = made.and_then(|()| self.place(&format!("added-{index}"), name)) {
                self.undo(&self.plan.added[..=index]);
                return Err(failure);
            }
        }
        Ok(())
    }

    /// If a file cannot be taken back, the list goes on naming it.
    fn undo(&self, added: &[&str]) {
        if added.iter().all(|name| self.remove(name).is_ok()) {
            let had_list = self.staging.join("old-list").exists();
            drop(if had_list { self.place("old-list", list::NAME) } else { self.remove(list::NAME) });
        }
    }

    fn finish(&self) -> Result<(), Failure> {
        for (index, name) in self.plan.replaced.iter().enumerate() {
            self.place(&format!("replaced-{index}"), name)?;
        }
        self.plan.stale.iter().try_for_each(|name| self.remove(name))?;
        self.place("new-list", list::NAME)
    }

    /// With each folder that this leaves empty.
    fn remove(&self, name: &str) -> Result<(), Failure> {
        let path = self.folder.join(name);
        ignoring_absence(fs::remove_file(&path)).map_err(unwritable(&path))?;
        parents(self.folder, name).rev().for_each(|parent| drop(fs::remove_dir(parent)));
        Ok(())
    }
}

fn ignoring_absence(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

fn create(path: &Path, text: &str, is_private: bool) -> io::Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if is_private { 0o600 } else { 0o666 });
    options.write(true).create_new(true).open(path)?.write_all(text.as_bytes())
}

/// Some file systems report a full disk only when a file is flushed.
fn flush(folder: &Path) -> io::Result<()> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<PathBuf>>>()?;
    let flush = |path: PathBuf| OpenOptions::new().write(true).open(path)?.sync_data();
    paths.into_par_iter().try_for_each(flush)
}
