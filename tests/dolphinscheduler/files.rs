//! The claim for uploaded files: who gets it, who is left alone, and what a change to it risks.

use serde_json::{Value as Json, json};

use super::{cluster, container, edited_in, with_envs};
use crate::support::{Run, edited, offprint, put, render, starter, title, wave};

const API: &str = "Deployment/ds-api-deployment";
const WORKERS: &str = "StatefulSet/ds-worker";
const FOLDER: &str = "/dolphinscheduler";
const OWN_MOUNT: &str = "{volumes: [{name: own, persistentVolumeClaim: {claimName: own}}], containers: [{name: NAME, volumeMounts: [{name: own, mountPath: /dolphinscheduler/}]}]}";

fn on_3_2() -> String {
    cluster().replace("3.1.9", "3.2.2")
}

fn annotated(text: &str, kind: &str, key: &str, value: &str) -> String {
    edited_in(text, kind, "  annotations:\n", &format!("  annotations:\n    offprint.dev/{key}: {}\n", json!(value)))
}

fn with_claim(text: &str, name: &str) -> String {
    annotated(text, "DSApi", "files-claim", name)
}

/// `NAME` in `pod` stands for the container's.
fn patched(text: &str, kind: &str, pod: &str) -> String {
    let (target, name) = if kind == "DSApi" { (API, "ds-api") } else { (WORKERS, "workers") };
    let pod = pod.replace("NAME", name);
    annotated(
        text,
        kind,
        "patches",
        &format!("[{{target: {target}, patch: {{spec: {{template: {{spec: {pod} }} }} }} }}]"),
    )
}

/// The claims that the API server and the workers mount at the folder. An empty name stands for none.
fn claims_at(run: &Run, folder: &str) -> [String; 2] {
    [API, WORKERS].map(|workload| {
        let workload = run.object(workload);
        let mounts = container(&workload)["volumeMounts"].as_array().cloned().unwrap_or_default();
        let mounts = mounts.iter().filter(|it| it["mountPath"].as_str().unwrap().trim_end_matches('/') == folder);
        let volumes = workload["spec"]["template"]["spec"]["volumes"].as_array().cloned().unwrap_or_default();
        let volume = |mount: &Json| volumes.iter().find(|it| it["name"] == mount["name"]).unwrap();
        mounts.map(|mount| volume(mount)["persistentVolumeClaim"]["claimName"].as_str().unwrap()).collect()
    })
}

fn prints_claim(run: &Run) -> bool {
    run.objects().iter().any(|it| title(it) == "PersistentVolumeClaim/ds-files")
}

fn is_danger(old: &str, new: &str) -> bool {
    let folder = tempfile::tempdir().unwrap();
    put(folder.path(), "old.yaml", old);
    let run = offprint(&["diff", folder.path().join("old.yaml").to_str().unwrap(), "-"], new);
    assert!(run.stdout.contains("ds-"), "{}{}", run.stdout, run.stderr);
    run.stdout.contains("[dolphinscheduler-files]")
}

#[test]
fn from_3_2_the_api_server_and_the_workers_share_a_claim_by_default() {
    let run = render(on_3_2());
    assert_eq!(claims_at(&run, FOLDER), ["ds-files", "ds-files"]);
    let claim = run.object("PersistentVolumeClaim/ds-files");
    assert_eq!(claim["spec"]["accessModes"], json!(["ReadWriteMany"]));
    assert_eq!(wave(&claim), wave(&run.object(API)));
    assert_eq!(run.object(WORKERS)["spec"]["template"]["spec"].get("affinity"), None);
    assert_eq!(run.codes(), ["dolphinscheduler-files-class"]);

    let patch = "[{target: PersistentVolumeClaim/ds-files, patch: {spec: {storageClassName: nfs}}}]";
    assert_eq!(render(annotated(&on_3_2(), "DSApi", "patches", patch)).stderr, "");
}

#[test]
fn a_claim_for_one_node_keeps_its_pods_together() {
    let text = starter("dolphinscheduler");
    let run = render(&text);
    assert_eq!(claims_at(&run, FOLDER), ["dolphinscheduler-files", "dolphinscheduler-files"]);
    assert!(!prints_claim(&run));
    let term = json!({"labelSelector": {"matchLabels": {"same-node-as": "ds-files"}}, "topologyKey": "kubernetes.io/hostname"});
    for workload in [API, WORKERS] {
        let template = run.object(workload)["spec"]["template"].clone();
        assert_eq!(template["metadata"]["labels"]["same-node-as"], "ds-files");
        assert_eq!(
            template["spec"]["affinity"]["podAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"],
            json!([term])
        );
    }
    assert!(!render(edited(&text, "[ReadWriteOnce]", "[ReadWriteMany]")).success().contains("same-node-as"));
    assert!(
        render(edited(&text, "[ReadWriteOnce]", "[ReadWriteOncePod]")).codes().contains(&"dolphinscheduler-claim-mode")
    );
}

#[test]
fn up_to_3_1_naming_a_claim_turns_uploads_on() {
    assert_eq!(claims_at(&render(cluster()), FOLDER), ["", ""]);
    let text = with_envs(&with_claim(&cluster(), "mine"), "DSWorker", &["- {name: JAVA_TOOL_OPTIONS, value: -Xss1m}"]);
    let run = render(text);
    assert_eq!((claims_at(&run, FOLDER), run.stderr.as_str()), (["mine", "mine"].map(String::from), ""));
    for (workload, name) in [(API, "JAVA_TOOL_OPTIONS"), (WORKERS, "_JAVA_OPTIONS")] {
        let last = container(&run.object(workload))["env"].as_array().unwrap().last().unwrap().clone();
        assert_eq!(last["name"], name);
        assert!(last["value"].as_str().unwrap().contains("-Dresource.hdfs.fs.defaultFS=file:///"));
    }
}

#[test]
fn the_claim_follows_the_storage_that_envs_choose() {
    let local = "JAVA_OPTS, value: -Dresource.storage.type=HDFS -Dresource.hdfs.fs.defaultFS=file:///";
    for (version, variable, folder, claim) in [
        ("3.2.2", "RESOURCE_STORAGE_TYPE, value: S3", FOLDER, ""),
        ("3.2.2", "resource.storage.type, value: HDFS", FOLDER, ""),
        ("3.2.2", "JAVA_OPTS, value: -Xmx1g -Dresource.storage.type=OSS", FOLDER, ""),
        ("3.2.2", "JAVA_OPTS, value: -Xmx1g", FOLDER, "ds-files"),
        ("3.2.2", "RESOURCE_STORAGE_TYPE, value: LOCAL", FOLDER, "ds-files"),
        ("3.2.2", "RESOURCE_STORAGE_UPLOAD_BASE_PATH, value: /files/", "/files", "ds-files"),
        ("3.3.1", "TZ, value: UTC", "/tmp/dolphinscheduler", "ds-files"),
        ("latest", "TZ, value: UTC", "/tmp/dolphinscheduler", "ds-files"),
        ("latest", "TZ, value: UTC", FOLDER, "ds-files"),
        ("3.1.9", local, FOLDER, "ds-files"),
    ] {
        let entry = format!("- {{name: {variable}}}");
        let text = cluster().replace("3.1.9", version);
        let run = render(with_envs(&with_envs(&text, "DSApi", &[&entry]), "DSWorker", &[&entry]));
        assert_eq!(claims_at(&run, folder), [claim, claim], "{variable}");
        assert_eq!(prints_claim(&run), !claim.is_empty(), "{variable}");
        assert!(!run.codes().contains(&"dolphinscheduler-files-unshared"), "{variable}");
    }
}

#[test]
fn a_mount_of_the_users_own_is_left_alone() {
    let api_only = patched(&on_3_2(), "DSApi", OWN_MOUNT);
    let run = render(patched(&api_only, "DSWorker", OWN_MOUNT));
    assert_eq!(claims_at(&run, FOLDER), ["own", "own"]);
    assert_eq!((prints_claim(&run), run.stderr.as_str()), (false, ""));
    assert_eq!(container(&run.object(API)).get("lifecycle"), None);
    assert_eq!(render(&api_only).codes(), ["dolphinscheduler-files-unshared"]);
    assert!(render(with_claim(&api_only, "other")).codes().contains(&"no-effect"));
}

#[test]
fn a_storage_that_cannot_be_read_is_asked_about() {
    let config = "{volumes: [{name: c, emptyDir: {}}], containers: [{name: NAME, volumeMounts: [{name: c, mountPath: /opt/dolphinscheduler/conf/common.properties}]}]}";
    let variable = "- {name: RESOURCE_STORAGE_TYPE, valueFrom: {secretKeyRef: {name: database, key: password}}}";
    for text in [patched(&on_3_2(), "DSApi", config), with_envs(&on_3_2(), "DSApi", &[variable])] {
        let run = render(&text);
        assert_eq!(run.codes(), ["dolphinscheduler-files-unshared"]);
        assert_eq!(claims_at(&run, FOLDER), ["", ""]);
        assert_eq!(render(with_claim(&text, "none")).stderr, "");
        assert_eq!(claims_at(&render(with_claim(&text, "mine")), FOLDER), ["mine", "mine"]);
    }
}

#[test]
fn workers_without_their_api_server_mount_only_a_claim_that_they_name() {
    let alone =
        |text: &str| render(Vec::from_iter(text.split("---\n").filter(|it| !it.contains("DSApi"))).join("---\n"));
    let run = alone(&on_3_2());
    assert!(run.codes().contains(&"dolphinscheduler-files-unshared") && !run.success().contains("ds-files"));
    let run = alone(&annotated(&on_3_2(), "DSWorker", "files-claim", "mine"));
    assert!(!run.codes().contains(&"dolphinscheduler-files-unshared") && run.success().contains("claimName: mine"));
}

#[test]
fn a_patch_that_drops_the_mount_draws_a_warning() {
    let set = |path: &str| format!("{{op: add, path: /spec/template/spec/{path}, value: []}}");
    let patch = format!("[{{target: {API}, patch: [{}, {}]}}]", set("volumes"), set("containers/0/volumeMounts"));
    let text = annotated(&with_claim(&on_3_2(), "mine"), "DSApi", "patches", &patch);
    assert_eq!(render(&text).codes(), ["dolphinscheduler-files-unshared"]);
    assert!(is_danger(&with_claim(&on_3_2(), "mine"), &text));
}

#[test]
fn a_name_that_no_claim_can_have_is_refused() {
    assert!(render(with_claim(&on_3_2(), "My Files")).refusal().contains("must be a claim's name"));
}

#[test]
fn leaving_files_behind_is_a_danger() {
    let [none, own, other] = ["none", "own", "other"].map(|name| with_claim(&on_3_2(), name));
    assert!(is_danger(&none, &on_3_2()));
    assert!(is_danger(&own, &other));
    assert!(is_danger(&own, &none));
    assert!(!is_danger(&own, &with_envs(&own, "DSApi", &["- {name: TZ, value: UTC}"])));
    assert!(!is_danger(&patched(&on_3_2(), "DSApi", OWN_MOUNT), &own));
    assert!(!is_danger(&own, &own.replace("3.2.2", "3.3.1")));
}
