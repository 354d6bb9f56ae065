//! Members that look down and are not, or look up and are not.

use super::rollouts::groups_in;
use super::specs::{self, Variant};
use super::{BRIEFLY, database, failure, pods_with, unguarded};
use crate::cluster::history::History;
use crate::cluster::{Site, eventually};
use crate::support::edited;

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_pod_that_recovered_and_fails_again_does_not_follow_a_bad_one() {
    let (site, parallel) = (Site::new("quorum-relapse"), "podManagementPolicy: Parallel");
    site.apply(&database("db:1", parallel), &[]).success();
    let bad = database("never-ready:2", parallel);
    site.set_ready("db-1", false);
    failure(&site.apply(&bad, &["--timeout", "1s"]), &["not-ready"]);
    site.set_ready("db-1", true);
    failure(&site.apply(&bad, &BRIEFLY), &["not-ready"]);
    assert_eq!(pods_with(&site, "never-ready"), ["db-2"]);

    site.set_ready("db-1", false);
    let history = History::start(&site);
    failure(&site.apply(&bad, &["--timeout", "3s"]), &["not-ready"]);
    assert_eq!(history.gone(), [""; 0]);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn members_that_wait_out_min_ready_seconds_are_not_restarted_together() {
    let site = Site::new("quorum-young");
    let slow = |variant| edited(&unguarded(&specs::arangodb(variant)), "minReadySeconds: 0", "minReadySeconds: 500");
    failure(&site.apply(&slow(Variant::default()), &["--timeout", "1s"]), &["not-ready"]);
    eventually("all seven serve", || {
        site.list("deployments").iter().filter(|it| it["status"]["readyReplicas"] == 1).count() == 7
    });
    let history = History::start(&site);
    let run = site.apply(&slow(Variant { is_retuned: true, ..Variant::default() }), &["--timeout", "2s"]);
    assert_eq!(history.gone(), [""; 0]);
    assert!(failure(&run, &["not-ready"]).contains("it restarts only while"), "{run:?}");
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn no_pod_goes_while_one_of_another_group_is_still_ready_and_leaving() {
    let site = Site::new("quorum-drain");
    let groups = |image| groups_in(["a", "a"], [image; 2]);
    site.apply(&groups("a:1"), &[]).success();
    site.kubectl(&["patch", "pod/db2-0", "-p", r#"{"metadata":{"finalizers":["example.com/slow"]}}"#]).success();
    site.kubectl(&["delete", "pod/db2-0", "--wait=false"]).success();
    let history = History::start(&site);
    let run = site.apply(&groups("a:2"), &BRIEFLY);
    assert_eq!(history.gone(), [""; 0]);
    assert!(failure(&run, &["not-ready"]).contains("pod `db2-0` is still terminating"), "{run:?}");
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_pod_that_alone_holds_its_claim_is_not_restarted() {
    let site = Site::new("quorum-claim");
    site.apply(&database("db:1", ""), &[]).success();
    site.kubectl(&["patch", "pvc/data-db-1", "-p", r#"{"metadata":{"finalizers":["example.com/pod"]}}"#]).success();
    site.kubectl(&["delete", "pvc/data-db-1", "--wait=false"]).success();
    let run = site.apply(&database("db:2", ""), &[]);
    assert!(failure(&run, &["being-deleted"]).contains("PersistentVolumeClaim/data-db-1"));
    assert_eq!(pods_with(&site, "db:1"), ["db-0", "db-1"]);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_member_that_someone_scaled_to_0_is_down_and_comes_back_before_another_restarts() {
    let site = Site::new("quorum-scaled");
    let members = |images| groups_in(["db", "db2"], images);
    site.apply(&members(["a:1", "a:1"]), &[]).success();
    site.kubectl(&["scale", "statefulset/db2", "--replicas=0"]).success();
    eventually("its pods are gone", || site.list("pods").len() == 3);

    let history = History::start(&site);
    site.apply(&members(["a:2", "a:1"]), &["--force-conflicts"]).success();
    assert_eq!(history.fewest_ready(&["db"]), 3);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_member_that_the_input_scales_up_from_0_holds_up_no_other() {
    let site = Site::new("quorum-parked");
    let members = |image| groups_in(["db", "db2"], [image; 2]);
    let first = members("a:1");
    let (before, after) = first.rsplit_once("replicas: 3").unwrap();
    site.apply(&format!("{before}replicas: 0{after}"), &[]).success();
    site.apply(&members("a:2"), &["--timeout", "60s"]).success();
    assert_eq!(pods_with(&site, "a:2").len(), 6);
}
