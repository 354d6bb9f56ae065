//! The commands of init containers, sidecars and hooks, in a real shell.

use std::fs;
use std::process::Command;

use serde_json::Value as Json;

use super::{DELIVERED_LOG, TIMBERTRUCK, UPLOADER, container, masters_with, with};
use crate::support::{edited, render, run};

const ODD_PATH: &str = r#"/yt/a b; touch "c" '$(K8S_POD_NAME)' $$HOME"#;

fn masters() -> Json {
    let text = masters_with(&masters_with(&with(TIMBERTRUCK), DELIVERED_LOG), UPLOADER);
    render(edited(&text, "/yt/snapshots", &Json::from(ODD_PATH).to_string())).object("StatefulSet/ms")
}

/// What the shell gets, once the kubelet has expanded what it would.
fn script(command: &Json) -> String {
    let parts = command[2].as_str().unwrap().split("$$").map(|part| part.replace("$(K8S_POD_NAME)", "expanded"));
    parts.collect::<Vec<_>>().join("$")
}

#[test]
#[ignore = "needs shellcheck"]
fn shellcheck_passes_on_each() {
    let masters = masters();
    let hook = &container(&masters, "ytserver")["lifecycle"]["postStart"]["exec"]["command"];
    let commands =
        ["prepare-locations", "postprocess-config", "timbertruck"].map(|name| &container(&masters, name)["command"]);
    for command in commands.into_iter().chain([hook]) {
        // The odd path's `$` is in single quotes on purpose.
        let checked = run(Command::new("shellcheck").args(["--shell=bash", "--exclude=SC2016", "-"]), script(command));
        assert_eq!((checked.status, checked.stdout.as_str()), (Some(0), ""));
    }
}

#[test]
#[ignore = "needs bash and sed"]
fn the_init_containers_make_the_folders_and_fill_in_the_configs() {
    let (masters, root) = (masters(), tempfile::tempdir().unwrap());
    let path = |inner: &str| root.path().join(inner.trim_start_matches('/'));
    for folder in ["config", "config_template", "etc/timbertruck"] {
        fs::create_dir_all(path(folder)).unwrap();
    }
    let placeholders = "{K8S_POD_NAME} {K8S_POD_NAMESPACE} {K8S_NODE_NAME} {POD_FQDN} {POD_SHORT_HOSTNAME} {OTHER}\n";
    fs::write(path("config_template/ytserver-master.yson"), placeholders).unwrap();
    fs::write(path("etc/timbertruck/yt-master-timbertruck.yaml"), "{K8S_POD_NAME} {K8S_POD_NAME}\n").unwrap();
    let start = |name: &str| {
        let relative = script(&container(&masters, name)["command"]).replace(" /", " ./").replace(" '/", " './");
        let host = "hostname() { echo ms-0.masters.yt; }; uname() { echo ms-0.masters.yt; }";
        let mut bash = Command::new("bash");
        bash.current_dir(root.path()).args(["-c", &format!("{host}\n{relative}")]);
        run(bash.envs([("K8S_POD_NAME", "ms-0"), ("K8S_POD_NAMESPACE", "yt"), ("K8S_NODE_NAME", "node-1")]), "").status
    };

    assert_eq!((start("prepare-locations"), start("postprocess-config")), (Some(0), Some(0)));
    assert!(["/yt/changelogs", "/yt/logs", ODD_PATH].iter().all(|folder| path(folder).is_dir()));
    assert_eq!(fs::read_dir(path("yt")).unwrap().count(), 3);
    let filled = |file: &str| fs::read_to_string(path("config").join(file)).unwrap();
    assert_eq!(filled("ytserver-master.yson"), "ms-0 yt node-1 ms-0.masters.yt ms-0 {OTHER}\n");
    assert_eq!(filled("yt-master-timbertruck.yaml"), "ms-0 ms-0\n");

    fs::remove_file(path("config_template/ytserver-master.yson")).unwrap();
    assert_ne!(start("postprocess-config"), Some(0));
}
