//! `diff` against a real control plane: it applies both sides, and sees what happens.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use super::{all, report, with};
use crate::support::{Run, fixture, kubectl, program, render, run};

/// Both sides, each rendered into a namespace of the case's own.
fn sides(namespace: &str, name: &str, before: &str, edits: &str) -> [String; 2] {
    let text =
        fixture(name).replace("namespace: olap", "").replace(", namespace: yt", "").replace("  node_port: 30346\n", "");
    let old = with(&text, before);
    [&old, &with(&old, edits)].map(|side| {
        crate::support::offprint(&["render", "--skip=all", "-n", namespace, "-"], side).success().to_owned()
    })
}

fn apply(objects: &str) -> Run {
    kubectl(&["apply", "--server-side", "-f", "-"], objects)
}

fn install(namespace: &str, objects: &str) {
    apply(render(format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: {namespace}}}}}")).success()).success();
    apply(objects).success();
}

/// By namespace and `KIND/NAME` of their workload.
type Pods = BTreeMap<(String, String), BTreeSet<String>>;

/// The UIDs of the pods in the namespaces that start with `prefix`, once nothing is left to roll out.
fn settled(prefix: &str) -> Pods {
    let start = Instant::now();
    loop {
        let list: Json =
            serde_json::from_str(kubectl(&["get", "sts,deploy,hpa,pods", "-A", "-o", "json"], "").success()).unwrap();
        let items: Vec<&Json> = list["items"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| text(&it["metadata"]["namespace"]).starts_with(prefix))
            .collect();
        let busy: Vec<String> = items
            .iter()
            .filter(|it| !is_settled(it))
            .map(|it| format!("{}/{}", it["metadata"]["namespace"], it["metadata"]["name"]))
            .collect();
        if busy.is_empty() {
            let mut pods = Pods::new();
            for pod in items.iter().filter(|it| it["kind"] == "Pod").map(|it| &it["metadata"]) {
                let (kind, name) = (text(&pod["ownerReferences"][0]["kind"]), text(&pod["ownerReferences"][0]["name"]));
                let workload = if kind == "ReplicaSet" {
                    format!("Deployment/{}", name.rsplit_once('-').unwrap().0)
                } else {
                    format!("{kind}/{name}")
                };
                pods.entry((text(&pod["namespace"]), workload)).or_default().insert(text(&pod["uid"]));
            }
            return pods;
        }
        assert!(start.elapsed() < Duration::from_secs(300), "still rolling out: {busy:?}");
        std::thread::sleep(Duration::from_secs(2));
    }
}

fn text(value: &Json) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn is_settled(object: &Json) -> bool {
    let (spec, status) = (&object["spec"], &object["status"]);
    let number = |value: &Json| value.as_i64().unwrap_or(0);
    let wanted = number(&spec["replicas"]);
    let held = if spec["updateStrategy"]["type"] == "OnDelete" {
        wanted
    } else {
        number(&spec["updateStrategy"]["rollingUpdate"]["partition"])
    };
    match object["kind"].as_str() {
        Some("Pod") => object["metadata"].get("deletionTimestamp").is_none(),
        Some("HorizontalPodAutoscaler") => number(&status["currentReplicas"]) >= number(&spec["minReplicas"]),
        _ => {
            status["observedGeneration"] == object["metadata"]["generation"]
                && [number(&status["replicas"]), number(&status["readyReplicas"])] == [wanted; 2]
                && number(&status["updatedReplicas"]) >= wanted - held
        }
    }
}

const CASES: &[(&str, &str, &str)] = &[
    (
        "starrocks/complete",
        "",
        "= INFO => = WARN && replicas: 3\n    requests: {cpu: 8 => replicas: 4\n    requests: {cpu: 8",
    ),
    (
        "starrocks/complete",
        "",
        "query_port = 9130 => query_port = 9230 && replicas: 2 => replicas: 2\n    schedulerName: default-scheduler",
    ),
    ("starrocks/complete", "", "http_port = 8130 => http_port = 8230 && 1.5Ti => 2Ti && cpu: 0.5 => cpu: 500m"),
    (
        "starrocks/complete",
        "    replicas: 3\n    requests: {cpu: 4 =>     replicas: 3\n    updateStrategy: {rollingUpdate: {partition: 2}}\n    requests: {cpu: 4",
        "not-a-real-password => another && 32Gi => '34359738368'",
    ),
    ("starrocks/minimal", "", "replicas: 3 => replicas: 3\n    podManagementPolicy: OrderedReady && 1Ti => 1024Gi"),
    (
        "starrocks/minimal",
        "replicas: 3 => replicas: 3\n    updateStrategy: {}",
        "updateStrategy: {} => updateStrategy: {type: OnDelete}",
    ),
    ("dolphinscheduler/cluster", "", "tr0ub4dor => another"),
    ("ytsaurus/minimal", "", "discovery: {instanceCount: 1} => discovery: {instanceCount: 2}"),
];

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn the_pods_replaced_and_the_changes_rejected_are_those_that_diff_names() {
    let namespaces: Vec<String> = (0..CASES.len()).map(|index| format!("compared-{index}")).collect();
    let cases: Vec<_> = CASES
        .iter()
        .zip(&namespaces)
        .map(|((name, before, edits), namespace)| (namespace, sides(namespace, name, before, edits)))
        .collect();
    cases.iter().for_each(|(namespace, [old, _])| install(namespace, old));
    let before = settled("compared-");

    let mut expected = BTreeMap::new();
    let mut rejections = 0;
    for (namespace, [old, new]) in &cases {
        let report = report(old, new);
        let dangers = all(&report, "dangers").into_iter().filter(|danger| danger["code"] == "immutable-field");
        let immutable: BTreeSet<String> =
            dangers.flat_map(|danger| danger["objects"].as_array().unwrap()).map(text).collect();
        let complaints = apply(new).stderr;
        let rejected = complaints.split(" is invalid").filter_map(|part| {
            let mut words = part.strip_suffix('"')?.rsplit([' ', '"']).filter(|word| !word.is_empty());
            let (name, kind) = (words.next()?, words.next()?);
            Some(format!("{}/{name}", kind.split('.').next()?))
        });
        assert_eq!(rejected.collect::<BTreeSet<_>>(), immutable, "{namespace}: {complaints}");
        rejections += immutable.len();
        for restart in all(&report, "restarts").into_iter().filter(|it| !immutable.contains(&text(&it["workload"]))) {
            expected.insert(
                (namespace.to_string(), text(&restart["workload"])),
                restart["pods"].as_u64().unwrap() as usize,
            );
        }
    }

    let after = settled("compared-");
    let gone =
        before.into_iter().map(|(key, old)| (old.difference(after.get(&key).unwrap_or(&BTreeSet::new())).count(), key));
    let replaced: BTreeMap<_, _> = gone.filter(|(count, _)| *count > 0).map(|(count, key)| (key, count)).collect();
    assert_eq!(replaced, expected);
    assert!(rejections == 3 && replaced.len() > 10, "{rejections}, {replaced:?}");
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn the_printed_commands_grow_a_disk_and_hand_over_replicas_with_no_pod_lost() {
    let class = json!({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "growable"},
                       "provisioner": "example.com/none", "allowVolumeExpansion": true});
    let disk = |index| {
        json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": format!("growable-{index}")}, "spec": {
            "storageClassName": "growable", "capacity": {"storage": "1536Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/none"}}})
    };
    apply(&(0..3).map(disk).chain([class]).map(|object| object.to_string()).collect::<String>()).success();
    let scaled = "autoScalingPolicy:\n      minReplicas: 2\n      maxReplicas: 10";
    let before = format!("ssd, storageSize: 1.5Ti => growable, storageSize: 1.5Ti && {scaled} => replicas: 4");
    let [old, new] = sides("grown", "starrocks/complete", &before, &format!("1.5Ti => 2Ti && replicas: 4 => {scaled}"));
    install("grown", &old);
    let pods = settled("grown");
    let claims = ["-n", "grown", "pvc", "-l", "app.kubernetes.io/component=be"];
    kubectl(&[&["wait", "--for=jsonpath={.status.phase}=Bound", "--timeout=120s"], &claims[..]].concat(), "").success();

    let report = report(&old, &new);
    let commands: Vec<String> =
        all(&report, "dangers").iter().flat_map(|danger| danger["commands"].as_array().unwrap()).map(text).collect();
    let home = tempfile::tempdir().unwrap();
    let mut shell = program("sh", home.path());
    shell.env("KUBECONFIG", std::env::var_os("OFFPRINT_TEST_KUBECONFIG").unwrap());
    run(shell.args(["-ec", &commands.join("\n")]), "").success();
    apply(&new).success();

    assert_eq!(settled("grown"), pods);
    let sizes =
        kubectl(&[&["get", "-o", "jsonpath={.items[*].spec.resources.requests.storage}"], &claims[..]].concat(), "");
    assert_eq!(sizes.success(), "2Ti 2Ti 2Ti");
}
