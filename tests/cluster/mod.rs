//! The cluster commands, against the throwaway control plane that `OFFPRINT_TEST_KUBECONFIG` names.

mod access;
mod adopt;
mod apply;
mod guard;
pub mod history;
pub mod proxy;
mod status;
mod watch;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use crate::support::{Run, binary, flags_of, kubectl, put, run};

/// A namespace of one test's own, with the set `test` in it.
pub struct Site {
    pub namespace: String,
    is_own: bool,
}

/// The stand-in for the kubelet lists every pod five times a second, so those that are left slow each later test.
impl Drop for Site {
    fn drop(&mut self) {
        if self.is_own {
            self.kubectl(&["delete", "cronjobs,jobs,deployments,statefulsets", "--all", "--wait=false"]);
        }
    }
}

pub fn kubeconfig() -> OsString {
    let path = std::env::var_os("OFFPRINT_TEST_KUBECONFIG").filter(|path| !path.is_empty());
    path.expect("OFFPRINT_TEST_KUBECONFIG names a throwaway cluster")
}

impl Site {
    pub fn new(namespace: &str) -> Site {
        kubectl(&["create", "namespace", namespace], "").success();
        let site = Site { namespace: namespace.to_owned(), is_own: true };
        eventually("the namespace has its account", || !site.list("serviceaccounts").is_empty());
        site
    }

    /// For a namespace that something else makes.
    pub fn named(namespace: &str) -> Site {
        Site { namespace: namespace.to_owned(), is_own: false }
    }

    /// `offprint VERB`, with no path yet.
    pub fn command(&self, verb: &str) -> Command {
        self.command_through(verb, Path::new(&kubeconfig()))
    }

    pub fn command_through(&self, verb: &str, kubeconfig: &Path) -> Command {
        let mut command = binary();
        command.args([verb, "-n", &self.namespace, "--name", "test", "--kubeconfig"]).arg(kubeconfig);
        command
    }

    /// With the flags that `input` asks for too.
    pub fn apply(&self, input: &str, flags: &[&str]) -> Run {
        run(self.command("apply").arg("-").args(flags_of(input)).args(flags), input)
    }

    pub fn kubectl(&self, arguments: &[&str]) -> Run {
        kubectl(&[&["-n", &self.namespace], arguments].concat(), "")
    }

    /// The object `KIND/NAME`.
    #[track_caller]
    pub fn get(&self, object: &str) -> Json {
        serde_json::from_str(self.kubectl(&["get", object, "-o", "json"]).success()).unwrap()
    }

    #[track_caller]
    pub fn list(&self, kinds: &str) -> Vec<Json> {
        serde_json::from_value(self.get(kinds)["items"].take()).unwrap()
    }

    /// As the kubelet would after a probe.
    #[track_caller]
    pub fn set_ready(&self, pod: &str, is_ready: bool) {
        let status = if is_ready { "True" } else { "False" };
        let patch = json!({"status": {"conditions": [{"type": "Ready", "status": status}]}}).to_string();
        self.kubectl(&["patch", "pod", pod, "--subresource=status", "-p", &patch]).success();
    }

    /// Runs the command of a pod with offprint's image, as that pod's account. `home` stands for its root.
    pub fn run_as_its_account(&self, pod: &Json, home: &Path) -> Run {
        let token = self.kubectl(&["create", "token", pod["serviceAccountName"].as_str().unwrap()]);
        let mut config: Json =
            serde_json::from_str(kubectl(&["config", "view", "--raw", "-o", "json"], "").success()).unwrap();
        config["users"][0]["user"] = json!({"token": token.success().trim()});
        put(home, "kubeconfig", &config.to_string());
        let words = ["command", "args"].into_iter().filter_map(|key| pod["containers"][0][key].as_array()).flatten();
        let words = words.skip(1).map(|word| word.as_str().unwrap().trim_start_matches('/'));
        run(binary().current_dir(home).args(words).args(["--kubeconfig", "kubeconfig"]), "")
    }

    /// Saves the wait for the Lease of a run that was killed.
    pub fn forget_lease(&self) {
        self.kubectl(&["delete", "lease", "offprint-test", "--ignore-not-found"]).success();
    }

    /// By name.
    #[track_caller]
    pub fn uids(&self, kinds: &str) -> BTreeMap<String, String> {
        let text = |object: &Json, key: &str| object["metadata"][key].as_str().unwrap().to_owned();
        self.list(kinds).iter().map(|object| (text(object, "name"), text(object, "uid"))).collect()
    }
}

#[track_caller]
pub fn eventually(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(300), "it never came about that {what}");
        std::thread::sleep(Duration::from_millis(200));
    }
}

/// A process that ends with the test, even if that fails.
pub struct Background(pub Child);

impl Drop for Background {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

pub fn signal(process: &Child, name: &str) {
    run(Command::new("sh").args(["-c", &format!("kill -{name} {}", process.id())]), "").success();
}
