//! Flags, formats and exit codes.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value as Json, json};

use super::{cluster, object};
use crate::support::{binary, documents, edited, fixture, offprint, render, stated};

fn warned() -> String {
    cluster("") + "  serviceAccount: idle\n"
}

#[test]
fn json_holds_the_same_objects_as_yaml() {
    let text = fixture("starrocks/complete");
    let list: Json = serde_json::from_str(offprint(&["render", "-o", "json", "-"], &text).success()).unwrap();
    assert_eq!(list, json!({"apiVersion": "v1", "kind": "List", "items": render(&text).objects()}));
}

#[test]
fn the_namespace_flag_is_for_documents_that_name_none() {
    let named = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: own, namespace: kept}}\n";
    let input = cluster("")
        + named
        + &object("ConfigMap", "bare", "")
        + &object("rbac.authorization.k8s.io/v1 ClusterRole", "wide", "");
    let run = offprint(&["render", "-n", "olap", "-"], input);
    let namespace = |title| run.object(title)["metadata"]["namespace"].take();
    let titles = ["StatefulSet/c-fe", "ConfigMap/bare", "ConfigMap/own", "ClusterRole/wide"];
    assert_eq!(titles.map(namespace), [json!("olap"), json!("olap"), json!("kept"), Json::Null]);
}

#[test]
fn images_and_registries_reach_every_generated_container() {
    let input = cluster("initContainers: [{name: i, image: quay.io/a/b:1}]") + "  starRocksFeProxySpec: {}\n";
    let flags = [
        "--image",
        "starrocks-fe-proxy=nginx:1.29",
        "--registry",
        "docker.io=m.test/hub",
        "--registry",
        "quay.io=m.test",
        "--skip=all",
    ];
    let run = offprint(&[&["render", "-"], &flags[..]].concat(), input);
    let images: Vec<&str> = run.success().lines().filter_map(|line| line.trim().strip_prefix("image: ")).collect();
    assert_eq!(images, ["m.test/hub/library/fe:1", "m.test/a/b:1", "m.test/hub/library/nginx:1.29"]);
}

#[test]
fn a_passed_kind_is_printed_as_it_is() {
    let backup = object("starrocks.com/v1 StarRocksBackup", "b", "spec: {a: 1}");
    assert_eq!(render(&backup).codes(), ["unknown-kind"]);
    let run = offprint(&["render", "--pass", "StarRocksBackup,StarRocksCluster", "-"], cluster("") + &backup);
    assert_eq!(run.objects().len(), 2);
    assert_eq!(run.object("StarRocksCluster/c")["spec"], documents(&cluster(""))[0]["spec"]);
}

#[test]
fn api_versions_are_believed_unless_empty() {
    let text = fixture("starrocks/complete");
    for (served, codes) in
        [("", vec![]), ("v1,autoscaling/v2/HorizontalPodAutoscaler", vec![]), ("v1,apps/v1", vec!["unserved-api"])]
    {
        assert_eq!(offprint(&["check", "--api-versions", served, "-"], &text).codes(), codes, "{served}");
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    for arguments in [
        &["render"][..],
        &["render", "-o", "xml", "-"],
        &["render", "-n", "Olap", "-"],
        &["render", "--cluster-domain", "a; b", "-"],
        &["render", "--image", "nothing=a:1", "-"],
        &["render", "--registry", "docker.io", "-"],
        &["render", "--registry", "a.io=https://b.io", "-"],
        &["render", "--registry", "a.io=b.io", "--registry", "a.io=c.io", "-"],
        &["schema", "Nothing"],
    ] {
        let run = offprint(arguments, cluster(""));
        assert_eq!((run.status, run.stdout.as_str()), (Some(2), ""), "{arguments:?}");
        assert!(run.stderr.starts_with("error"), "{}", run.stderr);
    }
}

#[test]
fn check_fails_on_a_warning_only_if_asked_and_if_it_is_not_allowed() {
    let allowed = edited(
        &warned(),
        "  name: c\n",
        "  name: c\n  annotations: {offprint.dev/allow: 'missing-secret, no-effect'}\n",
    );
    let lenient = offprint(&["check", "-"], warned());
    assert_eq!((lenient.success(), lenient.codes()), ("", vec!["no-effect"]));
    assert_eq!(offprint(&["check", "--deny-warnings", "-"], warned()).refusal(), lenient.stderr);
    let accepted = offprint(&["check", "--deny-warnings", "-"], allowed);
    assert_eq!((accepted.success(), accepted.stderr.as_str()), ("", ""));
}

#[test]
fn an_accepted_danger_is_recorded_with_the_facts() {
    let input = edited(
        &cluster(""),
        "  name: c\n",
        "  name: c\n  annotations: {offprint.dev/allow: 'no-effect,starrocks-fewer-fe'}\n",
    );
    let set = render(input).object("StatefulSet/c-fe");
    let facts = stated(&set);
    assert_eq!(facts["allow"], json!(["starrocks-fewer-fe"]));
}

#[test]
fn check_prints_json() {
    let run = offprint(&["check", "--format", "json", "-"], cluster("replcas: 3, storageVolumes: []"));
    let diagnostic = json!({
        "severity": "error", "code": "unknown-field", "message": "unknown field `replcas` in `spec.starRocksFeSpec`",
        "hint": "did you mean `replicas`?", "file": "<stdin>", "line": 6, "column": 34, "field": "spec.starRocksFeSpec.replcas",
        "snippet": "  starRocksFeSpec: {image: fe:1, replcas: 3, storageVolumes: []}",
    });
    assert_eq!((run.status, run.stderr.as_str()), (Some(1), ""));
    assert_eq!(
        serde_json::from_str::<Json>(&run.stdout).unwrap(),
        json!({"format": 1, "errors": 1, "warnings": 0, "diagnostics": [diagnostic]})
    );
}

#[test]
fn check_prints_one_github_command_for_each_diagnostic() {
    let run = offprint(&["check", "--format", "github", "-"], cluster(r#""100%\n::error::x": 1"#));
    let expected = "::error file=<stdin>,line=6,col=34,title=unknown-field::unknown field `100%25\\n::error::x` in `spec.starRocksFeSpec`%0Ahelp: ";
    assert!(run.stdout.starts_with(expected) && run.stdout.lines().count() == 1, "{}", run.stdout);
    assert!(
        offprint(&["check", "--format", "github", "-"], warned())
            .success()
            .starts_with("::warning file=<stdin>,line=7,")
    );
}

#[test]
fn an_output_of_many_writes_arrives_whole() {
    // More objects than one system call takes, and then more bytes than one batch holds.
    let sizes = (0..1500).map(|_| 1).chain([700_000; 4]).enumerate();
    let input: String = sizes
        .map(|(index, size)| {
            format!("---\napiVersion: a.b/v1\nkind: A\nmetadata: {{name: a{index:04}}}\nspec: {}\n", "x".repeat(size))
        })
        .collect();
    let whole =
        offprint::render([offprint::Source::new("a.yaml", input.as_str())], &Default::default()).unwrap().to_yaml();
    assert!(whole.len() > 2 << 20 && offprint(&["render", "-"], &input).success() == whole);
}

#[test]
fn a_closed_pipe_is_silent() {
    let mut child = binary()
        .args(["render", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(cluster("").as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_a_failure() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = binary().args(["render", "fixtures/starrocks/minimal.yaml"]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().contains("cannot write"));
}

#[test]
fn every_field_of_our_own_has_a_description_and_every_reference_resolves() {
    let text = offprint(&["schema"], "").success().to_owned();
    let schema: Json = serde_json::from_str(&text).unwrap();
    let definitions = schema["definitions"].as_object().unwrap();
    for (name, definition) in definitions.iter().filter(|(name, _)| !name.starts_with("io.k8s.")) {
        for (field, property) in definition["properties"].as_object().into_iter().flatten() {
            assert!(property["description"].is_string() && !field.starts_with("..."), "{name}.{field}");
        }
    }
    let references: Vec<&str> =
        text.split("\"#/definitions/").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    assert!(references.len() > 100 && references.iter().all(|name| definitions.contains_key(*name)));
}
