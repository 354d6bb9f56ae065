//! Which Jobs are printed, and what they are given.

use serde_json::Value as Json;

use super::super::{named, options, waves, with};
use crate::support::{Run, annotation};

const PASSWORD: &str = "bootstrap: {passwordSecretNames: {root: Auto}}";
const SMALL: &str = "agents: {count: 1}\n  dbservers: {count: 2}\n  coordinators: {count: 1}";

fn pod(run: &Run, job: &str) -> Json {
    run.object(&format!("Job/db-{job}"))["spec"]["template"]["spec"].take()
}

#[test]
fn each_mode_gets_what_works_there() {
    assert_eq!(
        waves(&with(&format!("{PASSWORD}\n  {SMALL}")), "Job"),
        [
            "db-agent-00000000-gate 0",
            "db-password 0",
            "db-dbserver-00000000-gate 1",
            "db-dbserver-00000001-gate 2",
            "db-coordinator-00000000-gate 3",
            "db-drain 5",
            "db-password-check 5",
            "db-deregister 6",
        ]
    );
    assert_eq!(waves(&with(&format!("{PASSWORD}\n  mode: Single")), "Job"), ["db-password 0", "db-password-check 2"]);
    for spec in [
        "mode: Single".to_owned(),
        format!("{PASSWORD}\n  mode: Single\n  auth: {{jwtSecretName: None}}"),
        format!("{PASSWORD}\n  mode: ActiveFailover"),
    ] {
        assert_eq!(waves(&with(&spec), "Job"), [""; 0], "{spec}");
    }
}

#[test]
fn a_job_reaches_the_members_as_they_reach_each_other() {
    let secured = pod(&with(SMALL), "drain");
    let container = &secured["containers"][0];
    assert_eq!(named(&container["env"], "AGENTS")["value"], "ssl://db-agent-00000000.db-int.default.svc:8529");
    assert_eq!(options(container, "--server.jwt"), ["--server.jwt-secret-keyfile=/secrets/cluster/jwt/token"]);
    assert_eq!(named(&secured["volumes"], "cluster-jwt")["secret"]["secretName"], "db-jwt");

    let open = "auth: {jwtSecretName: None}\n  tls: {caSecretName: None}\n  communicationMethod: short-dns";
    let open = pod(&with(&format!("{SMALL}\n  {open}")), "drain");
    let container = &open["containers"][0];
    assert_eq!(named(&container["env"], "AGENTS")["value"], "tcp://db-agent-00000000:8529");
    assert_eq!(options(container, "--server.auth"), ["--server.authentication=false"]);
    assert!(named(&container["env"], "JWT_SECRET_FILE").is_null() && named(&open["volumes"], "cluster-jwt").is_null());
}

#[test]
fn a_db_server_keeps_its_service_until_it_is_drained() {
    let run = with(SMALL);
    let sync_options = |name| annotation(&run.object(name), "argocd.argoproj.io/sync-options").map(str::to_owned);
    assert_eq!(sync_options("Service/db-dbserver-00000001").as_deref(), Some("PruneLast=true"));
    assert_eq!(sync_options("Service/db-coordinator-00000000"), None);
}
