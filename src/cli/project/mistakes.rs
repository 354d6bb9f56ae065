//! Finds the mistakes in a project file that its types let through.

use std::path::{Path, PathBuf};

use super::KIND;
use super::spec::{ProjectSpec, Settings};
use crate::cli::files;
use crate::cli::flags::Flags;
use crate::cli::render::Layout;
use crate::diagnostic::{Problem, codes, quoted};
use crate::input::{Node, Place};
use crate::k8s::names::{DNS_LABEL, DNS_SUBDOMAIN, Rule};

pub(super) fn in_kind(root: &Node) -> Option<Problem> {
    let api_version = format!("{}/{}", KIND.group, KIND.versions[0]);
    let expected = [("kind", KIND.name), ("apiVersion", &api_version)];
    let (key, value) = expected.into_iter().find(|(key, value)| root[*key].text() != Some(value))?;
    let message = format!("the `{key}` of a project file must be `{value}`");
    Some(Problem::new(codes::PROJECT, root.place().key(key).span, message, "`offprint init project` prints one"))
}

/// `home` is the real path of the project's folder.
pub(super) fn in_settings(spec: &ProjectSpec, home: &Path, root: Place<'_>) -> Vec<Problem> {
    let mut found = Found(Vec::new());
    spec.defaults.iter().for_each(|defaults| found.in_scope(defaults, home, root.key("defaults")));
    let all = root.key("environments");
    // The decoder has passed over those that hold nothing.
    for entry in all.node.map_or(&[][..], Node::entries).iter().filter(|entry| entry.node.is_null()) {
        let at = Place { node: None, span: entry.key_span };
        found.add(
            at,
            format!("the environment {} is empty", quoted(&entry.key)),
            "write `{}` to use only the defaults",
        );
    }
    if all.node.is_some_and(|node| node.entries().is_empty()) {
        found.add(all, "the project has no environment".to_owned(), "`offprint init project` prints an example");
    }
    let mut trees: Vec<(PathBuf, &str)> = Vec::new();
    for (name, own) in &spec.environments {
        let at = all.key(name);
        found.name(name, DNS_SUBDOMAIN, at);
        found.in_scope(own, home, at);
        let Some(output) = own.output.as_ref().or(spec.defaults.as_ref().and_then(|it| it.output.as_ref())) else {
            continue;
        };
        let folder = files::tidy(&home.join(&output.dir));
        if let Some((_, other)) =
            trees.iter().find(|(taken, _)| taken.starts_with(&folder) || folder.starts_with(taken))
        {
            let message = format!("the output folders of {} and {} overlap", quoted(other), quoted(name));
            found.add(at.key("output").key("dir"), message, "give each environment a folder of its own");
        }
        trees.push((folder, name));
    }
    found.0
}

struct Found(Vec<Problem>);

impl Found {
    fn add(&mut self, at: Place<'_>, message: String, hint: &str) {
        self.0.push(Problem::new(codes::INVALID_VALUE, at.span, message, hint));
    }

    fn name(&mut self, name: &str, rule: Rule, at: Place<'_>) {
        if !(rule.accepts)(name) {
            self.add(at, format!("{} is not a valid name", quoted(name)), rule.hint);
        }
    }

    /// `diff --base` would read an absolute path's files of today for both sides.
    fn relative(&mut self, path: &str, at: Place<'_>) {
        if Path::new(path).has_root() {
            self.add(at, format!("{} is an absolute path", quoted(path)), "write it relative to the project file");
        }
    }

    fn in_scope(&mut self, scope: &Settings, home: &Path, at: Place<'_>) {
        let (all, none) = (Flags::from(scope.flags.clone()), Flags::default);
        for (key, alone) in [
            ("namespace", Flags { namespace: all.namespace, ..none() }),
            ("clusterDomain", Flags { cluster_domain: all.cluster_domain, ..none() }),
            ("image", Flags { image: all.image, ..none() }),
            ("registry", Flags { registry: all.registry, ..none() }),
            ("skip", Flags { skip: all.skip, ..none() }),
        ] {
            for mistake in alone.options().err().into_iter().flat_map(|refused| refused.diagnostics) {
                self.add(at.key(key), mistake.message, &mistake.hint);
            }
        }
        scope.name.iter().for_each(|name| self.name(name, DNS_LABEL, at.key("name")));
        for (index, source) in scope.sources.iter().flatten().enumerate() {
            let at = at.key("sources").index(index);
            if source.path.is_some() == source.helm.is_some() {
                self.add(at, "a source needs either `path` or `helm`".to_owned(), "start each with its own `- `");
            }
            if matches!(source.path.as_deref(), Some("" | "-")) {
                self.add(
                    at.key("path"),
                    "this is not a file or a folder".to_owned(),
                    "write `.` for the project's own folder",
                );
            }
            source.path.iter().for_each(|path| self.relative(path, at.key("path")));
            let (Some(helm), at) = (&source.helm, at.key("helm")) else { continue };
            self.name(&helm.release, DNS_SUBDOMAIN, at.key("release"));
            self.relative(&helm.chart, at.key("chart"));
            helm.values.iter().flatten().for_each(|file| self.relative(file, at.key("values")));
        }
        let Some(output) = &scope.output else { return };
        let at = at.key("output");
        if home.starts_with(files::tidy(&home.join(&output.dir))) {
            self.add(
                at.key("dir"),
                "the output folder cannot contain the project file".to_owned(),
                "choose a subfolder",
            );
        }
        if output.flux.is_some() && output.layout != Some(Layout::Flux) {
            self.add(at.key("flux"), "`flux` has no effect here".to_owned(), "add `layout: flux`");
        }
        for (key, hint) in output.flux.iter().flat_map(|flux| flux.mistakes()) {
            self.add(at.key("flux").key(key), format!("`{key}` is not valid"), &hint);
        }
    }
}
