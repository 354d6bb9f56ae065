//! Reads the input from files, folders and stdin.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File, FileType};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use super::tree::{LIST_NAME, List};
use crate::api::Refused;
use crate::diagnostic::{Code, Diagnostic, Location, Span, codes};
use crate::input::Source;
use crate::input::limits::{self, Limit};
use crate::output::flux::is_scaffold;

/// What diagnostics call the input `-`.
pub(super) const STDIN: &str = "<stdin>";

const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// `skipped` are the real paths of files to pass over where they are found in a folder.
pub(super) fn read(paths: &[PathBuf], skipped: &[PathBuf]) -> Result<Vec<Source>, Refused> {
    let mut reader = Reader::default();
    // Files first: one that is also in a folder that was named counts as named.
    let (folders, files): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.as_os_str() != "-" && path.is_dir());
    for path in files {
        if path.as_os_str() != "-" {
            reader.file(path);
        } else if reader.seen.insert(path.clone()) {
            reader.take(Path::new(STDIN), Ok(io::stdin().lock()), false);
        }
    }
    reader.seen.extend(skipped.iter().cloned());
    folders.into_iter().for_each(|path| reader.folder(path, 0));
    if reader.failures.is_empty() { Ok(reader.sources) } else { Err(Refused::new(reader.failures)) }
}

pub(super) fn read_file(path: &Path) -> Result<Source, Refused> {
    let mut reader = Reader::default();
    reader.file(path);
    reader.sources.pop().ok_or(Refused::new(reader.failures))
}

/// Less the line end that editors and `echo` add, which must not restart every pod.
pub(super) fn read_key(path: &Path) -> Result<Vec<u8>, Refused> {
    let mut key = read_file(path)?.bytes;
    while key.pop_if(|byte| matches!(byte, b'\n' | b'\r')).is_some() {}
    Ok(key)
}

/// Whether the folder has a kustomization that offprint did not write.
pub(super) fn is_kustomization(folder: &Path) -> bool {
    KUSTOMIZATIONS.iter().map(|name| folder.join(name)).any(|file| file.exists() && !is_ours(&file))
}

/// Less its `.` and `..`, by the text alone.
pub(super) fn tidy(path: &Path) -> PathBuf {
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

/// Whether `--layout flux` wrote this `kustomization.yaml`.
fn is_ours(path: &Path) -> bool {
    let is_small = fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() <= limits::BYTES as u64);
    is_small && fs::read(path).is_ok_and(|bytes| is_scaffold(&bytes))
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

#[derive(Default)]
struct Reader {
    sources: Vec<Source>,
    failures: Vec<Diagnostic>,
    /// By their real paths, so that a file is read once and a loop of links ends.
    seen: HashSet<PathBuf>,
    bytes: usize,
}

impl Reader {
    /// `depth` is how far it is below a folder that was named.
    fn folder(&mut self, folder: &Path, depth: usize) {
        let real_folder = real(folder);
        if !self.seen.insert(real_folder.clone()) {
            return;
        }
        let listed = fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| entry.map(|it| (it.file_name(), it.file_type()))).collect());
        let mut entries: Vec<(OsString, io::Result<FileType>)> = match listed {
            Ok(entries) => entries,
            Err(error) => return self.unreadable(folder, &error),
        };
        let names = || entries.iter().map(|(name, _)| name);
        let is_kustomization = |name: &&OsString| KUSTOMIZATIONS.iter().any(|known| name == known);
        if let Some(name) = names().filter(is_kustomization).find(|name| !is_ours(&folder.join(name))) {
            let hint = "give the folder of the overlay that you deploy as the path, and offprint builds it".to_owned();
            return self.fail(
                codes::KUSTOMIZATION,
                &folder.join(name),
                "the input has a kustomization in a subfolder, and offprint cannot tell whether to build it".to_owned(),
                hint,
            );
        }
        if depth > 0 && names().any(|name| name == LIST_NAME) {
            self.pass_over_output(&real_folder, depth);
        }
        entries.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        for (name, kind) in entries.into_iter().filter(|(name, _)| !name.as_encoded_bytes().starts_with(b".")) {
            let path = folder.join(&name);
            let is_manifest = path
                .extension()
                .is_some_and(|ending| ["yaml", "yml", "json"].iter().any(|it| ending.eq_ignore_ascii_case(it)));
            let found = kind.and_then(|kind| match kind.is_symlink() {
                true => Ok((fs::metadata(&path)?.file_type(), real(&path))),
                false => Ok((kind, real_folder.join(name))),
            });
            match found {
                Ok((kind, _)) if kind.is_dir() => self.folder(&path, depth + 1),
                Ok((kind, real)) if is_manifest && kind.is_file() => {
                    let is_new = self.seen.insert(real);
                    if is_new {
                        self.take(&path, File::open(&path), true);
                    }
                }
                // Opening a named pipe would wait for ever.
                Ok(_) if is_manifest => {
                    let hint = "move it, or name it on the command line".to_owned();
                    self.fail(codes::UNREADABLE, &path, "this is not a regular file".to_owned(), hint);
                }
                // A broken link with no ending may have been a folder of manifests.
                Err(error) if is_manifest || path.extension().is_none() => self.unreadable(&path, &error),
                _ => {}
            }
        }
    }

    /// A tree that was rendered from a folder around it, which is being read, holds the same objects again.
    /// Any other tree is input, and leaving it out would shrink the output.
    fn pass_over_output(&mut self, real_folder: &Path, depth: usize) {
        let list = List::read(real_folder).ok().flatten().filter(|it| it.input_above.is_some_and(|up| up <= depth));
        self.seen.extend(list.iter().flat_map(|list| &list.files).map(|file| real_folder.join(file)));
    }

    fn file(&mut self, path: &Path) {
        if self.seen.insert(real(path)) {
            self.take(path, File::open(path), false);
        }
    }

    /// Reads no further than the limit, so an endless input is refused like a large one.
    fn take(&mut self, path: &Path, opened: io::Result<impl Read>, in_folder: bool) {
        let Some(left) = limits::BYTES.checked_sub(self.bytes) else { return };
        let mut bytes = Vec::new();
        if let Err(error) = opened.and_then(|stream| stream.take(left as u64 + 1).read_to_end(&mut bytes)) {
            return self.unreadable(path, &error);
        }
        self.bytes += bytes.len();
        if self.bytes > limits::BYTES {
            let problem = Limit::Bytes.passed(Span::NOWHERE);
            return self.fail(problem.code, path, problem.message, problem.hint);
        }
        if !(in_folder && is_scaffold(&bytes)) {
            self.sources.push(Source { in_folder, ..Source::new(path.display().to_string(), bytes) });
        }
    }

    fn unreadable(&mut self, path: &Path, error: &io::Error) {
        let hint = match error.kind() {
            ErrorKind::NotFound => "check the path; `-` reads stdin",
            ErrorKind::PermissionDenied => "check its permissions",
            _ => "check that it is a file or a folder, or a link that leads to one",
        };
        self.fail(codes::UNREADABLE, path, format!("cannot read `{}`: {error}", path.display()), hint.to_owned());
    }

    fn fail(&mut self, code: Code, path: &Path, message: String, hint: String) {
        self.failures.push(Diagnostic::new(code, message, hint, Some(Location::start_of(path.display().to_string()))));
    }
}
