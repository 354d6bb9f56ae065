//! What a change to the spec restarts, in which order, and what the facts say of it.

use serde_json::{Value as Json, json};

use super::{CLUSTER, KIBANA, secret};
use crate::diff::{all, report, with};
use crate::support::{Run, binary, edited, put, render, run, stated, title, wave};

const NODES: [&str; 3] = ["Deployment/logs-cdm-a-1", "Deployment/logs-cdm-a-2", "Deployment/logs-cdm-a-3"];

fn with_group(group: &str) -> String {
    edited(CLUSTER, "  indexManagement:", &format!("  - {group}\n  indexManagement:"))
}

/// It is not there for a procedure.
fn is_own(object: &Json) -> bool {
    object["metadata"]["labels"]["offprint.dev/procedure"].is_null()
}

fn setup_job(run: &Run) -> String {
    run.objects().iter().map(title).find(|title| title.starts_with("Job/logs-setup-")).unwrap()
}

/// Those of `workload` that have `code`, less the code.
fn facts(input: &str, workload: &str, code: &str) -> Vec<Json> {
    let object = render(input).object(workload);
    let all = stated(&object);
    let mut facts = all["facts"].as_array().unwrap().clone();
    facts.retain_mut(|fact| fact.as_object_mut().unwrap().remove("code").unwrap() == format!("elasticsearch-{code}"));
    facts
}

#[test]
fn a_log_level_restarts_the_nodes_and_nothing_else() {
    let before = render(format!("{CLUSTER}{KIBANA}"));
    let changed =
        edited(CLUSTER, "  annotations:\n", "  annotations:\n    elasticsearch.openshift.io/esloglevel: debug\n");
    let after = render(changed + KIBANA);
    assert_eq!(after.restarts_since(&before), NODES);
    assert_eq!(setup_job(&after), setup_job(&before));
}

#[test]
fn a_certificate_restarts_only_the_pods_that_mount_it() {
    let with = |node: &str, kibana: &str| {
        render(
            [
                CLUSTER,
                KIBANA,
                &secret("logs", json!({"elasticsearch.crt": node})),
                &secret("kibana", json!({"cert": kibana})),
            ]
            .concat(),
        )
    };
    assert_eq!(with("new", "old").restarts_since(&with("old", "old")), NODES);
    assert_eq!(with("old", "new").restarts_since(&with("old", "old")), ["Deployment/kibana"]);
}

#[test]
fn scaling_and_redundancy_restart_no_node_and_run_the_setup_again() {
    let (one_master, full) = (
        edited(&with_group("{roles: [data], nodeCount: 2, genUUID: b}"), "nodeCount: 3", "nodeCount: 1"),
        "FullRedundancy",
    );
    for (before, after) in [
        (CLUSTER.to_owned(), with_group("{roles: [data], nodeCount: 1, genUUID: b}")),
        (CLUSTER.to_owned(), edited(CLUSTER, "SingleRedundancy", full)),
        (one_master.clone(), edited(&one_master, "nodeCount: 1", "nodeCount: 3")),
    ] {
        let (before, after) = (render(before), render(after));
        assert_ne!(after.object("ConfigMap/logs"), before.object("ConfigMap/logs"));
        assert_eq!(after.restarts_since(&before), [""; 0]);
        assert_ne!(setup_job(&after), setup_job(&before));
    }
}

#[test]
fn the_setup_runs_again_for_an_alias_and_not_for_a_retention() {
    let job = |input: &str| setup_job(&render(input));
    assert_ne!(job(&edited(CLUSTER, "[logs.app]", "[logs.app, all]")), job(CLUSTER));
    assert_eq!(job(&edited(CLUSTER, "minAge: 7d", "minAge: 9d")), job(CLUSTER));
}

#[test]
fn each_node_has_a_wave_with_its_claim_and_masters_come_first() {
    let groups = "  - {roles: [client], nodeCount: 2, genUUID: a}
  - {roles: [data], nodeCount: 2, genUUID: a, storage: {size: 1Gi}}
  - {roles: [master], nodeCount: 2, genUUID: a}
  - {roles: [data, master], nodeCount: 1,";
    let objects =
        render(edited(CLUSTER, "  - {roles: [client, data, master], nodeCount: 3,", groups) + KIBANA).objects();
    let later = objects.iter().filter(|object| wave(object) > 0 && object["kind"] != "Job" && is_own(object));
    assert_eq!(
        later.map(|object| format!("{} {}", wave(object), title(object))).collect::<Vec<_>>(),
        [
            "2 StatefulSet/logs-m-a",
            "4 PersistentVolumeClaim/logs-logs-dm-a-1",
            "4 Deployment/logs-dm-a-1",
            "6 PersistentVolumeClaim/logs-logs-d-a-1",
            "6 Deployment/logs-d-a-1",
            "8 PersistentVolumeClaim/logs-logs-d-a-2",
            "8 Deployment/logs-d-a-2",
            "10 StatefulSet/logs-c-a",
            "1002 CronJob/logs-im-app",
            "1002 CronJob/logs-im-prune-app",
            "1002 Deployment/kibana",
        ]
    );
    assert_eq!(
        objects.iter().filter(|object| object["kind"] == "Job" && is_own(object)).map(wave).collect::<Vec<_>>(),
        [1001]
    );
}

fn diff(old: &str, new: &str) -> Run {
    let home = tempfile::tempdir().unwrap();
    put(home.path(), "old.yaml", old);
    put(home.path(), "new.yaml", new);
    run(binary().current_dir(&home).args(["diff", "old.yaml", "new.yaml", "--fail-on=danger"]), "")
}

fn skipping(procedure: &str, input: &str) -> String {
    edited(input, "  annotations:\n", &format!("  annotations:\n    offprint.dev/skip: {procedure}\n"))
}

#[test]
fn removing_a_data_node_is_a_danger_under_every_policy_unless_both_sides_have_the_drain() {
    for policy in ["ZeroRedundancy", "SingleRedundancy", "MultipleRedundancy", "FullRedundancy"] {
        let with = |count: u32| {
            let group = format!("{{roles: [data], nodeCount: {count}, genUUID: b, storage: {{size: 1Gi}}}}");
            edited(&with_group(&group), "SingleRedundancy", policy)
        };
        assert!(diff(&with(2), &with(1)).success().contains("moves the shards off `logs-d-b-2` first"));
        // The first release counted on the replicas.
        let released = render(skipping("all", &with(2))).success().replace(r#""spare":0"#, r#""spare":2"#);
        assert!(released.contains(r#""spare":2"#));
        for (old, new) in [(released, with(1)), (with(2), skipping("drain", &with(1)))] {
            let diff = diff(&old, &new);
            assert_eq!(diff.status, Some(3), "{policy}: {diff:?}");
            assert!(diff.stdout.contains("danger[elasticsearch-fewer-data-nodes]: Deployment/logs-d-b-2"), "{diff:?}");
        }
    }
}

#[test]
fn fewer_masters_are_a_danger_without_the_procedure_that_lowers_the_quorum() {
    let together = |count: u32| {
        let data = with_group("{roles: [data], nodeCount: 2, genUUID: b, storage: {size: 1Gi}}");
        edited(&data, "nodeCount: 3", &format!("nodeCount: {count}"))
    };
    let apart = |count: u32| {
        edited(&with_group(&format!("{{roles: [master], nodeCount: {count}, genUUID: b}}")), "data, master]", "data]")
    };
    for (old, new, procedure) in [(together(3), together(1), "drain"), (apart(3), apart(1), "deregister")] {
        diff(&old, &new).success();
        let refusal = diff(&old, &skipping(procedure, &new));
        assert!(refusal.stdout.contains("danger[elasticsearch-fewer-masters]"), "{refusal:?}");
    }
}

#[test]
fn a_node_says_how_it_joins_and_whether_its_restart_is_an_outage() {
    assert_eq!(facts(CLUSTER, NODES[2], "renamed-nodes"), [json!({"rule": "keeps-name", "set": "nodes"})]);
    assert_eq!(facts(CLUSTER, NODES[0], "fewer-masters")[0], json!({"rule": "joins-alone", "voters": 3}));
    assert_eq!(facts(CLUSTER, NODES[0], "master-restart").len(), 0);
    assert_eq!(facts(&edited(CLUSTER, "nodeCount: 3", "nodeCount: 2"), NODES[0], "master-restart").len(), 1);
}

#[test]
fn each_kind_of_storage_is_a_fact_of_its_own() {
    let storage = |text: &str| edited(CLUSTER, "{size: 10Gi}", text);
    let kinds = ["{}", "{size: 1Gi}", "{size: 1Gi, storageClassName: ''}", "{size: 1Gi, storageClassName: ssd}"];
    let values = kinds.map(|text| facts(&storage(text), NODES[0], "storage")[0]["value"].to_string());
    assert_eq!(std::collections::BTreeSet::from(values).len(), kinds.len());
    assert_eq!(facts(CLUSTER, NODES[0], "storage")[1]["value"], 10_u64 << 30);
}

#[test]
fn the_ca_is_a_fact_only_in_the_clear_and_a_renewal_keeps_it() {
    let with = |ca: &str, leaf: &str| CLUSTER.to_owned() + &secret("logs", json!({"admin-ca": ca, "admin-cert": leaf}));
    let ca = |input: &str| facts(input, NODES[0], "new-ca");
    assert_eq!(ca(&with("one\ntwo\n", "old")), ca(&with("one\r\ntwo", "new")));
    assert_ne!(ca(&with("one", "old")), ca(&with("two", "old")));
    let encrypted = edited(&with("ENC[x]", "ENC[y]"), r#""stringData""#, r#""sops":{"version":"3.9.0"},"stringData""#);
    assert_eq!(ca(&encrypted).len(), 0);
}

#[test]
fn retention_is_a_bound_and_no_threshold_is_none() {
    let falls = |edits: &str| {
        let report = report(CLUSTER, &with(CLUSTER, edits));
        Vec::from_iter(all(&report, "dangers").iter().map(|danger| danger["message"].as_str().unwrap().to_owned()))
    };
    assert_eq!(
        falls("minAge: 7d => minAge: 48h\n          diskThresholdPercent: 70"),
        ["`minAge in seconds` falls from 604800 to 172800", "`diskThresholdPercent` falls from unlimited to 70"]
    );
    assert_eq!(falls("minAge: 7d => minAge: 168h\n          diskThresholdPercent: 0"), [""; 0]);
}
