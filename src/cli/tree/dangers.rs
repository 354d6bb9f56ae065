//! Keeps a dangerous change out of a tree, by comparing the new objects with the files that are there.

use std::path::{Path, PathBuf};

use super::{List, is_ours};
use crate::cli::{Exit, files, streams};
use crate::diagnostic::{Diagnostic, Problem, Severity, codes};
use crate::diff::{self, print};
use crate::input::{Input, Node};
use crate::output::flux::is_scaffold;
use crate::render::{Item, as_given};

/// `namespace` is that of an encrypted object which names none.
pub(super) fn refuse(
    folder: &Path,
    list: &List,
    namespace: &str,
    items: &[Item],
    allow: &[String],
) -> Result<(), Exit> {
    let old = match read(folder, list, namespace) {
        Ok(objects) => objects,
        Err(_) if allow.iter().any(|code| code == codes::UNREADABLE_TREE.name) => return Ok(()),
        Err(mut diagnostics) => {
            let message = format!(
                "the files in `{}` cannot be read, so offprint cannot check whether the change is safe",
                folder.display()
            );
            let hint = format!("restore them, or overwrite them with `--allow {}`", codes::UNREADABLE_TREE.name);
            diagnostics.push(Diagnostic::new(codes::DANGEROUS_CHANGE, message, hint, None));
            streams::report(&diagnostics);
            return Err(Exit::Failure);
        }
    };
    let mut comparison = diff::compare(old, items.iter().map(|item| item.tree.clone()).collect());
    comparison.accept(allow);
    let Some(refusal) = comparison.refusal(true) else { return Ok(()) };
    streams::tell(&print::dangers(&comparison));
    streams::report(&[refusal]);
    Err(Exit::Failure)
}

/// A file that is gone has already been pruned, or soon will be.
fn read(folder: &Path, list: &List, namespace: &str) -> Result<Vec<Node>, Vec<Diagnostic>> {
    let paths: Vec<PathBuf> = list
        .files
        .iter()
        .filter(|name| is_ours(folder, name))
        .map(|name| folder.join(name))
        .filter(|path| path.exists())
        .collect();
    let mut sources = files::read(&paths, &[]).map_err(|refused| refused.diagnostics)?;
    sources.retain(|source| !is_scaffold(&source.bytes));
    let (input, mut problems) = Input::load(sources, namespace);
    problems.retain(|problem: &Problem| problem.code != codes::NO_OBJECTS);
    if problems.iter().any(Problem::is_error) {
        return Err(input.diagnose(problems).into_iter().filter(|it| it.severity == Severity::Error).collect());
    }
    Ok(input.documents().iter().map(as_given).collect())
}
