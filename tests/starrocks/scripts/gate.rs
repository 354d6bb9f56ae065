use super::{Bench, SILENT, backends, cluster, frontends, spoiled};

const WELL: &str = "up,false,9 up,false,9 up,false,9";

fn statistic(unhealthy: u32) -> String {
    format!("DbId\tDbName\tUnhealthyTabletNum\n10\tmy db\t0\nTotal\t1\t{unhealthy}\n")
}

fn fe(members: &str) -> Bench {
    Bench::new(&cluster(3, 3, 1), "Job/c-gate-fe").replies("fe", [frontends(members)])
}

fn be(members: &str) -> Bench {
    let bench = Bench::new(&cluster(3, 3, 1), "Job/c-gate-be").pods("fe-0 be-0");
    bench.replies("be", [backends(members)]).replies("statistic", [statistic(0)])
}

#[test]
fn frontends_must_be_alive_and_have_caught_up() {
    fe("FLF").passes(&[]);
    fe("fLF").stops("down: c-fe-0");
    fe("LbF").stops("behind the leader's journal: c-fe-1");
    let busy = frontends("LFF").replace("LEADER\ttrue\t70", "LEADER\ttrue\t99");
    fe("").replies("fe", [frontends("LbF"), busy]).passes(&[]);
}

#[test]
fn backends_must_be_alive_and_their_tablets_healthy_for_a_while() {
    be("up,false,9 down,false,9 up,false,9").stops("down: c-be-1");
    be(WELL).replies("statistic", [statistic(2)]).stops("2 tablets lack");
    be(WELL).replies("statistic", [2, 1, 0].map(statistic)).passes(&[]);
    let relapse = || be(WELL).replies("statistic", [0, 2].map(statistic));
    relapse().stops("2 tablets lack");
    relapse().with("OFFPRINT_STATE", "").passes(&[]);
}

#[test]
fn members_that_leave_or_have_yet_to_join_are_not_down() {
    for members in ["LF", "LFFf", "L_F"] {
        fe(members).with("OFFPRINT_STATE", "").passes(&[]);
    }
    be(&format!("{WELL} down,true,0")).with("OFFPRINT_STATE", "").passes(&[]);
}

#[test]
fn it_blocks_no_install_no_repair_and_no_sync_that_restarts_nothing() {
    fe("fLF").with("OFFPRINT_STATE", "same").with("OFFPRINT_STATE_BEFORE", "same").passes(&[]);
    fe("fLF").pods("").passes(&[]);
    fe("LFf").passes(&[]);
    fe("").replies("login", [SILENT]).passes(&[]);
    fe("").replies("fe", ["ERROR 1064 (HY000): Could not determine master from helpers at:[]\n"]).passes(&[]);
    be("up,false,9 down,false,9 down,false,9").passes(&[]);
    be("down,false,9 down,false,9 down,false,9").with("OFFPRINT_STATE", "").passes(&[]);
    be("").replies("be", [""]).passes(&[]);
}

#[test]
fn between_two_pods_the_one_that_has_restarted_must_be_back() {
    let between = |bench: Bench| bench.with("OFFPRINT_STATE", "").with("OFFPRINT_STATE_BEFORE", "");
    between(fe("LFf")).stops("down: c-fe-2");
    between(be("up,false,9 up,false,9 down,false,9")).stops("down: c-be-2");
}

#[test]
fn it_fails_closed() {
    fe("fLF").pods("").with("DNS_IS_DOWN", "yes").stops("down: c-fe-0");
    fe("LFF").file("password", "other").stops("ERROR 1045");
    be(WELL).replies("login", [SILENT]).stops("ERROR 2003");
    for reply in spoiled(&frontends("LFF")).into_iter().chain([String::new()]) {
        fe("").replies("fe", [reply]).stops("must not restart");
    }
    for reply in spoiled(&backends(WELL)) {
        be("").replies("be", [reply]).stops("must not restart");
    }
    for reply in ["", "DbId\tUnhealthyTabletNum\n10\t0\n", "DbId\tUnhealthyTabletNum\nTotal\t"] {
        be(WELL).replies("statistic", [reply]).stops("must not restart");
    }
}
