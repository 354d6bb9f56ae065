//! The procedures' Jobs, and their scripts against a stand-in that gives set answers.

use std::process::Command;

use serde_json::{Value as Json, json};

use super::stand_in::{Answer, ok, serve};
use super::{CLUSTER, command_of, mounted};
use crate::support::{Run, edited, render, run, wave};

const DRAIN: &str = "Job/logs-drain";
const PREPARE: &str = "Job/logs-prepare";
const DEREGISTER: &str = "Job/logs-deregister";
const GATE: &str = "Job/logs-cdm-a-1-gate";
const THREE: &str = "logs-cdm-a-1=1 logs-cdm-a-2=1 logs-cdm-a-3=1";
const BEFORE: (&str, &str) = ("OFFPRINT_PODS_BEFORE", THREE);
const RECORDED: (&str, &str) = ("DRAINED_PODS", THREE);
const EXCLUDED: &str = "cluster.routing.allocation.exclude._name";
const QUORUM: &str = "discovery.zen.minimum_master_nodes";
/// An empty name has no address, and no resolver is asked.
const NO_PODS: [(&str, &str); 2] = [("ES_DIRECT", ""), ("ES_MASTERS", "")];

/// Runs a Job's script against `url`, with no patience unless `adjust` gives it some.
pub fn run_job(rendered: &Run, job: &str, url: &str, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Run {
    let job = rendered.object(job);
    let procedure = job["metadata"]["labels"]["offprint.dev/procedure"].as_str().unwrap();
    let scripts = mounted(&rendered.object(&format!("ConfigMap/logs-{procedure}")));
    let mut command = command_of(&job, scripts.path());
    let host = url.trim_start_matches("http://").split(':').next().unwrap();
    command.envs([("ES_SERVICE", url), ("ES_DIRECT", host), ("ES_MASTERS", host), ("PATIENCE_SECONDS", "0")]);
    run(adjust(&mut command), "")
}

fn with_nodes(count: u32) -> Run {
    render(edited(CLUSTER, "nodeCount: 3", &format!("nodeCount: {count}")))
}

/// Each of `shards` is an index, and its copies by the node's number: `-` for none, and `1>3` for one that moves.
fn state(nodes: &[&str], shards: &[(&str, &str)]) -> Json {
    let node = |(id, name): (usize, &&str)| {
        ((id + 1).to_string(), json!({"name": format!("logs-{name}"), "transport_address": "127.0.0.1:9300"}))
    };
    let copy = |(position, text): (usize, &str)| {
        let (state, node, target) = match text.split_once('>') {
            Some((node, target)) => ("RELOCATING", Some(node), Some(target)),
            None if text == "-" => ("UNASSIGNED", None, None),
            None => ("STARTED", Some(text), None),
        };
        json!({"state": state, "primary": position == 0, "node": node, "relocating_node": target})
    };
    let index = |(name, copies): &(&str, &str)| {
        (name.to_string(), json!({"shards": {"0": Vec::from_iter(copies.split(' ').enumerate().map(copy))}}))
    };
    json!({
        "blocks": {},
        "nodes": Json::from_iter(nodes.iter().enumerate().map(node)),
        "routing_table": {"indices": Json::from_iter(shards.iter().map(index))},
    })
}

const NODES: [&str; 3] = ["cdm-a-1", "cdm-a-2", "cdm-a-3"];

fn answers(state: &Json, persistent: Json) -> Vec<Answer> {
    let full = json!({"node_name": "logs-cdm-a-2", "deciders": [{"decider": "disk_threshold", "decision": "NO", "explanation": "it is full"}]});
    vec![
        ok("GET /_cluster/health", "{}"),
        ok("GET /_cluster/state", state),
        ok("GET /_cluster/settings", json!({"persistent": persistent, "transient": {}})),
        ok("GET /_recovery", "{}"),
        ok("GET /_template", "{}"),
        ok("GET /app-*", "{}"),
        ok(
            "POST /_cluster/allocation/explain",
            json!({"can_move_to_other_node": "no", "node_allocation_decisions": [full]}),
        ),
        ok("PUT /", json!({"acknowledged": true})),
    ]
}

/// The exit status, what it said, and the writes that it made.
fn outcome(rendered: &Run, job: &str, answers: &[Answer], variables: &[(&str, &str)]) -> (i32, String, Vec<String>) {
    let (ran, mut requests) = serve(answers, |url| run_job(rendered, job, url, |it| it.envs(variables.to_vec())));
    assert_eq!(ran.stderr, "");
    requests.retain(|request| request.starts_with("PUT"));
    (ran.status.unwrap(), ran.stdout, requests)
}

fn put(key: &str, value: Json) -> String {
    format!(r#"PUT /_cluster/settings {{"persistent": {{"{key}": {value}}}, "transient": {{"{key}": null}}}}"#)
}

/// Each way in which the answer at `position` can be bad.
fn spoiled(answers: &[Answer], position: usize) -> impl Iterator<Item = Vec<Answer>> {
    let (request, _, body) = answers[position].clone();
    let error = json!({"error": {"type": "security_exception"}}).to_string();
    [(403, error), (200, String::new()), (200, body[..body.len() / 2].to_owned())]
        .into_iter()
        .map(move |(status, body)| [&[(request, status, body)], answers].concat())
}

#[test]
fn each_gate_has_a_wave_of_its_own_while_there_is_room() {
    let waves = |count: u32, titles: &[&str]| {
        let group = format!("  - {{roles: [data], nodeCount: {count}, genUUID: b}}\n  indexManagement:");
        let objects = render(edited(CLUSTER, "  indexManagement:", &group)).objects();
        let find = |title: &str| objects.iter().find(|it| crate::support::title(it) == title).unwrap();
        Vec::from_iter(titles.iter().map(|title| wave(find(title))))
    };
    let last = ["Job/logs-d-b-1-gate", "Deployment/logs-d-b-1", DRAIN];
    assert_eq!(waves(1, &[&[PREPARE, GATE, "Deployment/logs-cdm-a-1"], &last[..]].concat()), [1, 1, 2, 7, 8, 999]);
    let last = ["Deployment/logs-d-b-499", "Job/logs-d-b-500-gate", "Deployment/logs-d-b-500", DRAIN];
    assert_eq!(waves(500, &last), [997, 997, 998, 999]);
}

#[test]
fn a_gate_reads_the_record_that_the_drain_reads() {
    let rendered = render(CLUSTER);
    let source = |job: &str, name: &str| {
        let variables = rendered.object(job)["spec"]["template"]["spec"]["containers"][0]["env"].clone();
        variables.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()["valueFrom"].clone()
    };
    assert_eq!(source(GATE, RECORDED.0), source(DRAIN, BEFORE.0));
}

#[test]
#[ignore = "needs python3"]
fn a_drain_ends_only_once_the_nodes_that_stay_have_every_copy_that_they_can_hold() {
    let (rendered, settings) = (with_nodes(2), json!({EXCLUDED: "logs-cdm-a-3", QUORUM: "2"}));
    for (index, copies, status) in [
        ("app-1", "1 2", 0),
        ("app-1", "1 3", 1),
        ("app-1", "1 3>2", 1),
        ("app-1", "1 2>3", 1),
        ("app-1", "1 -", 1),
        ("other", "-", 1),
        (".security", "3 1 2", 0),
        (".security", "3 1 -", 1),
        // Its replicas are not lowered yet.
        ("app-1", "1 3 -", 1),
    ] {
        let (code, said, writes) =
            outcome(&rendered, DRAIN, &answers(&state(&NODES, &[(index, copies)]), settings.clone()), &[]);
        assert_eq!((code, writes.len()), (status, 0), "{index} on {copies}: {said}");
    }
}

#[test]
#[ignore = "needs python3"]
fn a_drain_says_why_it_cannot_finish_and_leaves_the_quorum_alone() {
    let rendered = render(edited(&edited(CLUSTER, "nodeCount: 3", "nodeCount: 1"), "Single", "Zero"));
    let stops = |rendered: &Run, state: Json, reason: &str| {
        let (status, said, writes) = outcome(rendered, DRAIN, &answers(&state, json!({QUORUM: "2"})), &[BEFORE]);
        assert!(status == 1 && said.contains(reason) && !writes.concat().contains(QUORUM), "{said} {writes:?}");
    };
    let blocked = |blocks: Json| {
        let mut state = state(&NODES, &[]);
        state["blocks"] = blocks;
        state
    };
    stops(&with_nodes(2), state(&NODES, &[("app-1", "1 3")]), "logs-cdm-a-2: it is full");
    stops(&rendered, state(&NODES, &[("app-1", "3")]), "cannot take the data");
    stops(&rendered, state(&NODES[1..], &[]), "lacks logs-cdm-a-1");
    stops(&rendered, blocked(json!({"indices": {"old": {"4": {}}}})), "open or delete old");
    stops(&rendered, blocked(json!({"global": {"1": {}}})), "waits for more nodes");
    // The node that leaves is down, and may have the only copy.
    stops(&rendered, state(&NODES[..2], &[("app-1", "-")]), "shard 0 of app-1");
}

#[test]
#[ignore = "needs python3"]
fn a_bad_answer_stops_a_drain_only_if_a_node_leaves() {
    let good = answers(&state(&NODES, &[("app-1", "1 2")]), json!({}));
    let (smaller, same) = (with_nodes(2), with_nodes(3));
    assert_eq!(outcome(&smaller, DRAIN, &good, &[BEFORE]).0, 0);
    for bad in [0, 1, 2, 7].into_iter().flat_map(|position| spoiled(&good, position)) {
        assert_eq!(outcome(&smaller, DRAIN, &bad, &[BEFORE]).0, 1, "{:?}", bad[0]);
    }
    let hollow = [&[ok("GET /_cluster/state", "{}")], &good[..]].concat();
    assert_eq!(outcome(&smaller, DRAIN, &hollow, &[BEFORE]).0, 1);
    assert_eq!(outcome(&same, DRAIN, &hollow, &[BEFORE]).0, 0);
    assert_eq!(outcome(&smaller, DRAIN, &[], &[BEFORE, NO_PODS[0], NO_PODS[1]]).0, 1);
}

#[test]
#[ignore = "needs python3"]
fn no_procedure_holds_up_a_first_install() {
    let rendered = render(CLUSTER);
    for job in [PREPARE, GATE, DRAIN, DEREGISTER] {
        let (status, said, _) = outcome(&rendered, job, &[], &[NO_PODS[0], NO_PODS[1], ("PATIENCE_SECONDS", "5")]);
        assert!(status == 0 && said.contains("no node runs") && !said.contains("waiting"), "{job}: {said}");
    }
    let alone = [("GET /", 503, json!({"error": {"type": "master_not_discovered_exception"}}).to_string())];
    let (status, said, _) = outcome(&rendered, "Job/logs-cdm-a-2-gate", &alone, &[("PATIENCE_SECONDS", "5")]);
    assert!(status == 0 && !said.contains("waiting"), "{said}");
}

#[test]
#[ignore = "needs python3"]
fn exclusions_go_when_a_name_returns_or_has_gone_and_those_of_others_stay() {
    let settings = json!({EXCLUDED: "logs-cdm-a-3,logs-cdm-a-4,theirs*", QUORUM: "2"});
    let writes =
        |job, nodes: &[&str]| outcome(&with_nodes(3), job, &answers(&state(nodes, &[]), settings.clone()), &[]).2;
    assert_eq!(writes(PREPARE, &NODES[..2]), [put(EXCLUDED, json!("logs-cdm-a-4,theirs*"))]);
    assert_eq!(writes(DRAIN, &NODES), [put(EXCLUDED, json!("logs-cdm-a-4,theirs*"))]);
    assert_eq!(writes(DEREGISTER, &NODES), [put(EXCLUDED, json!("logs-cdm-a-3,theirs*"))]);
    assert_eq!(writes(DEREGISTER, &["cdm-a-1", "cdm-a-4"]), [""; 0]);
}

#[test]
#[ignore = "needs python3"]
fn the_quorum_is_lowered_early_only_for_a_stateful_set() {
    let one = edited(&edited(CLUSTER, "nodeCount: 3", "nodeCount: 1"), "Single", "Zero");
    let live = |nodes: &[&str]| answers(&state(nodes, &[]), json!({QUORUM: "2"}));
    assert_eq!(outcome(&render(&one), PREPARE, &live(&NODES), &[]).2, [""; 0]);
    assert_eq!(outcome(&render(&one), DRAIN, &live(&NODES), &[]).2.last(), Some(&put(QUORUM, json!("1"))));

    let apart = "[master], nodeCount: 1, genUUID: a}\n  - {roles: [client, data],";
    let apart = render(edited(&one, "[client, data, master],", apart));
    let good = live(&["m-a", "m-a", "m-a", "cd-a-1"]);
    assert_eq!(outcome(&apart, PREPARE, &good, &[]).2, [put(QUORUM, json!("1"))]);
    for bad in spoiled(&good, 7) {
        assert_eq!(outcome(&apart, PREPARE, &bad, &[]).0, 1, "{:?}", bad[0]);
    }
}

#[test]
#[ignore = "needs python3"]
fn a_gate_waits_for_the_others_and_never_for_its_own_node() {
    let rendered = render(CLUSTER);
    let two = ("DRAINED_PODS", "logs-cdm-a-1=1 logs-cdm-a-2=1");
    let four = ("DRAINED_PODS", &*format!("{THREE} logs-d-b-1=1"));
    let none = ("DRAINED_PODS", "");
    for (why, nodes, copies, record, status) in [
        ("all is well", &NODES[..], "1 2>3", RECORDED, 0),
        ("a copy is missing", &NODES, "1 -", RECORDED, 1),
        ("no node could hold that copy", &NODES, "1 2 3 -", RECORDED, 0),
        ("its own node has no copy to lose", &NODES, "2 -", RECORDED, 0),
        ("another is down", &NODES[..2], "1 2", RECORDED, 1),
        ("the quorum is at stake", &NODES[..2], "1 2", none, 1),
        ("the other is new", &NODES[..2], "1 2", two, 0),
        ("the other is not wanted", &NODES, "1 2", four, 0),
        ("its own node is down", &NODES[1..], "1 -", RECORDED, 0),
    ] {
        let answers = answers(&state(nodes, &[("app-1", copies)]), json!({QUORUM: "2"}));
        let (code, said, writes) = outcome(&rendered, GATE, &answers, &[record]);
        assert_eq!((code, writes.len()), (status, 0), "{why}: {said}");
    }
    let good = answers(&state(&NODES, &[("app-1", "1 2")]), json!({}));
    for bad in [0, 1].into_iter().flat_map(|position| spoiled(&good, position)) {
        assert_eq!(outcome(&rendered, GATE, &bad, &[RECORDED]).0, 1, "{:?}", bad[0]);
    }
    let with_states =
        |now, before| outcome(&rendered, GATE, &[], &[("OFFPRINT_STATE", now), ("OFFPRINT_STATE_BEFORE", before)]).0;
    assert_eq!([with_states("a", "a"), with_states("a", "b"), with_states("", "")], [0, 1, 1]);
}
