//! The crate's contents, the workflows and the pre-commit hook.

use std::path::{Component, Path, PathBuf};
use std::process::Command;

use tempfile::tempdir;

use super::{contents, shipped};
use crate::support::{edited, fixture, offprint, program, put, root, run};

/// With each `..` taken out.
fn normal(path: &Path) -> String {
    let mut out = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir { assert!(out.pop()) } else { out.push(part) }
    }
    out.display().to_string()
}

#[test]
fn the_package_holds_every_file_that_the_binary_embeds() {
    let list = ["package", "--list", "--allow-dirty", "--offline", "--locked"];
    let listed = run(Command::new(env!("CARGO")).current_dir(root()).args(list), "");
    let listed: Vec<&str> = listed.success().lines().collect();
    let mut embedded = 0;
    for (file, text) in contents(&root().join("src")) {
        let file = Path::new("src").join(file);
        assert!(listed.contains(&normal(&file).as_str()), "{file:?}");
        let product = text.split("#[cfg(test)]\nmod tests").next().unwrap();
        for rest in product.split("include_str!(\"").skip(1).chain(product.split("include_bytes!(\"").skip(1)) {
            let path = normal(&file.with_file_name(rest.split('"').next().unwrap()));
            assert!(listed.contains(&path.as_str()), "{file:?} embeds {path}");
            embedded += 1;
        }
    }
    assert!(embedded > 2, "{embedded}");
    // A macro may put together the path of a template.
    assert!(contents(&root().join("templates")).keys().all(|it| listed.contains(&format!("templates/{it}").as_str())));
    assert!(["Cargo.lock", "LICENSE", "NOTICE"].iter().all(|file| listed.contains(file)));
}

#[test]
#[ignore = "needs actionlint and shellcheck"]
fn the_workflows_pass_actionlint() {
    let workflows = [".github/workflows", "deploy"].map(|folder| root().join(folder));
    let workflows: Vec<PathBuf> = workflows
        .iter()
        .flat_map(|folder| {
            contents(folder)
                .into_iter()
                .filter(|(_, text)| text.contains("\njobs:\n"))
                .map(|(name, _)| folder.join(name))
        })
        .collect();
    assert!(workflows.len() >= 3, "{workflows:?}");
    assert_eq!(run(program("actionlint", tempdir().unwrap().path()).args(workflows), "").success(), "");
}

#[test]
#[ignore = "needs git and bash"]
fn the_example_workflow_commits_the_tree_only_when_it_has_changed() {
    let home = tempdir().unwrap();
    let workflow = shipped("deploy/flux/commit-tree.yml");
    let shell = |script: &str| run(program("bash", home.path()).args(["-ec", script]), "").success().to_owned();
    let prod = "{sources: [{path: specs}], apiVersionsFile: api-versions.txt, output: {dir: prod, layout: flux}}";
    put(home.path(), "clone/offprint.yaml", &crate::project::project(&format!("environments: {{prod: {prod}}}")));
    put(home.path(), "clone/specs/cluster.yaml", &offprint(&["init", "elasticsearch"], "").stdout);
    put(home.path(), "clone/api-versions.txt", "apps/v1\r\nbatch/v1\r\nv1\r\n");
    shell(
        "git init --bare origin; cd clone; git init; git remote add origin ../origin; git add .
           git -c user.name=test -c user.email=test@example.com commit -m Specs; git push -u origin HEAD",
    );
    for _ in 0..2 {
        for step in &workflow["jobs"]["render"]["steps"].as_array().unwrap()[2..] {
            shell(&format!("cd clone\n{}", step["run"].as_str().unwrap()));
        }
    }
    assert_eq!(shell("git -C origin rev-list --count HEAD"), "2\n");
    let files = shell("git -C origin ls-tree --name-only HEAD:prod");
    assert!(files.contains(".offprint-files\n") && files.contains("kustomization.yaml\n"), "{files}");
    let config = shell("git -C origin ls-tree --name-only HEAD:prod/config");
    assert!(config.contains("_service_") && !config.contains("coreos") && !config.contains("openshift"), "{config}");
}

#[test]
#[ignore = "needs pre-commit and git"]
fn the_pre_commit_hook_stops_a_mistake() {
    let home = tempdir().unwrap();
    let shell = |script: &str| run(program("sh", home.path()).args(["-ec", script]), "");
    put(
        home.path(),
        "hooks/.pre-commit-hooks.yaml",
        &std::fs::read_to_string(root().join(".pre-commit-hooks.yaml")).unwrap(),
    );
    put(home.path(), "user/cluster.yaml", &fixture("starrocks/minimal"));
    shell(
        "cd hooks; pre-commit validate-manifest .pre-commit-hooks.yaml; git init; git add .
           git -c user.name=test -c user.email=test@example.com commit -m Hooks; cd ../user; git init; git add .",
    )
    .success();
    let hook = || shell("cd user; pre-commit try-repo ../hooks offprint-check-system --all-files");
    assert!(hook().success().contains("Passed"));
    put(home.path(), "user/cluster.yaml", &edited(&fixture("starrocks/minimal"), "replicas", "replcas"));
    let stopped = hook();
    assert!(stopped.status == Some(1) && stopped.stdout.contains("did you mean `replicas`?"), "{stopped:?}");
}
