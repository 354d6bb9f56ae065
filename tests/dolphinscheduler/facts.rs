//! The facts change with a dangerous edit, and with no other.

use serde_json::{Value as Json, json};

use super::{cluster, edited_in, with_envs};
use crate::support::{edited, render, stated};

const WORKERS: &str = "StatefulSet/ds-worker";

pub(super) fn facts(workload: &Json, code: &str) -> Vec<Json> {
    let all = stated(workload);
    let wanted = format!("dolphinscheduler-{code}");
    all["facts"].as_array().unwrap().iter().filter(|fact| fact["code"] == *wanted).cloned().collect()
}

fn values(text: &str, workload: &str, code: &str, key: &str) -> Json {
    facts(&render(text).object(workload), code).iter().map(|fact| fact[key].clone()).collect()
}

#[test]
fn only_the_workers_claims_are_facts() {
    let without = edited(&cluster(), "  log_pvc_name: logs\n", "");
    assert_eq!(values(&without, WORKERS, "shared-claim", "claim"), json!(["programs"]));
    assert_eq!(values(&without, "StatefulSet/ds-master", "task-logs", "rule"), json!([]));
}

#[test]
fn kinds_agree_whatever_the_spelling() {
    let api = |text: &str| values(text, "Deployment/ds-api-deployment", "mismatch", "value");
    let text = edited_in(&cluster(), "DSApi", "db:5432/flows", "db/flows?ssl=true");
    let text = edited_in(&text, "DSApi", "3.1.9", "3.1.9@sha256:ab");
    assert_eq!(api(&text), json!(["3.1.9", "db/flows", "zk"]));
    assert_eq!(api(&text), values(&text, WORKERS, "mismatch", "value"));

    let moved = with_envs(&text, "DSApi", &["- {name: REGISTRY_ZOOKEEPER_CONNECT_STRING, value: 'b:2181, a:2182/ds'}"]);
    assert_eq!(api(&moved)[2], "a:2182,b/ds");
}

#[test]
fn from_3_2_the_workers_database_does_not_matter() {
    assert_eq!(
        values(&cluster().replace("3.1.9", "3.2.2"), WORKERS, "mismatch", "what"),
        json!(["version", "zookeeper"])
    );
}
