//! Finds and opens the project file, and gives each of its environments as something to render.

mod mistakes;
mod spec;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;

use super::files;
use super::flags::{Flags, WrittenFlags};
use super::render::Output;
use super::selection::{Chart, Origin, Selection};
use crate::api::Refused;
use crate::diagnostic::{Diagnostic, Location, Problem, codes, instead_of, quoted};
use crate::input::{self, Input, Source, decode};
use crate::model::Kind;
use spec::{ProjectSpec, Settings, SourceSpec};

pub(super) const FILE: &str = "offprint.yaml";
pub(super) const STARTER: &str = include_str!("../../../templates/project.yaml");

/// For `explain` and `schema`. It is read here, and makes no objects.
pub(super) const KIND: Kind = Kind {
    group: "offprint.dev",
    versions: &["v1"],
    name: "Project",
    annotations: &[],
    render: |_| Vec::new(),
    needs_job: None,
    schema: ProjectSpec::json_schema,
};

pub(super) struct Project {
    /// What its paths are relative to. It is empty for the working folder.
    pub folder: PathBuf,
    /// The real path of the repository's top, which may lie above the project.
    pub top: PathBuf,
    file: Source,
    spec: ProjectSpec,
}

impl Project {
    /// That of the working folder, or of the nearest one above it.
    pub fn find() -> Result<Option<Project>, Refused> {
        let depth = std::env::current_dir().map_or(1, |folder| folder.ancestors().count());
        let folders = (0..depth).map(|up| PathBuf::from_iter(std::iter::repeat_n("..", up)));
        folders.filter_map(|folder| Project::open(&folder).transpose()).next().transpose()
    }

    /// `None` if the folder has none. kustomize's `Render` often has the same file name, and is none.
    pub fn open(folder: &Path) -> Result<Option<Project>, Refused> {
        let path = folder.join(FILE);
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        let (file, mut input) = (files::read_file(&path)?, Input::default());
        let (root, mut problems) = input.add_lone_document(file.clone());
        if root["kind"].text() == Some(super::krm::RENDER.name) {
            return Ok(None);
        }
        problems.retain(Problem::is_error);
        if problems.is_empty() {
            problems.extend(mistakes::in_kind(&root));
        }
        if problems.is_empty() {
            let decoded = decode::<ProjectSpec>(&root, &input::Path::ROOT);
            problems = decoded.problems;
            if let Some(spec) = decoded.value.filter(|_| problems.is_empty()) {
                let real = real(folder);
                problems = mistakes::in_settings(&spec, &real, root.place());
                if problems.is_empty() {
                    let top = real.ancestors().find(|above| above.join(".git").exists()).unwrap_or(&real).to_owned();
                    return Ok(Some(Project { folder: folder.to_owned(), top, file, spec }));
                }
            }
        }
        Err(Refused::new(input.diagnose(problems)))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.spec.environments.keys().map(String::as_str)
    }

    /// An error about the file as a whole.
    pub fn refusal(&self, message: String, hint: String) -> Refused {
        let place = Location::start_of(self.file.name.clone());
        Refused::new(vec![Diagnostic::new(codes::PROJECT, message, hint, Some(place))])
    }

    pub fn no_such_environment(&self, name: &str) -> Refused {
        self.refusal(format!("the project has no environment {}", quoted(name)), instead_of(name, self.names()))
    }

    /// `flags` win over the file.
    pub fn select(&self, name: &str, flags: Flags) -> Result<Selection, Refused> {
        let own = self.spec.environments.get(name).ok_or_else(|| self.no_such_environment(name))?;
        let scopes = || [own].into_iter().chain(&self.spec.defaults);
        let mut flags = flags.or(self.flags(own, own.flags.clone())?);
        if let Some(defaults) = &self.spec.defaults {
            flags = flags.or(self.flags(defaults, defaults.flags.clone().beneath(&own.flags))?);
        }
        let sources = scopes().find_map(|scope| scope.sources.as_ref()).into_iter().flatten();
        let output = scopes().find_map(|scope| scope.output.as_ref()).map(|output| Output {
            folder: self.folder.join(&output.dir),
            layout: output.layout.unwrap_or_default(),
            format: output.format.unwrap_or_default(),
            flux: output.flux.clone().unwrap_or_default().flags(self.in_repository(&output.dir)),
        });
        Ok(Selection {
            origins: sources.filter_map(|source| self.origin(source)).collect(),
            flags,
            policy: Some(Source { environment: Some(name.to_owned()), ..self.file.clone() }),
            output,
            set: scopes().find_map(|scope| scope.name.clone()),
            context: scopes().find_map(|scope| scope.context.clone()),
            skipped: Vec::new(),
        })
    }

    fn flags(&self, scope: &Settings, written: WrittenFlags) -> Result<Flags, Refused> {
        let mut flags = Flags::from(written);
        flags.hash_key_file = flags.hash_key_file.map(|file| self.folder.join(file));
        if let Some(file) = &scope.api_versions_file {
            flags.api_versions.extend(files::read_file(&self.folder.join(file))?.words());
            if flags.api_versions.is_empty() {
                let hint = "write the output of `kubectl api-versions` into it".to_owned();
                return Err(self.refusal(format!("{} names no API", quoted(file)), hint));
            }
        }
        Ok(flags)
    }

    fn origin(&self, source: &SourceSpec) -> Option<Origin> {
        let chart = source.helm.as_ref().map(|helm| Chart {
            path: self.folder.join(&helm.chart),
            release: helm.release.clone(),
            values: helm.values.iter().flatten().map(|file| self.folder.join(file)).collect(),
        });
        chart.map(Origin::Chart).or_else(|| Some(Origin::Path(self.folder.join(source.path.as_ref()?))))
    }

    /// Flux counts a path from the top of the repository.
    fn in_repository(&self, path: &str) -> PathBuf {
        let folder = real(&self.folder);
        files::tidy(&folder.strip_prefix(&self.top).unwrap_or(&folder).join(path))
    }
}

fn real(folder: &Path) -> PathBuf {
    folder.join(".").canonicalize().unwrap_or_default()
}
