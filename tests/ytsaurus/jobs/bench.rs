//! Runs a rendered Job here as its pod would, with the real `yt` client turned to a stand-in.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::Value as Json;
use tempfile::TempDir;

use super::cypress::Cypress;
use super::{Install, proxy};
use crate::support::{Run, root, run};

/// The programs that only YTsaurus's images have. Here each notes how it was called.
const PROGRAMS: [&str; 6] = [
    "init_operations_archive",
    "init_query_tracker_state",
    "init_queue_agent_state",
    "/usr/bin/chyt-controller",
    "/setup_cluster_for_chyt.sh",
    "/entrypoint.sh",
];

pub struct Bench {
    folder: TempDir,
    cypress: Arc<Mutex<Cypress>>,
    client: Child,
}

impl Bench {
    pub fn new() -> Bench {
        let (folder, cypress) = (TempDir::new().unwrap(), Arc::new(Mutex::new(Cypress::new())));
        let address = proxy::serve(cypress.clone()).to_string();
        let (warm, socket) = (root().join("tests/ytsaurus/jobs/warm_yt.py"), folder.path().join("socket"));
        // The client keeps this environment whatever a script exports, so it can reach nothing else.
        let config =
            "{api_version=v4;apply_remote_patch_at_start=#;proxy={header_format=yson;retries={enable=%false}}}";
        let mut server = Command::new("python3");
        server.arg(&warm).arg("serve").arg(&socket).env_clear().env("PATH", path()).env("HOME", folder.path());
        server.envs([("YT_PROXY", &*address), ("CHYT_CTL_ADDRESS", &address), ("YT_CONFIG_PATCHES", config)]);
        let client = server.env("YT_TOKEN", "unused").stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        let mut bench = Bench { folder, cypress, client };
        let first_line = BufReader::new(bench.client.stdout.take().unwrap()).lines().next();
        assert!(first_line.is_some(), "the `python3` on PATH lacks ytsaurus-client");

        fs::create_dir(bench.file("bin")).unwrap();
        let has_cluster = r#"[[ -f ${YT_DRIVER_CONFIG_PATH-} || (-n ${YT_PROXY-} && -n ${YT_TOKEN-}) ]] || exit 1"#;
        bench.program("yt", &format!(r#"{has_cluster}; exec python3 -S {warm:?} call {socket:?} "$@""#));
        // A script that would wait for ever fails instead.
        bench.program("sleep", "echo >>sleeps; (($(wc -l <sleeps) < 6))");
        bench.program("curl", include_str!("pods_api.sh"));
        fs::create_dir(bench.file("pods")).unwrap();
        fs::write(bench.file("token"), "unused").unwrap();
        for name in PROGRAMS {
            bench.program(name, &format!(r#"echo {name} "$@" >>{:?}"#, bench.file("calls")));
        }
        bench
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn program(&self, name: &str, body: &str) {
        let file = self.file("bin").join(name.rsplit('/').next().unwrap());
        fs::write(&file, format!("#!/bin/bash\n{body}\n")).unwrap();
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// A `PATH` with the stand-ins first.
    pub fn programs(&self) -> String {
        format!("{}:{}", self.file("bin").display(), path())
    }

    pub fn cypress(&self) -> MutexGuard<'_, Cypress> {
        self.cypress.lock().unwrap()
    }

    /// The calls of the images' programs since this was last asked.
    pub fn calls(&self) -> String {
        let calls = fs::read_to_string(self.file("calls")).unwrap_or_default();
        fs::write(self.file("calls"), "").unwrap();
        calls
    }

    /// Fails the test if the Job's output shows a Secret.
    pub fn start(&self, install: &Install, job: &str) -> Run {
        let job = install.job(job);
        let config = self.file("config");
        let _ = fs::remove_dir_all(&config);
        fs::create_dir(&config).unwrap();
        for (name, text) in install.files_of(job) {
            let local = |text: String, program: &str| text.replace(program, program.rsplit('/').next().unwrap());
            let text = text.replace("/var/run/secrets/kubernetes.io/serviceaccount", ".");
            fs::write(config.join(name), PROGRAMS.into_iter().fold(text, local)).unwrap();
        }
        let container = &job["spec"]["template"]["spec"]["containers"][0];
        let words = container["command"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
        let mut command = Command::new("timeout");
        command
            .arg("200")
            .args(words.map(|word| word.replace("/config/", &format!("{}/", config.display())).replace("$$", "$")));
        command.current_dir(self.folder.path()).env_clear().envs(install.variables(container));
        command.envs([("KUBERNETES_SERVICE_HOST", "unused.invalid"), ("KUBERNETES_SERVICE_PORT", "443")]);
        let outcome = run(command.env("PATH", self.programs()), "");
        install.assert_shows_no_secret(&format!("{}{}", outcome.stdout, outcome.stderr));
        outcome
    }

    /// Runs a Job that must succeed, and returns its log.
    #[track_caller]
    pub fn complete(&self, install: &Install, job: &str) -> String {
        let outcome = self.start(install, job);
        assert_eq!(outcome.status, Some(0), "{job}: {}", outcome.stderr);
        outcome.stderr
    }

    /// The second run must change nothing.
    #[track_caller]
    pub fn complete_twice(&self, install: &Install, job: &str) {
        self.complete(install, job);
        let before = self.cypress().tree.clone();
        self.complete(install, job);
        assert_eq!(self.cypress().tree, before, "{job} changed something the second time");
    }

    /// `expected` is YSON.
    #[track_caller]
    pub fn assert_has(&self, path: &str, expected: &str) {
        let found: Json = self.cypress().at(path);
        assert_eq!(found, super::yson::read(expected).unwrap(), "{path}");
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        let _ = self.client.kill();
        let _ = self.client.wait();
    }
}

fn path() -> String {
    std::env::var("PATH").unwrap()
}
