//! The drain empties what leaves, and touches nothing else.

use std::fs;

use serde_json::json;

use super::{BAD_REPLIES, Site, address, assert_ends};
use crate::support::Run;

fn drain(site: &Site, before: &str) -> Run {
    site.run("drain", &[("OFFPRINT_PODS_BEFORE", before), ("PATIENCE_SECONDS", "0"), ("BRIEF_SECONDS", "0")])
}

/// With the time for a second look.
fn finish(site: &Site, before: &str) -> Run {
    site.run("drain", &[("OFFPRINT_PODS_BEFORE", before)])
}

fn with_a_fourth_node() -> Site {
    let site = Site::new();
    site.add("dnd-3", &address("dnd-3"));
    site
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn it_waits_for_fewer_nodes_and_a_removed_group_and_spares_the_nodes_of_others() {
    let (site, before) = (with_a_fourth_node(), "dnd=4 dnd-old=1 end=2");
    ["dnd-old-0", "end-1", "dnd-remote-0"].into_iter().for_each(|pod| site.add(pod, &address(pod)));
    site.add("dnd-3", "dnd-3.nodes.other.svc.cluster.local:9012");
    site.add("dnd-3", "dnd-3.nodes.yt.svc.elsewhere:9012");
    assert_ends(drain(&site, before), 1, "has 5 chunks");
    assert_eq!(site.flags(), ["dnd-3 decommission", "dnd-old-0 decommission", "end-1 disable_scheduler_jobs"]);

    site.set_on("dnd-3", "statistics/total_stored_chunk_count", json!(0));
    site.set_on("dnd-old-0", "statistics/total_stored_chunk_count", json!(0));
    assert_ends(drain(&site, before), 1, "runs 5 jobs");
    site.set_on("end-1", "resource_usage/user_slots", json!(0));
    site.set_on("dnd-old-0", "state", json!("registered"));
    // The record has lost the group, and the mark still tells that it is ours.
    assert_ends(drain(&site, "dnd=3"), 1, "is registered");
    site.set_on("dnd-old-0", "state", json!("online"));
    for _ in 0..2 {
        assert_ends(finish(&site, before), 0, "hold no chunk");
    }
    assert_eq!(site.writes(), 3);
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn a_revert_takes_back_our_flag_and_leaves_a_persons() {
    let site = with_a_fourth_node();
    site.set_on(
        "dnd-3",
        "maintenance_requests/1-2-3-4",
        json!({ "user": "root", "type": "decommission", "comment": "" }),
    );
    assert_ends(drain(&site, ""), 1, "Nothing has moved");
    assert_eq!(site.flags().len(), 2);
    assert_ends(site.run("drain", &[("OFFPRINT_PODS", "dnd=auto")]), 0, "no node leaves");
    assert_eq!(site.flags().len(), 1);
    assert!(
        site.bench
            .cypress()
            .at(&format!("//sys/cluster_nodes/{}/@maintenance_requests/1-2-3-4", address("dnd-3")))
            .is_object()
    );
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn it_sets_no_flag_if_the_rest_cannot_hold_the_data() {
    let site = with_a_fourth_node();
    assert_ends(
        site.run("drain", &[("OFFPRINT_PODS", "dnd=2")]),
        1,
        "3 copies of its changelogs, and 2 online data nodes",
    );
    let disk = json!({ "medium_name": "ssd", "enabled": true, "used_space": 50, "available_space": 100 });
    site.set_on("dnd-3", "statistics/locations", json!([disk]));
    assert_ends(finish(&site, "dnd=4"), 1, "the medium ssd has 50 bytes to move, and 0 free");
    assert_eq!(site.writes(), 0);
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn a_node_that_is_down_may_go_only_if_no_chunk_is_lost() {
    let site = with_a_fourth_node();
    site.set_on("dnd-3", "state", json!("offline"));
    site.set("lost_chunks/@count", json!(2));
    assert_ends(drain(&site, "dnd=4"), 1, "lost_chunks has 2");
    assert_ends(drain(&site, "dnd=3"), 0, "no node leaves");
    site.set("lost_chunks/@count", json!(0));
    let too_early = site.run("drain", &[("OFFPRINT_PODS_BEFORE", "dnd=4"), ("REFRESH_SECONDS", "120")]);
    assert_eq!((too_early.status, too_early.stderr.as_str()), (Some(1), ""), "it must wait until `sleep` gives up");
    assert_ends(finish(&site, "dnd=4"), 0, "hold no chunk");
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn a_leaving_pod_under_another_address_is_left_to_a_person() {
    let site = Site::new();
    site.add("dnd-3", "machine-7:9012");
    assert_ends(finish(&site, "dnd=4"), 1, "--address=machine-7:9012");
    site.set("cluster_nodes/machine-7:9012/@statistics/total_stored_chunk_count", json!(0));
    assert_ends(finish(&site, "dnd=4"), 0, "no node leaves");
    assert_eq!(site.writes(), 0);
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn a_bad_reply_stops_a_removal_and_no_other_change() {
    let site = with_a_fourth_node();
    for reply in BAD_REPLIES {
        site.spoil("cluster_nodes", reply);
        assert_ends(drain(&site, "dnd=4"), 1, "do not answer");
        assert_ends(drain(&site, "dnd=3"), 0, "the change goes on");
    }
    site.spoil("add-maintenance", "exit 1");
    site.set_on("dnd-3", "statistics/total_stored_chunk_count", json!(0));
    assert_ends(drain(&site, ""), 1, "a request has failed");
    site.spoil("no call", "true");
    site.set_on("dnd-3", "statistics/total_stored_chunk_count", json!(null));
    assert_ends(drain(&site, ""), 1, "a count is missing");

    site.stop_pods();
    site.spoil("", "exit 1");
    assert_ends(drain(&site, ""), 0, "no master runs");
    assert_ends(drain(&site, "dnd=4"), 1, "do not answer");
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn an_image_with_no_jq_stops_a_removal_and_no_other_sync() {
    let site = Site::new();
    fs::write(site.bench.file("no-jq"), r#"command() { [[ $2 != jq ]] && builtin command "$@"; }"#).unwrap();
    let drain = |before| site.run("drain", &[("BASH_ENV", "no-jq"), ("OFFPRINT_PODS_BEFORE", before)]);
    ["", "dnd=3 end=1"].into_iter().for_each(|before| assert_ends(drain(before), 0, "has no jq"));
    ["dnd=4", "dnd=3 dnd-old=1"].into_iter().for_each(|before| assert_ends(drain(before), 1, "can be drained"));
    assert_ends(site.run("deregister", &[("BASH_ENV", "no-jq")]), 0, "has no jq");
    assert_ends(site.run("gate", &[("BASH_ENV", "no-jq")]), 1, "has no jq");
}
