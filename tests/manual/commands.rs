//! Runs the commands that the pages show.

use std::path::Path;

use super::page::{Page, assert_none, manual};
use super::script::Script;
use crate::support::root;

/// Runs each chosen page that has commands, and fails with all that went wrong.
fn run_pages(kubeconfig: Option<&Path>, is_chosen: impl Fn(&Page, &Script) -> bool) {
    let only = std::env::var("OFFPRINT_TEST_PAGE").ok();
    let mut faults = Vec::new();
    for page in manual().iter().filter(|page| only.as_ref().is_none_or(|name| *name == page.name)) {
        if let Some(script) = Script::of(page).filter(|script| is_chosen(page, script)) {
            let start = std::time::Instant::now();
            faults.extend(script.run(kubeconfig));
            println!("ran {} in {:.1?}", page.name, start.elapsed());
        }
    }
    assert_none(faults);
}

#[test]
fn pages_that_need_only_offprint_work() {
    run_pages(None, |_, script| script.needs_only_offprint());
}

#[test]
fn no_block_escapes_the_tests_by_mistake() {
    let mut faults = Vec::new();
    for page in manual() {
        for block in &page.blocks {
            let fault = match (block.language.as_str(), block.mark("run by:")) {
                (_, Some(path)) if !root().join(path).exists() => "the test that runs it does not exist",
                _ if block.is_skipped() || block.mark("file:").is_some() => continue,
                ("bash" | "shell", _) => "only `sh` and `console` blocks are run",
                ("console", _) if !block.text.starts_with("$ ") => "a `console` block starts with a command",
                _ => continue,
            };
            faults.push(format!("{}: {fault}", page.place(block.line)));
        }
    }
    assert_none(faults);
}

#[test]
#[cfg(feature = "cluster")]
fn commands_that_are_not_run_have_flags_that_exist() {
    let mut faults = Vec::new();
    for page in manual() {
        for block in page.blocks.iter().filter(|block| block.is_skipped()) {
            let text = match block.language.as_str() {
                "sh" => block.text.clone(),
                "console" => {
                    super::transcript::exchanges(&block.text).iter().flat_map(|it| [&it.command, "\n"]).collect()
                }
                _ => continue,
            };
            let text = text.replace("\\\n", " ");
            let commands = text.split(['\n', '|', ';', '&', '(', ')']).map(str::trim);
            for arguments in commands.filter_map(|command| command.strip_prefix("offprint ")) {
                faults.extend(unknown_word(arguments).map(|word| format!("{}: `{word}`", page.place(block.line))));
            }
        }
    }
    assert_none(faults);
}

/// A command that does not exist, or a flag that its `--help` does not list.
#[cfg(feature = "cluster")]
fn unknown_word(arguments: &str) -> Option<&str> {
    let words = || arguments.split_whitespace().take_while(|word| !["#", "--"].contains(word));
    let is_name = |word: &&str| !word.starts_with('-') && word.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    let help = crate::support::offprint(&words().take_while(is_name).chain(["--help"]).collect::<Vec<_>>(), "");
    if help.status != Some(0) {
        return Some(arguments);
    }
    let listed: Vec<&str> = help.stdout.split(|c: char| !c.is_alphanumeric() && c != '-').collect();
    let mut flags = words().filter(|word| word.starts_with('-') && *word != "-").filter_map(|it| it.split('=').next());
    flags.find(|flag| !listed.contains(flag))
}

#[cfg(feature = "cluster")]
mod control_plane {
    use super::*;
    use crate::cluster::kubeconfig;

    /// A test for each guide, so that they run side by side.
    macro_rules! guides {
        ($($name:ident)*) => {
            const GUIDES: &[&str] = &[$(stringify!($name)),*];
            $(
                #[test]
                #[ignore = "needs a control plane, kubectl, kustomize, Helm, SOPS, age and git"]
                fn $name() {
                    run_pages(Some(kubeconfig().as_ref()), |page, _| page.name == guide(stringify!($name)));
                }
            )*
        };
    }

    guides!(apply argocd backup change first_cluster flux helm_chart leave_operator policy remove review secrets stuck);

    fn guide(test: &str) -> String {
        format!("guide/{}", test.replace('_', "-"))
    }

    #[test]
    #[ignore = "needs a control plane, kubectl, kustomize, Helm, SOPS, age and git"]
    fn other_pages() {
        let is_chosen =
            |page: &Page, script: &Script| !page.name.starts_with("guide/") && !script.needs_only_offprint();
        run_pages(Some(kubeconfig().as_ref()), is_chosen);
    }

    #[test]
    fn each_guide_has_a_test_and_runs_a_command() {
        let guides = crate::manual::page::guides();
        let with_commands = guides.iter().filter(|page| Script::of(page).is_some()).map(|page| page.name.clone());
        assert_eq!(Vec::from_iter(with_commands), Vec::from_iter(GUIDES.iter().copied().map(guide)));
        assert_eq!(guides.len(), GUIDES.len());
    }
}
