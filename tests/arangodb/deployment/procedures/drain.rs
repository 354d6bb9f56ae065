//! `drain.js`

use super::{BAD_REPLIES, Job};

const DONE: &str = "all shards are on the 2 DB-Servers that stay";
const THREE: &str = "health: {P0: GOOD, P1: GOOD, P2: GOOD}, shards: ['2: P2 P0 / P2 P0', '1: P2 / P2']";
const RUNNING: &str = "jobs: [cleanOutServer P2]";
const MOVED: &str = "shards: ['2: P1 P0 / P1 P0', '1: P0 / P0'], jobs: []";
const STARTED: &str = "[[cleanOutServer, {server: P2}]]";

fn from_three() -> Job {
    let before = Vec::from_iter((0..3).map(|number| format!("db-dbserver-0000000{number}=1")));
    Job::named("drain").set("OFFPRINT_PODS_BEFORE", &before.join(" "))
}

#[test]
#[ignore = "needs node"]
fn it_ends_once_the_server_is_cleaned_and_has_nothing_to_do_again() {
    let handing_over = "shards: ['2: P1 P0 / _P2 P1 P0', '1: P0 / P0'], jobs: [], cleaned: [P2]";
    let phases = format!("[{{{THREE}}}, {{{RUNNING}, seconds: 40}}, {{{handing_over}, seconds: 5}}, {{{MOVED}}}]");
    assert_eq!(from_three().run(&phases).ends(0, DONE).after(STARTED).seconds, 45);
    let again = format!("[{{health: {{P0: GOOD, P1: GOOD, P2: GOOD}}, {MOVED}, cleaned: [P2]}}]");
    from_three().run(&again).ends(0, DONE).after("[]");
    // A run that was cut off has left its job.
    let resumed = format!("[{{{THREE}, {RUNNING}, seconds: 9}}, {{{MOVED}, cleaned: [P2]}}]");
    from_three().run(&resumed).ends(0, DONE).after("[]");
}

#[test]
#[ignore = "needs node"]
fn servers_go_one_at_a_time_and_an_empty_one_is_closed_too() {
    let phases = "[{health: {P0: GOOD, P1: GOOD, P2: GOOD, P3: GOOD}}, {jobs: [cleanOutServer P2], seconds: 30},
        {jobs: [], cleaned: [P2]}, {cleaned: [P2, P3]}]";
    let both = "[[cleanOutServer, {server: P2}], [cleanOutServer, {server: P3}]]";
    Job::named("drain").run(phases).ends(0, DONE).after(both);
}

#[test]
#[ignore = "needs node"]
fn it_waits_for_as_long_as_something_moves() {
    let copying = format!("{THREE}, {RUNNING}}}").replace("'1: P2 / P2'", "'1: P2 P1 / P2'");
    let phases =
        |is_copying| format!("[{{isCopying: {is_copying}, seconds: 2000, {copying}, {{{MOVED}, cleaned: [P2]}}]");
    from_three().run(&phases(true)).ends(0, DONE);
    let stuck =
        from_three().run(&phases(false)).ends(1, "nothing has moved for 600 seconds: P2 still has db0/c/s, db1/c/s");
    assert!(stuck.seconds < 700);
}

#[test]
#[ignore = "needs node"]
fn it_starts_nothing_that_cannot_end() {
    for (more, reason) in [
        ("shards: ['3: P0 P1 P2 / P0 P1 P2']", "2 DB-Servers cannot hold the copies of db0/c (3)"),
        ("health: {P0: GOOD, P1: FAILED, P2: GOOD}", "P1 must be up to take the shards of P2"),
        ("health: {P0: GOOD, P1: GOOD, P2: FAILED}", "It is FAILED, so only shards with a copy elsewhere can move"),
        ("mode: Maintenance", "maintenance mode"),
    ] {
        let phases = format!("[{{{THREE}, seconds: 0, silent: [agent]}}, {{silent: [], {more}}}]");
        from_three().run(&phases).ends(1, reason).after("[]");
    }
    let refused = from_three().run(&format!("[{{{THREE}}}]")).ends(1, "gave up on P2 3 times: a move failed");
    assert_eq!(refused.changes.as_array().unwrap().len(), 3);
}

#[test]
#[ignore = "needs node"]
fn a_failed_server_may_go_once_it_has_no_shard_but_a_satellites_follower() {
    let failed = "health: {P0: GOOD, P1: GOOD, P2: FAILED}";
    let phases = format!(
        "[{{{failed}, shards: ['satellite: P2 P0 P1 / P2 P0 P1'], seconds: 20}}, {{shards: ['satellite: P0 P1 P2 / P0 P1 P2']}}]"
    );
    assert_eq!(from_three().run(&phases).ends(0, DONE).after("[]").seconds, 20);
}

#[test]
#[ignore = "needs node"]
fn it_undoes_what_keeps_shards_off_a_server_that_stays() {
    // The job ends before the supervision sees that it is cancelled.
    let phases =
        "[{target: 1, jobs: [cleanOutServer P1], cleaned: [P7]}, {target: null}, {jobs: [], cleaned: [P7, P1]},
        {cleaned: [P7]}]";
    Job::named("drain").run(phases).ends(0, DONE).after(
        "[[numberOfServers, {numberOfDBServers: null}], [cancelAgencyJob, {id: job-P1}],
          [numberOfServers, {cleanedServers: [P7]}]]",
    );
}

#[test]
#[ignore = "needs node"]
fn only_a_known_change_of_members_makes_silence_an_error() {
    let (silent, same) = ("[{silent: [db]}]", "db-dbserver-00000001=1 db-dbserver-00000000=1");
    for job in [Job::named("drain"), Job::named("drain").set("OFFPRINT_PODS_BEFORE", same)] {
        assert_eq!(job.run(silent).ends(0, "the cluster cannot be asked").seconds, 5);
    }
    from_three().run(silent).ends(1, "does not answer");
    Job::named("drain").set("OFFPRINT_PODS_BEFORE", "db-dbserver-00000000=1").run(silent).ends(1, "does not answer");
    from_three().set("OFFPRINT_PODS", "").run("[{}]").ends(1, "OFFPRINT_PODS does not fit").after("[]");
}

#[test]
#[ignore = "needs node"]
fn no_bad_reply_passes_for_success() {
    let partial = ["[{}]", "[{arango: {Plan: {Collections: {}, DBServers: {}}}}]"].map(|it| ("agency/read", it));
    let requests = ["agency/config", "agency/read", "cleanOutServer"];
    for (request, reply) in requests.into_iter().flat_map(|it| BAD_REPLIES.map(|reply| (it, reply))).chain(partial) {
        let phases = format!("[{{{THREE}, replies: {{{request}: {reply}}}}}]");
        from_three().run(&phases).ends(1, "nothing has moved").after("[]");
    }
}
