//! `diff --base`

use std::fs;

use tempfile::TempDir;

use super::{diff, with};
use crate::support::{Run, binary, fixture, program, put, run};

struct Repository(TempDir);

impl Repository {
    /// With `specs/cluster.yaml` committed.
    fn new() -> Repository {
        let repository = Repository(tempfile::tempdir().unwrap());
        repository.git(&["init", "-q"]);
        repository.write("specs/cluster.yaml", &fixture("starrocks/complete"));
        repository.commit();
        repository
    }

    fn git(&self, arguments: &[&str]) -> String {
        let mut git = program("git", self.0.path());
        run(git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments), "")
            .success()
            .to_owned()
    }

    fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", "change"]);
    }

    fn write(&self, name: &str, text: &str) {
        put(self.0.path(), name, text);
    }

    fn diff(&self, folder: &str, revision: &str, path: &str) -> Run {
        let mut offprint = binary();
        offprint.current_dir(self.0.path().join(folder)).env("PATH", std::env::var_os("PATH").unwrap());
        run(offprint.args(["diff", &format!("--base={revision}"), path]), "")
    }
}

/// A filter such as git-crypt's writes the Secrets in the clear.
#[test]
fn the_old_files_are_in_a_folder_that_nobody_else_can_read() {
    let home = tempfile::tempdir().unwrap();
    let script = r#"set -e; umask 022; git init -q .; mkdir specs scratch
        echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}' > specs/a.yaml
        git add specs; git -c user.name=a -c user.email=a@example.com commit -qm a
        git config filter.x.smudge "ls -ld $PWD/scratch/.tmp* > $PWD/modes; cat"; echo '*.yaml filter=x' > .git/info/attributes
        TMPDIR=$PWD/scratch offprint diff --base HEAD specs > /dev/null; cat modes"#;
    let modes = run(crate::support::program("sh", home.path()).args(["-c", script]), "");
    assert!(modes.success().starts_with("drwx------"), "{}", modes.stdout);
}

#[test]
#[ignore = "needs git"]
fn the_work_tree_is_compared_with_a_revision_and_nothing_is_touched() {
    let (repository, old) = (Repository::new(), fixture("starrocks/complete"));
    repository.write("specs/cluster.yaml", &with(&old, "= INFO => = STAGED"));
    repository.git(&["add", "-A"]);
    let new = with(&old, "= INFO => = WARN");
    repository.write("specs/cluster.yaml", &new);
    let status = repository.git(&["status", "--porcelain", "--ignored"]);
    let index = || fs::read(repository.0.path().join(".git/index")).unwrap();
    let before = index();

    let absolute = repository.0.path().join("specs");
    for (folder, path) in [
        (".", "."),
        (".", "specs/"),
        ("specs", "."),
        ("specs", "../specs/cluster.yaml"),
        (".", absolute.to_str().unwrap()),
    ] {
        assert_eq!(repository.diff(folder, "HEAD", path), diff(&old, &new, &[]), "{path} in {folder}");
    }
    assert!(index() == before);
    assert_eq!(repository.git(&["status", "--porcelain", "--ignored"]), status);
}

#[test]
#[ignore = "needs git"]
fn a_new_path_is_all_additions_and_a_deleted_one_all_removals() {
    let repository = Repository::new();
    repository.write("notes/README.md", "nothing to render yet");
    repository.commit();
    for folder in ["fresh", "notes"] {
        repository.write(&format!("{folder}/cluster.yaml"), &fixture("starrocks/minimal"));
        assert!(
            repository.diff(".", "HEAD", folder).success().starts_with("StarRocksCluster/demo in default: 6 added\n")
        );
    }
    fs::remove_file(repository.0.path().join("specs/cluster.yaml")).unwrap();
    assert!(repository.diff(".", "HEAD", "specs").success().contains("16 removed"));
    fs::remove_dir_all(repository.0.path().join("specs")).unwrap();
    let removed = repository.diff(".", "HEAD", "specs");
    assert!(
        removed.success().contains("16 removed") && removed.stdout.contains("starrocks-data-removed"),
        "{}",
        removed.stdout
    );
    assert_eq!(repository.diff(".", "HEAD", "typo").codes(), ["unreadable"]);
}

#[test]
#[cfg(unix)]
#[ignore = "needs git"]
fn links_are_followed_in_the_revision() {
    let repository = Repository::new();
    fs::create_dir(repository.0.path().join("prod")).unwrap();
    std::os::unix::fs::symlink("../specs", repository.0.path().join("prod/base")).unwrap();
    repository.commit();
    repository.write("specs/cluster.yaml", &with(&fixture("starrocks/complete"), "= INFO => = WARN"));
    for path in ["prod", "prod/base"] {
        assert!(repository.diff(".", "HEAD", path).success().contains("INFO -> WARN"), "{path}");
    }
    assert_eq!(repository.diff(".", "HEAD", "prod/base/cluster.yaml").codes(), ["git"]);
}

#[test]
#[ignore = "needs git"]
fn the_variables_of_a_hook_do_not_mislead_it() {
    let repository = Repository::new();
    repository.write("specs/cluster.yaml", &with(&fixture("starrocks/complete"), "= INFO => = WARN"));
    let mut hook = program("offprint", repository.0.path());
    hook.env("GIT_DIR", repository.0.path().join(".git")).args(["diff", "--base", "HEAD", "specs/cluster.yaml"]);
    assert!(run(&mut hook, "").success().contains("INFO -> WARN"));
}

#[test]
#[ignore = "needs git"]
fn what_cannot_be_read_is_an_error_that_says_where() {
    let repository = Repository::new();
    for revision in ["nowhere", "--output=x", "HEAD:specs"] {
        let run = repository.diff(".", revision, "specs");
        assert!(run.refusal().contains(revision) && run.codes() == ["git"], "{}", run.stderr);
    }
    repository.write("specs/cluster.yaml", &with(&fixture("starrocks/minimal"), "replicas => replcas"));
    repository.commit();
    repository.write("specs/cluster.yaml", &fixture("starrocks/minimal"));
    let run = repository.diff(".", "HEAD", "specs");
    assert!(
        run.refusal().contains("--> HEAD:specs/cluster.yaml:8:5") && run.stderr.contains("the old side (HEAD)"),
        "{}",
        run.stderr
    );
}
