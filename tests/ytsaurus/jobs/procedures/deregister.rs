//! Only nodes that are ours, unwanted and offline are removed.

use serde_json::json;

use super::{BAD_REPLIES, Site, address, assert_ends};

const AT_ONCE: [(&str, &str); 1] = [("PATIENCE_SECONDS", "0")];

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn it_removes_the_nodes_that_have_gone() {
    let site = Site::new();
    for pod in ["dnd-2", "dnd-3", "dnd-4", "tnd-1", "dnd-old-0", "dnd-remote-0"] {
        site.add(pod, &address(pod));
        site.set_on(pod, "state", json!(if pod == "dnd-4" { "online" } else { "offline" }));
    }
    site.set_on("dnd-old-0", "maintenance_requests/1", json!({ "type": "decommission", "comment": "offprint drain" }));
    for _ in 0..2 {
        assert_ends(site.run("deregister", &AT_ONCE), 0, "not offline: dnd-4.");
        let nodes = site.bench.cypress().at("//sys/cluster_nodes");
        let left = ["dnd-0", "dnd-1", "dnd-2", "end-0", "end-gpu-0", "dnd-4", "dnd-remote-0"];
        assert_eq!(Vec::from_iter(nodes.as_object().unwrap().keys().cloned()), left.map(address));
    }
    for reply in BAD_REPLIES {
        site.spoil("list", reply);
        assert_ends(site.run("deregister", &AT_ONCE), 1, "do not answer");
    }
    site.stop_pods();
    assert_ends(site.run("deregister", &AT_ONCE), 0, "no master runs");
}
