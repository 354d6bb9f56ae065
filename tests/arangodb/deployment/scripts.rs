//! The scripts as they are printed, under `sh`, with stand-ins for the programs that they call.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::Value as Json;

use super::{of_image, pod, with};
use crate::support::{Run, program, put, run, title};

fn shell(home: &Path, script: &str, variables: &[(&str, &str)]) -> Run {
    run(program("sh", home).args(["-c", script]).envs(variables.iter().copied()), "")
}

fn script(container: &Json) -> String {
    container["command"][2].as_str().unwrap().to_owned()
}

#[test]
fn a_pod_waits_while_its_name_leads_to_another() {
    // Each look-up takes the next line of `answers`.
    let stand_ins = r#"
        sleep() { :; }
        getent() {
          [ "$*" = "ahosts db.svc" ] || exit 1
          for address in $(head -n 1 answers); do echo "$address   STREAM db.svc"; done
          tail -n +2 answers >rest && mv rest answers
        }
    "#;
    let script = stand_ins.to_owned() + &script(&pod(&with(""), "agent")["initContainers"][0]);
    for (answers, waits) in [
        ("", 0),
        ("10.0.0.1 fd00::1\n", 0),
        ("10.0.0.1 10.0.0.11\n10.0.0.11\n10.0.0.1\n10.0.0.11\n", 2),
        ("0.0.0.1\nfd00::\n", 2),
    ] {
        let home = tempfile::tempdir().unwrap();
        put(home.path(), "answers", answers);
        let run = shell(home.path(), &script, &[("MEMBER_DNS_NAME", "db.svc"), ("POD_IPS", "10.0.0.1,fd00::1")]);
        assert_eq!(run.success().lines().count(), waits, "{answers}");
    }
}

#[test]
fn the_job_sends_the_licence_as_base64_and_logs_in_if_it_can() {
    let objects = of_image("arangodb/enterprise:3.11.14", "license: {secretName: l}").objects();
    let job = objects.iter().find(|object| title(object).starts_with("Job/db-license-")).unwrap();
    let script = script(&job["spec"]["template"]["spec"]["containers"][0]).replace("=/secrets/", "=secrets/");
    assert!(script.ends_with("env.LICENSE, {force: true})'\n"), "`_setLicense` reads `options.force`: {script}");
    let install = |files: &[(&str, &str)]| {
        let home = tempfile::tempdir().unwrap();
        put(home.path(), "arangosh", "#!/bin/sh\necho \"$1 $2 $LICENSE\"\n");
        std::fs::set_permissions(home.path().join("arangosh"), PermissionsExt::from_mode(0o755)).unwrap();
        files.iter().for_each(|(name, text)| put(home.path(), &format!("secrets/{name}"), text));
        shell(home.path(), &format!("PATH=.:$PATH\n{script}"), &[("ARANGO_ENDPOINT", "ssl://db:8529")])
    };
    let (json, encoded) = (format!("{{\"a\":\"{}\"}}", "b".repeat(60)), format!("eyJhIjoi{}In0=", "YmJi".repeat(20)));
    assert_eq!(
        install(&[("license/license-v2", &json), ("license/token-v2", "b2xk"), ("cluster/jwt/token", "t")]).success(),
        format!("--server.endpoint=ssl://db:8529 --server.jwt-secret-keyfile=secrets/cluster/jwt/token {encoded}\n")
    );
    assert_eq!(
        install(&[("license/token-v2", "b2xk\n")]).success(),
        "--server.endpoint=ssl://db:8529 --server.authentication=false b2xk\n"
    );
    let without = install(&[("license/token", "old")]);
    assert!(without.status != Some(0) && without.stdout.is_empty(), "{without:?}");
}
