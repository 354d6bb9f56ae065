//! The scripts that delete logs, against a stand-in: what they choose, and when they refuse to.

use std::sync::LazyLock;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::stand_in::{Answer, ok, serve};
use super::{CLUSTER, command_of, days_ago, mounted};
use crate::support::{Run, render, run};

const ALIASES: &str = "GET /_alias";
const AGES: &str = "GET /app-write/_settings";
const DISKS: &str = "GET /_cat/allocation";
const SIZES: &str = "GET /_cat/indices";
const COUNT: &str = "GET /app-000004/_count";
const ROLLOVER: &str = "POST /app-write/_rollover";
const PRUNE: &str = "POST /app-write/_delete_by_query";

static RENDERED: LazyLock<Run> = LazyLock::new(|| render(CLUSTER));

/// Four indices of `app`, 9, 8, 6 and 1 days old, and an old one of `infra`. Each takes a tenth of the disks.
fn healthy() -> Vec<Answer> {
    let indices = [("app-000001", 9), ("app-000002", 8), ("app-000003", 6), ("app-000004", 1), ("infra-000001", 30)];
    let ages = indices
        .map(|(name, days)| (name, json!({"settings": {"index": {"creation_date": days_ago(days).to_string()}}})));
    let sizes = indices
        .map(|(name, days)| json!({"index": name, "creation.date": days_ago(days).to_string(), "store.size": "100"}));
    let disks = json!([{"node": "a", "disk.total": "600"}, {"node": "b", "disk.total": "400"}]);
    vec![
        ok(ALIASES, aliases([false, false, false, true].map(|flag| json!({"app-write": {"is_write_index": flag}})))),
        ok(AGES, Json::from_iter(ages)),
        ok(DISKS, disks),
        ok(SIZES, json!(sizes)),
        ok(COUNT, json!({"count": 5})),
        ok(ROLLOVER, json!({"rolled_over": true, "new_index": "app-000005"})),
        ok(PRUNE, json!({"timed_out": false, "failures": [], "deleted": 1})),
        ok("DELETE", json!({"acknowledged": true})),
    ]
}

/// The aliases of `app-000001` and on.
fn aliases<const N: usize>(each: [Json; N]) -> Json {
    let app =
        each.into_iter().zip(1..).map(|(aliases, number)| (format!("app-{number:06}"), json!({"aliases": aliases})));
    app.chain([("infra-000001".to_owned(), json!({"aliases": {"infra-write": {"is_write_index": false}}}))]).collect()
}

/// Whether the script succeeded, and the requests by which it changed anything.
fn changes(script: &str, variables: &[(&str, &str)], instead: &[Answer]) -> (bool, Vec<String>) {
    let scripts: TempDir = mounted(&RENDERED.object("ConfigMap/indexmanagement-scripts"));
    let mut job = RENDERED.object("CronJob/logs-im-app");
    job["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"][0]["args"][1] = format!("./{script}").into();
    let (outcome, mut requests) = serve(&[instead, &healthy()].concat(), |url| {
        run(command_of(&job, scripts.path()).env("ES_SERVICE", url).envs(variables.iter().copied()), "")
    });
    assert_eq!(outcome.stderr, "", "a refusal is a message, not a crash");
    requests.retain(|request| !request.starts_with("GET"));
    (outcome.status == Some(0), requests)
}

fn deleted(numbers: &[u32]) -> Vec<String> {
    numbers.iter().map(|number| format!("DELETE /app-{number:06}")).collect()
}

/// Errors, and answers that do not parse or have another shape.
fn bad_answers(request: &'static str) -> Vec<Answer> {
    let good = healthy().into_iter().find(|(start, ..)| *start == request).unwrap().2;
    vec![
        (request, 503, json!({"error": {"type": "master_not_discovered_exception"}, "status": 503}).to_string()),
        (request, 403, good.clone()),
        ok(request, json!({"error": {"type": "exception"}})),
        ok(request, &good[..good.len() - 1]),
        ok(request, "<html>Sign in</html>"),
        ok(request, "{}"),
        ok(request, "[7]"),
    ]
}

#[test]
#[ignore = "needs python3"]
fn delete_takes_what_is_too_old_or_beyond_the_threshold_and_only_from_its_own_series() {
    assert_eq!(changes("delete", &[], &[]), (true, deleted(&[1, 2])));
    let by_size = |percent| changes("delete", &[("MIN_AGE", "86400000000"), ("DISK_THRESHOLD", percent)], &[]);
    assert_eq!(by_size("41"), (true, deleted(&[])));
    assert_eq!(by_size("35"), (true, deleted(&[1])));
    assert_eq!(by_size("1"), (true, deleted(&[1, 2, 3])));
    let away = ok(DISKS, json!([{"node": "a", "disk.total": "600"}, {"node": "UNASSIGNED", "disk.total": null}]));
    assert_eq!(changes("delete", &[("DISK_THRESHOLD", "1")], &[away]), (true, deleted(&[1, 2])));
}

#[test]
#[ignore = "needs python3"]
fn delete_never_takes_a_write_index() {
    let everything = |each: Json| changes("delete", &[("MIN_AGE", "0"), ("DISK_THRESHOLD", "1")], &[ok(ALIASES, each)]);
    let (old, current) = (json!({"app-write": {}}), json!({"app-write": {"is_write_index": true}}));
    assert_eq!(everything(aliases([current.clone(), old.clone(), old.clone()])), (true, deleted(&[2, 3])));
    // An alias with one index writes to it.
    assert_eq!(everything(aliases([old.clone()])), (true, deleted(&[])));
    let written_by_another = json!({"app-write": {}, "import": {"is_write_index": true}});
    assert_eq!(everything(aliases([written_by_another, old.clone(), current.clone()])), (true, deleted(&[2])));
    assert_eq!(everything(aliases([old.clone(), old.clone()])), (false, deleted(&[])));
    assert_eq!(everything(aliases([old.clone(), current.clone(), current.clone()])), (false, deleted(&[])));
    assert_eq!(everything(aliases([json!({"app-write": {"is_write_index": "yes"}}), old])), (false, deleted(&[])));
}

#[test]
#[ignore = "needs python3"]
fn delete_takes_nothing_after_any_bad_answer() {
    let undated = json!({"settings": {"index": {"creation_date": "-1"}}});
    let wrong_values = [
        ok(AGES, json!({"app-000001": undated, "app-000002": undated, "app-000003": undated, "app-000004": undated})),
        ok(DISKS, json!([{"node": "a", "disk.total": "600"}, {"node": "b", "disk.total": null}])),
        ok(DISKS, json!([{"node": "a", "disk.total": "0"}])),
        ok(DISKS, "[]"),
        ok(SIZES, json!([{"index": "app-000001", "creation.date": "1", "store.size": "1.2gb"}])),
    ];
    for answer in [ALIASES, AGES, DISKS, SIZES].into_iter().flat_map(bad_answers).chain(wrong_values) {
        assert_eq!(
            changes("delete", &[("DISK_THRESHOLD", "35")], std::slice::from_ref(&answer)),
            (false, vec![]),
            "{answer:?}"
        );
    }
}

#[test]
#[ignore = "needs python3"]
fn delete_never_sends_a_pattern_and_stops_at_the_first_failure() {
    let age = json!({"settings": {"index": {"creation_date": "1"}}});
    for name in ["*", "_all", "app-000001,infra-000001"] {
        let members =
            json!({name: {"aliases": {"app-write": {}}}, "new": {"aliases": {"app-write": {"is_write_index": true}}}});
        assert_eq!(
            changes("delete", &[], &[ok(ALIASES, members), ok(AGES, json!({name: age, "new": age}))]),
            (false, vec![])
        );
    }
    assert_eq!(changes("delete", &[("POLICY_MAPPING", "")], &[]), (false, vec![]));
    assert_eq!(changes("delete", &[], &[ok("DELETE", json!({"acknowledged": false}))]), (false, deleted(&[1])));
}

#[test]
#[ignore = "needs python3"]
fn rollover_posts_only_for_an_index_that_is_known_to_hold_something() {
    let posted = vec![format!(
        r#"{ROLLOVER} {{"conditions": {{"max_age": "8h", "max_docs": 122880000, "max_size": "120gb"}}}}"#
    )];
    assert_eq!(changes("rollover", &[], &[]), (true, posted.clone()));
    let empty = |successful| [ok(COUNT, json!({"count": 0, "_shards": {"total": 3, "successful": successful}}))];
    assert_eq!(changes("rollover", &[], &empty(3)), (true, vec![]));
    assert_eq!(changes("rollover", &[], &empty(2)), (false, vec![]));
    for answer in [ALIASES, COUNT].into_iter().flat_map(bad_answers) {
        assert_eq!(changes("rollover", &[], std::slice::from_ref(&answer)), (false, vec![]), "{answer:?}");
    }
    let stuck = ok(ROLLOVER, json!({"rolled_over": false, "conditions": {"[max_age: 8h]": true}}));
    for answer in bad_answers(ROLLOVER).into_iter().chain([stuck]) {
        assert_eq!(changes("rollover", &[], std::slice::from_ref(&answer)), (false, posted.clone()), "{answer:?}");
    }
    assert_eq!(changes("delete-then-rollover", &[], &[ok(AGES, "{")]), (false, posted));
}

#[test]
#[ignore = "needs python3"]
fn pruning_stops_at_a_bad_answer_and_never_takes_every_namespace() {
    let prune = |variables: &[(&str, &str)], instead: &[Answer]| {
        let (succeeded, requests) = changes("prune-namespaces", variables, instead);
        (succeeded, requests.len())
    };
    assert_eq!(prune(&[], &[]), (true, 2));
    for answer in bad_answers(ALIASES) {
        assert_eq!(prune(&[], std::slice::from_ref(&answer)), (false, 0), "{answer:?}");
    }
    let partly = ok(PRUNE, json!({"timed_out": false, "failures": [{"status": 403}], "deleted": 1}));
    for answer in bad_answers(PRUNE).into_iter().chain([partly]) {
        assert_eq!(prune(&[], std::slice::from_ref(&answer)), (false, 1), "{answer:?}");
    }
    for specs in [r#"{"ci-":"1d","":"1d"}"#, r#"{"ci-":"1d+2d"}"#] {
        assert_eq!(prune(&[("NAMESPACE_SPECS", specs)], &[]), (false, 0), "{specs}");
    }
}

#[test]
#[ignore = "needs python3"]
fn past_the_proxy_only_a_node_that_is_in_a_cluster_is_used() {
    let direct = [("ES_DIRECT", "127.0.0.1")];
    let with_health = |status| changes("rollover", &direct, &[("GET /_cluster/health", status, "{}".to_owned())]);
    assert_eq!(with_health(503), (false, Vec::new()));
    let (has_succeeded, requests) = with_health(200);
    assert!(has_succeeded && requests.len() == 1 && requests[0].starts_with(ROLLOVER), "{requests:?}");
}
