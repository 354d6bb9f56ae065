//! The page's example on a real control plane, where no container runs.

use std::time::Duration;

use super::page::example;
use crate::support::{kubectl_command, offprint, run};

const NAMESPACE: &str = "dolphinscheduler-example";

fn kubectl(arguments: &[&str], stdin: &str) -> String {
    run(kubectl_command().args(["--namespace", NAMESPACE]).args(arguments), stdin).success().to_owned()
}

#[test]
#[ignore = "needs kubectl and an API server"]
fn the_autoscaler_raises_the_workers_and_a_bare_pod_is_left_alone() {
    kubectl(&["create", "namespace", NAMESPACE], "");
    let rendered = offprint(&["render", "-n", NAMESPACE, "-"], example());
    let account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: bare}}";
    let bare = "{apiVersion: v1, kind: Pod, metadata: {name: ds-worker-pod0a1b2c, labels: {app: ds-worker}}, spec: {serviceAccountName: bare, containers: [{name: w, image: w}]}}";
    kubectl(&["create", "-f", "-"], &format!("---\n{account}\n---\n{bare}\n"));
    kubectl(&["apply", "--server-side", "--validate=strict", "-f", "-"], rendered.success());

    // The StatefulSet has no `replicas`, so only the autoscaler can bring the second worker.
    let expected = "ds-worker-0 ds-operator-service StatefulSet\nds-worker-1 ds-operator-service StatefulSet\nds-worker-pod0a1b2c  \n";
    let columns = r#"jsonpath={range .items[*]}{.metadata.name} {.spec.subdomain} {.metadata.ownerReferences[*].kind}{"\n"}{end}"#;
    let workers = || kubectl(&["get", "pods", "--selector", "app=ds-worker", "--output", columns], "");
    for _ in 0..120 {
        if workers() == expected {
            break;
        }
        std::thread::sleep(Duration::from_millis(500));
    }
    assert_eq!(workers(), expected);
}
