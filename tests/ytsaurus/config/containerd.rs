//! containerd itself reads each `containerd.toml`. The daemon is never started.

use std::process::Command;

use toml::{Table, Value};

use super::{cluster_with, files};
use crate::support::{Run, fixture, render, root, run};

const CRI: &str = "io.containerd.grpc.v1.cri";

/// Keys that containerd 1.7 added, and that 1.6 passes over.
const SINCE_1_7: [&str; 2] = ["image_pull_progress_timeout", "sandbox_mode"];

/// The settings that containerd would run with, which must hold every value of the file.
fn loaded(file: &str) -> Value {
    let config = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&config, file).unwrap();
    let dump = run(Command::new("containerd").arg("--config").arg(config.path()).args(["config", "dump"]), "");
    let (ours, theirs): (Table, Table) = (file.parse().unwrap(), dump.success().parse().unwrap());
    assert_within(&ours, &theirs);
    Value::Table(theirs)
}

fn assert_within(ours: &Table, theirs: &Table) {
    for (key, value) in ours {
        match (value, theirs.get(key)) {
            (Value::Table(ours), Some(Value::Table(theirs))) => assert_within(ours, theirs),
            (_, None) if SINCE_1_7.contains(&key.as_str()) => {}
            (_, found) => assert_eq!(Some(value), found, "{key}"),
        }
    }
}

fn config_of(run: &Run, group: &str) -> String {
    files(run)[&format!("yt-exec-node{group}-jobs-config--containerd.toml")].clone()
}

#[test]
#[ignore = "needs containerd"]
fn containerd_takes_each_setting_of_the_spec() {
    let run = cluster_with(&[]);
    assert_eq!(files(&run).keys().filter(|key| key.ends_with("containerd.toml")).count(), 4);

    let usual = loaded(&config_of(&run, ""));
    assert_eq!(usual["root"].as_str(), Some("/yt/data/images"));
    assert_eq!(usual["grpc"]["address"].as_str(), Some("/yt/data/images/containerd.sock"));
    assert_eq!(usual["metrics"]["address"].as_str(), Some(":9100"));
    let plugin = &usual["plugins"][CRI];
    assert_eq!(plugin["sandbox_image"].as_str(), Some("example.com/pause:3.10"));
    assert_eq!(plugin["registry"]["config_path"].as_str(), Some("/etc/registries"));
    assert_eq!(plugin["containerd"]["runtimes"]["runc"]["options"]["SystemdCgroup"].as_bool(), Some(false));

    let bare = loaded(&config_of(&run, "-bare"));
    assert_eq!(bare["grpc"]["address"].as_str(), Some("/config/containerd.sock"));
    assert_eq!(bare["metrics"]["address"].as_str(), Some(""));

    for (name, binary) in [("nvidia", "/usr/bin/nvidia-container-runtime"), ("metax", "/usr/bin/mx-container-runtime")]
    {
        let runtimes = &loaded(&config_of(&run, &format!("-{name}")))["plugins"][CRI]["containerd"];
        assert_eq!(runtimes["default_runtime_name"].as_str(), Some(name));
        assert_eq!(runtimes["runtimes"][name]["options"]["BinaryName"].as_str(), Some(binary));
    }
}

#[test]
#[ignore = "needs containerd"]
fn containerd_takes_the_mirror_and_the_snapshotter_of_the_docs() {
    let plugin = &loaded(&config_of(&render(fixture("ytsaurus/containerd-mirror")), ""))["plugins"][CRI];
    assert_eq!(plugin["containerd"]["snapshotter"].as_str(), Some("native"));
    let endpoint = &plugin["registry"]["mirrors"]["images.example.com"]["endpoint"];
    assert_eq!(endpoint, &Value::from(vec!["https://mirror.example.com"]));
}

#[test]
#[ignore = "needs containerd"]
fn containerd_takes_each_type_that_an_override_can_have() {
    let text = r#"{
        oom_score = -999; temp = "/a \"b\" 'c' \\ é\n"; disabled_plugins = ["io.containerd.snapshotter.v1.zfs"];
        grpc = {max_recv_message_size = 33554432u};
        proxy_plugins = {stargz = {type = snapshot; address = "/run/stargz.sock"}};
        plugins = {"io.containerd.gc.v1.scheduler" = {pause_threshold = 0.03}};
    }"#;
    let settings = loaded(&config_of(&cluster_with(&[("containerd.toml", text)]), ""));
    assert_eq!(settings["temp"].as_str(), Some("/a \"b\" 'c' \\ é\n"));
}

#[test]
fn the_docs_show_the_override_of_the_fixture() {
    let (fixture, docs) = (fixture("ytsaurus/containerd-mirror"), root().join("docs/systems/ytsaurus.md"));
    let config_map = fixture.rsplit("---\n").next().unwrap();
    assert!(std::fs::read_to_string(docs).unwrap().contains(config_map));
}
