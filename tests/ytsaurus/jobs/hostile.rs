//! Text that would break out of a shell word, a YSON string or a Cypress path, in each field that reaches a script.

use serde_json::json;

use super::scripts::new_cluster;
use super::yson::{bytes_as_text, write};
use super::{CLUSTER, Install, sha256};
use crate::support::{edited, render};

/// Fit for a step of a path. Each way out would make the file `escaped`.
const IN_PATH: &str = "-x'; touch escaped; '\" $(touch escaped) `touch escaped`\ntouch escaped # é";

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn hostile_text_stays_text() {
    let text = format!("{IN_PATH} \\/@&*[{{;=}} {{{{ x }}}} \0");
    let in_variable = text.replace('\0', "");
    let (yaml, folder) = (json!(text), format!("//logs/{IN_PATH}"));
    let yson = |text: &str| write(&json!(bytes_as_text(text)));
    let patch = format!(
        "{{op=add;path={0};value={1}}};{{op=test;path={0};value={1}}};{{op=copy;from={0};path=\"/@copy\"}};",
        yson(&format!("/team/@{IN_PATH}/{IN_PATH}")),
        yson(&text)
    );
    let bench = new_cluster();
    let log_folder = bench.file(IN_PATH).display().to_string();
    std::fs::create_dir(&log_folder).unwrap();
    let edits = [
        ("medium: ssd", format!("medium: {yaml}")),
        ("snapshotMedium: fast", format!("snapshotMedium: {yaml}")),
        ("nodeTagFilter: roomy", format!("nodeTagFilter: {yaml}}}\n      sys: {{changelogMedium: {yaml}")),
        ("directoryPath: //sys/admin/logs", format!("directoryPath: {}", json!(folder))),
        ("name: access", format!("name: {}", json!(IN_PATH))),
        ("[3.5.6]", format!("[{}]", json!(in_variable))),
        ("login: alice", format!("login: {}", json!(in_variable))),
        ("correct-horse", json!(format!("password {in_variable}")).to_string()),
        ("battery-staple", json!(format!("token {in_variable}")).to_string()),
        (r#"{op = move; path = "/@new"; from = "/@old"};"#, patch),
        ("  queryTrackers: {instanceCount: 1}\n  queueAgents: {instanceCount: 1}\n", String::new()),
        ("  yqlAgents: {instanceCount: 1, dqEngine: {}}\n", String::new()),
        ("    hydraPersistenceUploader: {image: example.com/sidecars:1}\n", String::new()),
        (
            "path: /yt/snapshots}",
            format!("path: /yt/snapshots}}\n    - {{locationType: InitJobLogs, path: {}}}", json!(log_folder)),
        ),
        (
            "mountPath: /yt}",
            format!("mountPath: /yt}}, {{name: data, mountPath: {}}}", json!(bench.file("").parent().unwrap())),
        ),
    ];
    let install = Install::of(&edits.iter().fold(CLUSTER.to_owned(), |input, (from, to)| edited(&input, from, to)));
    for job in
        ["master/default", "tablet-node/bundles", "timbertruck/tables", "client/cypress-patch", "spyt-spark/user"]
    {
        bench.complete(&install, job);
    }

    assert!(!bench.file("escaped").exists());
    let log = std::fs::read_to_string(format!("{log_folder}/yt-master-init-job-default.log")).unwrap();
    assert!(log.contains("yt remove //sys/@provision_lock"), "{log}");
    let token = sha256(&format!("token {in_variable}"));
    let password = sha256(&format!("password {in_variable}"));
    let [text, in_variable, in_path] = [&text, &in_variable, IN_PATH].map(bytes_as_text);
    let tree = bench.cypress().tree.clone();
    let sys = &tree["sys"];
    assert_eq!(sys["media"][&text]["@name"], text);
    assert_eq!(sys["accounts"]["sys"]["@resource_limits"]["disk_space_per_medium"][&text], 1 << 30);
    assert_eq!(sys["users"][&in_variable]["@password_sha256"], password);
    assert_eq!(sys["users"][&in_variable]["@member_of"], json!(["superusers"]));
    assert_eq!(sys["cypress_tokens"][token]["@user"], in_variable);
    assert_eq!(sys["tablet_cell_bundles"]["default"]["@options"]["snapshot_primary_medium"], text);
    assert_eq!(sys["tablet_cell_bundles"]["default"]["@node_tag_filter"], text);
    assert_eq!(sys["tablet_cell_bundles"]["sys"]["@options"]["changelog_primary_medium"], text);
    assert_eq!(sys["query_tracker"]["config"]["query_tracker"]["spyt_connect_engine"]["spark_version"], in_variable);
    assert_eq!(
        tree["logs"][&in_path][format!("discovery-{in_path}")]["queue"]["@static_export_config"]["default"]["export_directory"],
        format!("//logs/{in_path}/export/discovery-{in_path}")
    );
    assert_eq!(tree["home"]["team"][format!("@{in_path}")][&in_path], text);
    assert_eq!(tree["home"]["@copy"], text);
}

#[test]
fn a_delivery_folder_that_could_be_read_as_a_flag_is_refused() {
    let outcome = render(edited(CLUSTER, "//sys/admin/logs", "--proxy=elsewhere"));
    assert!(outcome.refusal().contains("`directoryPath` is not a Cypress path"), "{}", outcome.stderr);
}
