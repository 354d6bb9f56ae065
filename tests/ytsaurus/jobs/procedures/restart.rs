//! The script that `diff` prints for a person. `tests/running/` runs it on real pods, with the masters.

use std::fs;
use std::process::Command;

use serde_json::json;

use super::{BAD_REPLIES, CLUSTER, Site, assert_ends};
use crate::diff::{all, diff, report};
use crate::support::{edited, run};

fn script() -> String {
    let report = report(CLUSTER, &edited(CLUSTER, "tabletNodes: [{", "tabletNodes: [{tags: [new], "));
    all(&report, "dangers")[0]["script"].as_str().unwrap().to_owned()
}

#[test]
fn diff_prints_it_once_whenever_the_masters_wait() {
    let harmless = edited(CLUSTER, "cellTag: 1", "cellTag: 1\n    podAnnotations: {a: b}");
    let found = report(CLUSTER, &harmless);
    assert!(all(&found, "dangers").is_empty());
    assert_eq!(all(&found, "waiting")[0]["script"], script());

    let fewer_copies = edited(CLUSTER, "instanceCount: 3", "instanceCount: 2");
    let with_tablet_nodes = edited(&fewer_copies, "tabletNodes: [{", "tabletNodes: [{tags: [new], ");
    for new in [&harmless, &fewer_copies, &with_tablet_nodes] {
        assert_eq!(diff(CLUSTER, new, &[]).stdout.matches("#!/usr/bin/env bash").count(), 1);
    }
}

#[test]
#[ignore = "needs shellcheck"]
fn shellcheck_passes_it() {
    let outcome = run(Command::new("shellcheck").arg("-"), script());
    assert_eq!(outcome.status, Some(0), "{}", outcome.stdout);
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn it_changes_nothing_unless_the_cluster_is_known_to_be_healthy() {
    let site = Site::new();
    site.bench.program("kubectl", include_str!("kubectl.sh"));
    site.set("@hydra_read_only", json!(false));
    site.set(
        "tablet_cells",
        json!({ "1": { "@tablet_cell_bundle": "default", "@tablet_cell_life_stage": "running" } }),
    );
    fs::write(site.bench.file("restart.sh"), script()).unwrap();
    let restart = || run(site.command().arg("restart.sh").env("KUBECONFIG", site.bench.file("token")), "");
    assert_ends(restart(), 0, "No pod of a master or a tablet node is out of date");

    fs::write(site.bench.file("outdated"), "").unwrap();
    site.set("lost_vital_chunks/@count", json!(1));
    assert_ends(restart(), 1, "lost_vital_chunks has 1");
    site.set("lost_vital_chunks/@count", json!(0));
    for reply in BAD_REPLIES {
        site.spoil("=//sys/tablet_cells", reply);
        assert_ne!(restart().status, Some(0));
    }
    assert_eq!(site.writes(), 0);

    site.set("@disable_bundle_controller", json!(false));
    site.spoil("create", "exit 1");
    assert_ends(restart(), 1, "yt create tablet_cell");
    site.spoil("no call", "true");
    assert_ends(restart(), 0, "Done");
    assert!(!site.bench.file("outdated").exists());
    assert_eq!(site.bench.cypress().writes.iter().filter(|it| it.starts_with("create")).count(), 1);
    site.bench.assert_has("//sys/@disable_bundle_controller", "%false");
}
