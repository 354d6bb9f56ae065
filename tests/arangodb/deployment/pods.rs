//! The operator's rules for a member's pod.

use serde_json::json;

use super::{deployment, named, of_image, options, pod, with};
use crate::support::{offprint, render};

#[test]
fn the_image_gives_the_version_and_the_edition() {
    for (image, annotations, expected) in [
        ("arangodb:3.12.4", "", "3.12.4 false"),
        ("arangodb:3.12.5", "", "3.12.5 true"),
        ("example.com:5000/arangodb-enterprise:3.11-ubi@sha256:ab", "", "3.11.0 true"),
        ("example.com/enterprise/arangodb:3.11.1", "", "3.11.1 false"),
        ("arangodb:enterprise", "", "3.12.0 false"),
        ("arangodb:3.11.1", "offprint.dev/arangodb-version: 3.12.6", "3.12.6 true"),
        ("arangodb:3.12.6", "offprint.dev/arangodb-edition: community", "3.12.6 false"),
    ] {
        let pod = pod(&render(deployment(annotations, &format!("mode: Single\n  image: {image}"))), "single");
        let value = |name| named(&pod["containers"][0]["env"], &format!("ARANGODB_OVERRIDE_{name}"))["value"].clone();
        let found = [value("VERSION"), value("ENTERPRISE")].map(|it| it.as_str().unwrap().to_owned());
        assert_eq!(found.join(" "), expected, "{image}");
    }
    assert_eq!(render(deployment("", "mode: Single")).codes(), ["arangodb-default-image"]);
}

#[test]
fn options_follow_the_version() {
    let spec = "metrics: {enabled: true}\n  license: {secretName: l}\n  upgrade: {autoUpgrade: true}";
    for (version, is_online, metrics, has_variable, is_early) in [
        ("3.5.7", false, "metrics", true, false),
        ("3.6.0", true, "metrics", true, false),
        ("3.8.0", true, "metrics/v2", true, false),
        ("3.9.0", true, "metrics/v2", false, false),
        ("3.10.0", true, "metrics/v2", false, true),
    ] {
        let run = of_image(&format!("arangodb/enterprise:{version}"), spec);
        let (coordinator, dbserver) = (pod(&run, "coordinator"), pod(&run, "dbserver"));
        assert_eq!(named(&coordinator["initContainers"], "upgrade").is_null(), is_online, "{version}");
        assert_eq!(coordinator["containers"][0]["args"][0] == "--cluster.upgrade=online", is_online, "{version}");
        let endpoint = format!("--arangodb.endpoint=https://localhost:8529/_admin/{metrics}");
        assert_eq!(options(&dbserver["containers"][1], "--arangodb.endpoint"), [endpoint]);
        let server = &dbserver["containers"][0];
        assert_eq!(server["env"][0]["name"] == "ARANGO_LICENSE_KEY", has_variable, "{version}");
        assert_eq!(run.success().contains("name: db-license-"), !has_variable, "{version}");
        assert_eq!(options(server, "--server.early").len(), usize::from(is_early), "{version}");
        assert_eq!(server["startupProbe"]["failureThreshold"], if is_early { i32::MAX } else { 4320 });
    }
}

#[test]
fn an_address_follows_the_method_and_keeps_port_8529() {
    for (method, host) in [
        ("headless", "db-agent-00000000.db-int.default.svc.corp"),
        ("dns", "db-agent-00000000.default.svc.corp"),
        ("headless-dns", "db-agent-00000000.default.svc.corp"),
        ("short-dns", "db-agent-00000000"),
    ] {
        let run =
            with(&format!("communicationMethod: {method}\n  ClusterDomain: corp\n  agents: {{count: 1, port: 9}}"));
        let expected = [format!("--cluster.agency-endpoint=ssl://{host}:8529")];
        assert_eq!(options(&pod(&run, "dbserver")["containers"][0], "--cluster.agency"), expected);
        let service = run.object("Service/db-agent-00000000");
        assert_eq!(service["spec"]["clusterIP"] == "None", method == "headless-dns");
    }
}

#[test]
fn the_command_is_numactl_the_program_sorted_options_and_then_the_users() {
    let run = with(
        "mode: Single
  disableIPv6: true
  auth: {jwtSecretName: None}
  features: {foxx.queues: false}
  upgrade: {autoUpgrade: true, debugLog: true}
  single:
    numactl: {enabled: true, args: [--interleave=all]}
    entrypoint: /bin/arangod
    port: 9000
    internalPort: 9001
    internalPortProtocol: https
    args: [--z=1, --a=2]
    upgradeMode: manual
    manualUpgradeMode: optional-replace",
    );
    let expected = "/usr/bin/numactl --interleave=all /bin/arangod --database.directory=/data --foxx.queues=false \
        --log.level=INFO --log.output=+ --server.authentication=false --server.endpoint=ssl://0.0.0.0:9000 \
        --server.endpoint=ssl://127.0.0.1:9001 --server.statistics=true --server.storage-engine=rocksdb \
        --ssl.ecdh-curve= --ssl.keyfile=/secrets/tls/tls.keyfile --z=1 --a=2";
    let pod = pod(&run, "single");
    assert_eq!(options(&pod["containers"][0], "").join(" "), expected);
    let more = "--database.auto-upgrade=true --log.level=all=debug";
    assert_eq!(options(named(&pod["initContainers"], "upgrade"), "").join(" "), format!("{expected} {more}"));
}

#[test]
fn limits_reach_the_server_and_raise_the_built_in_init_containers() {
    let run = with(
        "lifecycle: {resources: {requests: {cpu: 3}, limits: {cpu: 3, memory: 1Mi}}}
  agents:
    memoryReservation: 90
    resources: {limits: {cpu: 1001m, memory: 1001}, requests: {cpu: 50m, ephemeral-storage: 1Gi, storage: 1Gi}}
    initContainers: {containers: [{name: mine, image: busybox}]}",
    );
    let pod = pod(&run, "agent");
    let told =
        |name| named(&pod["containers"][0]["env"], &format!("ARANGODB_OVERRIDE_DETECTED_{name}"))["value"].clone();
    assert_eq!([told("TOTAL_MEMORY"), told("NUMBER_OF_CORES")], ["500", "2"]);
    let of = |name| named(&pod["initContainers"], name)["resources"].clone();
    let tools = json!({"limits": {"cpu": "3", "memory": "1Mi"}, "requests": {"cpu": "3", "ephemeral-storage": "1Gi"}});
    assert_eq!([of("wait-alone"), of("init-lifecycle"), of("mine")], [tools.clone(), tools, json!(null)]);
    let requests = json!({"cpu": "100m", "ephemeral-storage": "1Gi", "memory": "50Mi"});
    assert_eq!(of("uuid"), json!({"limits": {"cpu": "1001m", "memory": "50Mi"}, "requests": requests}));
}

#[test]
fn the_architecture_joins_each_term_and_a_toleration_replaces_its_like() {
    let run = with(
        "architecture: [arm64, amd64]
  coordinators:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}, {}]
    tolerations:
    - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 7}
    - {key: node.kubernetes.io/not-ready, operator: Exists}",
    );
    let pod = pod(&run, "coordinator");
    let arm = json!({"key": "kubernetes.io/arch", "operator": "In", "values": ["arm64"]});
    assert_eq!(
        pod["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"],
        json!([{"matchExpressions": [arm, {"key": "a", "operator": "Exists"}]}, {"matchExpressions": [arm]}])
    );
    let seconds = pod["tolerations"].as_array().unwrap().iter().map(|it| it["tolerationSeconds"].as_i64());
    assert_eq!(Vec::from_iter(seconds), [Some(15), Some(7), Some(15), None, None]);
}

#[test]
fn a_volume_can_name_its_member() {
    let path = "/${DEPLOYMENT_NAMESPACE}/${DEPLOYMENT_NAME}/${ROLE}/${ROLE_ABBR}-${MEMBER_ID}/${OTHER}";
    let run = with(&format!("dbservers: {{volumes: [{{name: own, hostPath: {{path: '{path}'}}}}]}}"));
    let pod = pod(&run, "dbserver");
    assert_eq!(named(&pod["volumes"], "own")["hostPath"]["path"], "/default/db/dbserver/prmr-00000000/${OTHER}");
}

#[test]
fn the_older_spelling_of_a_probes_switch_wins() {
    let probes =
        "{ReadinessProbeDisabled: false, readinessProbeDisabled: true, readinessProbeSpec: {periodSeconds: 3}}";
    let pod = pod(&with(&format!("agents: {{probes: {probes}}}")), "agent");
    let probe = &pod["containers"][0]["readinessProbe"];
    assert_eq!([&probe["initialDelaySeconds"], &probe["periodSeconds"]], [15, 3]);
}

#[test]
fn the_operators_image_can_be_replaced() {
    let input = deployment("", "image: arangodb:3.12.4");
    let listed = offprint(&["images", "-", "--image", "operator=example.com/tools:1"], input);
    assert_eq!(listed.success(), "arangodb:3.12.4\nexample.com/tools:1\n");
}
