//! Recognises the defaults that the API server fills in. Spelling out a default changes nothing that it stores, and
//! restarts nothing.

use crate::input::{Node, Value};
use crate::k8s::image;

/// Whether `value` is what `key` gets when it is left out of `map`, which stands under `holder`.
pub(super) fn is_default(holder: &str, key: &str, value: &Node, map: &Node) -> bool {
    let is_probe = holder.ends_with("Probe");
    match &value.value {
        Value::Text(text) => match (holder, key) {
            ("spec", "dnsPolicy") => text == "ClusterFirst",
            ("spec", "serviceAccount") => map.text_at(&["serviceAccountName"]) == Some(text),
            ("spec", "restartPolicy") => text == "Always",
            ("spec", "schedulerName") => text == "default-scheduler",
            ("spec", "podManagementPolicy") => text == "OrderedReady",
            ("spec", "type") => text == "ClusterIP",
            ("spec", "sessionAffinity") => text == "None",
            ("spec", "internalTrafficPolicy" | "externalTrafficPolicy") => text == "Cluster",
            ("persistentVolumeClaimRetentionPolicy", "whenDeleted" | "whenScaled") => text == "Retain",
            // Only a Deployment can have both.
            ("rollingUpdate", "maxSurge" | "maxUnavailable") => {
                ["maxSurge", "maxUnavailable"].iter().all(|key| map.text_at(&[key]) == Some("25%"))
            }
            ("spec", "volumeMode") => text == "Filesystem",
            ("volumeClaimTemplates", "apiVersion" | "kind") | ("status", "phase") => true,
            ("containers" | "initContainers", "terminationMessagePath") => text == "/dev/termination-log",
            ("containers" | "initContainers", "terminationMessagePolicy") => text == "File",
            ("containers" | "initContainers", "imagePullPolicy") => text == pull_policy(map),
            ("ports", "protocol") => text == "TCP",
            ("httpGet", "scheme") => text == "HTTP",
            ("resourceFieldRef", "divisor") => text == "0",
            ("fieldRef", "apiVersion") => text == "v1",
            ("strategy" | "updateStrategy", "type") => text == "RollingUpdate",
            ("", "type") => text == "Opaque",
            ("env" | "tolerations", "value") | ("volumeMounts", "subPath") | ("hostPath", "type") => text.is_empty(),
            _ => false,
        },
        Value::Int(number) => match key {
            "terminationGracePeriodSeconds" => holder == "spec" && *number == 30,
            "revisionHistoryLimit" => *number == 10,
            "progressDeadlineSeconds" => *number == 600,
            "defaultMode" => *number == 0o644,
            "initialDelaySeconds" => is_probe && *number == 0,
            "timeoutSeconds" | "successThreshold" => is_probe && *number == 1,
            "periodSeconds" => is_probe && *number == 10,
            "failureThreshold" => is_probe && *number == 3,
            _ => false,
        },
        Value::Bool(false) => {
            matches!(key, "hostNetwork" | "hostPID" | "hostIPC" | "stdin" | "tty")
                || (holder, key) == ("volumeMounts", "readOnly")
        }
        Value::Map(entries) => entries.is_empty() && (holder, key) == ("spec", "securityContext"),
        _ => false,
    }
}

fn pull_policy(container: &Node) -> &'static str {
    let name = container.text_at(&["image"]).unwrap_or_default();
    let is_latest = image::tag(name).map_or(!name.contains('@'), |tag| tag == "latest");
    if is_latest { "Always" } else { "IfNotPresent" }
}
