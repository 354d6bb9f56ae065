//! What is pruned and when, and what never is.

use super::specs::{self, Variant};
use super::{apply_through, database, definition, failure, give, joined, note};
use crate::cluster::proxy::Proxy;
use crate::cluster::{Site, kubeconfig};
use crate::support::{binary, edited, flags_of, offprint, run, title};

const PART_OF: &str = "applyset.kubernetes.io/part-of";

fn client(image: &str) -> String {
    format!(
        "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: client, annotations: {{argocd.argoproj.io/sync-wave: '1'}}}},
          spec: {{selector: {{matchLabels: {{app: client}}}}, template: {{metadata: {{labels: {{app: client}}}},
          spec: {{containers: [{{name: a, image: {image}, envFrom: [{{configMapRef: {{name: used}}}}]}}]}}}}}}}}"
    )
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn it_comes_last_in_reverse_and_only_after_success() {
    let (site, elsewhere) = (Site::new("prune-order"), Site::new("prune-order-too"));
    let proxy = Proxy::start(&site);
    let service =
        "{apiVersion: v1, kind: Service, metadata: {name: a, namespace: prune-order-too}, spec: {ports: [{port: 1}]}}";
    site.apply(&joined(&[&client("a"), &note("used", "a"), &note("spare", "a"), service]), &[]).success();
    let inventory = || site.get("configmap/offprint-test")["metadata"]["annotations"].clone();
    assert_eq!(inventory()["applyset.kubernetes.io/contains-group-kinds"], "ConfigMap,Deployment.apps,Service");
    assert_eq!(inventory()["applyset.kubernetes.io/additional-namespaces"], "prune-order-too");

    failure(&site.apply(&client("never-ready"), &["--timeout", "1s"]), &["not-ready"]);
    site.get("configmap/spare");
    site.apply(&joined(&[&client("a"), service]), &[]).success();
    assert_eq!(Vec::from_iter(site.uids("configmaps").into_keys()), ["kube-root-ca.crt", "offprint-test", "used"]);

    apply_through(&proxy, &site, &note("last", "a"), &[]).success();
    let writes = proxy.requests().into_iter().filter(|request| request.is_real_write());
    let order: Vec<String> =
        writes.map(|it| format!("{} {}", it.method, it.path.rsplit('/').next().unwrap())).collect();
    let order: Vec<&str> = order.iter().map(|write| write.split('?').next().unwrap()).collect();
    assert_eq!(order, ["PATCH last", "DELETE client", "DELETE a", "DELETE used", "PATCH offprint-test"]);
    assert!(elsewhere.list("services").is_empty());
    assert_eq!(inventory()["applyset.kubernetes.io/contains-group-kinds"], "ConfigMap");
    assert_eq!(inventory()["applyset.kubernetes.io/additional-namespaces"], "");
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn what_holds_data_is_left_in_place_whatever_is_allowed() {
    let site = Site::new("prune-data");
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: loose},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
    let spec = specs::ytsaurus(Variant { is_trimmed: true, ..Variant::default() });
    let minted = offprint(&["secrets", "-", "-n", &site.namespace], &spec);
    let greedy = database("db:1", "persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}");
    let greedy = edited(&greedy, "name: db, image", "envFrom: [{configMapRef: {name: used}}], name: db, image");
    site.apply(&joined(&[claim, &greedy, &note("used", "a"), minted.success()]), &[]).success();
    // Neither needs its guards.
    let guards = ["argocd.argoproj.io/sync-options-", "kustomize.toolkit.fluxcd.io/prune-"];
    site.kubectl(&[&["annotate", "pvc/loose", "statefulset/db"], &guards[..]].concat()).success();
    let kinds = "persistentvolumeclaims,secrets,statefulsets";
    let before = site.uids(kinds);
    assert!(before.len() > 5);

    failure(&site.apply(&note("a", "b"), &[]), &["dangerous-change"]);
    let run = site.apply(&note("a", "b"), &["--allow", "data-removed,claims-deleted"]);
    assert!(run.status == Some(0) && run.stderr.contains("StatefulSet/db in prune-data: left in place"), "{run:?}");
    assert_eq!(site.uids(kinds), before);
    assert!(
        site.list(kinds)
            .iter()
            .all(|it| it["metadata"]["labels"][PART_OF].is_null() && it["metadata"]["deletionTimestamp"].is_null())
    );
    assert_eq!(site.apply(&note("a", "b"), &[]).stderr, "Done: nothing changed.\n");
    site.get("configmap/used");
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn what_a_fact_keeps_stays_in_the_set() {
    let site = Site::new("prune-kept");
    let keeper = |facts: &str| {
        let stated = format!(
            r#"offprint.dev/facts: '{{"format":1,"owner":"Thing/a","step":"a","allow":["a@always"],"facts":[{facts}]}}'"#
        );
        joined(&[&edited(&client("a"), "argocd.argoproj.io/sync-wave: '1'", &stated), &note("used", "a")])
    };
    site.apply(&joined(&[&keeper(""), &note("resting", "a")]), &[]).success();
    site.apply(&keeper(r#"{"code":"a","rule":"keeps","objects":["ConfigMap/resting"]}"#), &[]).success();
    assert!(site.get("configmap/resting")["metadata"]["labels"][PART_OF].is_string());
    assert!(site.apply(&keeper(""), &[]).stderr.contains("ConfigMap/resting in prune-kept: pruned"));
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn two_sets_share_what_a_system_marks_as_shared() {
    let site = Site::new("prune-shared");
    let apply = |name: &str, flags: &[&str], is_there: bool| {
        let spec = format!(
            "# flags: --api-versions v1,apps/v1,batch/v1
apiVersion: logging.openshift.io/v1
kind: Elasticsearch
metadata:
  name: {name}
  annotations: {{offprint.dev/patches: '[{{target: Deployment/*, patch: {{spec: {{minReadySeconds: 0}}}}}}]'}}
spec:
  managementState: Managed
  redundancyPolicy: ZeroRedundancy
  nodes: [{{roles: [client, data, master], nodeCount: 1, genUUID: aaaa}}]
  indexManagement:
    policies: [{{name: a, pollInterval: 15m, phases: {{hot: {{actions: {{rollover: {{maxAge: 1d}}}}}}}}}}]
    mappings: [{{name: app, policyRef: a}}]"
        );
        let mut command = binary();
        command.args(["apply", "-", "-n", &site.namespace, "--name", name, "--kubeconfig"]).arg(kubeconfig());
        let run = run(command.args(flags_of(&spec)).args(flags), if is_there { spec.clone() } else { note("a", "b") });
        run.success();
        run
    };
    for name in ["one", "one-metrics", "two", "two-metrics"] {
        site.kubectl(&["create", "secret", "generic", name]).success();
    }
    apply("one", &[], true);
    apply("two", &[], true);
    assert!(apply("one", &[], true).stderr.ends_with("Done: nothing changed.\n"));
    let gone = apply("two", &["--allow", "elasticsearch-fewer-data-nodes,elasticsearch-ephemeral-data"], false);
    assert!(gone.stderr.contains("ServiceAccount/two in prune-shared: pruned"), "{}", gone.stderr);
    let binding = site.get("rolebinding/elasticsearch-index-management");
    let subjects: Vec<_> = binding["subjects"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(subjects, ["one", "two"], "{}", title(&binding));
    assert!(binding["metadata"]["labels"][PART_OF].is_null());
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_custom_resource_is_repaired_and_pruned_unless_it_owns_a_claim() {
    let site = Site::new("prune-custom");
    let store = |name: &str| {
        format!(
            "{{apiVersion: example.org/v1, kind: Store, metadata: {{name: {name}}}, spec: {{disk: {{size: 1}}, zones: [a]}}}}"
        )
    };
    let all = joined(&[&definition("Store", "example.org"), &store("empty"), &store("full"), &database("db:1", "")]);
    let all = joined(&[&all, &store("indirect")]);
    site.apply(&all, &[]).success();
    assert_eq!(site.apply(&all, &[]).stderr, "Done: nothing changed.\n");
    site.kubectl(&["patch", "store/empty", "--type=merge", "-p", r#"{"spec":{"disk":{"size":null}}}"#]).success();
    assert!(site.apply(&all, &[]).stderr.contains("Store/empty in prune-custom: repaired"));

    give(&site, "persistentvolumeclaim/data-db-0", &site.get("store/full"));
    let theirs =
        database("db:1", "persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}").replace(": db", ": theirs");
    crate::support::kubectl(&["-n", &site.namespace, "create", "-f", "-"], &theirs).success();
    give(&site, "statefulset/theirs", &site.get("store/indirect"));
    site.apply(&database("db:1", ""), &[]).success();
    assert_eq!(Vec::from_iter(site.uids("stores").into_keys()), ["full", "indirect"]);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn what_a_pod_with_an_old_template_reads_stays_until_it_has_gone() {
    let site = Site::new("prune-old-pods");
    let reading = |name: &str| {
        let reader = format!("envFrom: [{{configMapRef: {{name: {name}}}}}], name: db, image");
        joined(&[
            &edited(&database("db:1", "updateStrategy: {type: OnDelete}"), "name: db, image", &reader),
            &note(name, "a"),
        ])
    };
    site.apply(&reading("old"), &[]).success();
    site.apply(&reading("new"), &[]).success();
    assert!(site.get("configmap/old")["metadata"]["labels"][PART_OF].is_string());
    site.kubectl(&["delete", "pods", "--all"]).success();
    assert!(site.apply(&reading("new"), &[]).stderr.contains("ConfigMap/old in prune-old-pods: pruned"));
}
