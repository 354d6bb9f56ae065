//! Files as they are found in repositories: old versions, newer fields, variables, and workloads of their own.

use serde_json::json;

use crate::support::{edited, fixture, offprint, put, render, starter};

fn with_fe(line: &str) -> String {
    edited(&fixture("starrocks/minimal"), "    replicas: 3\n", &format!("    replicas: 3\n    {line}\n"))
}

fn with_volume(volume: &str) -> String {
    edited(
        &fixture("starrocks/minimal"),
        "    storageVolumes:\n",
        &format!("    storageVolumes:\n    - {{name: v, mountPath: /v, {volume}}}\n"),
    )
}

#[test]
fn an_older_api_version_renders_as_the_current_one() {
    for (name, version) in [("starrocks/minimal", "v1alpha1"), ("arangodb/single", "v1alpha")] {
        let current = fixture(name);
        assert_eq!(
            render(edited(&current, ".com/v1\n", &format!(".com/{version}\n"))).success(),
            render(current).success()
        );
    }
}

#[test]
fn starrocks_takes_inline_and_ephemeral_volumes_and_makes_no_claim_template_for_them() {
    let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}, "volumeMode": "Filesystem"});
    for (written, volume) in [
        ("csi: {driver: a.example.com}", json!({"name": "v", "csi": {"driver": "a.example.com"}})),
        (
            "ephemeral: true, storageSize: 1Gi",
            json!({"name": "v", "ephemeral": {"volumeClaimTemplate": {"spec": claim}}}),
        ),
    ] {
        let set = render(with_volume(&format!("readOnly: true, {written}"))).object("StatefulSet/demo-fe");
        let pod = &set["spec"]["template"]["spec"];
        assert_eq!((&pod["volumes"][0], &pod["containers"][0]["volumeMounts"][0]["readOnly"]), (&volume, &json!(true)));
        assert_eq!(set["spec"]["volumeClaimTemplates"].as_array().unwrap().len(), 1);
    }
    for mixture in [
        "storageClassName: csi",
        "storageClassName: emptyDir, csi: {driver: a}",
        "ephemeral: true, hostPath: {path: /a}",
    ] {
        assert!(render(with_volume(mixture)).refusal().contains("the volume `v`"), "{mixture}");
    }
}

#[test]
fn an_unknown_field_tells_its_ways_out() {
    let spec = with_fe("priorityClassName: high");
    let run = render(&spec);
    for words in [
        "starrocks-kubernetes-operator 1.11.5",
        "`spec.template.spec`",
        "ignore-fields: spec.starRocksFeSpec.priorityClassName`",
    ] {
        assert!(run.refusal().contains(words), "{}", run.stderr);
    }
    assert!(!render(with_fe("colour: red")).refusal().contains("offprint.dev/patches"));

    let ignoring = |spec: &str, paths: &str| {
        render(edited(
            spec,
            "metadata:\n",
            &format!("metadata:\n  annotations: {{offprint.dev/ignore-fields: '{paths}'}}\n"),
        ))
    };
    let clean = render(fixture("starrocks/minimal"));
    assert_eq!(ignoring(&spec, "spec.starRocksFeSpec.priorityClassName"), clean);
    let in_list = edited(&fixture("starrocks/minimal"), "{name: be-data,", "{name: be-data, tier: hot,");
    for path in ["spec.starRocksBeSpec.storageVolumes.tier", "spec.starRocksBeSpec.storageVolumes[0].tier"] {
        assert_eq!(ignoring(&in_list, path), clean);
    }
    let known = ignoring(&fixture("starrocks/minimal"), "spec.starRocksFeSpec.replicas");
    assert_eq!((known.codes(), &known.stdout), (vec!["no-effect"], &clean.stdout));
}

#[test]
fn a_variable_of_flux_s_is_named_as_that() {
    for (from, to) in [("replicas: 3", "replicas: ${COUNT}"), ("3.5.7", "${TAG}"), ("10Gi", "${SIZE}")] {
        let run = render(edited(&fixture("starrocks/minimal"), from, to));
        assert!(run.refusal().contains("flux envsubst"), "{}", run.stderr);
    }
}

#[test]
fn a_resource_has_one_warning_for_its_secrets_and_errors_come_last() {
    let run = render(starter("arangodb"));
    assert_eq!(run.codes(), ["missing-secret"]);
    assert!(
        ["`graph-ca`", "`graph-jwt`", "run `offprint secrets`"].iter().all(|it| run.stderr.contains(it)),
        "{}",
        run.stderr
    );
    let broken = render(format!("{}---\n{}", with_fe("replcas: 1"), starter("arangodb")));
    assert_eq!(broken.codes(), ["missing-secret", "unknown-field"]);
}

#[test]
fn a_workload_of_your_own_restarts_if_it_asks_to_and_diff_says_if_it_does_not() {
    let input = |restart: &str, level: &str| {
        format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: conf}}, data: {{LEVEL: {level}}}}}
---
{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: own, annotations: {{{restart}}}}}, spec: {{selector: {{matchLabels: {{a: b}}}},
  template: {{metadata: {{labels: {{a: b}}}}, spec: {{containers: [{{name: c, image: i, envFrom: [{{configMapRef: {{name: conf}}}}]}}]}}}}}}}}"
        )
    };
    let told = |restart: &str| {
        let folder = tempfile::tempdir().unwrap();
        put(folder.path(), "old.yaml", &input(restart, "info"));
        offprint(&["diff", folder.path().join("old.yaml").to_str().unwrap(), "-"], input(restart, "warn"))
            .success()
            .to_owned()
    };
    let asks = "offprint.dev/restart: 'true'";
    let run = render(input(asks, "warn"));
    assert_eq!(run.restarts_since(&render(input(asks, "info"))), ["Deployment/own"]);
    assert_eq!(render(run.success()).success(), run.stdout);
    assert!(told(asks).contains("Restarts, in order:\n    Deployment/own"), "{}", told(asks));
    assert!(
        told("").contains("will not restart:\n    Deployment/own") && told("").contains("nothing restarts"),
        "{}",
        told("")
    );
    assert!(!told("offprint.dev/restart: 'false'").contains("Deployment/own"));
}
