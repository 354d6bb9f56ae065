//! Labels, annotations, patches and digests that are said once, for every object.

use serde_json::{Value as Json, json};

use super::{Repository, under};
use crate::support::{fixture, offprint, starter, systems, title};

const OWN: &str = "---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: own, labels: {team: mine}}, spec: {selector: {matchLabels: {a: b}},
 template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: 'nginx:1'}]}}}}
";

pub(super) fn template(object: &Json) -> Option<&Json> {
    let found = object.pointer("/spec/template").or(object.pointer("/spec/jobTemplate/spec/template"));
    found.or((object["kind"] == "Pod").then_some(object))
}

#[test]
fn labels_reach_every_object_and_pod_and_no_selector_or_claim_template() {
    for system in systems() {
        let (spec, guard) = (starter(&system) + OWN, "image: {offprint: 'offprint:1'}");
        let (plain, run) =
            (under(guard, &spec), under(&format!("{guard}\nlabels: {{team: data}}\nannotations: {{owner: a}}"), &spec));
        for (before, object) in plain.objects().iter().zip(run.objects()) {
            let team = if title(&object) == "Deployment/own" { "mine" } else { "data" };
            assert_eq!(object["metadata"]["labels"]["team"], team, "{}", title(&object));
            assert_eq!(object["metadata"]["annotations"]["owner"], "a");
            if let Some(pods) = template(&object) {
                assert_eq!(
                    (&pods["metadata"]["labels"]["team"], &pods["metadata"]["annotations"]["owner"]),
                    (&json!("data"), &Json::Null)
                );
            }
            for key in ["selector", "volumeClaimTemplates"] {
                assert_eq!(object["spec"][key], before["spec"][key], "{}", title(&object));
            }
        }
    }
}

#[test]
fn an_environment_takes_a_default_back_and_its_output_renders_to_itself() {
    let body = "defaults: {sources: [{path: specs}], labels: {a: b, c: d}}\nenvironments: {e: {labels: {a: null}}}";
    let repository = Repository::new(body, &(starter("starrocks") + OWN));
    let run = repository.shell("offprint render --env e");
    assert_eq!(run.object("ConfigMap/starrocks-fe-conf")["metadata"]["labels"], json!({"c": "d"}));
    assert_eq!(repository.shell("offprint render --env e | offprint render --env e -").success(), run.stdout);
}

#[test]
fn one_patch_reaches_every_container_of_every_kind() {
    let pod = "{priorityClassName: db, containers: [{name: '*', env: [{name: TZ, value: UTC}]}], initContainers: [{name: '*', tty: true}]}";
    let settings = format!(
        "image: {{offprint: 'offprint:1'}}\npatches: [{{target: '*/*', patch: {{spec: {{template: {{spec: {pod}}}}}}}}}]"
    );
    for system in systems() {
        let objects = under(&settings, &starter(&system)).objects();
        let pods = Vec::from_iter(objects.iter().filter_map(|it| Some((title(it), &template(it)?["spec"]))));
        assert!(pods.len() > 3);
        for (name, pod) in pods {
            assert_eq!(pod["priorityClassName"], "db", "{name}");
            for container in pod["containers"].as_array().unwrap() {
                assert!(
                    container["env"].as_array().unwrap().contains(&json!({"name": "TZ", "value": "UTC"})),
                    "{name}"
                );
                assert!(container["name"] != "*" && container["image"].is_string(), "{name}");
            }
            assert!(pod["initContainers"].as_array().into_iter().flatten().all(|it| it["tty"] == true), "{name}");
        }
    }
}

#[test]
fn a_digest_is_added_after_the_mirror_and_in_workloads_of_your_own() {
    let digest = format!("sha256:{}", "a".repeat(64));
    let settings = format!(
        "registry: {{docker.io: m.example.com}}\ndigests: {{'starrocks/fe-ubuntu:3.5.7': '{digest}', 'docker.io/library/nginx:1': '{digest}'}}"
    );
    let run = under(&settings, &(fixture("starrocks/minimal") + OWN));
    let image = |name: &str| run.object(name)["spec"]["template"]["spec"]["containers"][0]["image"].take();
    assert_eq!(image("StatefulSet/demo-fe"), format!("m.example.com/starrocks/fe-ubuntu:3.5.7@{digest}"));
    assert_eq!(image("StatefulSet/demo-be"), "m.example.com/starrocks/be-ubuntu:3.5.7");
    assert_eq!(image("Deployment/own"), format!("nginx:1@{digest}"));
}

#[test]
fn an_image_whose_digest_is_for_another_tag_is_a_warning() {
    for (listed, codes) in [
        ("starrocks/fe-ubuntu:3.5.8", &["unpinned-image"][..]),
        ("m.example.com/starrocks/fe-ubuntu:3.5.8", &["unpinned-image"]),
        ("starrocks/fe-ubuntu:3.5.7", &[]),
        ("nginx:1", &[]),
    ] {
        let settings = format!("registry: {{docker.io: m.example.com}}\ndigests: {{'{listed}': 'sha256:{:064}'}}", 0);
        assert_eq!(under(&settings, &fixture("starrocks/minimal")).codes(), codes, "{listed}");
    }
}

#[test]
fn a_mirror_reaches_the_images_that_configs_name() {
    let spec = fixture("ytsaurus/containerd-mirror")
        .replace("  instanceCount: 1\n", "  instanceCount: 1\n  jobImage: example.com/jobs:1\n");
    let mirrored = |command| offprint(&[command, "-", "--registry", "example.com=m.test"], &spec);
    let all = "m.test/jobs:1\nm.test/pause:3.10\nm.test/ytsaurus:25.2.2\n";
    assert_eq!(mirrored("images").success(), all);
    let run = mirrored("render");
    assert_eq!(offprint(&["images", "-"], run.success()).success(), all);
    let configs = Vec::from_iter(run.objects().into_iter().map(|mut it| it["data"].take().to_string())).concat();
    assert!(
        configs.contains("m.test/jobs:1")
            && configs.contains("m.test/pause:3.10")
            && !configs.contains("example.com/jobs")
    );
}
