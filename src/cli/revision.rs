//! Reads paths as they were at a git revision. git checks them out into a temporary folder, through an index of its
//! own, so the work tree and its index are never touched and filters still apply.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use super::files;
use crate::api::Refused;
use crate::diagnostic::{Diagnostic, codes, quoted};
use crate::input::Source;

/// `None` for a side that does not exist.
pub(super) type Side = Result<Option<Vec<Source>>, Refused>;

/// The paths at `revision`, and in the work tree.
pub(super) fn read(revision: &str, paths: &[PathBuf]) -> Result<(Side, Side), Refused> {
    let mut builder = tempfile::Builder::new();
    // The revision may hold Secrets, which a filter such as git-crypt's has decrypted.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let scratch = builder
        .tempdir()
        .map_err(|error| failure(format!("cannot make a temporary folder: {error}"), "check TMPDIR"))?;
    let absolute: Vec<PathBuf> = paths.iter().map(|path| real(path)).collect();
    let start = absolute[0].ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
    let mut git =
        Git { folder: start.to_owned(), index: scratch.path().join("index"), copy: scratch.path().join("tree") };
    let outside = |path: &Path| {
        failure(
            format!("`{}` is not in the git repository", path.display()),
            "`--base` compares one repository with its own past",
        )
    };
    let top = git
        .run(&["rev-parse", "--show-toplevel"])
        .map_err(|why| failure(why, "`--base` needs git, and paths in a repository"))?;
    git.folder = real(Path::new(top.trim_end_matches(['\n', '\r'])));

    let commit = git
        .run(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")])
        .map_err(|_| {
            failure(
                format!("git knows no revision {}", quoted(revision)),
                "check its name; a shallow clone may need `git fetch` first",
            )
        })?;
    git.run(&["read-tree", commit.trim()]).map_err(broken)?;

    let (mut old, mut new) = (Vec::new(), Vec::new());
    for (path, absolute) in paths.iter().zip(&absolute) {
        let written = std::path::absolute(path).unwrap_or_default();
        let is_ours = |link: &&Path| link.is_symlink() && real(link).starts_with(&git.folder);
        if let Some(link) = written.ancestors().skip(1).find(is_ours) {
            let message = format!("`{}` is a link, and may have led elsewhere at that revision", link.display());
            return Err(failure(message, "name the link itself, or a folder that holds it"));
        }
        let inside = absolute.strip_prefix(&git.folder).map_err(|_| outside(path))?;
        let copy = git.check_out(inside)?.then(|| git.copy.join(inside));
        // One that is on neither side is a typo, and reading it says so.
        new.extend((copy.is_none() || fs::symlink_metadata(path).is_ok()).then(|| path.clone()));
        old.extend(copy);
    }
    let side = |paths: &[PathBuf]| (!paths.is_empty()).then(|| files::read(paths, &[])).transpose();
    let rename = |text: &mut String| *text = text.replace(&format!("{}/", git.copy.display()), &format!("{revision}:"));
    let mut old = side(&old);
    match &mut old {
        Ok(sources) => sources.iter_mut().flatten().for_each(|source| rename(&mut source.name)),
        Err(refused) => {
            for Diagnostic { message, hint, location, .. } in &mut refused.diagnostics {
                [message, hint].into_iter().chain(location.as_mut().map(|it| &mut it.file)).for_each(rename);
            }
        }
    }
    Ok((old, side(&new)))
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

/// Less its `.` and `..`, by the text alone.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => drop(tidied.pop()),
            other => tidied.push(other),
        }
    }
    tidied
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
                    format!("{} is a submodule, whose past this repository does not hold", quoted(name)),
                    "compare it from inside",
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
