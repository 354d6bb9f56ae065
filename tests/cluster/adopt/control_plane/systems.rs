//! Adopts each system from its operator's objects.

use serde_json::json;

use super::{assert_has, refused};
use crate::cluster::adopt::stand_in::{MANAGER, Recording};
use crate::cluster::eventually;
use crate::cluster::history::History;

const SALES: &str = "a-starrocks-with-persistent-storage";

#[test]
#[ignore = "needs kubectl, a control plane and the recordings"]
fn starrocks_keeps_its_claims_and_its_quorum() {
    let cluster = Recording::of("starrocks/persistent-storage").start("adopt-starrocks");
    let (before, versions) = (cluster.lasting(), cluster.versions());
    assert_eq!(cluster.site.uids("pvc").len(), 14);
    assert_has(refused(&cluster.offprint("apply", &[]), &["foreign-object"; 9]), &["run `offprint adopt`"]);

    let plan = cluster.adopt(&["--dry-run"]);
    assert_has(plan.success(), &["Claims kept:", "Restarts, in order:", &format!("StatefulSet/{SALES}-fe, 3 pods")]);
    assert_has(&plan.stderr, &[&format!("StarRocksCluster/{SALES} in adopt-starrocks: would be deleted")]);
    assert_eq!(cluster.versions(), versions);

    let history = History::start(&cluster.site);
    cluster.adopt(&[]).success();
    cluster.assert_adopted(&before);
    assert_eq!(history.gone().len(), 7);
    assert_eq!(["fe", "be"].map(|role| history.fewest_ready(&[&format!("{SALES}-{role}")])), [2, 2]);
    assert_has(&cluster.adopt(&[]).stderr, &["Done: nothing changed"]);
}

#[test]
#[ignore = "needs kubectl, a control plane and the recordings"]
fn an_autoscaled_group_keeps_its_count() {
    let mut recording = Recording::of("starrocks/autoscaling");
    recording.input.retain(|resource| resource["metadata"]["name"] == "bare");
    recording.objects.retain(|object| object["metadata"]["name"].as_str().unwrap().starts_with("bare-"));
    recording.objects.iter_mut().find(|it| it["metadata"]["name"] == "bare-cn").unwrap()["spec"]["replicas"] = json!(2);
    let cluster = recording.start("adopt-autoscaled");
    let before = cluster.lasting();

    // Its frontend has no claim, which the operator's objects do not say.
    assert_has(&cluster.adopt(&[]).stdout, &["danger[starrocks-ephemeral-data]: StatefulSet/bare-fe"]);
    cluster.adopt(&["--allow", "starrocks-ephemeral-data"]).success();
    cluster.assert_adopted(&before);
    assert_eq!(cluster.site.get("statefulset/bare-cn")["spec"]["replicas"], 2);
    assert_eq!(cluster.site.get("hpa/bare-cn-autoscaler")["spec"]["scaleTargetRef"]["kind"], "StatefulSet");
}

#[test]
#[ignore = "needs kubectl, a control plane and the recordings"]
fn ytsaurus_is_released_with_its_masters_on_delete_and_then_adopted() {
    let cluster = Recording::of("ytsaurus/minimal").start("adopt-ytsaurus");
    let (before, pods) = (cluster.lasting(), cluster.site.uids("pods"));
    assert!(before.contains_key("PersistentVolumeClaim/master-ms-0") && before.contains_key("Secret/yt-client-secret"));

    let released = cluster.adopt(&["--release"]);
    assert_has(released.success(), &["Job/yt-master-init-job-default", &format!("--override-manager={MANAGER}")]);
    cluster.assert_freed(&before);
    assert_eq!(cluster.site.get("statefulset/ms")["spec"]["updateStrategy"], json!({"type": "OnDelete"}));
    assert_eq!(cluster.site.uids("pods"), pods);
    assert!(!cluster.site.uids("configmaps").contains_key("offprint-test"));

    assert_has(&cluster.adopt(&[]).stderr, &["StatefulSet/ms in adopt-ytsaurus: waits for a person"]);
    cluster.assert_adopted(&before);
    assert_eq!(cluster.site.uids("pods")["ms-0"], pods["ms-0"]);
    assert_ne!(cluster.site.uids("pods")["hp-0"], pods["hp-0"]);
}

#[test]
#[ignore = "needs kubectl, a control plane and the recordings"]
fn dolphinscheduler_s_bare_pods_go_once_the_new_ones_are_ready() {
    let mut recording = Recording::of("dolphinscheduler/samples");
    let claim = Recording::of("dolphinscheduler/volumes").input.swap_remove(0);
    let master = recording.input.iter_mut().find(|it| it["kind"] == "DSMaster").unwrap();
    master["spec"]["log_pvc_name"] = claim["metadata"]["name"].clone();
    let pod = recording.objects.iter_mut().find(|it| it["metadata"]["labels"]["app"] == "ds-master").unwrap();
    pod["spec"]["volumes"] = json!([{"name": "ds-log", "persistentVolumeClaim": {"claimName": "logs"}}]);
    recording.objects.push(claim);
    let api = recording.input.iter_mut().find(|it| it["kind"] == "DSApi").unwrap();
    api["metadata"]["annotations"] = json!({"offprint.dev/files-claim": "none"});
    let cluster = recording.start("adopt-dolphinscheduler");
    let (before, history) = (cluster.lasting(), History::start(&cluster.site));
    assert!(before.contains_key("PersistentVolumeClaim/logs"));

    let errors = cluster.adopt(&[]);
    assert_has(
        refused(&errors, &["dangerous-change"; 2]),
        &["deleting Pod/ds-worker-podx7k2p ends the work in progress"],
    );
    cluster.adopt(&["--release"]).success();
    let beside = cluster.offprint("apply", &["--force-conflicts"]);
    assert_has(
        refused(&beside, &["dangerous-change"; 2]),
        &["beside the operator's bare pods: Pod/ds-master-podx7k2p"],
    );

    cluster.adopt(&["--allow", "dolphinscheduler-running-tasks,dolphinscheduler-task-logs"]).success();
    cluster.assert_adopted(&before);
    // Without a claim, the API server has the operator's very template. From 3.2 the alert server does not.
    let mut gone = history.gone();
    gone.retain(|pod| !pod.starts_with("ds-alert-"));
    assert_eq!(gone, ["ds-master-podx7k2p", "ds-worker-podx7k2p"]);
    assert_eq!([history.fewest_ready(&["ds-master"]), history.fewest_ready(&["ds-worker"])], [1, 1]);
}

#[test]
#[ignore = "needs kubectl, a control plane and the recordings"]
fn elasticsearch_is_adopted_only_under_its_live_uuids() {
    let mut recording = Recording::of("elasticsearch/storage").hurried();
    let secret =
        |name| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "data": {"key": "bGl2ZQ=="}});
    recording.objects.extend([secret("disks"), secret("disks-metrics")]);
    // Kubernetes fills this one in, at a moment of its own.
    recording.objects.retain(|object| object["metadata"]["name"] != "disks-metrics-token");
    // The operator lets each node start, and then pauses it.
    recording
        .objects
        .iter_mut()
        .filter(|it| it["kind"] == "Deployment")
        .for_each(|it| it["spec"]["paused"] = json!(false));
    let mut cluster = recording.start("adopt-elasticsearch");
    cluster.site.kubectl(&["rollout", "pause", "deployments", "--field-manager", MANAGER]).success();
    let before = cluster.lasting();
    assert_eq!(cluster.site.uids("pvc").len(), 3);

    let allow = ["--allow", "elasticsearch-ephemeral-data,elasticsearch-master-restart"];
    cluster.adopt(&[&allow[..], &["--release"]].concat()).success();
    let live = cluster.input[0]["spec"]["nodes"][0]["genUUID"].take();
    for verb in ["adopt", "apply"] {
        let told = cluster.offprint(verb, &["--force-conflicts"]);
        let parts = ["Deployment/disks-cdm-sizeonly-1", r#"{roles: [client, data, master], genUUID: "sizeonly"}"#];
        assert_has(refused(&told, &["unknown-member"]), &parts);
    }
    cluster.input[0]["spec"]["nodes"][0]["genUUID"] = live;

    let history = History::start(&cluster.site);
    assert_has(cluster.adopt(&allow).success(), &["Identities to commit:", r#"{roles: [data], genUUID: "noclass"}"#]);
    cluster.assert_adopted(&before);
    assert_eq!((history.gone().len(), history.fewest_ready(&["disks-cdm-", "disks-d-"])), (4, 3));
}

#[test]
#[ignore = "needs kubectl, a control plane and the recordings"]
fn arangodb_s_pods_give_way_one_at_a_time_under_the_ids_that_it_prints() {
    let mut cluster = Recording::of("arangodb/takeover-from-status").hurried().start("adopt-arangodb");
    let (before, pods) = (cluster.lasting(), cluster.site.uids("pods"));
    assert_eq!((cluster.site.uids("pvc").len(), cluster.owners().len(), pods.len()), (5, 9, 8));

    cluster.input[0].as_object_mut().unwrap().remove("status");
    let unnamed = cluster.adopt(&[]);
    let ids =
        refused(&unnamed, &["unknown-member"]).lines().find_map(|line| line.split_once("offprint.dev/member-ids: "));
    cluster.input[0]["metadata"]["annotations"]["offprint.dev/member-ids"] = ids.unwrap().1.into();

    // While a later member is down, the first does not go.
    let last = "legacy-prmr-y1fd6spo-969c2e";
    let flags = ["--allow", "arangodb-empty-password"];
    cluster.adopt(&[&flags[..], &["--release"]].concat()).success();
    let (metadata, data) = (json!({"name": "legacy-jwt"}), json!({"token": "minted-anew"}));
    cluster.input.push(json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data}));
    refused(&cluster.adopt(&flags), &["secret-replaced"]);
    cluster.input.pop();
    cluster.site.set_ready(last, false);
    let held = cluster.adopt(&[&flags[..], &["--timeout", "1s"]].concat());
    assert_has(refused(&held, &["not-ready"]), &["is replaced only while Pod/legacy-prmr-y1fd6spo-969c2e is ready"]);
    let now = cluster.site.uids("pods");
    assert!(pods.iter().all(|(name, uid)| now.get(name) == Some(uid)));
    assert!(cluster.site.list("deployments").is_empty());
    cluster.site.set_ready(last, true);

    let history = History::start(&cluster.site);
    let adopted = cluster.adopt(&flags);
    assert_has(adopted.success(), &["Pod/legacy-agnt-jr5ncu8a-969c2e -> Deployment/legacy-agent-jr5ncu8a"]);
    cluster.assert_adopted(&before);
    let roles: Vec<String> = history.gone().iter().map(|name| name[7..11].to_owned()).collect();
    assert_eq!(roles, ["agnt", "agnt", "agnt", "prmr", "prmr", "crdn", "crdn", "crdn"]);
    assert!(history.fewest_ready(&["legacy-"]) >= 7);
    // No Deployment is made before the pod of the one before has gone.
    let is_turn = |line: &&str| {
        line.starts_with("Pod/") && line.ends_with(": deleted")
            || line.starts_with("Deployment/") && line.ends_with("created")
    };
    let turns: String = adopted.stderr.lines().filter(is_turn).map(|line| &line[..1]).collect();
    assert_eq!(turns, "DP".repeat(8));
}

#[test]
#[ignore = "needs kubectl, a control plane and the recordings"]
fn a_follower_that_is_never_ready_holds_up_no_adoption_and_counts_as_ready() {
    let cluster = Recording::of("arangodb/active-failover").hurried().start("adopt-failover");
    let (site, before) = (&cluster.site, cluster.lasting());
    site.set_ready("pair-sngl-00000001-57afb6", false);
    cluster.adopt(&["--allow", "arangodb-open-database"]).success();
    cluster.assert_adopted(&before);
    let pods = Vec::from_iter(site.uids("pods").into_keys());
    assert!(pods.len() == 5 && pods.iter().all(|pod| !pod.ends_with("-57afb6")), "{pods:?}");

    let status = || cluster.offprint("status", &[]).success().to_owned();
    site.set_ready(&pods[4], false);
    eventually("one stands by", || status().contains("it is on standby"));
    assert!(status().ends_with("\n5 ready.\n"), "{}", status());
    site.set_ready(&pods[3], false);
    eventually("none leads", || status().ends_with("\n3 ready, 2 unready.\n"));
}

#[test]
#[ignore = "needs kubectl, a control plane and the recordings"]
fn a_bare_pod_that_exits_during_the_adoption_is_not_taken_for_up() {
    let cluster = Recording::of("arangodb/takeover-from-status").hurried().start("adopt-exited");
    let (site, last) = (&cluster.site, "legacy-prmr-y1fd6spo-969c2e");
    site.set_ready(last, false);
    let held = std::thread::scope(|scope| {
        let adopting = scope.spawn(|| cluster.adopt(&["--allow", "arangodb-empty-password", "--timeout", "10s"]));
        eventually("the pods are freed", || site.get(&format!("pod/{last}"))["metadata"]["ownerReferences"].is_null());
        let exited = r#"{"status":{"phase":"Succeeded"}}"#;
        site.kubectl(&["patch", "pod", last, "--subresource=status", "-p", exited]).success();
        adopting.join().unwrap()
    });
    assert_has(refused(&held, &["not-ready"]), &[&format!("is replaced only while Pod/{last} is ready")]);
    assert!(site.list("deployments").is_empty());
}
