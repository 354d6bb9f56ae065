//! What the API server would reject, or accept and never run, is one error at the user's own text.

use serde_json::Value as Json;

use super::{cluster, object};
use crate::support::{offprint, render};

/// Each has one mistake, which starts at the `^`.
const MISTAKES: &[&str] = &[
    "podLabels: {team: ^a b}",
    "podLabels: {app.kubernetes.io/component: ^other}",
    "annotations: {offprint.dev/patches: ^x}",
    "nodeSelector: {'a b': ^c}",
    "serviceAccount: ^Not_A_Name",
    "podManagementPolicy: ^parallel",
    "terminationGracePeriodSeconds: ^-1",
    "requests: {memory: ^2048Mi}, limits: {memory: 1Gi}",
    "requests: {storage: ^1Gi}",
    "requests: {nvidia.com/gpu: ^1}",
    "claims: [{name: ^gpu}]",
    "updateStrategy: {rollingUpdate: {maxUnavailable: ^0}}",
    "updateStrategy: {rollingUpdate: {maxUnavailable: ^'2'}}",
    "updateStrategy: {type: OnDelete, ^rollingUpdate: {partition: 1}}",
    "capabilities: {add: [^CAP_SYS_ADMIN]}",
    "sysctls: [{name: ^Net.Core, value: '1'}]",
    "hostAliases: [{ip: ^10.0.0, hostnames: [a]}]",
    "tolerations: [{key: a, operator: Exists, value: ^b}]",
    "tolerations: [{key: a, effect: NoSchedule}, {key: b, effect: ^NoExec}]",
    "affinity: {podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: ^0, podAffinityTerm: {topologyKey: a}}]}}",
    "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [^{key: a, operator: In}]}]}}}",
    "topologySpreadConstraints: [{maxSkew: ^0, topologyKey: a, whenUnsatisfiable: ScheduleAnyway}]",
    "lifecycle: {preStop: {sleep: {seconds: ^121}}}",
    "feEnvVars: [{name: A, value: b, ^valueFrom: {fieldRef: {fieldPath: metadata.name}}}]",
    "feEnvVars: [{name: A, valueFrom: {fieldRef: {fieldPath: ^status.podIp}}}]",
    "feEnvVars: [{name: ^A, value: a}, {name: A, value: $(A)b}]",
    "sidecars: [{name: ^fe, image: a}]",
    "sidecars: [^{name: side}]",
    "sidecars: [{name: side, image: ^Repo/Image}]",
    "sidecars: [{name: side, image: a, volumeMounts: [{name: ^fe-logs, mountPath: /l}]}]",
    "sidecars: [{name: side, image: a, ports: [{containerPort: ^70000}]}]",
    "sidecars: [{name: side, image: a, ^readinessProbe: {periodSeconds: 3}}]",
    "sidecars: [{name: side, image: a, livenessProbe: {tcpSocket: {port: ^metrics}}}]",
    "initContainers: [{name: i, image: a, ^startupProbe: {exec: {command: [a]}}}]",
    "storageVolumes: [{name: ^Data, mountPath: /d, storageSize: 1Gi}]",
    "storageVolumes: [{name: d, mountPath: /d, storageSize: 1Gi, subPath: ^../up}]",
    "storageVolumes: [{name: d, mountPath: /d, storageSize: 1Gi, storageClassName: ^Fast}]",
    "storageVolumes: [{name: d, mountPath: /d, storageSize: 1Gi}, {name: ^d, mountPath: /e, storageSize: 1Gi}]",
    "storageVolumes: [{name: d, mountPath: /d, storageSize: 1Gi}, {name: e, mountPath: ^/d, storageSize: 1Gi}]",
    "storageVolumes: [{name: d, mountPath: /d, hostPath: {path: /mnt, type: ^Folder}}]",
    "service: {type: ^Loadbalancer}",
    "service: {ports: [{name: query, nodePort: ^30001}]}",
    "service: {ports: [{name: query, port: ^8030}]}",
    "service: {type: NodePort, ports: [{name: http, nodePort: 30001}, {name: query, nodePort: ^30001}]}",
    "service: {^loadBalancerSourceRanges: [10.0.0.0/8]}",
    "service: {type: LoadBalancer, loadBalancerSourceRanges: [^10.0.0.1]}",
];

const AUTOSCALER_MISTAKES: &[&str] = &[
    "minReplicas: ^0",
    "hpaPolicy: {metrics: [^{type: Resource}]}",
    "hpaPolicy: {metrics: [{type: Resource, resource: {name: cpu, ^target: {type: Utilization}}}]}",
    "hpaPolicy: {metrics: [{type: Pods, pods: {metric: {name: q}, target: {type: AverageValue, averageValue: ^0}}}]}",
    "hpaPolicy: {behavior: {scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: ^3600}]}}}",
];

#[test]
fn each_mistake_is_one_error_at_its_own_text() {
    let scaled = |policy| {
        format!(
            "{}  starRocksCnSpec: {{image: a, requests: {{cpu: 1}}, autoScalingPolicy: {{maxReplicas: 3, {policy}}}}}",
            cluster("")
        )
    };
    let inputs = MISTAKES.iter().map(|fe| cluster(fe)).chain(AUTOSCALER_MISTAKES.iter().map(scaled));
    let wrong = inputs.filter_map(|marked| {
        let (line, column) =
            marked.lines().zip(1..).find_map(|(text, line)| Some((line, text.find('^')? + 1))).unwrap();
        let input = marked.replace('^', "");
        let report: Json = serde_json::from_str(&offprint(&["check", "--format", "json", "-"], &input).stdout).unwrap();
        let first = &report["diagnostics"][0];
        let is_right = report["errors"] == 1 && first["line"] == line && first["column"] == column;
        (!is_right).then(|| format!("{}\n{}", marked.lines().last().unwrap(), render(input).stderr))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_name_that_would_get_no_pods_is_one_error() {
    let named = |length| {
        cluster("").replace("name: c", &format!("name: {}", "c".repeat(length))) + "  starRocksBeSpec: {image: a}\n"
    };
    assert_eq!(render(named(49)).stderr, "");
    for length in [50, 70] {
        let run = render(named(length));
        assert!(run.refusal().contains("<stdin>:4:9") && run.stderr.contains("52"), "{}", run.stderr);
        assert_eq!(run.codes(), ["invalid-name"]);
    }
}

#[test]
fn two_objects_of_one_name_are_an_error_that_names_both() {
    for input in [cluster("") + "---\n" + &cluster(""), cluster("") + &object("Service", "c-fe-search", "")] {
        let run = render(input);
        assert_eq!(run.codes(), ["duplicate-object"]);
        assert_eq!(run.refusal().matches("<stdin>:").count(), 2);
    }
}
