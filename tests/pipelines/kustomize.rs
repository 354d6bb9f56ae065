//! `krm`, alone and under kustomize, and the example with overlays.

use serde_json::{Value as Json, json};
use tempfile::tempdir;

use super::{cases, config_map, sorted};
use crate::support::{Run, documents, edited, fixture, offprint, program, put, render, root, run};

fn config(spec: &Json) -> Json {
    json!({"apiVersion": "offprint.dev/v1", "kind": "Render", "metadata": {"name": "offprint"}, "spec": spec})
}

fn krm(input: &str, config: &Json) -> Run {
    let list = json!({
        "apiVersion": "config.kubernetes.io/v1",
        "kind": "ResourceList",
        "items": documents(input),
        "functionConfig": config,
    });
    offprint(&["krm"], serde_yaml::to_string(&list).unwrap())
}

/// With the function listed under `role`.
fn build(input: &str, role: &str, flags: &[&str], more: &str) -> Run {
    let (home, mut function) = (tempdir().unwrap(), config(&Json::Null));
    let arguments = [&["krm"], flags].concat();
    let exec = json!({"exec": {"path": "offprint", "args": arguments}});
    function["metadata"]["annotations"] = json!({"config.kubernetes.io/function": exec.to_string()});
    put(home.path(), "offprint.yaml", &function.to_string());
    put(home.path(), "specs.yaml", input);
    put(home.path(), "kustomization.yaml", &format!("resources: [specs.yaml]\n{role}: [offprint.yaml]\n{more}"));
    run(program("kustomize", home.path()).args(["build", "--enable-alpha-plugins", "--enable-exec", "."]), "")
}

#[test]
fn the_spec_is_optional_and_sets_the_shared_flags() {
    let input = fixture("starrocks/minimal")
        + "  starRocksFeProxySpec: {}\n---\n{apiVersion: starrocks.com/v1, kind: StarRocksWarehouse, metadata: {name: w}}";
    let spec = json!({
        "namespace": "olap",
        "clusterDomain": "example.org",
        "apiVersions": ["apps/v1"],
        "image": {"starrocks-fe-proxy": "nginx:9"},
        "registry": {"docker.io": "m.example.com"},
        "pass": ["StarRocksWarehouse"],
    });
    let flags = "-n olap --cluster-domain example.org --image starrocks-fe-proxy=nginx:9 --registry docker.io=m.example.com \
                 --pass StarRocksWarehouse";
    let minimal = fixture("starrocks/minimal");
    for (input, config, flags) in
        [(&input, config(&spec), flags), (&minimal, config(&Json::Null), ""), (&minimal, Json::Null, "")]
    {
        let expected = offprint(&Vec::from_iter(["render", "-"].into_iter().chain(flags.split_whitespace())), input);
        let list =
            json!({"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList", "items": expected.objects()});
        assert_eq!(krm(input, &config).objects(), [list]);
    }
}

#[test]
fn a_mistake_prints_nothing_since_kustomize_would_take_that_for_the_result() {
    let good = fixture("starrocks/minimal");
    for (run, expected) in [
        (krm(&good, &config(&json!({"clusterDomian": "a"}))), "did you mean `clusterDomain`?"),
        (krm(&good, &config(&json!({"namespace": "Not A Name"}))), "not a valid namespace"),
        (krm(&good, &config(&json!({"hashKeyFile": "absent"}))), "cannot read `absent`"),
        (krm(&good, &documents(&config_map("a", "1"))[0]), "`kind: Render`"),
        (krm(&edited(&good, "replicas", "replcas"), &Json::Null), "did you mean `replicas`?"),
        (krm("", &Json::Null), "under `transformers`"),
        (offprint(&["krm"], &good), "not a ResourceList"),
    ] {
        assert!(run.refusal().contains(expected), "{}", run.stderr);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn kustomize_gives_the_objects_that_render_gives() {
    for case in cases() {
        let built = build(&case.text, "transformers", &case.flags(), "");
        assert_eq!(sorted(built.objects()), sorted(case.run(&["render", "-"]).objects()), "{}", case.name);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn kustomize_shows_a_mistake_and_fails() {
    let good = fixture("starrocks/minimal");
    assert!(build(&edited(&good, "replicas", "replcas"), "transformers", &[], "").refusal().contains("did you mean"));
    assert!(build(&good, "generators", &[], "").refusal().contains("under `transformers`"));
}

#[test]
#[ignore = "needs kustomize"]
fn a_generated_config_map_is_hashed_and_mounted_by_its_final_name() {
    let conf = "    configMapInfo: {configMapName: conf, resolveKey: fe.conf}\n";
    let input = edited(&fixture("starrocks/minimal"), "    replicas: 3\n", conf);
    let more = "namespace: olap\nconfigMapGenerator: [{name: conf, literals: ['fe.conf=query_port = 9999']}]";
    let built = build(&input, "transformers", &[], more);
    let map = built.objects().into_iter().find(|object| object["kind"] == "ConfigMap").unwrap();
    let frontends = built.object("StatefulSet/demo-fe");
    assert_eq!(frontends["metadata"]["namespace"], "olap");
    let template = frontends["spec"]["template"].to_string();
    assert_ne!(map["metadata"]["name"], "conf");
    for part in [&map["metadata"]["name"].to_string(), "9999", "offprint.dev/config-hash"] {
        assert!(template.contains(part), "{part} in {template}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn the_example_overlays_render_with_no_warning() {
    for (overlay, namespace, frontends) in [("dev", "analytics-dev", 1), ("prod", "analytics", 3)] {
        let (home, path) = (tempdir().unwrap(), root().join("examples/starrocks/overlays").join(overlay));
        let rendered = render(run(program("kustomize", home.path()).arg("build").arg(path), "").success());
        assert_eq!(rendered.stderr, "");
        assert!(rendered.objects().iter().all(|object| object["metadata"]["namespace"] == namespace));
        let set = rendered.object("StatefulSet/analytics-fe");
        assert_eq!(set["spec"]["replicas"], frontends);
        if overlay == "prod" {
            let budget = rendered.object("PodDisruptionBudget/analytics-fe");
            let wanted = budget["spec"]["selector"]["matchLabels"].as_object().unwrap();
            assert!(wanted.iter().all(|(key, value)| set["spec"]["template"]["metadata"]["labels"][key] == *value));
        }
    }
}
