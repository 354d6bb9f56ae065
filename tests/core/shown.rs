//! The commands that the README and the manual show, run as a reader would: a page at a time, in a folder of its own.

use std::fs;
use std::path::Path;

use tempfile::tempdir;

use super::manual::{blocks, pages};
use crate::support::{Run, program, put, root, run};

/// A command with one of these words is not run here, for the reason beside it.
const NOT_RUN: [(&str, &str); 14] = [
    ("cargo ", "it builds the program that is under test"),
    ("docker ", "there is no container engine"),
    ("kubeseal", "it needs its controller"),
    ("fpath", "it is for zsh"),
    ("es_util", "it needs a running database"),
    ("renewed.yaml", "`tests/running/run elasticsearch` renews a running cluster's certificates that way"),
    ("exec ms-0", "it needs a running database"),
    ("port-forward", "it needs a running pod"),
    ("helm install", "`pipelines::helm` runs both post-renderers"),
    ("starrockscluster", "it needs the operator"),
    ("kube-starrocks-operator", "it needs the operator"),
    ("offprint adopt", "the tests of `adopt` set up an operator's objects for it"),
    ("offprint watch", "it never ends; the tests of `watch` run it"),
    ("-k deploy/watcher", "the tests of `watch` apply it"),
];

const OUTSIDE: [&str; 8] =
    ["kubectl", "kustomize ", "helm ", "sops ", "--base", "offprint apply", "offprint delete", "offprint status"];

/// What a page takes for granted, beside a folder `specs` with the StarRocks starter, and values for its placeholders.
fn given(page: &str) -> (&'static str, &'static [(&'static str, &'static str)]) {
    match page {
        "apply" | "status" => ("kubectl create namespace olap", &[]),
        "arangodb-secrets" => ("offprint init arangodb > specs/a.yaml; offprint secrets specs > s; mv s specs/s.yaml", &[]),
        "authoring" => ("mkdir -p .config/fish/completions", &[]),
        "diff" => (
            "cp specs/a.yaml old.yaml; git init -q; git add specs; git -c user.name=a -c user.email=a@example.com commit -qm a
             git update-ref refs/remotes/origin/main HEAD; sed s/INFO/WARN/ old.yaml > new.yaml; cp new.yaml specs/a.yaml",
            &[],
        ),
        "dolphinscheduler" => (
            "offprint init dolphinscheduler > specs/a.yaml",
            &[("NAMESPACE", "dolphinscheduler"), (":N}", ":'$(kubectl -n dolphinscheduler get sts ds-worker -o jsonpath={.spec.replicas})'}")],
        ),
        "flux" => ("printf 'apps/v1\\nv1\\n' > api-versions.txt", &[]),
        "kustomize-and-helm" => (
            "mkdir -p CHART/templates DIR; cp specs/a.yaml CHART/templates; cp specs/a.yaml block.yaml DIR
             echo '{apiVersion: v2, name: chart, version: 1.0.0}' > CHART/Chart.yaml
             echo '{resources: [a.yaml], transformers: [block.yaml]}' > DIR/kustomization.yaml",
            &[],
        ),
        "ordering" => (
            "kubectl create namespace olap; offprint render -n olap specs | kubectl apply --server-side -f -",
            &[("NAMESPACE", "olap"), ("NAME", "starrocks-be"), ("CURRENT", "3")],
        ),
        "secrets" => (
            "offprint init arangodb > specs/a.yaml; age-keygen -o key
             export SOPS_AGE_KEY_FILE=key SOPS_AGE_RECIPIENTS=$(age-keygen -y key)",
            &[],
        ),
        "ytsaurus" => (
            "kubectl create namespace yt; offprint init ytsaurus | offprint render -n yt - | kubectl apply --server-side -f -",
            &[],
        ),
        _ => ("", &[]),
    }
}

/// Each with its continuation lines.
fn commands(page: &str) -> Vec<String> {
    let joined = blocks(page, "sh").concat().replace("\\\n", " ").replace("|\n", "| ");
    joined.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).map(Into::into).collect()
}

fn shell(script: &str, home: &Path, kubeconfig: Option<&str>) -> Run {
    let mut bash = program("bash", home);
    bash.envs(kubeconfig.map(|path| ("KUBECONFIG", path)));
    run(bash.args(["-euo", "pipefail", "-c", script]), "")
}

/// Returns how many commands ran. With a kubeconfig it runs the pages that need outside programs, and with none the rest.
fn run_pages(kubeconfig: Option<&str>) -> usize {
    let mut count = 0;
    for (path, page) in pages() {
        let mut shown = commands(&page);
        shown.retain(|command| !NOT_RUN.iter().any(|(word, _)| command.contains(word)));
        let needs_outside = shown.iter().any(|command| OUTSIDE.iter().any(|word| command.contains(word)));
        if shown.is_empty() || needs_outside != kubeconfig.is_some() {
            continue;
        }
        let name = path.file_stem().unwrap().to_str().unwrap();
        let (set_up, values) = given(name);
        let shown_here = values.iter().fold(shown.join("\n"), |script, (from, to)| script.replace(from, to));
        let mut script = format!("mkdir specs; offprint init starrocks > specs/a.yaml\n{set_up}\nset -x\n{shown_here}");
        // Other tests share the cluster.
        for namespace in ["olap", "yt", "dolphinscheduler", "databases"] {
            for before in ["-n ", "namespace ", "namespace: "] {
                script = script.replace(&format!("{before}{namespace}"), &format!("{before}shown-{name}"));
            }
        }
        let home = tempdir().unwrap();
        put(home.path(), "block.yaml", blocks(&page, "yaml").first().copied().unwrap_or_default());
        for folder in ["deploy", "examples", "fixtures"] {
            std::os::unix::fs::symlink(root().join(folder), home.path().join(folder)).unwrap();
        }
        let run = shell(&script, home.path(), kubeconfig);
        assert_eq!(run.status, Some(0), "{name}: {}", run.stderr);
        count += shown.len();
    }
    count
}

#[test]
fn commands_that_need_only_offprint_work() {
    assert!(run_pages(None) >= 15);
}

#[test]
#[cfg(feature = "cluster")]
#[ignore = "needs a control plane, kubectl, kustomize, Helm, SOPS, age and git"]
fn commands_that_need_a_control_plane_work() {
    assert!(run_pages(crate::cluster::kubeconfig().to_str()) >= 15);
}

/// `--help` is reached only if all that stands before it is understood.
#[test]
#[cfg(feature = "cluster")]
fn commands_that_are_not_run_have_flags_that_exist() {
    let shown: Vec<String> = pages().iter().flat_map(|(_, page)| commands(page)).collect();
    for (word, why) in NOT_RUN {
        let skipped: Vec<&String> = shown.iter().filter(|command| command.contains(word)).collect();
        assert!(!skipped.is_empty(), "no page has `{word}` any more, which was skipped because {why}");
        for arguments in skipped.iter().filter_map(|command| command.strip_prefix("offprint ")) {
            let words = arguments.split_whitespace().take_while(|word| !["|", ">", "#"].contains(word));
            crate::support::offprint(&words.chain(["--help"]).collect::<Vec<_>>(), "").success();
        }
    }
}

#[test]
fn the_tutorial_prints_what_it_shows() {
    let (page, home) = (fs::read_to_string(root().join("docs/tutorial.md")).unwrap(), tempdir().unwrap());
    let transcript = format!("\n{}", blocks(&page, "console").concat());
    let steps: Vec<&str> = transcript.split("\n$ ").skip(1).collect();
    assert!(steps.len() > 10);
    for step in steps {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let run = shell(&format!("exec 2>&1; {command}"), home.path(), None);
        assert_eq!(run.status, Some(0), "{command}: {}", run.stdout);
        let mut parts = shown.split("...").map(|part| part.trim_matches('\n'));
        let rest = run.stdout.strip_prefix(parts.next().unwrap_or_default());
        let rest = rest.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)));
        assert!(
            rest.is_some_and(|rest| rest.trim().is_empty() || shown.trim().ends_with("...")),
            "{command}: {}",
            run.stdout
        );
    }
}
