use super::{Bench, SILENT, backends, cluster, frontends, shared_backends, spoiled};

const KEEP_LISTED: &str = r#"ADMIN SET FRONTEND CONFIG ("drop_backend_after_decommission" = "false")"#;

fn drain(fe: u32, be: u32) -> Bench {
    Bench::new(&cluster(fe, be, 1), "Job/c-drain")
}

fn shrinking() -> Bench {
    drain(1, 1).with("OFFPRINT_PODS_BEFORE", "c-fe=1 c-be=2")
}

#[test]
fn it_waits_for_as_long_as_tablets_move() {
    let moving = (0..15).rev().map(|left| backends(&format!("up,false,9 up,true,{left} up,true,0")));
    let replies = [backends("up,false,9 up,false,15 up,false,0")].into_iter().chain(moving);
    let decommission = r#"ALTER SYSTEM DECOMMISSION BACKEND "c-be-1:9050", "c-be-2:9050""#;
    let log = drain(1, 1).replies("be", replies).passes(&[KEEP_LISTED, decommission]);
    assert!(log.contains("\n1 tablets are left"), "{log}");
}

#[test]
fn it_stops_if_they_do_not_move_or_have_no_room() {
    drain(1, 1).replies("be", [backends("up,false,9 down,true,4")]).stops("nothing has moved for 100 s: tablets are");
    let full = ["", "ERROR 1064 (HY000): It will cause insufficient disk space if these BEs are decommissioned.\n"];
    let both = drain(1, 1).replies("fe", [frontends("LFF")]).replies("be", [backends("up,false,9 up,false,4")]);
    let made = both.replies("change", full).stops("cannot hold the tablets of c-be-1. c-fe-0");
    assert!(made.iter().all(|statement| !statement.contains("DROP")), "{made:?}");
}

#[test]
fn the_tenth_backend_is_not_taken_for_the_first() {
    let members = |last| backends(&format!("{} {last}", "up,false,1 ".repeat(10)));
    let bench = drain(1, 10).replies("be", [members("up,false,1"), members("_")]);
    bench.passes(&[KEEP_LISTED, r#"ALTER SYSTEM DECOMMISSION BACKEND "c-be-10:9050""#]);
}

#[test]
fn it_undoes_an_abandoned_drain() {
    let replies = [backends("up,false,9 up,true,2"), backends("up,false,9 up,false,2 up,false,0")];
    let bench = drain(1, 4).pods("fe-0 be-0 be-1 be-2").replies("be", replies);
    bench.passes(&[r#"CANCEL DECOMMISSION BACKEND "c-be-1:9050""#, r#"ALTER SYSTEM ADD BACKEND "c-be-2:9050""#]);
}

#[test]
fn it_leaves_alone_a_cache_a_stopped_component_and_the_nodes_of_others() {
    let held = "up,false,9,9070,default_warehouse up,false,9,9070,default_warehouse";
    shrinking().replies("be", [shared_backends(held)]).passes(&[]);
    let all = |bench: Bench| bench.replies("fe", [frontends("LFF")]).replies("be", [backends("up,false,9 up,false,9")]);
    all(drain(0, 0).with("OFFPRINT_PODS_BEFORE", "c-fe=3 c-be=2")).passes(&[]);
    let elsewhere = backends("up,false,9 up,false,9").replace("c-be-1.c-be-search.default", "c-be-1.c-be-search.other");
    drain(1, 1).replies("be", [elsewhere]).passes(&[]);
}

#[test]
fn frontends_that_are_down_are_dropped_first() {
    let bench = drain(3, 1).replies("fe", ["LFFFf", "LFFF", "LFF"].map(frontends));
    let log =
        bench.passes(&[r#"ALTER SYSTEM DROP FOLLOWER "c-fe-4:9010""#, r#"ALTER SYSTEM DROP FOLLOWER "c-fe-3:9010""#]);
    assert!(log.contains("pvc/fe-meta-c-fe-3 pod/c-fe-3"), "{log}");
    let bench = drain(3, 1).replies("fe", ["LFFfF", "LFF"].map(frontends));
    bench.passes(&[r#"ALTER SYSTEM DROP FOLLOWER "c-fe-3:9010""#]);
}

#[test]
fn no_frontend_is_dropped_unless_those_that_stay_have_a_majority() {
    for (count, members) in [(3, "LffFF"), (2, "LfF"), (1, "fLF")] {
        assert_eq!(drain(count, 1).replies("fe", [frontends(members)]).stops("no majority"), [""; 0]);
    }
}

#[test]
fn a_leader_that_leaves_hands_over_or_has_to_be_restarted() {
    let transfer = r#"ALTER SYSTEM TRANSFER LEADER TO "c-fe-0:9010""#;
    let bench = drain(1, 1).replies("fe", ["FL", "LF", "L"].map(frontends));
    bench.passes(&[transfer, r#"ALTER SYSTEM DROP FOLLOWER "c-fe-1:9010""#]);
    let old = drain(1, 1).replies("fe", [frontends("FL")]).replies("change", ["ERROR 1064: Getting syntax error\n"]);
    assert_eq!(old.stops("kubectl -n default delete pod c-fe-1"), [transfer]);
}

#[test]
fn it_blocks_no_install_and_no_repair() {
    let install = drain(3, 3).pods("");
    install.passes(&[]);
    assert_eq!(install.read("arguments"), "");
    drain(3, 3).with("OFFPRINT_PODS_BEFORE", "c-fe=3 c-be=2").replies("login", [SILENT]).passes(&[]);
}

#[test]
fn once_a_member_leaves_it_fails_closed() {
    shrinking().pods("").replies("login", [SILENT]).stops("ERROR 2003");
    shrinking().file("password", "other").stops("ERROR 1045");
    let drained = backends("up,false,9 up,true,0");
    shrinking().replies("be", [&drained]).passes(&[]);
    for reply in spoiled(&drained).into_iter().chain([String::new(), drained.replace("\t0\n", "\tNULL\n")]) {
        shrinking().replies("be", [reply]).stops("nothing has moved");
    }
    for reply in spoiled(&frontends("L")).into_iter().chain([String::new(), frontends("F")]) {
        shrinking().replies("fe", [reply]).replies("be", [&drained]).stops("nothing has moved");
    }
    // With no record, the live list has shown who leaves.
    drain(1, 1).replies("be", [backends("up,false,9 up,true,4").as_str(), SILENT]).stops("ERROR 2003");
}

#[test]
fn a_leaving_backend_that_is_still_starting_gets_no_tablets() {
    let replies = ["up,false,9 down,false,0", "up,false,9 down,true,0"].map(backends);
    let (ended, made) = drain(1, 1).replies("be", replies).run();
    assert_eq!(
        (ended.status, made.last().unwrap().as_str()),
        (Some(0), r#"ALTER SYSTEM DECOMMISSION BACKEND "c-be-1:9050""#)
    );
}
