//! `--help` and `completions`.

use serde_json::json;
use tempfile::tempdir;

use crate::diff::annotated;
use crate::support::{documents, offprint, program, put, run, starter};

/// The commands whose examples need nothing but a spec. None of them talks to a cluster.
const SELF_CONTAINED: [&str; 9] =
    ["render", "check", "init", "explain", "schema", "images", "argocd", "krm", "completions"];

fn commands() -> Vec<String> {
    let help = offprint(&["--help"], "");
    let section = help.success().split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let names = section.lines().filter_map(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").map(str::to_owned).collect()
}

fn examples(command: &[&str]) -> Vec<String> {
    let help = offprint(&[command, &["--help"]].concat(), "");
    let section = help.success().split_once("Examples:\n").unwrap_or_else(|| panic!("{command:?} has no examples")).1;
    section.lines().map(str::trim).take_while(|line| !line.is_empty()).map(str::to_owned).collect()
}

#[test]
fn every_command_has_examples() {
    for command in commands() {
        assert!(examples(&[&command]).iter().any(|line| line.contains(&format!("offprint {command}"))), "{command}");
    }
}

#[test]
fn no_line_of_help_is_wider_than_120_columns() {
    for command in commands().into_iter().chain(["argocd generate".to_owned(), String::new()]) {
        let help = offprint(&Vec::from_iter(command.split_whitespace().chain(["--help"])), "");
        let wide = Vec::from_iter(help.success().lines().filter(|line| line.chars().count() > 120));
        assert!(wide.is_empty(), "{command}: {wide:#?}");
    }
}

#[test]
fn the_examples_run() {
    let spec = annotated(&starter("starrocks"), "offprint.dev/allow", "missing-secret");
    let list = json!({"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList", "items": documents(&spec)});
    let stand_ins = "set -eo pipefail; kustomize() { cat cluster.yaml; }; kubectl() { grep -c StatefulSet; }";
    for example in SELF_CONTAINED.iter().flat_map(|command| examples(&[command])).chain(examples(&[])) {
        let home = tempdir().unwrap();
        ["cluster.yaml", "specs/cluster.yaml", "overlays/prod/cluster.yaml"]
            .iter()
            .for_each(|name| put(home.path(), name, &spec));
        put(home.path(), "offprint.yaml", &crate::project::project("environments: {prod: {sources: [{path: specs}]}}"));
        put(home.path(), "resource-list.yaml", &list.to_string());
        let run = run(program("bash", home.path()).args(["-c", &format!("{stand_ins}; {example}")]), "");
        // A starter has yet to get its Secrets.
        let is_quiet =
            run.stderr.is_empty() || (example.contains("offprint init") && run.codes() == ["missing-secret"]);
        assert!(run.status == Some(0) && is_quiet, "{example}: {}", run.stderr);
    }
}

#[test]
fn each_shell_is_told_of_every_command() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = offprint(&["completions", shell], "");
        assert!(commands().iter().all(|command| script.success().contains(command)), "{shell}");
    }
}

#[test]
fn bash_completes_a_flag_and_a_system() {
    for (command, typed, expected) in [("render", "--lay", "--layout\n"), ("init", "starr", "starrocks\n")] {
        let script = format!(
            r#"eval "$(offprint completions bash)"; COMP_WORDS=(offprint {command} {typed}); COMP_CWORD=2
               _offprint offprint {typed} {command}; echo "${{COMPREPLY[@]}}""#
        );
        assert_eq!(run(program("bash", tempdir().unwrap().path()).args(["-c", &script]), "").success(), expected);
    }
}
