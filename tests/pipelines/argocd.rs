//! `argocd generate`, and the files under `deploy/argocd/`.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value as Json, json};
use tempfile::{TempDir, tempdir};

use super::{cases, config_map, shipped};
use crate::support::{Run, annotation, edited, fixture, offprint, program, put, render, root, run, title};

const WARNINGS: &str = "offprint.dev/warnings";
const PLUGINS: [&str; 2] = ["deploy/argocd/plugin.yaml", "deploy/argocd/plugin-kustomize.yaml"];

fn app(text: &str) -> TempDir {
    let folder = tempdir().unwrap();
    put(folder.path(), "specs/app.yaml", text);
    folder
}

/// Runs a plugin's `generate` as Argo CD does.
fn generate(plugin: &str, folder: &Path, flags: &[&str], variables: &[(&str, &str)]) -> Run {
    let command = &shipped(plugin)["spec"]["generate"];
    let mut words =
        ["command", "args"].iter().flat_map(|key| command[key].as_array().unwrap()).filter_map(Json::as_str);
    run(program(words.next().unwrap(), folder).args(words).args(flags).envs(variables.iter().copied()), "")
}

fn with_parameters(text: &str, parameters: &Json) -> Run {
    generate(PLUGINS[0], app(text).path(), &[], &[("ARGOCD_APP_PARAMETERS", &parameters.to_string())])
}

fn without_warnings(mut object: Json) -> Json {
    let metadata = object["metadata"].as_object_mut().unwrap();
    metadata.get_mut("annotations").and_then(Json::as_object_mut).map(|all| all.remove(WARNINGS));
    metadata.retain(|_, value| *value != json!({}));
    object
}

/// A cluster that draws no warning.
fn unguarded() -> String {
    edited(&fixture("starrocks/minimal"), "metadata:\n", "metadata:\n  annotations: {offprint.dev/allow: no-guard}\n")
}

fn with_proxy() -> String {
    unguarded() + "  starRocksFeProxySpec: {replicas: 1}\n"
}

#[test]
fn it_prints_what_render_prints_and_annotates_every_warning() {
    for case in cases() {
        let (rendered, run) =
            (case.run(&["render", "-"]), generate(PLUGINS[0], app(&case.text).path(), &case.flags(), &[]));
        if !rendered.stdout.contains("offprint.dev/facts") {
            continue;
        }
        let objects = run.objects();
        let lines = objects.iter().filter_map(|it| annotation(it, WARNINGS)).flat_map(str::lines);
        let codes: BTreeSet<&str> = lines.filter_map(|line| line.strip_prefix('[')?.split(']').next()).collect();
        assert_eq!(codes, rendered.codes().into_iter().chain(["no-guard"]).collect(), "{}", case.name);
        assert_eq!(Vec::from_iter(objects.iter().cloned().map(without_warnings)), rendered.objects(), "{}", case.name);
    }
}

#[test]
fn a_warning_stands_on_its_own_cluster_and_restarts_nothing() {
    let clean = unguarded();
    let warned = edited(&clean, "demo", "second") + "  serviceAccount: unused\n";
    let input = format!("{clean}---\n{warned}");
    let run = with_parameters(&input, &Json::Null);
    let annotated: Vec<String> =
        run.objects().iter().filter(|it| annotation(it, WARNINGS).is_some()).map(title).collect();
    assert_eq!((annotated, run.codes()), (vec!["StatefulSet/second-fe".to_owned()], vec!["no-effect"]));
    assert_eq!(run.restarts_since(&render(&input)), [""; 0]);
    assert_eq!(with_parameters(&format!("# moved\n{warned}---\n{clean}"), &Json::Null).stdout, run.stdout);
    assert_eq!(render(&run.stdout).success(), run.stdout);
}

#[test]
fn many_warnings_are_cut_to_fit() {
    let mounts: String = (0..100).map(|n| format!("    - {{name: map-{n}, mountPath: /s{n}}}\n")).collect();
    let run = with_parameters(&format!("{}    configMaps:\n{mounts}", unguarded()), &Json::Null);
    let text = annotation(&run.object("StatefulSet/demo-fe"), WARNINGS).unwrap().to_owned();
    let more = 101 - text.lines().count();
    assert!(text.len() < 8100 && text.ends_with(&format!("and {more} more: run `offprint check`\n")), "{text}");
}

#[test]
fn a_parameter_wins_over_a_flag_and_a_flag_over_the_destination() {
    let folder = app(&fixture("starrocks/minimal"));
    let set = r#"[{"name": "namespace", "string": "parameter"}]"#;
    for (destination, flags, parameters, expected) in [
        ("", &[][..], "", "default"),
        ("destination", &[], "null", "destination"),
        ("destination", &[], r#"[{"name": "namespace", "string": ""}, {"name": "image"}]"#, "destination"),
        ("destination", &["-n", "flag"], "[]", "flag"),
        ("destination", &["-n", "flag"], set, "parameter"),
    ] {
        let variables = [("ARGOCD_APP_NAMESPACE", destination), ("ARGOCD_APP_PARAMETERS", parameters)];
        let run = generate(PLUGINS[0], folder.path(), flags, &variables);
        assert_eq!(run.object("StatefulSet/demo-fe")["metadata"]["namespace"], expected);
    }
}

#[test]
fn the_destinations_apis_count_unless_a_parameter_names_others() {
    let scaled = "  starRocksCnSpec: {image: cn:3.5.7, requests: {cpu: 1}, autoScalingPolicy: {maxReplicas: 2}}\n";
    let folder = app(&(unguarded() + scaled));
    for (served, parameters, expected) in [
        ("", "", &[][..]),
        ("apps/v1,autoscaling/v2/HorizontalPodAutoscaler", "", &[]),
        ("apps/v1,v1", "", &["unserved-api"]),
        ("apps/v1,v1", r#"[{"name": "api-versions", "array": ["v1", "autoscaling/v2"]}]"#, &[]),
    ] {
        let variables = [("KUBE_API_VERSIONS", served), ("ARGOCD_APP_PARAMETERS", parameters)];
        let run = generate(PLUGINS[0], folder.path(), &[], &variables);
        assert_eq!((run.status, &*run.codes()), (Some(0), expected), "{served}");
    }
}

#[test]
fn each_parameter_does_what_its_flag_does() {
    let key = app("a key");
    let key = key.path().join("specs/app.yaml").display().to_string();
    let input = edited(&with_proxy(), "    replicas: 3\n", "    secrets: [{name: s, mountPath: /s}]\n")
        + "---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: b}}";
    let left = input.clone() + "\n---\n{apiVersion: starrocks.com/v1, kind: Backup, metadata: {name: b}}";
    for (input, parameter, value) in [
        (&input, json!({"name": "cluster-domain", "string": "example.org"}), "example.org"),
        (&input, json!({"name": "image", "map": {"starrocks-fe-proxy": "nginx:9"}}), "starrocks-fe-proxy=nginx:9"),
        (&input, json!({"name": "registry", "map": {"docker.io": "m.example.com"}}), "docker.io=m.example.com"),
        (&input, json!({"name": "registry", "array": ["docker.io=m.example.com"]}), "docker.io=m.example.com"),
        (&input, json!({"name": "hash-key-file", "string": key}), &key),
        (&left, json!({"name": "pass", "array": ["Backup"]}), "Backup"),
        (&left, json!({"name": "pass", "string": "Other, Backup"}), "Backup"),
    ] {
        let by_flag = offprint(&["render", "-", &format!("--{}", parameter["name"].as_str().unwrap()), value], input);
        assert_ne!(by_flag.success(), render(input).stdout, "{parameter}");
        assert_eq!(with_parameters(input, &json!([parameter])).success(), by_flag.stdout, "{parameter}");
    }
}

#[test]
fn a_parameter_that_cannot_be_used_is_an_error() {
    for (parameters, expected) in [
        (json!([{"name": "clusterDomain", "string": "a"}]), "did you mean `cluster-domain`?"),
        (json!([{"name": "namespace", "array": ["a"]}]), "takes one value"),
        (json!([{"name": "namespace", "string": "Not A Name"}]), "not a valid namespace"),
        (json!([{"name": "pass", "map": {"a": "b"}}]), "takes a list"),
        (json!([{"name": "image", "string": "nginx"}]), "takes pairs"),
        (json!([{"name": "pass"}, {"name": "pass"}]), "is given twice"),
        (json!({"name": "pass"}), "cannot read `ARGOCD_APP_PARAMETERS`"),
    ] {
        let run = with_parameters(&with_proxy(), &parameters);
        assert!(run.refusal().contains(expected), "{}", run.stderr);
    }
}

#[test]
fn an_application_with_nothing_to_render_fails() {
    for (input, parameters, code) in [
        (config_map("a", "1"), Json::Null, "no-resources"),
        (with_proxy(), json!([{"name": "pass", "string": "StarRocksCluster"}]), "no-resources"),
        ("replicas: 3".to_owned(), Json::Null, "no-objects"),
    ] {
        assert!(with_parameters(&input, &parameters).refusal().starts_with(&format!("error[{code}]")), "{input}");
    }
}

#[test]
fn both_plugins_announce_each_shared_flag_and_the_helm_values_repeat_them() {
    let help = offprint(&["argocd", "generate", "-h"], "");
    let section = help.success().split("Rendering:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let flags =
        Vec::from_iter(["env"].into_iter().chain(section.split_whitespace().filter_map(|it| it.strip_prefix("--"))));
    let values = shipped("deploy/argocd/values.yaml");
    for plugin in PLUGINS.map(shipped) {
        let announced = plugin["spec"]["parameters"]["static"].as_array().unwrap();
        assert_eq!(Vec::from_iter(announced.iter().filter_map(|it| it["name"].as_str())), flags);
        with_parameters(&with_proxy(), &announced.iter().map(|it| json!({"name": it["name"]})).collect()).success();
        assert_eq!(values["configs"]["cmp"]["plugins"][plugin["metadata"]["name"].as_str().unwrap()], plugin["spec"]);
    }
    let patch = shipped("deploy/argocd/repo-server-patch.yaml");
    let sidecars = &patch["spec"]["template"]["spec"]["containers"].as_array().unwrap()[1..];
    assert_eq!(values["repoServer"]["extraContainers"].as_array().unwrap(), sidecars);

    let named = &shipped("deploy/argocd/application.yaml")["spec"]["source"]["plugin"];
    assert_eq!(named["name"], shipped(PLUGINS[0])["metadata"]["name"]);
    with_parameters(&with_proxy(), &named["parameters"]).success();
}

#[test]
#[ignore = "needs kustomize"]
fn the_plugin_builds_a_kustomization_and_fails_if_that_does() {
    let folder = app(&with_proxy());
    let build = || generate(PLUGINS[0], folder.path(), &[], &[("ARGOCD_APP_NAMESPACE", "olap")]);
    put(folder.path(), "kustomization.yaml", "resources: [specs/app.yaml]");
    assert_eq!(build().success(), offprint(&["render", "-", "-n", "olap"], with_proxy()).success());
    put(folder.path(), "specs/app.yaml", &edited(&with_proxy(), "replicas", "replcas"));
    assert!(build().refusal().contains("did you mean `replicas`?"));
    put(folder.path(), "kustomization.yaml", "resources: [absent.yaml]");
    assert!(build().refusal().contains("absent.yaml"));
}

#[test]
#[ignore = "needs kustomize"]
fn the_component_gives_the_repo_server_a_sidecar_for_each_plugin() {
    let folder = app("
apiVersion: apps/v1
kind: Deployment
metadata: {name: argocd-repo-server}
spec:
  template:
    spec:
      containers: [{name: argocd-repo-server, image: argocd}]
      volumes: [{name: var-files, emptyDir: {}}, {name: plugins, emptyDir: {}}]");
    run(program("cp", folder.path()).arg("-R").arg(root().join("deploy/argocd")).arg("offprint"), "").success();
    put(
        folder.path(),
        "kustomization.yaml",
        "{namespace: argocd, resources: [specs/app.yaml], components: [offprint],
          images: [{name: registry.example.com/offprint, newName: example.org/ours, newTag: '7'}]}",
    );
    let built = run(program("kustomize", folder.path()).args(["build", "."]), "");
    let pod = &built.object("Deployment/argocd-repo-server")["spec"]["template"]["spec"];
    let containers = pod["containers"].as_array().unwrap();
    assert_eq!((containers.len(), &containers[0]["image"]), (3, &json!("argocd")));
    for (sidecar, plugin) in containers[1..].iter().zip(PLUGINS) {
        assert_eq!(sidecar["image"], "example.org/ours:7");
        assert_eq!(sidecar["env"], json!([{"name": "OFFPRINT_IMAGE", "value": "example.org/ours:7"}]));
        let mut config = None;
        for mount in sidecar["volumeMounts"].as_array().unwrap() {
            let volume = pod["volumes"].as_array().unwrap().iter().find(|it| it["name"] == mount["name"]).unwrap();
            if mount["mountPath"] == "/home/argocd/cmp-server/config/plugin.yaml" {
                let map = built.object(&format!("ConfigMap/{}", volume["configMap"]["name"].as_str().unwrap()));
                config = map["data"][mount["subPath"].as_str().unwrap()].as_str().map(str::to_owned);
            }
        }
        assert_eq!(config, std::fs::read_to_string(root().join(plugin)).ok());
    }
}

#[test]
fn an_empty_file_is_an_error_since_the_sync_would_prune_what_it_held() {
    let folder = app(&fixture("starrocks/minimal"));
    put(folder.path(), "specs/lost.yaml", "");
    let run = generate(PLUGINS[0], folder.path(), &[], &[]);
    assert!(run.refusal().contains("error[empty-file]") && run.stderr.contains("lost.yaml"), "{}", run.stderr);
}

#[test]
fn ciphertext_is_refused_unless_a_controller_decrypts_it() {
    let with = |kind: &str| {
        let encrypted =
            format!("---\n{kind}\nmetadata: {{name: s}}\ndata: {{a: 'ENC[x]'}}\nsops: {{version: 3.9.0}}\n");
        with_parameters(&(fixture("starrocks/minimal") + &encrypted), &json!([]))
    };
    assert!(with("apiVersion: v1\nkind: Secret").refusal().contains("SOPS has encrypted Secret `s`"));
    assert!(with("apiVersion: isindir.github.com/v1alpha3\nkind: SopsSecret").success().contains("ENC[x]"));
}
