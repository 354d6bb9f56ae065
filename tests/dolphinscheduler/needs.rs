//! What 3.2 and MySQL need: offprint prints what it can, and warns of the rest.

use serde_json::{Value as Json, json};

use super::{cluster, container, with_envs};
use crate::support::{Run, render};

const ALERTS: &str = "Deployment/ds-alert-deployment";

fn on_mysql(text: &str) -> String {
    text.replace("jdbc:postgresql://db:5432", "jdbc:mysql://db:3306")
}

/// The variables that follow the password, which is the last of the operator's.
fn added(run: &Run, workload: &str) -> Json {
    let all = container(&run.object(workload))["env"].as_array().unwrap().clone();
    all.into_iter().skip_while(|it| it["name"] != "SPRING_DATASOURCE_PASSWORD").skip(1).collect()
}

#[test]
fn from_3_2_the_alert_server_joins_the_registry_under_its_services_name() {
    let hostname = |run: &Run| run.object(ALERTS)["spec"]["template"]["spec"]["hostname"].clone();
    for version in ["3.2.0", "3.10.1", "latest"] {
        let run = render(cluster().replace("3.1.9", version));
        assert_eq!(run.codes(), ["dolphinscheduler-files-class"]);
        assert_eq!(hostname(&run), "ds-alert-service");
        let expected = json!([
            {"name": "REGISTRY_ZOOKEEPER_CONNECT_STRING", "value": "zk:2181"},
            {"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}},
            {"name": "ALERT_ALERT_SERVER_ADDRESS", "value": "$(POD_IP):50052"},
        ]);
        assert_eq!(added(&run, ALERTS), expected);
    }
    let old = render(cluster());
    assert_eq!((hostname(&old), added(&old, ALERTS)), (Json::Null, json!([])));
}

#[test]
fn alert_variables_in_envs_are_kept_as_they_are() {
    let text = cluster().replace("3.1.9", "3.2.2");
    let mut entries = [
        "- {name: REGISTRY_ZOOKEEPER_CONNECT_STRING, value: 'zk:2181'}",
        "- {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}",
        "- {name: ALERT_ALERT_SERVER_ADDRESS, value: '$(POD_IP):50052'}",
    ];
    for count in 1..=3 {
        assert_eq!(render(with_envs(&text, "DSAlert", &entries[..count])).success(), render(&text).success());
    }
    entries.reverse();
    assert!(render(with_envs(&text, "DSAlert", &entries)).codes().contains(&"dolphinscheduler-alert-address"));
}

#[test]
fn the_alert_server_gets_the_masters_whole_registry() {
    let text = cluster().replace("3.1.9", "3.2.2");
    let entries = ["- {name: REGISTRY_ZOOKEEPER_NAMESPACE, value: second}", "- {name: TZ, value: UTC}"];
    let variables = added(&render(with_envs(&text, "DSMaster", &entries)), ALERTS);
    assert_eq!(variables[1], json!({"name": "REGISTRY_ZOOKEEPER_NAMESPACE", "value": "second"}));
    assert_eq!(variables[2]["name"], "POD_IP");

    let refers = render(with_envs(&text, "DSMaster", &["- {name: REGISTRY_ZOOKEEPER_NAMESPACE, value: $(TEAM)}"]));
    assert!(refers.codes().contains(&"dolphinscheduler-no-registry"), "{}", refers.stderr);
}

#[test]
fn mysql_gets_the_variable_of_its_release_in_each_server_that_connects() {
    for (version, name, of_workers) in [("3.1.9", "DATABASE", true), ("3.2.2", "SPRING_PROFILES_ACTIVE", false)] {
        let text = on_mysql(&cluster()).replace("3.1.9", version);
        let run = render(&text);
        let has =
            |workload| added(&run, workload).as_array().unwrap().contains(&json!({"name": name, "value": "mysql"}));
        assert!(has("StatefulSet/ds-master") && has("Deployment/ds-api-deployment") && has(ALERTS));
        assert_eq!(has("StatefulSet/ds-worker"), of_workers);
        assert!(!run.codes().contains(&"dolphinscheduler-mysql-profile"));

        let set_to = |value| render(with_envs(&text, "DSMaster", &[&format!("- {{name: {name}, value: {value}}}")]));
        assert_eq!(set_to("mysql").success(), run.success());
        assert!(set_to("postgresql").codes().contains(&"dolphinscheduler-mysql-profile"));
    }
}

#[test]
fn only_apaches_images_are_known_to_lack_the_driver() {
    let count =
        |text: &str| render(text).codes().iter().filter(|code| **code == "dolphinscheduler-mysql-driver").count();
    let stock = on_mysql(&cluster());
    assert_eq!(count(&stock), 5);
    let own = stock.replace("spec:\n", "spec:\n  repository: example.com/ds\n").replace("apache/", "example.com/");
    assert_eq!(count(&own), 0);
}

#[test]
fn a_server_needs_zookeeper_unless_it_has_another_registry() {
    let text = cluster().replacen("  zookeeper_connect: zk:2181\n", "", 1);
    let run = render(&text);
    assert_eq!(run.codes(), ["dolphinscheduler-no-registry"]);
    assert!(run.stderr.contains("add `zookeeper_connect: \"zk:2181\"`"), "{}", run.stderr);
    assert_eq!(render(with_envs(&text, "DSMaster", &["- {name: REGISTRY_TYPE, value: jdbc}"])).stderr, "");
}

#[test]
fn the_password_annotation_is_missed_only_where_another_kind_has_it() {
    let annotation = "    offprint.dev/password-secret: database\n";
    assert_eq!(render(cluster().replacen(annotation, "", 1)).codes(), ["dolphinscheduler-no-password"]);
    assert_eq!(render(cluster().replace(annotation, "")).stderr, "");
}
