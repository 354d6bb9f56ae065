//! `gate.js`

use super::{BAD_REPLIES, Job};

const OPEN: &str = "healthy and in sync";
const REPAIR: &str = "is not running";

fn before(member: &str) -> Job {
    Job::named(&format!("{member}-gate"))
}

#[test]
#[ignore = "needs node"]
fn health_must_last_unless_nothing_else_is_restarting() {
    let gate = || before("dbserver-00000001");
    assert_eq!(gate().run("[{}]").ends(0, OPEN).after("[]").seconds, 15);
    assert_eq!(gate().run("[{seconds: 10}, {silent: [P0], seconds: 30}, {silent: []}]").ends(0, OPEN).seconds, 55);
    assert_eq!(gate().set("OFFPRINT_STATE", "").set("OFFPRINT_STATE_BEFORE", "").run("[{}]").ends(0, OPEN).seconds, 0);
    assert_eq!(before("agent-00000000").run("[{}]").ends(0, OPEN).seconds, 0);
    gate()
        .set("OFFPRINT_STATE", "a")
        .set("OFFPRINT_STATE_BEFORE", "a")
        .run("[{silent: [P0]}]")
        .ends(0, "does not restart");
}

#[test]
#[ignore = "needs node"]
fn each_fault_stops_the_first_agent() {
    let third = |fields: &str| format!("replies: {{'00002.db-int': {{{fields}, configuration: {{id: A2}}}}}}");
    let gate = before("agent-00000000");
    for (fault, reason) in [
        ("silent: [A2]", "db-agent-00000002.db-int.default.svc:8529 does not answer"),
        (&third("leaderId: '', commitIndex: 500"), "A2 does not follow"),
        (&third("leaderId: A1, commitIndex: 3"), "A2 is catching up"),
        ("health: {P0: GOOD, P1: BAD, C0: GOOD}", "P1 is BAD"),
        ("health: {P0: GOOD, P1: GOOD, C1: FAILED}", "C1 is FAILED"),
        ("silent: [P1]", "P1 does not answer"),
        ("mode: Maintenance", "maintenance mode"),
        ("jobs: [resignLeadership P0]", "P0 is handing over"),
        ("shards: ['2: P0 P1 / P0 P1', '2: P0 P1 / P0']", "not in sync: db1/c/s"),
        ("shards: ['2: P0 P1 / P1 P0']", "not in sync"),
        ("shards: ['2: _P0 P1 / _P0 P1']", "not in sync"),
        ("shards: ['1: P0 /']", "not in sync"),
    ] {
        assert_eq!(gate.run(&format!("[{{{fault}}}]")).ends(1, reason).seconds, 600);
    }
}

#[test]
#[ignore = "needs node"]
fn members_that_have_left_or_are_yet_to_come_do_not_count() {
    let health = "health: {P0: GOOD, P1: GOOD, P2: FAILED, C0: GOOD, C2: FAILED}, silent: [P2, C1, C2]";
    before("dbserver-00000000").run(&format!("[{{{health}}}]")).ends(0, OPEN);
}

#[test]
#[ignore = "needs node"]
fn it_holds_up_no_install_and_no_repair() {
    for member in ["agent-00000001", "dbserver-00000001", "coordinator-00000000"] {
        assert_eq!(before(member).run("[{silent: [db]}]").ends(0, REPAIR).seconds, 2);
    }
    let gate = before("dbserver-00000001");
    gate.run("[{health: {P0: FAILED, P1: BAD}, silent: [P0, P1]}]").ends(0, REPAIR);
    gate.run("[{health: {P0: FAILED, P1: FAILED}}]").ends(0, REPAIR);
    before("agent-00000000").run("[{silent: [A1, A2]}]").ends(0, "no majority left to lose");
    before("agent-00000000").run("[{replies: {agency/read: [{}]}}]").ends(0, OPEN);

    // None of these members is down.
    gate.run("[{silent: [P1]}]").ends(1, "P1 does not answer");
    gate.run("[{health: {P0: BAD, P1: BAD}}]").ends(1, "P0 is BAD");
    before("agent-00000000").run("[{silent: [A0, A2], seconds: 1}, {silent: [A2]}]").ends(1, "does not answer");
}

#[test]
#[ignore = "needs node"]
fn no_bad_reply_opens_it() {
    for (member, request) in [("agent", "agency/config"), ("agent", "agency/read"), ("dbserver", "agency/config")] {
        for reply in BAD_REPLIES {
            before(&format!("{member}-00000000"))
                .run(&format!("[{{replies: {{{request}: {reply}}}}}]"))
                .ends(1, "must not");
        }
    }
    before("dbserver-00000000").set("PATIENCE_SECONDS", "1m").run("[{}]").ends(1, "must be a number of seconds");
}
