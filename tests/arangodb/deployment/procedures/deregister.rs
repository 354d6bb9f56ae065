//! `deregister.js`

use super::{BAD_REPLIES, Job};

const DONE: &str = "lists no member that has left";

fn with(others: &str) -> String {
    format!("health: {{P0: GOOD, P1: FAILED, C0: GOOD, {others}}}")
}

#[test]
#[ignore = "needs node"]
fn it_removes_who_is_gone_and_not_wanted() {
    let job = Job::named("deregister");
    let (stopping, gone) = (with("P2: GOOD, C2: BAD"), with("P2: FAILED, C2: FAILED"));
    let phases = format!("[{{{stopping}, seconds: 12}}, {{{gone}}}, {{{}}}, {{{}}}]", with("C2: FAILED"), with(""));
    job.run(&phases).ends(0, DONE).after("[[removeServer, {server: P2}], [removeServer, {server: C2}]]");
    assert_eq!(job.run(&format!("[{{{}}}]", with(""))).ends(0, DONE).after("[]").seconds, 0);
}

#[test]
#[ignore = "needs node"]
fn it_does_not_fail_for_what_cannot_be_removed_yet() {
    let job = Job::named("deregister");
    job.run(&format!("[{{{}}}]", with("C2: GOOD"))).ends(0, "has not given up on C2 yet").after("[]");
    let holding = format!("[{{{}, shards: ['1: P2 / P2']}}]", with("P2: FAILED"));
    job.run(&holding).ends(0, "P2 cannot be removed").after("[]");
    job.run("[{silent: [db]}]").ends(0, "the cluster cannot be asked");
}

#[test]
#[ignore = "needs node"]
fn a_member_that_stays_listed_is_an_error() {
    for reply in BAD_REPLIES {
        let phases = format!("[{{{}, replies: {{removeServer: {reply}}}}}]", with("C2: FAILED"));
        Job::named("deregister").run(&phases).ends(1, "error: ");
    }
}
