//! What `configOverrides` changes, what it restarts, and what it leaves alone.

use serde_json::{Value as Json, json};

use super::{cluster_with, config_map, files};
use crate::support::{Run, edited, fixture, render};

const UNMATCHED: &str = "ytsaurus-unmatched-override";

fn unmatched(run: &Run) -> Vec<&str> {
    let lines = run.stderr.lines().filter(|line| line.contains(UNMATCHED));
    lines.filter_map(|line| line.split('`').nth(1)).collect()
}

#[test]
fn the_key_for_one_group_is_merged_after_the_key_for_all() {
    let files = files(&cluster_with(&[
        ("ytserver-http-proxy.yson", "{coordinator = {show_ports = %true}; api = {list = [1; 2]; size = 2u}}"),
        ("yt-http-proxy-heavy-config--ytserver-http-proxy.yson", "{api = {list = [2.0]}; auth = #}"),
    ]));
    let one_line = |key: &str| files[key].split_whitespace().collect::<Vec<_>>().join(" ");
    let usual = one_line("yt-http-proxy-config--ytserver-http-proxy.yson");
    let heavy = one_line("yt-http-proxy-heavy-config--ytserver-http-proxy.yson");
    for file in [&usual, &heavy] {
        let merged = r#"coordinator = { default_role_filter = "default"; enable = %true; show_ports = %true; };"#;
        assert!(file.contains(merged), "{file}");
    }
    assert!(usual.contains("api = { list = [ 1; 2; ]; size = 2u; }; auth = {"), "{usual}");
    assert!(heavy.contains("api = { list = [ 2.0; ]; size = 2u; }; auth = #;"), "{heavy}");
}

#[test]
fn files_in_other_formats_take_yson_too() {
    let files = files(&cluster_with(&[
        ("containerd.toml", "{metrics = #; oom_score = -999}"),
        ("policy.json", "{default = [{type = reject}]}"),
        ("common.js", r#"{uiSettings = {docs = "a\"b"}}"#),
        ("yt-master-timbertruck.yaml", r#"{hostname = "on"}"#),
    ]));
    let toml: toml::Table = files["yt-exec-node-jobs-config--containerd.toml"].parse().unwrap();
    assert_eq!((toml.get("metrics"), toml["oom_score"].as_integer()), (None, Some(-999)));
    let json = |text: &str| serde_json::from_str::<Json>(text).unwrap();
    assert_eq!(json(&files["yt-exec-node-crio-jobs-config--policy.json"]), json!({"default": [{"type": "reject"}]}));
    let module = files["yt-ui-config--common.js"].strip_prefix("module.exports = ").unwrap();
    assert_eq!(json(module), json!({"uiSettings": {"docs": "a\"b"}}));
    let yaml: Json = serde_yaml::from_str(&files["yt-master-timbertruck-config--yt-master-timbertruck.yaml"]).unwrap();
    assert_eq!((&yaml["hostname"], &yaml["work_dir"]), (&json!("on"), &json!("/yt/data/logs/timbertruck")));
}

#[test]
fn an_override_that_changes_no_value_changes_no_byte() {
    let without = render(edited(&fixture("ytsaurus/config/cluster"), "  configOverrides: {name: overrides}\n", ""));
    let before = files(&without);
    let takes_overrides = |key: &&String| !key.contains("-init-job-") && !key.starts_with("yt-cypress-patch");
    for text in ["{}", " {\n}\n", "", "#"] {
        let keys = before.keys().filter(takes_overrides).map(String::as_str).chain(["cypress-patch.yson"]);
        let run = cluster_with(&keys.map(|key| (key, text)).collect::<Vec<_>>());
        assert_eq!(unmatched(&run), [""; 0]);
        assert_eq!(files(&run), before, "{text}");
        assert_eq!(run.restarts_since(&without), [""; 0], "{text}");
    }
    assert_eq!(files(&cluster_with(&[("containerd.toml", "{grpc = {uid = 0; gid = 0}; version = 2}")])), before);
}

#[test]
fn a_change_to_containerd_restarts_its_own_nodes_and_nothing_else() {
    let (before, change) = (cluster_with(&[]), "{debug = {level = debug}}");
    let one = cluster_with(&[("yt-exec-node-nvidia-jobs-config--containerd.toml", change)]);
    assert_eq!(one.restarts_since(&before), ["StatefulSet/end-nvidia"]);
    let mut all = cluster_with(&[("containerd.toml", change)]).restarts_since(&before);
    all.sort();
    assert_eq!(all, ["end", "end-bare", "end-metax", "end-nvidia"].map(|name| format!("StatefulSet/{name}")));
}

#[test]
fn the_files_of_jobs_take_no_overrides() {
    let run = cluster_with(&[("client.yson", "{marker = 1}"), ("chyt-init-cluster.yson", "{marker = 1}")]);
    let marked: Vec<String> =
        files(&run).into_iter().filter(|(_, text)| text.contains("marker")).map(|it| it.0).collect();
    assert_eq!(marked, ["yt-master-config--client.yson"]);
    assert_eq!(unmatched(&run), ["chyt-init-cluster.yson"]);
}

#[test]
fn steps_of_the_cypress_patch_follow_the_order_of_components() {
    let step = |name: &str| format!(r#"{{"//sys/@cluster_connection" = [{{op = add; path = "/{name}"; value = 1}}]}}"#);
    let (all, scheduler, master) = (step("all"), step("scheduler"), step("master"));
    let run = cluster_with(&[
        ("cypress-patch.yson", &all),
        ("yt-scheduler-cypress-patch.yson", &scheduler),
        ("yt-master-cypress-patch.yson", &master),
    ]);
    let patch = &files(&run)["yt-cypress-patch--cypress-patch.yson"];
    let paths: Vec<&str> =
        patch.lines().filter_map(|line| line.trim().strip_prefix("path = \"/")?.split(['/', '"']).next()).collect();
    assert_eq!(paths[3..], ["bus_client", "master", "scheduler", "yql_agent", "all", "main"]);
}

#[test]
fn resources_that_share_the_overrides_do_not_warn_of_each_others_keys() {
    let remote = fixture("ytsaurus/containerd-mirror");
    let remote =
        edited(&remote[..remote.rfind("---").unwrap()], "  instanceCount: 1", "  name: edge\n  instanceCount: 1");
    let keys = ["ytserver-master.yson", "yt-exec-node-edge-jobs-config--containerd.toml", "ytserver-nothing.yson"];
    let overrides = config_map(&keys.map(|key| (key, "{}")));
    let both = render(format!("{}---\n{remote}{overrides}", fixture("ytsaurus/config/cluster")));
    both.success();
    assert_eq!(unmatched(&both), ["ytserver-nothing.yson"]);
    assert_eq!(unmatched(&render(remote + &overrides)), ["ytserver-master.yson", "ytserver-nothing.yson"]);
}

#[test]
fn overrides_that_cannot_be_read_are_refused() {
    let cluster = fixture("ytsaurus/config/cluster");
    let valid = config_map(&[("containerd.toml", "{}")]);
    for (input, code) in [
        (cluster.clone(), "missing-reference"),
        (cluster.clone() + &edited(&valid, r#""{}""#, "{}"), "wrong-type"),
        (
            cluster.clone() + &edited(&valid, r#""data""#, r#""sops": {"mac": "ENC[x]", "version": "3"}, "data""#),
            "encrypted",
        ),
        (cluster.clone() + &config_map(&[("containerd.toml", &"{a=".repeat(100_000))]), "limit"),
        (cluster.clone() + &config_map(&[("containerd.toml", &format!("[{}]", "1;".repeat(1 << 19)))]), "limit"),
    ] {
        let run = render(input);
        assert!(run.refusal().contains(&format!("error[{code}]")), "{}", run.stderr);
    }
}
