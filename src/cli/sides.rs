//! Works out what `diff` compares: two paths, or paths or environments with their own past.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::flags::Flags;
use super::inputs::Inputs;
use super::project::{self, Project};
use super::render::Layout;
use super::revision::Revision;
use super::selection::{Origin, Selection};
use crate::api::Refused;
use crate::diagnostic::{Diagnostic, codes, quoted};
use crate::input::Source;

pub(super) struct Side {
    pub name: String,
    /// `None` for a side that does not exist.
    pub sources: Result<Option<Vec<Source>>, Refused>,
    pub flags: Flags,
}

pub(super) struct Sides {
    pub environment: String,
    pub old: Side,
    pub new: Side,
}

const WORK_TREE: &str = "the work tree";

impl Side {
    /// `None` stands for nothing to read.
    fn of(name: &str, selection: Option<Selection>, revision: Option<&Revision>) -> Side {
        let read = |it: &Selection| revision.map_or_else(|| it.read(), |revision| revision.renamed(it.read()));
        let sources = selection.as_ref().map(read).transpose();
        Side { name: name.to_owned(), sources, flags: selection.unwrap_or_default().flags }
    }
}

pub(super) fn of_two(inputs: &Inputs, [old, new]: [&PathBuf; 2]) -> Result<Sides, Refused> {
    let selection = inputs.named()?;
    let side = |path: &PathBuf| {
        Side::of(&path.display().to_string(), Some(selection.clone().reading(std::slice::from_ref(path))), None)
    };
    Ok(Sides { environment: String::new(), old: side(old), new: side(new) })
}

/// The paths at the revision `base`, and in the work tree.
pub(super) fn of_paths(base: &str, paths: &[PathBuf], flags: &Flags) -> Result<Sides, Refused> {
    let revision = Revision::open(base, &paths[0])?;
    let [old, new] = paths_then_and_now(&revision, paths)?;
    let selection = |paths: Vec<PathBuf>| (!paths.is_empty()).then(|| Selection::of_paths(&paths, flags.clone()));
    let (old, new) = (Side::of(base, selection(old), Some(&revision)), Side::of(WORK_TREE, selection(new), None));
    Ok(Sides { environment: String::new(), old, new })
}

fn paths_then_and_now(revision: &Revision, paths: &[PathBuf]) -> Result<[Vec<PathBuf>; 2], Refused> {
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for path in paths {
        let copy = revision.check_out(path)?;
        // One that is on neither side is a typo, and reading it says so.
        new.extend((copy.is_none() || path.symlink_metadata().is_ok()).then(|| path.clone()));
        old.extend(copy);
    }
    Ok([old, new])
}

/// Each environment that `inputs` mean, as the project file of `base` has it and as that of the work tree does.
pub(super) fn of_project(base: &str, now: &Project, inputs: &Inputs) -> Result<Vec<Sides>, Refused> {
    let folder = Path::new(".").join(&now.folder);
    let revision = Revision::open(base, &folder)?;
    revision.check_out_all()?;
    let old_folder = revision.place_of(&folder.canonicalize().unwrap_or(folder))?;
    let then = old_project(&revision, old_folder).map_err(|refused| revision.renamed_refusal(refused))?;
    let mut names = BTreeSet::from_iter(now.names().chain(then.iter().flat_map(Project::names)));
    if let Some(name) = &inputs.env {
        names = BTreeSet::from([names.take(name.as_str()).ok_or_else(|| now.no_such_environment(name))?]);
    }
    let [old_paths, new_paths] = paths_then_and_now(&revision, &inputs.paths)?;
    let select = |project: &Project, name: &str, paths: &[PathBuf]| {
        let exists = project.names().any(|it| it == name) && paths.is_empty() == inputs.paths.is_empty();
        exists.then(|| Ok(project.select(name, inputs.flags.clone())?.reading(paths))).transpose()
    };
    let sides = |name: &str| {
        let new: Option<Selection> = select(now, name, &new_paths)?;
        let mut old = match &then {
            Some(then) => select(then, name, &old_paths).map_err(|refused| revision.renamed_refusal(refused))?,
            None => new.clone().map(|new| before_the_project(new, &inputs.flags, &revision)).transpose()?,
        };
        if let (Some(old), Some(new)) = (&old, &new) {
            keeps_its_kustomizations(name, old, new)?;
        }
        // A key is not committed.
        if let Some(old) = &mut old {
            old.flags.hash_key_file = new.as_ref().and_then(|new| new.flags.hash_key_file.clone());
        }
        let old = Side::of(base, old.filter(|old| then.is_some() || !old.origins.is_empty()), Some(&revision));
        Ok(Sides { environment: name.to_owned(), old, new: Side::of(WORK_TREE, new, None) })
    };
    names.into_iter().map(sides).collect()
}

/// The one in `folder`, or else one that has moved away.
fn old_project(revision: &Revision, folder: PathBuf) -> Result<Option<Project>, Refused> {
    let moved = revision.gone(project::FILE)?.into_iter().filter_map(|file| Some(file.parent()?.to_owned()));
    let found = [folder].into_iter().chain(moved).find_map(|folder| Project::open(&folder).transpose());
    let mut project = found.transpose()?;
    project.iter_mut().for_each(|project| project.top = revision.top());
    Ok(project)
}

/// The objects would be the same, so nothing else in the review would show it.
fn keeps_its_kustomizations(environment: &str, old: &Selection, new: &Selection) -> Result<(), Refused> {
    let (Some(old), Some(new)) = (&old.output, &new.output) else { return Ok(()) };
    let [old, new] = [old, new].map(|output| {
        let (flux, _) = output.flux.clone().settle(&output.folder, None);
        (output.layout == Layout::Flux).then_some((flux.name, flux.namespace))
    });
    let Some((name, namespace)) = old.filter(|old| new.as_ref() != Some(old)) else { return Ok(()) };
    let message = format!(
        "the Kustomizations of {} would be renamed or dropped, and Flux would delete their workloads",
        quoted(environment)
    );
    let hint = format!("keep them with `layout: flux` and `flux: {{name: {name}, namespace: {namespace}}}`");
    Err(Refused::new(vec![Diagnostic::new(codes::FLUX_RENAME, message, hint, None)]))
}

/// In the change that adds the project file, the same sources had its flags from a script, and no policy. Whether that
/// script had a mirror cannot be known. To assume so would hide restarts, so only one that is `typed` counts.
fn before_the_project(now: Selection, typed: &Flags, revision: &Revision) -> Result<Selection, Refused> {
    let mut origins = Vec::new();
    for mut origin in now.origins {
        let paths = match &mut origin {
            Origin::Path(path) => vec![path],
            Origin::Chart(chart) => [&mut chart.path].into_iter().chain(&mut chart.values).collect(),
        };
        let mut existed = true;
        for path in paths {
            *path = revision.place_of(path)?;
            existed &= path.exists();
        }
        origins.extend(existed.then_some(origin));
    }
    let flags = Flags { registry: typed.registry.clone(), ..now.flags };
    Ok(Selection { origins, flags, policy: None, ..now })
}
