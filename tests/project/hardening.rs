//! What `harden` prints. `tests/running/` has it on real pods.

use serde_json::{Value as Json, json};

use super::policy::template;
use super::under;
use crate::support::{Run, edited, fixture, starter, title};

const ALL: &str = "harden: [pod-security, disruption-budgets, network-policies, monitors]\napiVersions: [v1, monitoring.coreos.com/v1]";

fn of_kind(run: &Run, kind: &str) -> Vec<Json> {
    run.objects().into_iter().filter(|it| it["kind"] == kind).collect()
}

fn selects(selector: &Json, labels: &Json) -> bool {
    let listed =
        |it: &Json| it["values"].as_array().is_none_or(|all| all.contains(&labels[it["key"].as_str().unwrap()]));
    let mut expressions = selector["matchExpressions"].as_array().into_iter().flatten();
    selector["matchLabels"].as_object().into_iter().flatten().all(|(key, value)| labels[key] == *value)
        && expressions.all(|it| labels[it["key"].as_str().unwrap()].is_string() && listed(it))
}

fn hardened_starter(system: &str) -> Run {
    let settings = if system == "ytsaurus" { ALL.replace("pod-security, ", "") } else { ALL.to_owned() };
    under(&format!("{settings}\nimage: {{offprint: 'offprint:1'}}"), &starter(system))
}

#[test]
fn each_server_has_one_budget_and_one_policy_which_lets_its_cluster_and_its_jobs_in() {
    for system in crate::support::systems() {
        let run = hardened_starter(&system);
        let (objects, budgets, policies) =
            (run.objects(), of_kind(&run, "PodDisruptionBudget"), of_kind(&run, "NetworkPolicy"));
        for object in &objects {
            let Some(labels) = template(object).map(|it| &it["metadata"]["labels"]) else { continue };
            let is_server = matches!(object["kind"].as_str(), Some("StatefulSet" | "Deployment"));
            let selecting = |all: &[Json], key: &str| all.iter().filter(|it| selects(&it["spec"][key], labels)).count();
            let found = (selecting(&budgets, "selector"), selecting(&policies, "podSelector"));
            assert_eq!(found, if is_server { (1, 1) } else { (0, 0) }, "{}", title(object));
            // The schema's Job talks only to PostgreSQL.
            for policy in policies.iter().filter(|_| !title(object).starts_with("Job/ds-schema")) {
                let peers = policy["spec"]["ingress"][0]["from"].as_array().unwrap();
                assert!(
                    peers.iter().any(|it| selects(&it["podSelector"], labels)),
                    "{} to {}",
                    title(object),
                    title(policy)
                );
            }
        }
    }
}

#[test]
fn only_the_ports_for_clients_and_metrics_are_open_to_all() {
    for (system, name, ports) in [
        ("starrocks", "starrocks-fe", json!([8030, 9030])),
        ("starrocks", "starrocks-be", json!([9060, 8040])),
        ("elasticsearch", "elasticsearch", json!([60000, 60001])),
        ("dolphinscheduler", "ds-api", json!([12345])),
        ("dolphinscheduler", "ds-worker", json!([1235])),
        ("arangodb", "graph-coordinator", json!(["server"])),
        ("arangodb", "graph-agent", json!([])),
        ("ytsaurus", "hp", json!([80, 10016])),
        ("ytsaurus", "ms", json!([10010])),
    ] {
        let policy = hardened_starter(system).object(&format!("NetworkPolicy/{name}"));
        let open = policy["spec"]["ingress"][1]["ports"].as_array().into_iter().flatten().map(|it| it["port"].clone());
        assert_eq!(Json::from_iter(open), ports, "{name}");
    }
}

#[test]
fn a_monitor_finds_the_port_that_the_conf_file_sets() {
    let spec = edited(&starter("starrocks"), "http_port = 8030", "http_port = 8031");
    let run = under(ALL, &spec);
    let (monitor, service) =
        (run.object("ServiceMonitor/starrocks-fe-metrics"), run.object("Service/starrocks-fe-metrics"));
    assert!(selects(&monitor["spec"]["selector"], &service["metadata"]["labels"]));
    assert_eq!(
        monitor["spec"]["endpoints"],
        json!([{"path": "/metrics", "port": service["spec"]["ports"][0]["name"]}])
    );
    assert_eq!(service["spec"]["ports"][0]["targetPort"], 8031);
    assert!(under("harden: [monitors]\napiVersions: [v1]", &spec).codes().contains(&"not-monitored"));
    assert!(under(ALL, &starter("arangodb")).stderr.contains("set `spec.metrics.enabled: true`"));
}

#[test]
fn a_budget_of_your_own_stands() {
    let own = "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: own},
        spec: {minAvailable: 3, selector: {matchLabels: {app.kubernetes.io/component: fe}}}}";
    let budgets = of_kind(&under(ALL, &(fixture("starrocks/minimal") + own)), "PodDisruptionBudget");
    assert_eq!(Vec::from_iter(budgets.iter().map(title)), ["PodDisruptionBudget/demo-be", "PodDisruptionBudget/own"]);
}

#[test]
fn what_cannot_be_restricted_is_named_and_can_be_left_out() {
    let run = under(ALL, &starter("ytsaurus"));
    assert!(
        run.refusal().contains("StatefulSet `end` cannot pass Pod Security's `restricted`: the pod has a privileged")
    );
    let on_node = edited(&fixture("starrocks/minimal"), "storageSize: 1Ti", "hostPath: {path: /data}");
    assert!(under(ALL, &on_node).refusal().contains("StatefulSet `demo-be` cannot pass"));
    let left_out =
        edited(&on_node, "metadata:\n", "metadata:\n  annotations: {offprint.dev/skip-hardening: pod-security}\n");
    under(ALL, &left_out).object("NetworkPolicy/demo-be");
}

#[test]
fn openshift_chooses_the_user_itself() {
    let user = |apis: &str| {
        let run = under(&format!("harden: [pod-security]\napiVersions: [{apis}]"), &fixture("starrocks/minimal"));
        run.object("StatefulSet/demo-fe")["spec"]["template"]["spec"]["securityContext"]["runAsUser"].take()
    };
    assert_eq!((user("v1"), user("security.openshift.io/v1")), (json!(1000), Json::Null));
}

#[test]
#[ignore = "needs a control plane"]
fn kubernetes_finds_every_pod_restricted_and_takes_every_object() {
    use crate::support::kubectl;
    kubectl(&["create", "namespace", "hardened"], "").success();
    kubectl(&["label", "namespace", "hardened", "pod-security.kubernetes.io/warn=restricted"], "").success();
    for system in ["starrocks", "elasticsearch", "dolphinscheduler", "arangodb"] {
        // Another test's Service may hold the port.
        let input = starter(system).replace("node_port: 30345", "node_port: 30347");
        let warnings = |harden: &str| {
            let settings = format!(
                "namespace: hardened\napiVersions: [v1]\nimage: {{offprint: 'offprint:1'}}\nharden: [{harden}]"
            );
            let run =
                kubectl(&["apply", "--server-side", "--dry-run=server", "-f", "-"], under(&settings, &input).success());
            run.success();
            run.stderr
        };
        assert!(warnings("").contains("would violate PodSecurity"), "{system}");
        assert!(!warnings("pod-security, disruption-budgets, network-policies").contains("PodSecurity"), "{system}");
    }
}
