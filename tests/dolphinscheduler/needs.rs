//! The warnings for 3.2 and MySQL: following each hint to the letter must end it.

use super::{cluster, with_envs};
use crate::support::render;

fn on_mysql(text: &str) -> String {
    text.replace("jdbc:postgresql://db:5432", "jdbc:mysql://db:3306")
}

/// The `envs` entries that the hints offer.
fn entries(stderr: &str) -> Vec<&str> {
    stderr.split('`').filter(|quote| quote.starts_with("- {name: ")).collect()
}

#[test]
fn from_3_2_the_alert_server_is_told_what_to_add() {
    for version in ["3.2.0", "3.10.1", "latest"] {
        let text = cluster().replace("3.1.9", version);
        let run = render(&text);
        assert_eq!(run.codes(), ["dolphinscheduler-alert-address", "dolphinscheduler-no-registry"]);
        let entries = entries(&run.stderr);
        assert!(entries.contains(&r#"- {name: REGISTRY_ZOOKEEPER_CONNECT_STRING, value: "zk:2181"}"#), "{entries:?}");
        assert_eq!(render(with_envs(&text, "DSAlert", &entries)).stderr, "");

        let reversed: Vec<&str> = entries.iter().rev().copied().collect();
        assert_eq!(render(with_envs(&text, "DSAlert", &reversed)).codes(), ["dolphinscheduler-alert-address"]);
    }
}

#[test]
fn mysql_needs_the_variable_of_its_release_in_each_server_that_connects() {
    let allowed = "  annotations:\n    offprint.dev/allow: dolphinscheduler-mysql-driver,dolphinscheduler-alert-address,dolphinscheduler-no-registry\n";
    for (version, entry, kinds) in [
        ("3.1.9", "- {name: DATABASE, value: mysql}", &["DSMaster", "DSWorker", "DSApi", "DSAlert"][..]),
        ("3.2.2", "- {name: SPRING_PROFILES_ACTIVE, value: mysql}", &["DSMaster", "DSApi", "DSAlert"]),
    ] {
        let text = on_mysql(&cluster()).replace("3.1.9", version).replace("  annotations:\n", allowed);
        assert_eq!(entries(&render(&text).stderr), vec![entry; kinds.len()]);
        let mended = kinds.iter().fold(text, |text, kind| with_envs(&text, kind, &[entry]));
        assert_eq!(render(&mended).stderr, "");
        assert_eq!(render(mended.replace("value: mysql", "value: postgresql")).codes().len(), kinds.len());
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
