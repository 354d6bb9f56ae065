//! Root's password, and the warning when there is none.

use super::{named, pod, with};
use crate::support::{edited, fixture, render};

const OPEN: &str = "arangodb-open-database";
const EMPTY: &str = "arangodb-empty-password";
const INSIDE: &str = "  externalAccess: {type: None}\n";
const OUTSIDE: &str = "  externalAccess: {type: Auto}\n";
const AUTO: &str = "  bootstrap: {passwordSecretNames: {root: Auto}}\n";

fn secret(password: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Secret\nmetadata: {{name: notes-root-password}}\nstringData: {{password: '{password}'}}\n"
    )
}

fn load_balancer(deployment: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Service\nmetadata: {{name: mine}}
spec: {{type: LoadBalancer, selector: {{arango_deployment: {deployment}}}, ports: [{{port: 443}}]}}\n"
    )
}

#[test]
fn the_warning_says_how_open_the_database_is() {
    for (more, expected) in [
        (String::new(), Some(EMPTY)),
        (OUTSIDE.into(), Some(OPEN)),
        ("  externalAccess: {type: NodePort}\n".into(), Some(OPEN)),
        (format!("{AUTO}  auth: {{jwtSecretName: None}}\n"), Some(EMPTY)),
        (format!("{OUTSIDE}{AUTO}  auth: {{jwtSecretName: None}}\n"), Some(OPEN)),
        (format!("{OUTSIDE}{AUTO}{}", secret("")), Some(OPEN)),
        (format!("{INSIDE}{}", load_balancer("notes")), Some(OPEN)),
        (format!("{INSIDE}{}", load_balancer("other")), Some(EMPTY)),
        (INSIDE.into(), Some(EMPTY)),
        (format!("{INSIDE}  auth: {{jwtSecretName: None}}\n"), None),
        (AUTO.into(), None),
        (format!("{AUTO}{}", secret("something")), None),
    ] {
        let run = render(fixture("arangodb/single") + &more);
        run.success();
        let codes = run.codes().into_iter().filter(|code| *code != "missing-secret");
        assert_eq!(Vec::from_iter(codes), Vec::from_iter(expected), "{more}");
    }
}

#[test]
fn an_open_database_is_the_last_warning_whatever_its_line() {
    let later = edited(&fixture("arangodb/single"), "name: notes", "name: later") + AUTO + "  timezone: UTC\n";
    let run = render(format!("{}{OUTSIDE}---\n{later}", fixture("arangodb/single")));
    assert!(run.codes().ends_with(&["no-effect", OPEN]), "{}", run.stderr);
}

#[test]
fn only_the_servers_that_clients_reach_get_the_password() {
    let run = with("bootstrap: {passwordSecretNames: {root: mine}}");
    let source = |role| named(&pod(&run, role)["containers"][0]["env"], "ARANGODB_DEFAULT_ROOT_PASSWORD").clone();
    assert_eq!(
        source("coordinator")["valueFrom"]["secretKeyRef"],
        serde_json::json!({"name": "mine", "key": "password"})
    );
    assert!(source("agent").is_null() && source("dbserver").is_null());
}
