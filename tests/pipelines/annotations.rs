//! The annotations that other tools put on our input, and those that they need on our output.

use serde_json::{Value as Json, json};

use super::{cases, starters};
use crate::support::{annotation, documents, edited, fixture, offprint, render, title};

const SUBSTITUTE: &str = "kustomize.toolkit.fluxcd.io/substitute";
const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";

#[test]
fn bookkeeping_stays_on_what_passes_through_and_reaches_nothing_else() {
    let keys = [
        "config.kubernetes.io/index",
        "internal.config.kubernetes.io/path",
        "config.k8s.io/id",
        "kustomize.config.k8s.io/id",
        "postrenderer.helm.sh/postrender-filename",
    ];
    let marked = |mut object: Json| {
        keys.iter().for_each(|key| object["metadata"]["annotations"][key] = json!("7"));
        object
    };
    for case in starters() {
        let given = documents(&case.text);
        let is_given = |object: &Json| given.iter().any(|it| title(it) == title(object));
        let plain = render(&case.text).objects().into_iter();
        let expected: Vec<Json> = plain.map(|object| if is_given(&object) { marked(object) } else { object }).collect();
        let input: String = given.iter().map(|object| marked(object.clone()).to_string()).collect();
        assert_eq!(offprint(&["render", "-", "-n", "default"], input).objects(), expected, "{}", case.name);
    }
}

#[test]
fn every_generated_object_with_a_variable_is_shielded_from_flux() {
    for case in cases() {
        for object in case.run(&["render", "-"]).objects() {
            let is_workload = annotation(&object, "offprint.dev/facts").is_some();
            if is_workload || !case.text.contains("${") {
                let expected = object.to_string().contains("${").then_some("disabled");
                assert_eq!(annotation(&object, SUBSTITUTE), expected, "{}: {}", case.name, title(&object));
            }
        }
    }
}

#[test]
fn variables_in_an_object_that_passes_through_are_left_to_flux() {
    let spec = edited(&fixture("starrocks/minimal"), "    replicas: 3\n", "    args: ['${FE}']\n");
    let run = render(spec + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: own}, data: {a: '${A}'}}");
    assert_eq!(annotation(&run.object("StatefulSet/demo-fe"), SUBSTITUTE), Some("disabled"));
    assert_eq!(annotation(&run.object("StatefulSet/demo-be"), SUBSTITUTE), None);
    assert_eq!(annotation(&run.object("ConfigMap/own"), SUBSTITUTE), None);
}

#[test]
fn an_object_too_large_for_client_side_apply_asks_for_server_side() {
    for (data, given, expected) in [
        ("x".repeat(200_000), None, None),
        ("x".repeat(262_000), None, Some("ServerSideApply=true")),
        ("<".repeat(50_000), None, Some("ServerSideApply=true")),
        ("x".repeat(262_000), Some("Prune=false"), Some("Prune=false,ServerSideApply=true")),
        ("x".repeat(262_000), Some("Replace=true"), Some("Replace=true")),
    ] {
        let metadata = json!({"name": "big", "annotations": {SYNC_OPTIONS: given}});
        let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"a": data}});
        let run = render(map.to_string());
        assert_eq!(annotation(&run.object("ConfigMap/big"), SYNC_OPTIONS), expected);
        assert_eq!(render(run.success()).success(), run.success());
    }
    let args = format!("    args: [{}]\n", "x".repeat(262_000));
    let run = render(edited(&fixture("starrocks/minimal"), "    replicas: 3\n", &args));
    assert_eq!(
        annotation(&run.object("StatefulSet/demo-fe"), SYNC_OPTIONS),
        Some("PruneLast=true,ServerSideApply=true")
    );
}
