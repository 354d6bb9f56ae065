//! What the API server would reject, or accept and never run, is one error at the user's own text.

use serde_json::Value as Json;

use super::{cluster, object, patched};
use crate::support::{offprint, render, throwaway};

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
    "limits: {hugepages-2Mi: ^2Mi}",
    "limits: {cpu: 1, hugepages-2Mi: ^3Mi}",
    "limits: {requests.example.com/a: ^1}",
    "annotations: {container.apparmor.security.beta.kubernetes.io/be: ^runtime/default}",
    "annotations: {controller.kubernetes.io/pod-deletion-cost: ^high}",
    "feEnvVars: [{name: A, valueFrom: {fieldRef: {fieldPath: ^\"metadata.labels['a b']\"}}}]",
    "feEnvVars: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: ^1Mi}}}]",
    "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: t, labelSelector: {}, matchLabelKeys: [a], mismatchLabelKeys: [^a]}]}}",
    "sidecars: [{name: side, image: a, volumeDevices: [{name: ^fe-log, devicePath: /dev/a}]}]",
    "sidecars: [{name: side, image: a, resizePolicy: [{resourceName: ^gpu, restartPolicy: NotRequired}]}]",
    "sidecars: [{name: side, image: a, securityContext: {procMount: ^Unmasked}}]",
    "sidecars: [{name: side, image: a, securityContext: {seccompProfile: {type: Localhost, localhostProfile: ^/a}}}]",
    "sidecars: [{name: side, image: a, volumeMounts: [{name: fe-log, mountPath: /l, recursiveReadOnly: ^Enabled}]}]",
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
    "service: {type: ^Loadbalancer, loadBalancerSourceRanges: [10.0.0.0/8]}",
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

const POD_PATCH_MISTAKES: &[&str] = &[
    "nodeName: ^Node_1",
    "preemptionPolicy: ^never",
    "os: {name: ^Linux}",
    "readinessGates: [{conditionType: ^a b}]",
    "resources: {requests: {cpu: ^2}, limits: {cpu: 1}}",
    "securityContext: {supplementalGroupsPolicy: ^strict}",
    "hostNetwork: true, securityContext: {sysctls: [{name: ^net.core.somaxconn, value: '1'}]}",
    "dnsConfig: {searches: [^A..b]}",
    "runtimeClassName: ^''",
    "hostUsers: ^false, hostPID: true",
    "schedulingGates: [{name: ^a b}]",
    "resourceClaims: [^{name: gpu}]",
    "resources: {limits: {ephemeral-storage: ^1Gi}}",
    "volumes: [{name: v, nfs: {server: a, path: ^exports}}]",
    "volumes: [{name: v, ^gitRepo: {repository: a}}]",
    "volumes: [{name: v, csi: {driver: ^a/b}}]",
    "volumes: [{name: v, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: ^status.podIP}}]}}]",
    "volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: t, expirationSeconds: ^60}}]}}]",
    "volumes: [{name: v, projected: {sources: [{secret: {name: s, items: [{key: a, path: ^..a}]}}]}}]",
    "containers: [{name: fe, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: ^none, path: a, key: A}}}]}]",
    "dnsConfig: {options: [^{value: '2'}]}",
];

const SPEC_PATCH_MISTAKES: &[(&str, &str)] = &[
    ("StatefulSet/c-fe", "serviceName: ^a.b"),
    ("StatefulSet/c-fe", "selector: {matchExpressions: [{key: ^team, operator: Exists}]}"),
    (
        "StatefulSet/c-fe",
        "template: {metadata: {ownerReferences: [{$patch: replace}, {apiVersion: v1, kind: A, name: a, uid: u}, {apiVersion: v1, kind: B, name: b, uid: ^u}]}}",
    ),
    ("Service/c-fe-service", "externalIPs: [^127.0.0.1]"),
    ("Service/c-fe-service", "ports: [{port: 8030, appProtocol: ^a b}]"),
    ("Service/c-fe-service", "selector: {a: ^b c}"),
    ("Service/c-fe-service", "clusterIP: ^none"),
    ("Service/c-fe-service", "allocateLoadBalancerNodePorts: ^false"),
    ("Service/c-fe-service", "healthCheckNodePort: ^30001"),
    ("Service/c-fe-service", "trafficDistribution: ^Close"),
    ("Service/c-fe-service", "sessionAffinity: ClientIP, sessionAffinityConfig: {clientIP: {timeoutSeconds: ^0}}"),
];

fn with_spec_patch(target: &str, spec: &str) -> String {
    patched("", &format!("- {{target: {target}, patch: {{spec: {{{spec}}}}}}}"))
}

#[test]
fn each_mistake_is_one_error_at_its_own_text() {
    let scaled = |policy| {
        format!(
            "{}  starRocksCnSpec: {{image: a, requests: {{cpu: 1}}, autoScalingPolicy: {{maxReplicas: 3, {policy}}}}}",
            cluster("")
        )
    };
    let inputs = MISTAKES.iter().map(|fe| cluster(fe)).chain(AUTOSCALER_MISTAKES.iter().map(scaled));
    let in_pod = |pod| with_spec_patch("StatefulSet/c-fe", &format!("template: {{spec: {{{pod}}}}}"));
    let inputs = inputs.chain(POD_PATCH_MISTAKES.iter().map(in_pod));
    let inputs = inputs.chain(SPEC_PATCH_MISTAKES.iter().map(|(target, spec)| with_spec_patch(target, spec)));
    let wrong = inputs.filter_map(|marked| {
        let (line, column) =
            marked.lines().zip(1..).find_map(|(text, line)| Some((line, text.find('^')? + 1))).unwrap();
        let input = marked.replace('^', "");
        let report: Json = serde_json::from_str(&offprint(&["check", "--format", "json", "-"], &input).stdout).unwrap();
        let first = report["diagnostics"].as_array().unwrap().iter().find(|it| it["severity"] == "error");
        let first = first.unwrap_or(&Json::Null);
        let is_right = report["errors"] == 1 && first["line"] == line && first["column"] == column;
        (!is_right).then(|| format!("{}\n{}", marked.lines().last().unwrap(), render(input).stderr))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_name_that_would_get_no_pods_is_one_error() {
    let named = |length| {
        cluster("").replace("name: c", &format!("name: {}", "c".repeat(length)))
            + &format!("  starRocksBeSpec: {{image: a, {}}}\n", throwaway("be"))
    };
    assert_eq!(render(named(49)).stderr, "");
    let with_proxy = |length| render(named(length) + "  starRocksFeProxySpec: {}\n").status;
    assert_eq!([46, 47].map(with_proxy), [Some(0), Some(1)]);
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

#[test]
fn hundreds_of_missing_secrets_are_all_named_in_one_warning() {
    let variable = |number| format!("{{name: A{number}, valueFrom: {{secretKeyRef: {{name: s{number}, key: k}}}}}},");
    let input = cluster(&format!("feEnvVars: [{}]", (0..150).map(variable).collect::<String>()));
    let report: Json = serde_json::from_str(offprint(&["check", "--format", "json", "-"], input).success()).unwrap();
    let message = report["diagnostics"][0]["message"].as_str().unwrap();
    assert_eq!((report["warnings"].as_u64(), message.matches("`s").count()), (Some(1), 150));
}

#[test]
fn repeated_addresses_and_pull_secrets_are_joined() {
    let twice = "hostAliases: [{ip: 10.0.0.1, hostnames: [a]}, {ip: 10.0.0.2, hostnames: [b]}, {ip: 10.0.0.1, hostnames: [c]}], imagePullSecrets: [{name: p}, {name: q}, {name: p}]";
    let once = "hostAliases: [{ip: 10.0.0.1, hostnames: [a, c]}, {ip: 10.0.0.2, hostnames: [b]}], imagePullSecrets: [{name: p}, {name: q}]";
    assert_eq!(render(cluster(twice)).success(), render(cluster(once)).success());
}

#[test]
fn a_workload_needs_a_selector() {
    let run = render(with_spec_patch("StatefulSet/c-fe", "selector: {matchLabels: null}"));
    assert!(run.refusal().contains("`spec.selector`"), "{}", run.stderr);
}

#[test]
fn resources_that_the_api_server_takes_are_taken() {
    for fe in [
        "requests: {kubernetes.io/batch-cpu: 500m}, limits: {kubernetes.io/batch-cpu: 1}",
        "limits: {memory: 1Gi, hugepages-2Mi: 1Gi}",
        "feEnvVars: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: '0'}}}]",
        "feEnvVars: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1024Ki}}}]",
    ] {
        assert_eq!(render(cluster(fe)).stderr, "");
    }
}

#[test]
fn a_node_port_is_not_free_if_a_given_service_has_it() {
    let beside = |port: &str| {
        let own = cluster("service: {type: NodePort, ports: [{name: http, nodePort: 30001}]}");
        render(own + &object("Service", "s", &format!("spec: {{type: NodePort, ports: [{{port: 1, {port}}}]}}")))
    };
    assert_eq!(beside("nodePort: 30001").codes(), ["duplicate"]);
    assert_eq!(beside("nodePort: 30001").refusal().matches("<stdin>:").count(), 2);
    assert_eq!(beside("nodePort: 30001, protocol: UDP").codes(), ["starrocks-open-database"]);
}

#[test]
fn a_given_config_map_or_secret_has_the_keys_that_the_api_server_wants() {
    let reader = cluster("configMaps: [{name: a, mountPath: /a}], secrets: [{name: s, mountPath: /s}]");
    for (given, complaint) in [
        (object("ConfigMap", "a", "data: {k: v}\nbinaryData: {k: dg==}"), "has `k` in `data` too"),
        (object("Secret", "s", "type: kubernetes.io/tls\nstringData: {tls.crt: a}"), "lacks the key `tls.key`"),
    ] {
        let run = render(reader.clone() + &given);
        assert!(run.refusal().contains(complaint), "{}", run.stderr);
    }
}

#[test]
fn a_field_behind_a_feature_gate_draws_a_warning() {
    let run =
        render(with_spec_patch("StatefulSet/c-fe", "template: {spec: {volumes: [{name: v, image: {reference: a}}]}}"));
    assert_eq!((run.status, run.codes()), (Some(0), vec!["feature-gate"]));
}

#[test]
fn an_indexed_job_in_a_cron_job_needs_its_count() {
    let with = |more: &str| {
        let pod = "template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}";
        let spec =
            format!("spec: {{schedule: '@daily', jobTemplate: {{spec: {{completionMode: Indexed, {pod}, {more}}}}}}}");
        render(object("scheduler.arangodb.com/v1beta1 ArangoSchedulerCronJob", "c", &spec))
    };
    assert!(with("").refusal().contains("needs `completions`"));
    assert_eq!(with("completions: 2").status, Some(0));
}
