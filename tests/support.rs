//! Runs the binary, and reads what it prints with a YAML reader that is not ours.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;
use serde_json::Value as Json;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The text of `fixtures/NAME.yaml`.
pub fn fixture(name: &str) -> String {
    std::fs::read_to_string(root().join(format!("fixtures/{name}.yaml"))).unwrap()
}

/// Every `fixtures/SYSTEM/CASE.yaml`: the inputs that render.
pub fn good_fixtures() -> Vec<PathBuf> {
    let list = |folder: PathBuf| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<PathBuf> = list(root().join("fixtures")).flat_map(list).filter(|path| path.is_file()).collect();
    files.sort();
    files
}

/// The name of each folder in `src/systems/`.
pub fn systems() -> Vec<String> {
    let entries = std::fs::read_dir(root().join("src/systems")).unwrap().map(Result::unwrap);
    let folders = entries.filter(|entry| entry.path().is_dir());
    let mut names: Vec<String> = folders.map(|entry| entry.file_name().into_string().unwrap()).collect();
    names.sort();
    assert!(!names.is_empty());
    names
}

/// What `offprint init SYSTEM` prints.
pub fn starter(system: &str) -> String {
    offprint(&["init", system], "").success().to_owned()
}

/// The flags that a fixture asks for, in a comment like `# flags: -n olap`.
pub fn flags_of(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| line.strip_prefix("# flags: ")).flat_map(str::split_whitespace).collect()
}

/// The binary, in the repository's root, with nothing of the environment.
pub fn binary() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_offprint"));
    command.current_dir(root()).env_clear();
    command
}

pub fn offprint(arguments: &[&str], stdin: impl AsRef<[u8]>) -> Run {
    run(binary().args(arguments), stdin)
}

/// `offprint render -`
pub fn render(stdin: impl AsRef<[u8]>) -> Run {
    offprint(&["render", "-"], stdin)
}

/// kubectl, aimed at the throwaway cluster that `OFFPRINT_TEST_KUBECONFIG` names and never at any other.
pub fn kubectl_command() -> Command {
    let kubeconfig = std::env::var_os("OFFPRINT_TEST_KUBECONFIG").filter(|path| !path.is_empty());
    let kubeconfig = kubeconfig.expect("OFFPRINT_TEST_KUBECONFIG names a throwaway cluster");
    let mut command = Command::new("kubectl");
    command.arg("--kubeconfig").arg(kubeconfig);
    command
}

pub fn kubectl(arguments: &[&str], stdin: &str) -> Run {
    run(kubectl_command().args(arguments), stdin)
}

/// Any program. One that is missing fails the test.
pub fn run(command: &mut Command, stdin: impl AsRef<[u8]>) -> Run {
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
    let (mut pipe, bytes) = (child.stdin.take().unwrap(), stdin.as_ref());
    let output = std::thread::scope(|scope| {
        // A program may exit before it has read everything.
        scope.spawn(move || pipe.write_all(bytes).is_ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

#[derive(Debug, PartialEq)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Stdout, of a run that must have succeeded.
    #[track_caller]
    pub fn success(&self) -> &str {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        &self.stdout
    }

    /// Stderr, of a run that must have refused its input and printed nothing.
    #[track_caller]
    pub fn refusal(&self) -> &str {
        assert_eq!((self.status, self.stdout.as_str()), (Some(1), ""), "{}", self.stderr);
        &self.stderr
    }

    #[track_caller]
    pub fn objects(&self) -> Vec<Json> {
        documents(self.success())
    }

    /// All but the objects of procedures.
    #[track_caller]
    pub fn system_objects(&self) -> Vec<Json> {
        self.objects().into_iter().filter(|it| it["metadata"]["labels"]["offprint.dev/procedure"].is_null()).collect()
    }

    /// The object `KIND/NAME`.
    #[track_caller]
    pub fn object(&self, wanted: &str) -> Json {
        let found = self.objects().into_iter().find(|object| title(object) == wanted);
        found.unwrap_or_else(|| panic!("no {wanted} among {:?}", self.objects().iter().map(title).collect::<Vec<_>>()))
    }

    /// The codes of the diagnostics on stderr, in order.
    pub fn codes(&self) -> Vec<&str> {
        let titles =
            self.stderr.lines().filter_map(|line| line.strip_prefix("error[").or(line.strip_prefix("warning[")));
        titles.filter_map(|title| title.split(']').next()).collect()
    }

    /// The workloads of this run whose pods differ from those of `before`, as `KIND/NAME`.
    #[track_caller]
    pub fn restarts_since(&self, before: &Run) -> Vec<String> {
        let old = before.objects();
        let template = |object: &Json| object["spec"].get("template").filter(|it| it.get("spec").is_some()).cloned();
        let differs = |new: &Json| old.iter().any(|old| title(old) == title(new) && template(old) != template(new));
        let is_procedure = |object: &Json| object["metadata"]["labels"]["offprint.dev/procedure"].is_string();
        self.objects().iter().filter(|object| differs(object) && !is_procedure(object)).map(title).collect()
    }
}

pub fn documents(yaml: &str) -> Vec<Json> {
    let all = serde_yaml::Deserializer::from_str(yaml).map(|document| Json::deserialize(document).unwrap());
    all.filter(|document| !document.is_null()).collect()
}

/// `KIND/NAME`
pub fn title(object: &Json) -> String {
    format!("{}/{}", object["kind"].as_str().unwrap(), object["metadata"]["name"].as_str().unwrap_or_default())
}

pub fn annotation<'a>(object: &'a Json, key: &str) -> Option<&'a str> {
    object["metadata"]["annotations"][key].as_str()
}

/// Its sync wave in Argo CD.
pub fn wave(object: &Json) -> i32 {
    annotation(object, "argocd.argoproj.io/sync-wave").map_or(0, |wave| wave.parse().unwrap())
}

/// What a workload has in `offprint.dev/facts`.
#[track_caller]
pub fn stated(workload: &Json) -> Json {
    serde_json::from_str(annotation(workload, "offprint.dev/facts").expect("it is a generated workload")).unwrap()
}

/// `text` with `from`, which must be in it, replaced once.
#[track_caller]
pub fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no `{from}` to replace");
    text.replacen(from, to, 1)
}

/// An outside program in `home`, which finds the binary on PATH and nothing of the user's, not even a kubeconfig.
pub fn program(name: &str, home: &Path) -> Command {
    let ours = Path::new(env!("CARGO_BIN_EXE_offprint")).parent().unwrap();
    let mut command = Command::new(name);
    command.current_dir(home).env_clear().env("HOME", home).env("KUBECONFIG", home.join("no-kubeconfig"));
    command.env("PATH", format!("{}:{}", ours.display(), std::env::var("PATH").unwrap()));
    command
}

/// Writes `folder/name`, and the folders on the way.
pub fn put(folder: &Path, name: &str, text: &str) {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

/// `text` with no procedure for its first resource, which has no annotations yet.
pub fn without_procedures(text: &str) -> String {
    edited(text, "\nmetadata:\n", "\nmetadata:\n  annotations: {offprint.dev/skip: all}\n")
}

/// The field that asks for the emptyDir which StarRocks' `fe` or `be` would otherwise get with a warning.
pub fn throwaway(role: &str) -> String {
    let (name, folder) = if role == "fe" { ("fe-meta", "fe/meta") } else { ("be-data", "be/storage") };
    format!("storageVolumes: [{{name: {name}, mountPath: /opt/starrocks/{folder}, storageClassName: emptyDir}}]")
}
