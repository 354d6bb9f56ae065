//! `offprint.dev/patches`

use std::fs;
use std::process::Command;

use serde_json::{Value as Json, json};

use super::{cluster, object, patched};
use crate::support::{documents, render, run, title};

const FE: &str = "sidecars: [{name: side, image: s:1}], tolerations: [{key: a}], feEnvVars: [{name: OWN, value: a}]";

/// A target, a patch, a JSON pointer into the target, and what must be there afterwards.
fn table() -> Vec<(&'static str, String, String, Json)> {
    let in_pod = |patch: &str, pointer: &str, expected| {
        (
            "StatefulSet/c-fe",
            format!("{{spec: {{template: {{spec: {{{patch}}}}}}}}}"),
            format!("/spec/template/spec/{pointer}"),
            expected,
        )
    };
    let on = |target, patch: &str, pointer: &str, expected| (target, patch.to_owned(), pointer.to_owned(), expected);
    vec![
        in_pod("priorityClassName: high", "priorityClassName", json!("high")),
        in_pod("securityContext: null", "securityContext", Json::Null),
        in_pod("securityContext: {$patch: replace, fsGroup: 7}", "securityContext", json!({"fsGroup": 7})),
        in_pod("tolerations: [{key: b}]", "tolerations", json!([{"key": "b"}])),
        in_pod("containers: [{name: new, image: x:1}]", "containers/0", json!({"name": "new", "image": "x:1"})),
        in_pod("containers: [{name: side, $patch: delete}]", "containers/1", Json::Null),
        in_pod(
            "containers: [{name: side, args: [a]}]",
            "containers/0",
            json!({"name": "side", "image": "s:1", "args": ["a"]}),
        ),
        in_pod(
            "containers: [{name: fe, env: [{name: HOST_TYPE, value: IP}]}]",
            "containers/0/env/1/name",
            json!("OWN"),
        ),
        in_pod(
            "volumes: [{name: fe-log, emptyDir: null, hostPath: {path: /l}}]",
            "volumes/0",
            json!({"name": "fe-log", "hostPath": {"path": "/l"}}),
        ),
        on(
            "Service/c-fe-service",
            "{spec: {ports: [{port: 9030, protocol: TCP, name: sql}]}}",
            "/spec/ports/2/targetPort",
            json!(9030),
        ),
        on(
            "Service/c-fe-service",
            "{spec: {ports: [{port: 1, protocol: TCP, name: new}]}}",
            "/spec/ports/0/name",
            json!("new"),
        ),
        on("StatefulSet/c-fe", "[{op: replace, path: /spec/replicas, value: 5}]", "/spec/replicas", json!(5)),
        on(
            "StatefulSet/c-fe",
            "[{op: add, path: /metadata/labels/a~1b, value: c}]",
            "/metadata/labels/a~1b",
            json!("c"),
        ),
        on("Service/c-fe-service", "[{op: remove, path: /spec/ports/0}]", "/spec/ports/0/name", json!("rpc")),
    ]
}

fn ours(target: &str, patch: &str) -> Json {
    render(patched(FE, &format!("- {{target: {target}, patch: {patch}}}"))).object(target)
}

#[test]
fn maps_merge_and_lists_are_json_patches() {
    for (target, patch, pointer, expected) in table() {
        assert_eq!(ours(target, &patch).pointer(&pointer).cloned().unwrap_or_default(), expected, "{patch}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn kustomize_patches_the_same_way() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("all.yaml"), render(cluster(FE)).success()).unwrap();
    for (target, patch, ..) in table() {
        let (kind, name) = target.split_once('/').unwrap();
        let mut body = documents(&patch).remove(0);
        if let Some(map) = body.as_object_mut() {
            map.extend([("kind".to_owned(), json!(kind)), ("metadata".to_owned(), json!({"name": name}))]);
        }
        let kustomization = json!({"resources": ["all.yaml"], "patches": [{"target": {"kind": kind, "name": name}, "patch": body.to_string()}]});
        fs::write(folder.path().join("kustomization.yaml"), kustomization.to_string()).unwrap();
        assert_eq!(
            ours(target, &patch),
            run(Command::new("kustomize").arg("build").arg(folder.path()), "").object(target),
            "{patch}"
        );
    }
}

#[test]
fn patches_apply_in_order_to_every_match_and_to_nothing_that_was_given() {
    let patches = "
- target: Service/*
  patch: |
    metadata: {labels: {team: data}}
- {target: Service/c-*-search, patch: [{op: replace, path: /metadata/labels/team, value: core}]}
- {target: StatefulSet/c-fe, patch: {$patch: delete}}";
    let objects = render(patched("", patches) + &object("Service", "given", "")).system_objects();
    let teams: Vec<String> =
        objects.iter().map(|it| format!("{} {}", title(it), it["metadata"]["labels"]["team"])).collect();
    assert_eq!(teams, ["Service/given null", "Service/c-fe-search \"core\"", "Service/c-fe-service \"data\""]);
}

#[test]
fn a_bad_patch_is_an_error_at_its_own_line() {
    for (target, patch, code, place) in [
        ("StatefulSet/c-ef", "spec: {}", "unmatched-patch", "7:17"),
        ("c-fe", "spec: {}", "invalid-patch", "7:17"),
        ("StatefulSet/c-fe", "spec: {replcas: 3}", "unknown-field", "9:18"),
        ("StatefulSet/c-fe", "spec: {replicas: -1}", "invalid-value", "9:28"),
        ("StatefulSet/c-fe", "spec: {template: {spec: {containers: [{image: a}]}}}", "invalid-patch", "9:49"),
        ("StatefulSet/c-fe", "- {op: add, path: /spec/ordinals, value: {strat: 1}}", "unknown-field", "9:53"),
        ("StatefulSet/c-fe", "- {op: replace, path: /spec/nothing, value: 1}", "invalid-patch", "9:13"),
        ("StatefulSet/c-fe", "- {op: append, path: /spec}", "invalid-patch", "9:13"),
        ("StatefulSet/c-fe", "- {op: replace, path: /metadata/name, value: other}", "invalid-patch", "9:11"),
        ("StatefulSet/c-fe", "a: b: c", "syntax", "9:15"),
    ] {
        let run = render(patched("", &format!("- target: {target}\n  patch:\n    {patch}")));
        assert!(run.refusal().contains(&format!("<stdin>:{place}\n")), "{patch}: {}", run.stderr);
        assert_eq!(run.codes(), [code], "{patch}");
    }
}
