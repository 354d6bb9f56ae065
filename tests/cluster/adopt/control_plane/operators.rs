//! Each sign of a running operator, alone.

use std::sync::atomic::{AtomicBool, Ordering};

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value as Json, json};

use super::{assert_has, refused};
use crate::cluster::adopt::stand_in::{Operated, Recording};
use crate::cluster::eventually;
use crate::support::{Run, kubectl};

/// Runs `adopt` while `operator` is called over and over.
fn adopt_beside(cluster: &Operated, flags: &[&str], operator: impl Fn() + Sync) -> Run {
    let is_over = AtomicBool::new(false);
    operator();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                operator();
                std::thread::sleep(std::time::Duration::from_millis(300));
            }
        });
        let run = cluster.adopt(flags);
        is_over.store(true, Ordering::Relaxed);
        run
    })
}

fn apply(cluster: &Operated, object: &Json) {
    kubectl(&["-n", &cluster.site.namespace, "apply", "--server-side", "-f", "-"], &object.to_string()).success();
}

#[test]
#[ignore = "needs kubectl, a control plane and the recordings"]
fn a_pod_with_the_operator_s_rights_or_a_lease_that_is_renewed_stops_it() {
    let cluster = Recording::of("arangodb/single-server").start("adopt-operator-signs");
    let (site, flags) = (&cluster.site, ["--dry-run", "--allow", "arangodb-empty-password"]);
    let run_under = |name: &str, group: &str, resource: &str| {
        let rules = json!([{"apiGroups": [group], "resources": [resource], "verbs": ["update"]}]);
        apply(
            &cluster,
            &json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": name}, "rules": rules}),
        );
        site.kubectl(&["create", "serviceaccount", name]).success();
        let account = format!("--serviceaccount={}:{name}", site.namespace);
        site.kubectl(&["create", "rolebinding", name, "--role", name, &account]).success();
        let spec =
            json!({"serviceAccountName": name, "containers": [{"name": "main", "image": "example.com/mirrored"}]});
        apply(&cluster, &json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}));
    };
    run_under("syncer", "*", "*");
    run_under("editor", "database.arangodb.com", "arangodeployments");
    run_under("renamed", "database.arangodb.com", "arangodeployments/status");
    let versions = cluster.versions();
    let running = cluster.adopt(&flags[1..]);
    assert_has(refused(&running, &["operator-running"]), &["Pod/renamed in adopt-operator-signs"]);
    assert_has(&running.stdout, &["offprint.dev/member-ids: SNGL-00000000"]);
    assert_eq!(cluster.versions(), versions);
    cluster.adopt(&[&flags[..], &["--allow", "operator-running"]].concat()).success();
    site.kubectl(&["delete", "pod/renamed"]).success();

    let renew = |seconds: u32| {
        let spec = json!({"holderIdentity": "laptop", "leaseDurationSeconds": seconds, "renewTime": format!("{:.6}", Timestamp::now())});
        let metadata = json!({"name": "arango-deployment-operator"});
        apply(
            &cluster,
            &json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata, "spec": spec}),
        );
    };
    let leading = adopt_beside(&cluster, &flags, || renew(60));
    assert_has(refused(&leading, &["operator-running"]), &["Lease/arango-deployment-operator", "is being renewed"]);
    renew(1);
    cluster.adopt(&flags).success();
}

#[test]
#[ignore = "needs kubectl, a control plane and the recordings"]
fn an_operator_that_answers_cannot_be_accepted() {
    let cluster = Recording::of("starrocks/persistent-storage").start("adopt-operator-answers");
    let resource = &cluster.owners()[0];
    let reconcile = || {
        let status = r#"{"status": {"phase": "running", "reason": null}}"#;
        cluster.site.kubectl(&["patch", resource, "--subresource=status", "--type=merge", "-p", status]).success();
    };
    let (before, flags) = (cluster.lasting(), ["--release", "--allow", "operator-running"]);
    assert_has(refused(&adopt_beside(&cluster, &flags, reconcile), &["operator-running"]), &["rewritten the status"]);
    eventually("the status is the operator's", || cluster.site.get(resource)["status"] == json!({"phase": "running"}));

    assert_has(&cluster.adopt(&["--release"]).stderr, &["whether an operator answers", "Done:"]);
    cluster.assert_freed(&before);
}
