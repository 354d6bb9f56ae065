//! Writes each minted Secret to a file. No file that may hold the only copy of a key is replaced.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::{Failure, LIST_NAME, in_the_way, unwritable};
use crate::diagnostic::{Diagnostic, codes};
use crate::input::{Input, Source, Store};
use crate::output::tree::{Syntax, flat};
use crate::render::Item;

/// Returns the paths. All files are written aside first, so one in the way or a full disk changes nothing.
pub(in crate::cli) fn write(
    folder: &Path,
    minted: &[Item],
    is_renewed: impl Fn(&Item) -> bool,
) -> Result<Vec<PathBuf>, Failure> {
    if folder.join(LIST_NAME).exists() {
        return Err(in_the_way(folder, "holds the output of `render`, which would remove or overwrite the Secrets"));
    }
    fs::create_dir_all(folder).map_err(unwritable(folder))?;
    let mut staged = Vec::new();
    for item in minted {
        for (name, file) in flat([item], Syntax::Yaml) {
            let path = folder.join(name);
            let is_taken = fs::symlink_metadata(&path).is_ok();
            if is_taken && !(is_renewed(item) && holds_only(&path, item)) {
                let message = format!("`{}` exists, and may be the only copy of what it holds", path.display());
                let hint = match is_renewed(item) {
                    true => "the file holds other objects too: renew without `--output-dir`, and merge by hand",
                    false => "if the file holds this Secret, add it to the input; if not, move it",
                };
                return Err(Box::new(Diagnostic::new(codes::FOREIGN_FILE, message, hint.to_owned(), None)));
            }
            staged.push((aside(folder, &file.text).map_err(unwritable(&path))?, path, is_taken));
        }
    }
    let place = |(file, path, is_taken): (TempPath, PathBuf, bool)| {
        let placed = if is_taken { file.persist(&path) } else { file.persist_noclobber(&path) };
        placed.map_err(|failed| unwritable(&path)(failed.error)).map(|()| path)
    };
    staged.into_iter().map(place).collect()
}

/// Hidden, readable by its owner alone, and closed: a fleet has more Secrets than a process may have files open.
fn aside(folder: &Path, text: &str) -> std::io::Result<TempPath> {
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_data()?;
    Ok(file.into_temp_path())
}

/// Whether the file is an earlier `secret`, in the clear, encrypted or sealed, with no key or mark of the user's.
fn holds_only(path: &Path, secret: &Item) -> bool {
    let Some(Ok(bytes)) = path.is_file().then(|| fs::read(path)) else { return false };
    let (input, problems) = Input::load(vec![Source::new("", bytes)], &secret.id.namespace);
    let Some(old) = input.data(Store::Secret, &secret.id.namespace, &secret.id.name) else { return false };
    let (new, root) = (&secret.tree, &old.document.root);
    let is_kept = |marks: &str| {
        let path = ["metadata", marks];
        let mut own = [root].into_iter().chain(root.at(&["spec", "template"])).flat_map(|it| it.entries_at(&path));
        own.all(|mark| new.entries_at(&path).iter().any(|it| it.key == mark.key))
    };
    (problems.is_empty() && input.documents().len() == 1)
        && old.values.keys().all(|key| new.at(&["data", key]).is_some())
        && ["labels", "annotations"].into_iter().all(is_kept)
}
