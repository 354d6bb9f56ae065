//! The project file: its environments, its policy, and its past.

mod environments;
mod hardening;
mod policy;
mod reviews;

use tempfile::{TempDir, tempdir};

use crate::support::{Run, program, put, run};

pub fn project(body: &str) -> String {
    format!("apiVersion: offprint.dev/v1\nkind: Project\n{body}\n")
}

struct Repository(TempDir);

impl Repository {
    /// With `spec` as `specs/a.yaml`.
    fn new(body: &str, spec: &str) -> Repository {
        let repository = Repository(tempdir().unwrap());
        repository.put("offprint.yaml", &project(body));
        repository.put("specs/a.yaml", spec);
        repository
    }

    fn put(&self, name: &str, text: &str) {
        put(self.0.path(), name, text);
    }

    fn shell(&self, script: &str) -> Run {
        run(program("bash", self.0.path()).args(["-euc", script]), "")
    }

    fn commit(&self) {
        self.shell("git init -qb main; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm a")
            .success();
    }
}

/// Renders `spec` in an environment that has these settings, which start on line 6.
fn under(settings: &str, spec: &str) -> Run {
    let body = format!("environments:\n  a:\n    sources: [{{path: specs}}]\n    {}", settings.replace('\n', "\n    "));
    Repository::new(&body, spec).shell("offprint render --env a")
}
