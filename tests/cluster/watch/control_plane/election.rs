//! Two watchers and one Lease.

use super::Bench;
use crate::cluster::watch::config_map;

#[test]
#[ignore = "needs a control plane"]
fn watchers_fail_over_and_one_that_loses_the_lease_exits() {
    let bench = Bench::new("watch-election");
    let lease = || bench.site.get("lease/offprint-databases")["spec"].clone();
    let flags = ["--leader-elect", "--lease-duration", "10s"];
    bench.write("a.yaml", &(config_map("a", "one") + &config_map("b", "one")));
    let mut first = bench.start(&flags);
    first.expect("synced", "");
    let mut second = bench.start(&flags);
    assert_eq!(second.expect("standing by", "")["leader"], first.started["identity"]);
    assert_eq!((second.get("/readyz").0, second.metric("leader"), first.metric("leader")), (200, 0.0, 1.0));

    // The first freezes. The second takes over with the last good input, though the file is cut off by then.
    first.signal("STOP");
    bench.write("a.yaml", &config_map("a", "one"));
    bench.kubectl(&["delete", "configmap", "b"]);
    second.expect("leading", "");
    second.expect("created", "ConfigMap/b");
    first.signal("CONT");
    assert_eq!(first.exit_status(), Some(1));
    first.expect("exiting", "the Lease is lost: it was not renewed");
    let held = lease();
    assert!(held["holderIdentity"] == second.started["identity"] && held["leaseTransitions"] == 1, "{held}");

    // One that is told to stop frees the Lease.
    second.terminate();
    assert!(lease()["holderIdentity"].is_null());
    bench.write("a.yaml", &(config_map("a", "two") + &config_map("b", "one")));
    let mut third = bench.start(&flags);
    third.expect("changed", "ConfigMap/a");
    assert_eq!(third.all("standing by").len(), 0);

    bench.kubectl(&["patch", "lease", "offprint-databases", "-p", r#"{"spec": {"holderIdentity": "usurper"}}"#]);
    assert_eq!(third.exit_status(), Some(1));
    third.expect("exiting", "`usurper` holds it");
    assert_eq!(lease()["holderIdentity"], "usurper");
}
