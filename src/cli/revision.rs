//! Reads paths as they were at a git revision. git checks them out into a temporary folder, through an index of its
//! own, so the work tree and its index are never touched and filters still apply.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::files::{self, tidy};
use crate::api::Refused;
use crate::diagnostic::{Diagnostic, codes, quoted};
use crate::input::Source;

/// A revision of a repository, as far as it has been checked out.
pub(super) struct Revision {
    name: String,
    git: Git,
    _scratch: TempDir,
}

impl Revision {
    /// `near` is any path in the repository.
    pub fn open(name: &str, near: &Path) -> Result<Revision, Refused> {
        let mut builder = tempfile::Builder::new();
        // The revision may hold Secrets, which a filter such as git-crypt's has decrypted.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch = builder
            .tempdir()
            .map_err(|error| failure(format!("cannot make a temporary folder: {error}"), "check TMPDIR"))?;
        let near = real(near);
        let start = near.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
        let mut git =
            Git { folder: start.to_owned(), index: scratch.path().join("index"), copy: scratch.path().join("tree") };
        let top = git
            .run(&["rev-parse", "--show-toplevel"])
            .map_err(|why| failure(why, "`--base` needs git, and paths in a repository"))?;
        git.folder = real(Path::new(top.trim_end_matches(['\n', '\r'])));

        let commit = git
            .run(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])
            .map_err(|_| {
                failure(
                    format!("git cannot find the revision {}", quoted(name)),
                    "check its name; in CI, fetch the branch and name it as in `origin/main`",
                )
            })?;
        git.run(&["read-tree", commit.trim()]).map_err(broken)?;
        Ok(Revision { name: name.to_owned(), git, _scratch: scratch })
    }

    /// Where the copy of a path of the work tree is, or would be.
    pub fn place_of(&self, path: &Path) -> Result<PathBuf, Refused> {
        Ok(self.git.copy.join(self.inside(path)?))
    }

    fn inside(&self, path: &Path) -> Result<PathBuf, Refused> {
        let written = std::path::absolute(path).unwrap_or_default();
        let is_ours = |link: &&Path| link.is_symlink() && real(link).starts_with(&self.git.folder);
        if let Some(link) = written.ancestors().skip(1).find(is_ours) {
            let message = format!("`{}` is a link, whose target may differ at that revision", link.display());
            return Err(failure(message, "name the link itself, or a folder that holds it"));
        }
        real(path).strip_prefix(&self.git.folder).map(Path::to_owned).map_err(|_| {
            failure(
                format!("`{}` is not in the git repository", path.display()),
                "with `--base`, all paths must be in one git repository",
            )
        })
    }

    /// Returns the copy of a path of the work tree, if the revision has that.
    pub fn check_out(&self, path: &Path) -> Result<Option<PathBuf>, Refused> {
        let inside = self.inside(path)?;
        let copy = self.git.check_out(&inside)?.then(|| self.git.copy.join(inside));
        if copy.as_deref().is_some_and(files::is_kustomization) {
            self.check_out_all()?;
        }
        Ok(copy)
    }

    /// A kustomization or a chart may read any file.
    pub fn check_out_all(&self) -> Result<(), Refused> {
        let prefix = format!("--prefix={}/", self.git.copy.display());
        self.git.run(&["checkout-index", "--all", "--force", &prefix]).map(drop).map_err(broken)
    }

    /// The real path of the copy's top.
    pub fn top(&self) -> PathBuf {
        real(&self.git.copy)
    }

    /// The copies of the files with this name that the work tree no longer has.
    pub fn gone(&self, name: &str) -> Result<Vec<PathBuf>, Refused> {
        let listed = self.git.run(&["ls-files", "-z"]).map_err(broken)?;
        let named = listed.split('\0').filter(|path| Path::new(path).ends_with(name));
        Ok(named.filter(|path| !self.git.folder.join(path).exists()).map(|path| self.git.copy.join(path)).collect())
    }

    /// Calls each file of the copy `REVISION:PATH`.
    pub fn renamed(&self, mut read: Result<Vec<Source>, Refused>) -> Result<Vec<Source>, Refused> {
        read.iter_mut().flatten().for_each(|source| self.rename(&mut source.name));
        read.map_err(|refused| self.renamed_refusal(refused))
    }

    pub fn renamed_refusal(&self, mut refused: Refused) -> Refused {
        for Diagnostic { message, hint, location, .. } in &mut refused.diagnostics {
            [message, hint].into_iter().chain(location.as_mut().map(|it| &mut it.file)).for_each(|it| self.rename(it));
        }
        refused
    }

    fn rename(&self, text: &mut String) {
        *text = text.replace(&format!("{}/", self.git.copy.display()), &format!("{}:", self.name));
    }
}

fn failure(message: String, hint: &str) -> Refused {
    Refused::new(vec![Diagnostic::new(codes::GIT, message, hint.to_owned(), None)])
}

fn broken(why: String) -> Refused {
    failure(why, "check the repository with `git fsck`")
}

/// Absolute, with its folders resolved as far as they exist. A link at the end stays: it has a past of its own.
fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let existing = path
        .ancestors()
        .skip(usize::from(path.file_name().is_some()))
        .find_map(|it| Some((it, it.canonicalize().ok()?)));
    existing.and_then(|(folder, real)| Some(tidy(&real.join(path.strip_prefix(folder).ok()?)))).unwrap_or(path)
}

struct Git {
    folder: PathBuf,
    index: PathBuf,
    /// Where the old files go.
    copy: PathBuf,
}

impl Git {
    fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<String, String> {
        let settings =
            ["core.sparseCheckout=false", "core.splitIndex=false", "core.fsmonitor=false", "core.hooksPath=/dev/null"];
        let mut command = Command::new("git");
        // A hook sets these, and git would then take the current folder for the top of the work tree.
        command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
        command
            .current_dir(&self.folder)
            .env("GIT_INDEX_FILE", &self.index)
            .stdin(Stdio::null())
            .arg("--literal-pathspecs");
        let output = command.args(settings.iter().flat_map(|setting| ["-c", setting])).args(arguments).output();
        let output = output.map_err(|error| format!("cannot run git: {error}"))?;
        if !output.status.success() {
            return Err(format!(
                "git failed: {}",
                String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default()
            ));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Copies `path`, and whatever links in it lead to. Returns whether the revision has it.
    fn check_out(&self, path: &Path) -> Result<bool, Refused> {
        let (mut wanted, mut seen) = (vec![path.to_owned()], BTreeSet::new());
        let mut exists = false;
        while let Some(next) = wanted.pop() {
            let pathspec = if next.as_os_str().is_empty() { Path::new(".") } else { &next };
            let listing = self
                .run(&["ls-files".as_ref(), "-z".as_ref(), "--stage".as_ref(), "--".as_ref(), pathspec.as_os_str()])
                .map_err(broken)?;
            let entries = listing.split('\0').filter_map(|entry| entry.split_once('\t'));
            let entries: Vec<(&str, &str)> = entries.filter(|(_, name)| seen.insert((*name).to_owned())).collect();
            exists |= !entries.is_empty();
            if let Some((_, name)) = entries.iter().find(|(mode, _)| mode.starts_with("160000")) {
                return Err(failure(
                    format!("{} is a submodule, so its history is not in this repository", quoted(name)),
                    "run `offprint diff` inside the submodule",
                ));
            }
            let prefix = format!("--prefix={}/", self.copy.display());
            for some in entries.chunks(200) {
                let names = some.iter().map(|(_, name)| *name);
                self.run(&["checkout-index", "--force", &prefix, "--"].into_iter().chain(names).collect::<Vec<_>>())
                    .map_err(broken)?;
            }
            let links = entries.iter().map(|(_, name)| Path::new(name));
            let targets =
                links.filter_map(|link| Some(tidy(&link.with_file_name(fs::read_link(self.copy.join(link)).ok()?))));
            wanted.extend(targets.filter(|target| target.is_relative() && !target.starts_with("..")));
        }
        Ok(exists)
    }
}
