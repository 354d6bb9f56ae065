//! What `autoUpgrade` prints, and the order in which the groups take a new image.

use super::{deployment, named, options, pod, waves, with};
use crate::support::render;

#[test]
fn no_init_container_has_the_option_that_never_exits() {
    let run = with("upgrade: {autoUpgrade: true, debugLog: true}");
    for role in ["agent", "dbserver", "coordinator"] {
        assert!(!pod(&run, role)["initContainers"].to_string().contains("--cluster.upgrade"), "{role}");
    }
    for role in ["agent", "dbserver"] {
        let pod = pod(&run, role);
        assert_eq!(
            options(named(&pod["initContainers"], "upgrade"), "--database.auto"),
            ["--database.auto-upgrade=true"]
        );
        assert!(!pod["containers"].to_string().contains("upgrade"), "{role}");
    }
    assert_eq!(pod(&run, "coordinator")["containers"][0]["args"], serde_json::json!(["--cluster.upgrade=online"]));
}

#[test]
fn a_coordinator_is_left_alone_without_auto_upgrade_or_with_an_option_of_the_users() {
    for spec in ["", "upgrade: {autoUpgrade: true}\n  coordinators: {args: [--cluster.upgrade=disable]}"] {
        assert!(pod(&with(spec), "coordinator")["containers"][0]["args"].is_null(), "{spec}");
    }
}

#[test]
fn coordinators_go_first_only_on_the_way_from_an_early_3_12() {
    let usual =
        ["db-agent-00000000 1", "db-dbserver-00000000 2", "db-dbserver-00000001 3", "db-coordinator-00000000 4"];
    let other =
        ["db-agent-00000000 1", "db-coordinator-00000000 2", "db-dbserver-00000000 3", "db-dbserver-00000001 4"];
    for (from, to, order, code) in [
        ("3.12.0", "3.12.4", other, "arangodb-coordinators-first"),
        ("3.12.3", "3.12.6", other, "arangodb-coordinators-first"),
        ("3.12.1", "3.12.3", usual, "no-effect"),
        ("3.11.14", "3.12.4", usual, "no-effect"),
        ("3.12.4", "3.12.5", usual, "no-effect"),
    ] {
        let spec = format!(
            "image: arangodb/arangodb:{to}\n  agents: {{count: 1}}\n  dbservers: {{count: 2}}\n  coordinators: {{count: 1}}"
        );
        let run = render(deployment(&format!("offprint.dev/arangodb-upgrade-from: {from}"), &spec));
        assert_eq!(waves(&run, "Deployment"), order, "{from} to {to}");
        assert_eq!(run.codes(), [code], "{from} to {to}");
    }
    let mistaken = render(deployment("offprint.dev/arangodb-upgrade-from: old", "image: arangodb/arangodb:3.12.4"));
    assert_eq!(mistaken.codes(), ["invalid-value"]);
}
