//! What each setting changes, and what it leaves alone.

use serde_json::{Value as Json, json};

use super::{cluster, container, edited_in, with_envs};
use crate::support::{Run, edited, offprint, render, title};

fn schema_job(run: &Run) -> Json {
    run.objects().into_iter().find(|object| object["kind"] == "Job").unwrap()
}

#[test]
fn the_autoscaler_takes_the_count_of_the_workers_alone() {
    let scaled = render(cluster());
    assert_eq!(scaled.object("StatefulSet/ds-worker")["spec"].get("replicas"), None);
    assert_eq!(scaled.object("StatefulSet/ds-master")["spec"]["replicas"], 2);

    let fixed = render(edited(&cluster(), "  hpa:", "  # hpa:"));
    assert_eq!(fixed.object("StatefulSet/ds-worker")["spec"]["replicas"], 3);
    assert_eq!(fixed.restarts_since(&scaled), [""; 0]);
    assert_eq!(render(edited_in(&cluster(), "DSWorker", "spec:\n", "spec:\n  replicas: 5\n")).codes(), ["no-effect"]);
}

#[test]
fn a_measured_resource_must_be_requested() {
    let run = render(edited(&cluster(), ", memory: 4Gi", ""));
    assert_eq!(run.codes(), ["autoscaler-without-request"]);
    assert!(run.stderr.contains("`memory`"), "{}", run.stderr);
}

#[test]
fn an_autoscaler_is_refused_if_the_workers_stay_with_the_operator() {
    let run = offprint(&["render", "--pass", "DSWorker", "-"], cluster());
    assert!(run.refusal().contains("--pass DSWorker"), "{}", run.stderr);
}

#[test]
fn the_schema_job_runs_again_for_a_new_version_and_not_for_more_masters() {
    let name = |text: String| title(&schema_job(&render(text)));
    assert_ne!(name(cluster()), name(cluster().replace("3.1.9", "3.1.10")));
    assert_eq!(name(cluster()), name(edited(&cluster(), "  replicas: 2", "  replicas: 3")));
}

#[test]
fn envs_replace_a_built_in_variable_in_their_own_place() {
    let entries =
        ["- {name: DATABASE, value: h2}", "- {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}"];
    let run = render(with_envs(&cluster(), "DSMaster", &entries));
    assert_eq!(run.stderr, "");
    let job = schema_job(&run);
    let names: Vec<&str> =
        container(&job)["env"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect();
    assert_eq!(names[0], "REGISTRY_ZOOKEEPER_CONNECT_STRING");
    assert_eq!(names[5..], ["DATABASE", "POD_NAME"]);
}

#[test]
fn the_probe_annotation_restarts_its_own_server_only() {
    let annotated = "  annotations:\n    offprint.dev/readiness-probe: \"false\"\n";
    let run = render(edited_in(&cluster(), "DSMaster", "  annotations:\n", annotated));
    assert_eq!(container(&run.object("StatefulSet/ds-master")).get("readinessProbe"), None);
    assert_eq!(run.restarts_since(&render(cluster())), ["StatefulSet/ds-master"]);
}

#[test]
fn a_new_password_restarts_those_that_read_its_key() {
    let text = edited(&cluster(), "{password: tr0ub4dor}", "{password: tr0ub4dor, api: first}");
    let text = edited_in(&text, "DSApi", "secret: database", "secret: database/api");
    let run = render(edited(&text, "api: first", "api: second"));
    assert_eq!(run.restarts_since(&render(&text)), ["Deployment/ds-api-deployment"]);
    let variable = container(&run.object("Deployment/ds-api-deployment"))["env"][4].clone();
    assert_eq!(variable["valueFrom"], json!({"secretKeyRef": {"name": "database", "key": "api"}}));
}

#[test]
fn a_key_that_the_secret_lacks_is_refused_at_the_annotation() {
    let run = render(edited_in(&cluster(), "DSApi", "secret: database", "secret: database/api"));
    assert!(run.refusal().contains("offprint.dev/password-secret: database/api"), "{}", run.stderr);
}

#[test]
fn a_claim_for_one_node_draws_a_warning_only_if_it_is_shared() {
    let claim = |mode: &str| {
        format!(
            "---\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {{name: logs}}\nspec: {{accessModes: [{mode}]}}\n"
        )
    };
    assert_eq!(render(cluster() + &claim("ReadWriteOnce")).codes(), ["dolphinscheduler-claim-mode"]);
    assert_eq!(render(cluster() + &claim("ReadWriteMany")).stderr, "");

    let alone = edited(&cluster(), "min_replicas: 2, max_replicas: 9", "min_replicas: 1, max_replicas: 1");
    assert_eq!(render(alone.clone() + &claim("ReadWriteOnce")).stderr, "");
    let with_master = edited(&alone, "  replicas: 2\n", "  replicas: 1\n  log_pvc_name: logs\n");
    assert_eq!(render(with_master + &claim("ReadWriteOnce")).codes(), ["dolphinscheduler-claim-mode"]);
}

#[test]
fn each_namespace_is_a_cluster_of_its_own() {
    let moved = cluster().replace("metadata:\n", "metadata:\n  namespace: other\n");
    let moved = edited(&moved, "{name: database}", "{name: database, namespace: other}");
    let run = render(format!("{}---\n{moved}", cluster().replace("30346", "30347")));
    assert_eq!((run.objects().len(), run.stderr.as_str()), (2 * render(cluster()).objects().len(), ""));
}

#[test]
fn the_output_renders_to_itself() {
    let first = render(cluster());
    assert_eq!(render(first.success()).success(), first.success());
}

#[test]
fn the_role_can_list_and_is_kept_under_an_account_of_the_users_own() {
    let given = |version: &str, kind: &str, name: &str| {
        render(format!("{}---\n{{apiVersion: {version}, kind: {kind}, metadata: {{name: {name}}}}}\n", cluster()))
    };
    let run = given("v1", "ServiceAccount", "ds-service-account");
    assert_eq!(run.object("Role/ds-role")["rules"][0]["verbs"], json!(["get", "list", "watch"]));
    assert_eq!(run.object("RoleBinding/ds-role")["subjects"][0]["name"], "ds-service-account");
    assert_eq!(given("rbac.authorization.k8s.io/v1", "Role", "ds-role").object("Role/ds-role").get("rules"), None);
}

#[test]
fn the_servers_in_the_registry_are_told_to_stop() {
    let hooked = |text: String| -> Vec<String> {
        let has_hook = |it: &Json| container(it)["lifecycle"]["preStop"]["exec"]["command"][2].is_string();
        render(text).objects().into_iter().filter(has_hook).map(|it| title(&it)).collect()
    };
    let all = [
        "Deployment/ds-alert-deployment",
        "Deployment/ds-api-deployment",
        "StatefulSet/ds-master",
        "StatefulSet/ds-worker",
    ];
    assert_eq!(hooked(cluster()), all[2..]);
    assert_eq!(hooked(cluster().replace("3.1.9", "3.2.2")), all);
}
