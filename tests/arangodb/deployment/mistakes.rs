//! Each mistake is told once, at its line.

use super::{deployment, of_image, pod, with};
use crate::support::{Run, edited, render};

/// The run has one diagnostic, with this code, and its mark stands under `marked`.
#[track_caller]
fn assert_one(run: &Run, code: &str, marked: &str) {
    assert_eq!(run.codes(), [code], "{}", run.stderr);
    let lines: Vec<&str> = run.stderr.lines().collect();
    let row = lines.iter().position(|line| line.trim_start().starts_with('|') && line.contains('^')).unwrap();
    assert!(lines[row - 1][lines[row].find('^').unwrap()..].starts_with(marked), "{}", run.stderr);
}

#[test]
fn a_value_that_every_member_gets_is_one_error() {
    for name in ["a.b", "Db", "db-"] {
        let input = edited(&deployment("", "image: arangodb/arangodb:3.11.14"), "name: db", &format!("name: {name}"));
        assert_one(&render(input), "invalid-name", name);
    }
    for (spec, code, marked) in [
        ("dbservers: {port: 0}", "invalid-value", "0}"),
        ("metrics: {enabled: true, port: 0}", "invalid-value", "0}"),
        ("tls: {sni: {mapping: {../up: [a.test]}}}", "invalid-name", "../up"),
        ("tls: {sni: {mapping: {site: ['a=b']}}}", "invalid-value", "'a=b'"),
        ("agents: {numactl: {enabled: true, path: ''}}", "invalid-value", "''"),
        ("agents: {securityContext: {sysctls: {a b: 1}}}", "invalid-name", "1}"),
        (
            "auth: {jwtSecretName: None}\n  externalAccess: {type: None, loadBalancerIP: nowhere}",
            "invalid-value",
            "nowhere",
        ),
    ] {
        assert_one(&of_image("arangodb/enterprise:3.11.14", spec), code, marked);
    }
}

#[test]
fn what_cannot_run_draws_a_warning() {
    let claim = "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}";
    for (spec, marked) in [
        ("coordinators: {port: 9000, internalPort: 9000}", "9000,"),
        ("metrics: {enabled: true}\n  coordinators: {internalPort: 9101}", "9101"),
        ("agents: {externalPortEnabled: false}", "false"),
        ("dbservers: {port: 9000}", "9000"),
        ("annotations: {argocd.argoproj.io/sync-wave: '50'}", "'50'"),
        (&*format!("agents: {{volumeClaimTemplate: {{spec: {{volumeMode: Block, {claim}}}}}}}"), "Block"),
        (&*format!("agents: {{volumeClaimTemplate: {{spec: {{volumeName: disk, {claim}}}}}}}"), "disk"),
    ] {
        assert_one(&with(spec), "arangodb-will-not-run", marked);
    }
    assert_eq!(with("communicationMethod: dns\n  dbservers: {port: 9000}").stderr, "");
}

#[test]
fn arm64_counts_from_3_10() {
    for (version, processor, codes) in [("3.9.12", "amd64", &["no-effect"][..]), ("3.10.0", "arm64", &[][..])] {
        let run = of_image(&format!("arangodb/arangodb:{version}"), "architecture: [arm64]");
        assert!(pod(&run, "agent")["affinity"]["nodeAffinity"].to_string().contains(processor));
        assert_eq!(run.codes(), codes);
    }
}

#[test]
fn a_member_that_the_annotation_leaves_out_is_not_replaced_in_silence() {
    let run = |listed: &str, count: u8| {
        let spec = format!("image: arangodb/arangodb:3.11.14\n  dbservers: {{count: {count}}}");
        let status = "status: {members: {dbservers: [{id: PRMR-a}, {id: PRMR-b}, {id: PRMR-c}]}}";
        render(deployment(&format!("offprint.dev/member-ids: '{listed}'"), &spec) + status)
    };
    assert_one(&run("PRMR-a,PRMR-b", 3), "arangodb-unlisted-member", "PRMR-c");
    // Fewer, more, and one replaced by name.
    for (listed, count) in [("PRMR-a,PRMR-b", 2), ("PRMR-a,PRMR-b,PRMR-c", 4), ("PRMR-a,PRMR-b,PRMR-d", 3)] {
        assert_eq!(run(listed, count).stderr, "");
    }
}

#[test]
fn diff_files_the_budgets_under_their_deployment() {
    let input =
        |environment| deployment("", &format!("image: arangodb/arangodb:3.11.14\n  environment: {environment}"));
    let report = crate::diff::report(&input("Development"), &input("Production"));
    assert_eq!(report["clusters"].as_array().unwrap().len(), 1);
}
