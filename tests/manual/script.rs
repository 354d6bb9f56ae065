//! Makes one bash script of a page, runs it, and says where the page is wrong.

use std::fs;
use std::path::Path;

use tempfile::tempdir;

use super::page::{Block, Page, relative};
use super::transcript::{exchanges, matches};
use crate::support::{kubectl, program, put, root, run};

const OUTSIDE_PROGRAMS: [&str; 6] = ["kubectl", "helm", "kustomize", "sops", "age-keygen", "git"];
const CLUSTER_COMMANDS: [&str; 6] = ["apply", "delete", "status", "watch", "adopt", "guard"];
const SECONDS_FOR_A_PAGE: &str = "400";
const GIT_CONFIG: &str = "[user]\nname = Reader\nemail = reader@example.com\n[init]\ndefaultBranch = main\n";
const PRELUDE: &str = r#"set -euo pipefail
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
trap 'echo "(status $? from: $BASH_COMMAND)" >&2' ERR
"#;

pub struct Script {
    steps: Vec<Step>,
}

struct Step {
    place: String,
    action: Action,
}

enum Action {
    Save { path: String, text: String },
    Run(String),
    Compare { command: String, shown: String, may_fail: bool },
}

impl Step {
    fn command(&self) -> Option<&str> {
        match &self.action {
            Action::Save { .. } => None,
            Action::Run(command) | Action::Compare { command, .. } => Some(command),
        }
    }

    /// Bash that leaves the step's output in the file `log`, and makes `log.failed` after a failure that is allowed.
    fn bash(&self, log: &str) -> String {
        let (body, otherwise) = match &self.action {
            Action::Save { path, text } => {
                (format!("mkdir -p \"$(dirname {path})\"\ncat >{path} <<'END_OF_BLOCK'\n{text}END_OF_BLOCK"), None)
            }
            Action::Run(command) => (command.clone(), None),
            Action::Compare { command, may_fail, .. } => {
                (command.clone(), may_fail.then(|| format!("|| touch '{log}.failed'")))
            }
        };
        format!("touch '{log}'\n{{ :\n{body}\n}} >'{log}' 2>&1 {}\n", otherwise.unwrap_or_default())
    }
}

fn steps_of(page: &Page, block: &Block) -> Vec<Step> {
    let whole = |action| vec![Step { place: page.place(block.line), action }];
    match (block.mark("file:"), block.language.as_str()) {
        _ if block.is_skipped() => Vec::new(),
        (Some(path), _) => whole(Action::Save { path: path.to_owned(), text: block.text.clone() }),
        (None, "sh") => whole(Action::Run(block.text.clone())),
        (None, "console") => Vec::from_iter(exchanges(&block.text).into_iter().map(|it| {
            let may_fail = block.mark("fails").is_some() && !it.shown.trim().is_empty();
            let action = Action::Compare { command: it.command, shown: it.shown, may_fail };
            Step { place: page.place(block.line + 1 + it.offset), action }
        })),
        _ => Vec::new(),
    }
}

impl Script {
    /// `None` for a page that runs no command.
    pub fn of(page: &Page) -> Option<Script> {
        let mut steps: Vec<Step> = page.blocks.iter().flat_map(|block| steps_of(page, block)).collect();
        steps.iter().find_map(Step::command)?;
        let given = root().join(format!("tests/manual/given/{}.sh", page.name));
        if let Ok(text) = fs::read_to_string(&given) {
            steps.insert(0, Step { place: relative(&given).to_owned(), action: Action::Run(text) });
        }
        Some(Script { steps })
    }

    fn words(&self) -> Vec<&str> {
        let lines = self.steps.iter().filter_map(Step::command).flat_map(str::lines);
        let code = lines.filter(|line| !line.trim_start().starts_with('#'));
        code.flat_map(|line| line.split([' ', '(', ')', ';', '|'])).filter(|word| !word.is_empty()).collect()
    }

    pub fn needs_only_offprint(&self) -> bool {
        let words = self.words();
        let runs_a_program = |word: &&str| OUTSIDE_PROGRAMS.contains(word) || ["--base", "helm:"].contains(word);
        let reaches_a_cluster = |pair: &[&str]| pair[0] == "offprint" && CLUSTER_COMMANDS.contains(&pair[1]);
        !words.iter().any(runs_a_program) && !words.windows(2).any(reaches_a_cluster)
    }

    /// Returns what went wrong. The script gets a copy of `kubeconfig`, since it may change the current namespace.
    pub fn run(&self, kubeconfig: Option<&Path>) -> Vec<String> {
        let scratch = tempdir().unwrap();
        let (home, folder) = (scratch.path().join("home"), scratch.path().join("home/work"));
        let log = |index: usize| format!("{}/{index}.log", scratch.path().display());
        fs::create_dir_all(&folder).unwrap();
        put(&home, ".gitconfig", GIT_CONFIG);
        for name in ["deploy", "examples", "fixtures"] {
            std::os::unix::fs::symlink(root().join(name), folder.join(name)).unwrap();
        }
        let steps: String = self.steps.iter().enumerate().map(|(index, step)| step.bash(&log(index))).collect();
        put(scratch.path(), "page.sh", &format!("{PRELUDE}{steps}"));

        let mut bash = program("timeout", &home);
        bash.current_dir(&folder).args([SECONDS_FOR_A_PAGE, "bash"]).arg(scratch.path().join("page.sh"));
        if let Some(kubeconfig) = kubeconfig {
            put(&home, ".kube/config", &fs::read_to_string(kubeconfig).unwrap());
            bash.env("KUBECONFIG", home.join(".kube/config"));
        }
        let ended = run(&mut bash, "");
        if kubeconfig.is_some() {
            self.remove_workloads();
        }

        let read = |index| Some(String::from_utf8_lossy(&fs::read(log(index)).ok()?).into_owned());
        let mut outputs: Vec<String> = (0..self.steps.len()).map_while(read).collect();
        let stopped = (ended.status != Some(0) || outputs.len() < self.steps.len()).then(|| {
            let output = outputs.pop().unwrap_or_default();
            let step = &self.steps[outputs.len()];
            let (status, command) = (ended.status.unwrap_or(-1), step.command().unwrap_or_default());
            format!("{}: stopped with status {status} in\n{command}\n--- printed\n{output}{}", step.place, ended.stderr)
        });
        let mut faults: Vec<String> = self.steps.iter().zip(&outputs).filter_map(mismatch).collect();
        let has_failed = |index| Path::new(&format!("{}.failed", log(index))).exists();
        let may_fail = |step: &Step| matches!(step.action, Action::Compare { may_fail: true, .. });
        if stopped.is_none() && self.steps.iter().any(may_fail) && !(0..self.steps.len()).any(has_failed) {
            faults.push(format!("{}: the page has a block marked `fails`, but nothing failed", self.steps[0].place));
        }
        faults.extend(stopped);
        faults
    }

    /// Pods that are left slow down the stand-in for the kubelet, and so every later test.
    fn remove_workloads(&self) {
        for words in self.words().windows(3).filter(|words| words[..2] == ["create", "namespace"]) {
            kubectl(&["-n", words[2], "delete", "cronjobs,jobs,deployments,statefulsets", "--all", "--wait=false"], "");
        }
    }
}

fn mismatch((step, printed): (&Step, &String)) -> Option<String> {
    let Action::Compare { command, shown, .. } = &step.action else { return None };
    let fault = || format!("{}: $ {command}\n--- the page shows\n{shown}--- printed\n{printed}", step.place);
    (!matches(shown, printed)).then(fault)
}
