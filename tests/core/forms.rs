//! Input as people have it gives the same objects.

use serde_json::json;

use super::{cluster, object};
use crate::support::{documents, edited, fixture, good_fixtures, offprint, render, systems};

#[test]
fn encodings_and_line_ends_change_nothing() {
    let text = fixture("starrocks/complete").replace("# Every", "# Évery 😀");
    let crlf = text.replace('\n', "\r\n");
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let expected = render(&text);
    for (form, bytes) in [
        ("BOM", format!("\u{feff}{text}").into_bytes()),
        ("a BOM in each joined file", format!("\u{feff}{}", text.replace("---\n", "---\n\u{feff}")).into_bytes()),
        ("CRLF", crlf.clone().into_bytes()),
        ("PowerShell", utf16(&format!("\u{feff}{crlf}"), u16::to_le_bytes)),
        ("big-endian", utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)),
        ("UTF-16 with no BOM", utf16(&text, u16::to_le_bytes)),
        ("no last line end", text.trim_end().into()),
        (
            "empty documents",
            format!("---\n# nothing\n---\n{}---\n...\n", text.replace("---\n", "---\nnull\n--- # next\n")).into_bytes(),
        ),
    ] {
        assert_eq!(render(bytes).success(), expected.success(), "{form}");
    }
}

#[test]
fn json_and_lists_change_nothing() {
    let text = fixture("starrocks/complete");
    let objects = documents(&text);
    let list = json!({"apiVersion": "v1", "kind": "List", "metadata": {"resourceVersion": ""}, "items": objects});
    let pretty = serde_json::to_string_pretty(&list).unwrap();
    for (form, input) in [
        ("one line", list.to_string()),
        ("indented with tabs", pretty.replace("  ", "\t")),
        ("a YAML List", serde_yaml::to_string(&list).unwrap()),
        ("a List in a List", json!({"apiVersion": "v1", "kind": "List", "items": [list]}).to_string()),
        ("objects in a row", objects.iter().map(|object| format!("{object:#}\n")).collect()),
    ] {
        assert_eq!(render(input).success(), render(&text).success(), "{form}");
    }
}

#[test]
fn json_escapes_are_read_as_json() {
    let input =
        r#"{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"k":"\ud83d\ude00 a\/b \u00e9"}}"#;
    assert_eq!(render(input).object("ConfigMap/a")["data"]["k"], "😀 a/b é");
}

#[test]
fn anchors_may_be_redefined_and_own_keys_beat_merged_ones() {
    let with_anchors = "
apiVersion: starrocks.com/v1
kind: StarRocksCluster
metadata: {name: c}
spec:
  starRocksFeSpec: &base {image: a:1, replicas: 3, requests: &size {cpu: 1}, limits: *size}
  starRocksBeSpec: &big
    replicas: 5
    <<: *base
    requests: &size {cpu: 4}
    limits: *size
  starRocksCnSpec: {<<: [*big, *base], image: b:1}
";
    let spelt_out = "
apiVersion: starrocks.com/v1
kind: StarRocksCluster
metadata: {name: c}
spec:
  starRocksFeSpec: {image: a:1, replicas: 3, requests: {cpu: '1'}, limits: {cpu: 1000m}}
  starRocksBeSpec: {image: a:1, replicas: 5, requests: {cpu: '4'}, limits: {cpu: 4.0}}
  starRocksCnSpec: {image: b:1, replicas: 5, requests: {cpu: '4'}, limits: {cpu: '4'}}
";
    assert_eq!(render(with_anchors).success(), render(spelt_out).success());
}

#[test]
fn null_and_empty_are_absent() {
    let fields = "replicas: null, affinity: {}, service: ~, podLabels: {a: null}, tolerations: [], schedulerName: '', requests: {cpu: }";
    assert_eq!(render(cluster(fields) + "  starRocksBeSpec:\nstatus:\n"), render(cluster("")));
}

#[test]
fn an_export_renders_like_its_source() {
    let server_metadata = "
  uid: 0b5e2c1e-0000-4000-8000-000000000000
  resourceVersion: '812'
  generation: 4
  creationTimestamp: '2026-01-02T03:04:05Z'
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{}'
  managedFields:
  - {manager: kubectl, operation: Update, time: '2026-01-02T03:04:05Z', fieldsType: FieldsV1, fieldsV1: {'f:spec': {.: {}}}}
";
    let text = fixture("starrocks/complete");
    let export = text.replace("  namespace: olap\n", &format!("  namespace: olap{server_metadata}"));
    let export =
        edited(&export, "---\n", "status: {phase: running, starRocksFeStatus: {runningInstances: [a]}}\n---\n");
    assert_eq!(render(export), render(text));
}

#[test]
fn input_cut_off_anywhere_is_rendered_or_refused() {
    let text = cluster("replicas: 3, feEnvVars: [{name: \"É\", value: 'é'}]")
        + &object("ConfigMap", "a", "data:\n  k: |\n    é");
    let verdicts = (0..=text.len())
        .map(|end| offprint::render([offprint::Source::new("cut", &text.as_bytes()[..end])], &Default::default()));
    let refusals: Vec<String> = verdicts.filter_map(Result::err).map(|refused| refused.to_string()).collect();
    assert!(refusals.len() > text.len() / 2);
    assert!(refusals.iter().all(|message| message.starts_with("error[") || message.starts_with("warning[")));
}

#[test]
fn the_smallest_fixture_of_each_system_can_be_cut_off_anywhere() {
    for system in systems() {
        let of_system = good_fixtures().into_iter().filter(|path| path.parent().unwrap().ends_with(&system));
        let bytes = of_system.map(|path| std::fs::read(path).unwrap()).min_by_key(Vec::len).unwrap();
        let verdict = |end| offprint::render([offprint::Source::new("cut", &bytes[..end])], &Default::default());
        let refusals: Vec<String> = (0..bytes.len()).filter_map(|end| Some(verdict(end).err()?.to_string())).collect();
        assert!(refusals.len() > 50 && refusals.iter().all(|message| message.contains("error[")), "{system}");
    }
}

#[test]
fn what_pasting_and_merging_leave_behind_is_named() {
    let spec = cluster("") + "  waitForFullRollout: true\n";
    for (input, cause) in [
        (format!("Here it is:\n\n```yaml\n{spec}```\n"), "Markdown"),
        (edited(&spec, "  waitFor", "<<<<<<< HEAD\n=======\n>>>>>>> theirs\n  waitFor"), "merge conflict"),
        (edited(&spec, "apiVersion: ", "apiVersion:\u{a0}"), "no-break"),
        (edited(&spec, "  waitFor", "\u{a0}\u{a0}waitFor"), "no-break"),
        (edited(&spec, "true", "true\u{a0}"), "no-break"),
        (edited(&spec, "true", "“true”"), "curly quotes"),
        (edited(&spec, "Rollout: ", "Rollout:"), "a space after"),
        (edited(&spec, "name: c", "name:c\n  namespace: n"), "a space after"),
        (spec.clone() + &object("Ｓｅｃｒｅｔ", "s", ""), "ASCII"),
        (spec.clone() + &object("apps/v1. Deployment", "d", ""), "ASCII"),
    ] {
        assert!(render(&input).refusal().contains(cause), "{input}");
    }
}

#[test]
fn what_is_not_text_is_refused_at_its_line() {
    for (bytes, place) in [(&b"a: 1\nb: caf\xe9\n"[..], "<stdin>:2:7"), (b"a: 1\n\nb: \0\n", "<stdin>:3:4")] {
        let run = offprint(&["check", "-"], bytes);
        assert_eq!(run.codes(), ["encoding"]);
        assert!(run.refusal().contains(place), "{}", run.stderr);
    }
}

#[test]
fn a_block_at_the_end_of_a_file_ends_its_line_as_it_does_for_kubectl() {
    let input = cluster("configMaps: [{name: a, mountPath: /a}]") + &object("ConfigMap", "a", "data:\n  k: |\n    v");
    assert_eq!(render(input.trim_end()).object("ConfigMap/a")["data"]["k"], "v\n");
    assert_eq!(render(input.trim_end()), render(&input));
}

#[test]
fn a_tab_is_reported_on_its_own_line() {
    let run = render("kind: A\nlist:\n  - type: a\n \tother: b\n");
    assert!(run.refusal().contains("<stdin>:4:2") && run.stderr.contains("not tabs"), "{}", run.stderr);
}

#[test]
fn a_merge_that_kubectl_reads_otherwise_draws_a_warning() {
    for fe in ["replicas: 5, <<: {replicas: 3}", "<<: {replicas: 5}, <<: {replicas: 3}"] {
        let run = render(cluster(fe));
        assert_eq!(run.codes(), ["ambiguous-merge"], "{fe}");
        assert_eq!(run.success(), render(cluster("replicas: 5")).success());
    }
    for fe in ["<<: {replicas: 3}, replicas: 5", "replicas: 5, <<: {replicas: 5}", "<<: [{replicas: 5}, {replicas: 3}]"]
    {
        assert_eq!(render(cluster(fe)), render(cluster("replicas: 5")), "{fe}");
    }
}
