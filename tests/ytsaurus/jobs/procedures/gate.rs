//! The gate holds a restart back, and never an install or a repair.

use serde_json::json;

use super::{BAD_REPLIES, Site, address, assert_ends};

const AS_APPLY: [(&str, &str); 1] = [("OFFPRINT_STATE", "")];

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn it_names_all_that_is_wrong() {
    let site = Site::new();
    site.add("dnd-3", &address("dnd-3"));
    site.set_on("dnd-3", "state", json!("offline"));
    for _ in 0..2 {
        assert_ends(site.run("gate", &[]), 0, "the cluster is healthy");
    }
    site.set("primary_masters/b:1/orchid", json!({}));
    site.set("primary_masters/a:1/@maintenance", json!(true));
    site.set("secondary_masters/2/c:1/orchid/monitoring/hydra/active", json!(false));
    site.set("parity_missing_chunks/@count", json!(7));
    site.set("tablet_cell_bundles/default/@health", json!("degraded"));
    site.bench.program("sleep", "echo >>sleeps; (($(wc -l <sleeps) < 2))");
    let reasons = "the master a:1 is in maintenance
the master b:1 is silent
the master c:1 is not active
//sys/secondary_masters/2 has 0 leaders
//sys/parity_missing_chunks has 7 chunks
the bundle default is degraded";
    assert_ends(site.run("gate", &[]), 1, reasons);
    assert_eq!(site.writes(), 0);
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn a_node_that_is_down_holds_back_all_but_its_repair() {
    let site = Site::new();
    site.set_on("dnd-2", "last_seen_time", json!("long ago"));
    assert_ends(site.run("gate", &AS_APPLY), 1, "9012 has sent no heartbeat");
    site.set_on("dnd-2", "state", json!("offline"));
    assert_ends(site.run("gate", &[]), 0, "down already");
    assert_ends(site.run("gate", &AS_APPLY), 1, "is offline");
    site.set_on("dnd-0", "state", json!("offline"));
    assert_ends(site.run("gate", &[("PATIENCE_SECONDS", "0")]), 1, "No data node may restart");
    site.set_on("dnd-1", "state", json!("offline"));
    assert_ends(site.run("gate", &AS_APPLY), 0, "down already");
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn a_bad_reply_stops_a_restart_and_no_other_change() {
    let site = Site::new();
    for reply in BAD_REPLIES {
        site.spoil("cluster_nodes", reply);
        assert_ends(site.run("gate", &[]), 1, "do not answer");
    }
    for call in ["lost_vital", "tablet_cell_bundles"] {
        site.spoil(call, "true");
        assert_ends(site.run("gate", &[]), 1, "a request has failed");
    }
    site.spoil("", "exit 1");
    assert_ends(
        site.run("gate", &[("OFFPRINT_STATE", "a"), ("OFFPRINT_STATE_BEFORE", "a")]),
        0,
        "no data node restarts",
    );
    site.bench.program("getent", "exit 2");
    assert_ends(site.run("gate", &[]), 1, "do not answer");
    site.stop_pods();
    assert_ends(site.run("gate", &[]), 0, "no data node is in service");
}
