//! `offprint.dev/allow` covers one change of its own resource, and nothing is unsafe by omission.

use serde_json::json;

use super::{all, annotated, dangers, diff, patched, report, with};
use crate::support::{fixture, offprint, render, title, without_procedures};

const NOTHING: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}";
const FEWER: &str = "starrocks-fewer-be";

fn allowing(text: &str, words: &str) -> String {
    annotated(text, "offprint.dev/allow", words)
}

fn backends(count: u32, words: &str) -> String {
    let edits = format!("be-ubuntu:3.5.7\n    replicas: 3 => be-ubuntu:3.5.7\n    replicas: {count}");
    allowing(&with(&without_procedures(&fixture("starrocks/minimal")), &edits), words)
}

#[test]
fn a_word_accepts_the_change_that_adds_it() {
    let word = |suffix: &str| format!("{FEWER}{suffix}");
    for (before, after, is_accepted) in [
        (String::new(), word(""), true),
        (word(""), word(""), false),
        (word(""), String::new(), false),
        (word(""), word("@2"), true),
        (word("@2"), word("@2"), false),
        (word("@2"), format!("no-effect, {}", word("@2")), false),
        (word("@always"), word("@always"), true),
        (String::new(), "starrocks-fewer-fe@always".to_owned(), false),
    ] {
        assert_eq!(dangers(&backends(5, &before), &backends(4, &after)).is_empty(), is_accepted, "{before} {after}");
    }
    assert_eq!(render(backends(3, "starrocks-fewer-bee@2")).codes(), ["unknown-code"]);
}

#[test]
fn the_word_that_is_printed_accepts_it_each_time() {
    let mut word = String::new();
    for count in (1..5).rev() {
        let old = backends(count + 1, &word);
        let refused = report(&old, &backends(count, &word));
        let printed = all(&refused, "dangers")[0]["allow"].as_str().unwrap().to_owned();
        assert!(
            diff(&old, &backends(count, &word), &[]).success().contains(&format!("offprint.dev/allow: {printed}\n"))
        );
        word = printed;
        assert_eq!(dangers(&old, &backends(count, &word)), "", "{word}");
    }
}

#[test]
fn a_word_that_accepts_nothing_is_pointed_out() {
    let idle = |old: &str, new: &str| report(&backends(3, old), &backends(4, new))["idleAllows"].take();
    let entry = |left_over: bool| json!([{"resource": "StarRocksCluster/demo", "namespace": "default", "word": FEWER, "leftOver": left_over}]);
    assert_eq!([idle(FEWER, FEWER), idle("", FEWER)], [entry(true), entry(false)]);
    assert_eq!(idle("", "starrocks-fewer-be@always,missing-secret"), json!([]));
    for format in ["text", "markdown"] {
        let run = diff(&backends(3, FEWER), &backends(3, FEWER), &["--format", format, "--fail-on", "change"]);
        assert!(run.success().contains("is left over from an earlier change"), "{}", run.stdout);
    }
}

#[test]
fn only_a_resource_itself_accepts_its_removal() {
    let (old, codes) = (
        fixture("starrocks/minimal"),
        "starrocks-address starrocks-data-removed starrocks-fewer-be starrocks-fewer-fe",
    );
    let other = with(&old, "name: demo => name: play");
    assert_eq!(dangers(&old, &allowing(&other, codes)), codes);
    assert_eq!(dangers(&allowing(&old, codes), &other), "");
}

#[test]
fn an_object_of_the_users_own_follows_the_same_rule() {
    let claim = |size: &str, words: &str| {
        let text = format!(
            "{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: a}}, spec: {{resources: {{requests: {{storage: {size}}}}}}}}}"
        );
        allowing(&text, words)
    };
    assert_eq!(dangers(&claim("3Gi", ""), &claim("2Gi", "immutable-field")), "");
    assert_eq!(dangers(&claim("2Gi", "immutable-field"), &claim("1Gi", "immutable-field")), "immutable-field");
}

fn public_services(text: &str) -> Vec<String> {
    let is_public = |kind: Option<&str>| matches!(kind, Some("LoadBalancer" | "NodePort"));
    render(text).objects().iter().filter(|it| is_public(it["spec"]["type"].as_str())).map(title).collect()
}

#[test]
fn nothing_without_a_password_gets_a_load_balancer_by_omission() {
    let arangodb = fixture("arangodb/single");
    let api =
        fixture("dolphinscheduler/cluster").split("---\n").find(|it| it.contains("kind: DSApi")).map(str::to_owned);
    let api = with(&api.unwrap(), "  node_port: 30346\n => ");
    for (text, code, service) in [
        (&arangodb, "arangodb-open-database", "Service/notes-ea"),
        (&api, "dolphinscheduler-load-balancer", "Service/ds-api-service"),
    ] {
        let open = allowing(text, code);
        assert_eq!((public_services(text), public_services(&open)), (vec![], vec![service.to_owned()]));
        // The word has to stay, so it is not left over.
        assert_eq!((dangers(text, &open), report(&open, &open)["idleAllows"].take()), (String::new(), json!([])));
    }
    assert_eq!(public_services(&(arangodb.clone() + "  bootstrap: {passwordSecretNames: {root: Auto}}\n")).len(), 1);
    assert_eq!(dangers(NOTHING, &allowing(&arangodb, "arangodb-empty-password")), "");
    let by_patch = patched(&api, "Service/ds-api-service", "{spec: {type: LoadBalancer}}");
    assert_eq!(dangers(&api, &by_patch), "dolphinscheduler-load-balancer");
}

#[test]
fn starrocks_with_no_claim_or_exposed_with_no_password_is_a_warning_and_a_danger_at_first_install() {
    let safe = fixture("starrocks/minimal");
    let claim =
        "    storageVolumes:\n    - {name: be-data, mountPath: /opt/starrocks/be/storage, storageSize: 1Ti}\n => ";
    let exposed = with(&safe, "    replicas: 3 =>     service: {type: LoadBalancer}");
    for (text, code) in [
        (with(&safe, claim), "starrocks-ephemeral-data"),
        (with(&safe, "storageSize: 1Ti => storageClassName: emptyDir"), ""),
        (exposed.clone(), "starrocks-open-database"),
        (safe.clone() + "  starRocksFeProxySpec: {service: {type: NodePort}}\n", "starrocks-open-database"),
        (with(&exposed, "    service: =>     feEnvVars: [{name: MYSQL_PWD, value: a}]\n    service:"), ""),
    ] {
        let warnings = |text: &str| offprint(&["check", "-"], text).codes().join(" ");
        assert_eq!([warnings(&text), dangers(NOTHING, &text)], [code; 2], "{text}");
        let accepted = allowing(&text, code);
        assert_eq!([warnings(&accepted), dangers(NOTHING, &accepted), dangers(&text, &text)], [""; 3], "{text}");
    }
}
