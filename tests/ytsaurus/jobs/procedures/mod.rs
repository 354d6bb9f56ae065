//! The procedures' scripts, with the real `yt` client turned to a stand-in.

mod deregister;
mod drain;
mod gate;
mod restart;

use std::fs;
use std::process::Command;

use serde_json::{Value as Json, json};

use super::Install;
use super::bench::Bench;
use crate::support::{Run, run};

/// It has three data nodes, and the exec nodes `end-0` and `end-gpu-0`.
const CLUSTER: &str = include_str!("../../objects/cluster.yaml");

/// Commands that print what a broken client or connection might.
const BAD_REPLIES: [&str; 4] = [
    "exit 1",
    "true",
    r#"echo '[{"$attributes":{"state":"onl'"#,
    r#"echo '{"$attributes":{"incomplete":true},"$value":[]}'"#,
];

struct Site {
    bench: Bench,
    install: Install,
}

fn address(pod: &str) -> String {
    format!("{pod}.nodes.yt.svc.cluster.local:9012")
}

impl Site {
    /// A healthy cluster with the wanted nodes.
    fn new() -> Site {
        let site = Site { bench: Bench::new(), install: Install::of(CLUSTER) };
        site.bench.program("getent", "true");
        // The third round is the last.
        site.bench.program("sleep", "echo >>sleeps; (($(wc -l <sleeps) < 3))");
        let master = |state| json!({ "orchid": { "monitoring": { "hydra": { "active": true, "state": state } } } });
        site.set("primary_masters", json!({ "a:1": master("leading"), "b:1": master("following") }));
        site.set("secondary_masters", json!({ "2": { "c:1": master("leading") } }));
        site.set("tablet_cell_bundles/default/@tablet_cell_count", json!(1));
        for kind in ["lost", "lost_vital", "quorum_missing", "data_missing", "parity_missing"] {
            site.set(&format!("{kind}_chunks"), json!({ "@count": 0 }));
        }
        ["dnd-0", "dnd-1", "dnd-2", "end-0", "end-gpu-0"].into_iter().for_each(|pod| site.add(pod, &address(pod)));
        site
    }

    /// `path` is below `//sys`.
    fn set(&self, path: &str, value: Json) {
        *path.split('/').fold(&mut self.bench.cypress().tree["sys"], |node, step| &mut node[step]) = value;
    }

    /// A node that is online, with five chunks or jobs.
    fn add(&self, pod: &str, address: &str) {
        let is_data = pod.starts_with("dnd");
        let disk = json!({ "medium_name": "default", "enabled": true, "used_space": 50, "available_space": 100 });
        let node = json!({
            "@state": "online", "@last_seen_time": 0, "@maintenance_requests": {}, "@decommissioned": false,
            "@annotations": { "k8s_pod_name": pod, "k8s_pod_namespace": "yt" },
            "@flavors": [if is_data { "data" } else { "exec" }],
            "@statistics": { "total_session_count": 0, "total_stored_chunk_count": if is_data { 5 } else { 0 },
                             "locations": Vec::from_iter(is_data.then_some(disk)) },
            "@resource_usage": { "user_slots": if is_data { 0 } else { 5 } },
        });
        self.set(&format!("cluster_nodes/{address}"), node);
    }

    fn set_on(&self, pod: &str, attribute: &str, value: Json) {
        self.set(&format!("cluster_nodes/{}/@{attribute}", address(pod)), value);
    }

    /// `POD TYPE` for each maintenance request.
    fn flags(&self) -> Vec<String> {
        let (nodes, mut flags) = (self.bench.cypress().at("//sys/cluster_nodes"), Vec::new());
        for (name, node) in nodes.as_object().unwrap() {
            let requests = node["@maintenance_requests"].as_object().unwrap().values();
            flags.extend(
                requests.map(|it| format!("{} {}", name.split('.').next().unwrap(), it["type"].as_str().unwrap())),
            );
        }
        flags
    }

    fn writes(&self) -> usize {
        self.bench.cypress().writes.len()
    }

    /// Puts `command` in place of each call of `yt` that has these words.
    fn spoil(&self, words: &str, command: &str) {
        let real = self.bench.file("real-yt");
        if !real.exists() {
            fs::copy(self.bench.file("bin/yt"), &real).unwrap();
        }
        self.bench
            .program("yt", &format!(r#"if [[ $* == *'{words}'* ]]; then {command}; else exec {real:?} "$@"; fi"#));
    }

    /// No Service has a pod.
    fn stop_pods(&self) {
        self.bench.program("getent", "[[ $2 == kubernetes.default.svc.cluster.local ]]");
    }

    fn command(&self) -> Command {
        fs::write(self.bench.file("sleeps"), "").unwrap();
        let mut command = Command::new("timeout");
        command.args(["200", "bash"]).current_dir(self.bench.file("")).env_clear().env("PATH", self.bench.programs());
        // The bench's client needs only that the file is there.
        command.env("YT_DRIVER_CONFIG_PATH", self.bench.file("token"));
        command
    }

    /// Runs the printed Job, with `variables` over its own.
    fn run(&self, procedure: &str, variables: &[(&str, &str)]) -> Run {
        for (name, text) in self.install.object(&format!("ConfigMap/main-{procedure}"))["data"].as_object().unwrap() {
            fs::write(self.bench.file(name), text.as_str().unwrap()).unwrap();
        }
        let container =
            &self.install.object(&format!("Job/main-{procedure}"))["spec"]["template"]["spec"]["containers"][0];
        let mut own = self.install.variables(container);
        own.remove("YT_DRIVER_CONFIG_PATH");
        let mut command = self.command();
        command.arg(container["command"][1].as_str().unwrap().replace("/offprint", "."));
        run(
            command.envs(own).envs([("SETTLE_SECONDS", "0"), ("REFRESH_SECONDS", "0")]).envs(variables.iter().copied()),
            "",
        )
    }
}

#[track_caller]
fn assert_ends(outcome: Run, status: i32, words: &str) {
    assert!(
        outcome.status == Some(status) && outcome.stderr.contains(words),
        "{:?}: {}",
        outcome.status,
        outcome.stderr
    );
}
