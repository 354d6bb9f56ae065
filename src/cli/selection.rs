//! Holds what one render is made from: the paths of the command line, or an environment of the project file.

use std::path::PathBuf;

use super::flags::Flags;
use super::render::Output;
use super::{Exit, builds, files, helm, streams};
use crate::api::{self, Refused, Rendered};
use crate::diagnostic::{Diagnostic, Location, codes, quoted};
use crate::input::Source;
use crate::model::Options;

#[derive(Clone, Default)]
pub(super) struct Selection {
    pub origins: Vec<Origin>,
    pub flags: Flags,
    /// The project file, marked with the environment.
    pub policy: Option<Source>,
    pub output: Option<Output>,
    /// What `--name` and `--context` are by default.
    #[cfg_attr(not(feature = "cluster"), allow(dead_code))]
    pub set: Option<String>,
    #[cfg_attr(not(feature = "cluster"), allow(dead_code))]
    pub context: Option<String>,
    /// The real paths of files not to read, if they are found in a folder.
    pub skipped: Vec<PathBuf>,
}

#[derive(Clone)]
pub(super) enum Origin {
    /// A file, a folder, a kustomization, or `-`.
    Path(PathBuf),
    Chart(Chart),
}

#[derive(Clone)]
pub(super) struct Chart {
    pub path: PathBuf,
    pub release: String,
    pub values: Vec<PathBuf>,
}

impl Origin {
    pub fn path(&self) -> &PathBuf {
        let (Origin::Path(path) | Origin::Chart(Chart { path, .. })) = self;
        path
    }

    /// Whether another program makes the input of it.
    pub fn is_built(&self) -> bool {
        matches!(self, Origin::Chart(_)) || files::is_kustomization(self.path())
    }
}

impl Selection {
    pub fn of_paths(paths: &[PathBuf], flags: Flags) -> Selection {
        Selection { flags, ..Selection::default() }.reading(paths)
    }

    /// With `paths` in place of its sources, if there are any. Its tree would then lose the rest, and is not written.
    pub fn reading(self, paths: &[PathBuf]) -> Selection {
        if paths.is_empty() {
            return self;
        }
        Selection { origins: paths.iter().cloned().map(Origin::Path).collect(), output: None, ..self }
    }

    pub fn environment(&self) -> Option<&str> {
        self.policy.as_ref()?.environment.as_deref()
    }

    /// The outer error is wrong usage, and is already reported.
    pub fn render(&self) -> Result<Result<Rendered, Refused>, Exit> {
        Ok(self.options()?.and_then(|options| {
            let sources = self.read()?;
            let from_chart = if self.flags.namespace.is_none() { helm::namespace(&sources)? } else { None };
            api::render(sources, &Options { namespace: from_chart.unwrap_or(options.namespace), ..options })
        }))
    }

    /// The outer error is wrong usage here too.
    pub fn options(&self) -> Result<Result<Options, Refused>, Exit> {
        self.flags.clone().options().map_err(|unusable| {
            streams::report(unusable.diagnostics());
            Exit::Usage
        })
    }

    pub fn read(&self) -> Result<Vec<Source>, Refused> {
        if let (Some(file), []) = (&self.policy, self.origins.as_slice()) {
            let message =
                format!("the environment {} has no `sources`", quoted(self.environment().unwrap_or_default()));
            let (hint, place) = ("add them, or give a PATH".to_owned(), Location::start_of(file.name.clone()));
            return Err(Refused::new(vec![Diagnostic::new(codes::PROJECT, message, hint, Some(place))]));
        }
        let (built, plain): (Vec<_>, Vec<_>) = self.origins.iter().partition(|origin| origin.is_built());
        let mut sources = files::read(&Vec::from_iter(plain.into_iter().map(Origin::path).cloned()), &self.skipped)?;
        for origin in built {
            sources.push(match origin {
                Origin::Path(folder) => builds::kustomize(folder)?,
                Origin::Chart(chart) => builds::helm(chart, &self.namespace(), &self.flags.api_versions)?,
            });
        }
        sources.extend(self.policy.clone());
        Ok(sources)
    }

    /// Whether it says what the cluster serves.
    pub fn names_apis(&self) -> bool {
        self.flags.api_versions.iter().any(|api| !api.trim().is_empty())
    }

    /// That of documents that name none.
    pub fn namespace(&self) -> String {
        self.flags.namespace.clone().unwrap_or_else(|| Options::default().namespace)
    }

    /// The paths that exist, with their links resolved.
    pub fn real_paths(&self) -> Vec<PathBuf> {
        self.origins.iter().filter_map(|origin| origin.path().canonicalize().ok()).collect()
    }
}
