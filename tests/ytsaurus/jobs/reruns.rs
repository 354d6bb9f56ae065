//! Jobs that run on a cluster in use: in a takeover, or in the middle of an upgrade.

use serde_json::json;

use super::scripts::unlocked_cluster;
use super::{CLUSTER, Install, sha256};
use crate::support::edited;

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn a_takeover_leaves_a_bundle_that_was_emptied_as_it_is() {
    let (install, bench) = (Install::of(CLUSTER), unlocked_cluster());
    bench.cypress().tree["sys"]["tablet_cell_bundles"] = json!({
        "default": { "@tablet_cell_count": 0, "@options": { "mine": 1 }, "@node_tag_filter": "mine" },
        "sys": { "@tablet_cell_count": 1 },
    });
    bench.complete_twice(&install, "tablet-node/bundles");
    for (attribute, value) in [("tablet_cell_count", "0"), ("options", "{mine=1}"), ("node_tag_filter", "mine")] {
        bench.assert_has(&format!("//sys/tablet_cell_bundles/default/@{attribute}"), value);
    }
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn queues_that_are_there_need_no_tablet_cells_and_a_new_one_gets_the_export() {
    let (install, bench) = (Install::of(CLUSTER), unlocked_cluster());
    let set_cells = |count: i32| {
        bench.cypress().tree["sys"]["tablet_cell_bundles"]["sys"] =
            json!({ "@tablet_cell_count": count, "@health": "good" });
    };
    set_cells(1);
    bench.complete(&install, "timbertruck/tables");
    set_cells(0);
    bench.complete(&install, "timbertruck/tables");

    set_cells(1);
    bench.cypress().tree["sys"]["admin"]["logs"]["discovery-access"]["queue"]["@id"] = json!("other");
    bench.complete(&install, "timbertruck/tables");
    let export = "//sys/admin/logs/export/discovery-access/@queue_static_export_destination";
    bench.assert_has(export, "{originating_queue_id=other}");
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn a_takeover_keeps_the_spark_versions_and_a_change_sets_only_those() {
    let (install, bench) = (Install::of(CLUSTER), unlocked_cluster());
    let token = sha256(&install.secret("yt-spyt-spark-secret")["YT_TOKEN"]);
    bench.cypress().tree["sys"]["cypress_tokens"][token] = json!({ "@user": "spyt_releaser" });
    bench.cypress().tree["sys"]["query_tracker"] =
        json!({ "config": { "query_tracker": { "spyt_connect_engine": { "spark_version": "mine", "tuned": 1 } } } });
    let engine = "//sys/query_tracker/config/query_tracker/spyt_connect_engine";

    bench.cypress().faults = vec!["cypress_tokens"];
    assert_eq!(bench.start(&install, "spyt-spark/user").status, Some(1));
    bench.complete_twice(&install, "spyt-spark/user");
    bench.assert_has(engine, "{spark_version=mine;tuned=1}");

    bench.complete(&Install::of(&edited(CLUSTER, "[3.5.6]", "[4.0.1]")), "spyt-spark/user");
    bench.assert_has(engine, r#"{spark_version="4.0.1";tuned=1;spyt_version="2.7.0"}"#);
}
