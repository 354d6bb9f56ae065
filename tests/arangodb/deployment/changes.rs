//! What `diff` says of each change.

use std::collections::BTreeSet;

use crate::diff::{all, diff, report, with};
use crate::support::{fixture, render, title};

/// How many members restart, and the dangers less the system's name.
fn verdict(old: &str, new: &str) -> String {
    let report = report(old, new);
    let dangers = all(&report, "dangers").into_iter().filter(|danger| danger["accepted"] == false);
    let codes: BTreeSet<_> = dangers.map(|it| it["code"].as_str().unwrap().trim_start_matches("arangodb-")).collect();
    codes.into_iter().fold(all(&report, "restarts").len().to_string(), |verdict, code| verdict + " " + code)
}

/// Each row is the edits that make the old side from the fixture, those that make the new side from the old, and the verdict.
fn assert_verdicts(name: &str, rows: &[(&str, &str, &str)]) {
    let wrong = rows.iter().filter_map(|(before, edits, expected)| {
        let old = with(&fixture(name), before);
        let found = verdict(&old, &with(&old, edits));
        (found != *expected).then(|| format!("{edits:?}: expected `{expected}`, found `{found}`"))
    });
    assert_eq!(Vec::from_iter(wrong), [""; 0]);
}

fn adding(line: &str) -> String {
    format!("spec:\n => spec:\n  {line}\n")
}

fn skipping(procedure: &str) -> String {
    format!("  annotations:\n =>   annotations:\n    offprint.dev/skip: {procedure}\n")
}

#[test]
fn a_new_root_password() {
    let (renamed, skipping) = ("root: Auto => root: other", skipping("password"));
    assert_verdicts("arangodb/cluster", &[("", renamed, "1"), (&skipping, renamed, "1 root-password")]);
}

#[test]
fn members() {
    assert_verdicts(
        "arangodb/cluster",
        &[
            ("", "count: 2 => count: 3", "0"),
            (&skipping("drain"), "count: 2 => count: 3", "0 reused-id"),
            (&skipping("drain"), "count: 2 => count: 3 && allow: => allow: arangodb-reused-id,", "0"),
            ("", "coordinators: {count: 1} => coordinators: {count: 2}", "0"),
            ("count: 2 => count: 3", "count: 3 => count: 2", "0"),
            ("count: 2 => count: 3", &format!("count: 3 => count: 2 && {}", skipping("drain")), "0 drain-first"),
            ("coordinators: {count: 1} => coordinators: {count: 2}", "{count: 2} => {count: 1}", "0"),
            ("", "PRMR-00000001 => PRMR-x", "0 new-id"),
            ("", "AGNT-k3x9, => ", "3 agency member-removed new-id"),
            ("", "agents: {count: 1} => agents: {count: 3}", "4 agency"),
            ("", "name: graph\n => name: other\n", "0 drain-first member-removed new-id"),
            ("", "namespace: shop =>> namespace: other", "0 drain-first member-removed new-id"),
            ("", "100Gi => 200Gi", "0"),
            ("", "100Gi => 50Gi", "0 immutable-field"),
            ("", "fast => slow", "0 immutable-field"),
        ],
    );
}

#[test]
fn settings_of_the_first_start() {
    assert_verdicts(
        "arangodb/cluster",
        &[
            ("", &adding("storageEngine: MMFiles"), "4 immutable"),
            ("", &adding("disableIPv6: true"), "4 immutable"),
            ("", &adding("auth: {jwtSecretName: None}"), "4 immutable open-database"),
            ("", "keySecretName: at-rest => ", "4 immutable"),
            ("", "keySecretName: at-rest => keySecretName: other", "4 encryption-key"),
            ("", "just-as-long! => just-as-long?", "4 encryption-key"),
            ("", &adding("auth: {jwtSecretName: other}"), "0 new-jwt"),
            ("", "not-a-real-token => another-token", "0 new-jwt"),
            ("", &adding("communicationMethod: dns"), "4 address"),
            ("", &adding("communicationMethod: headless"), "0"),
            ("", &adding("ClusterDomain: corp"), "4 address"),
            ("", &adding("tls: {caSecretName: None}"), "4 address"),
        ],
    );
    assert_verdicts(
        "arangodb/single",
        &[
            ("", &adding("tls: {caSecretName: None}"), "1"),
            ("3.12.4 => 3.11.1", "mode: Single => mode: ActiveFailover", "1 immutable"),
            ("", "mode: Single => mode: Cluster", "0 member-removed"),
        ],
    );
}

#[test]
fn versions() {
    let upgrading = adding("upgrade: {autoUpgrade: true}");
    assert_verdicts(
        "arangodb/cluster",
        &[
            ("", "3.11.14 => 3.11.15", "4"),
            ("", "3.11.14 => 3.11.13", "4"),
            ("", "3.11.14 => 3.12.0", "4 needs-upgrade"),
            ("", &format!("3.11.14 => 3.12.0 && {upgrading}"), "4"),
            (&upgrading, "3.11.14 => 3.12.0 && autoUpgrade: true => ", "4 needs-upgrade"),
            (&upgrading, "3.11.14 => 3.13.0", "4 version-step"),
            (&upgrading, "3.11.14 => 3.10.9", "4 downgrade"),
            ("", "3.11.14 => approved", "4 version-step"),
            ("", "arangodb/enterprise => arangodb/arangodb", "4 edition"),
        ],
    );
}

#[test]
fn leaving_an_early_3_12() {
    let ordered = "  annotations:\n =>   annotations:\n    offprint.dev/arangodb-upgrade-from: 3.12.1\n";
    assert_verdicts(
        "arangodb/cluster",
        &[
            ("3.11.14 => 3.12.0", "3.12.0 => 3.12.4", "4 upgrade-order"),
            ("3.11.14 => 3.12.1", "3.12.1 => 3.12.10", "4 upgrade-order"),
            ("3.11.14 => 3.12.1", &format!("3.12.1 => 3.12.4 && {ordered}"), "4"),
            ("3.11.14 => 3.12.2", "3.12.2 => 3.12.4", "4 index-order upgrade-order"),
            ("3.11.14 => 3.12.3", &format!("3.12.3 => 3.12.4-3 && {ordered}"), "4 index-order"),
            ("3.11.14 => 3.12.3", "enterprise:3.12.3 => enterprise:3.12", "4 index-order upgrade-order"),
            ("3.11.14 => 3.12", "memory: 4Gi => memory: 8Gi", "2"),
            ("3.11.14 => 3.12.1", "3.12.1 => 3.12.3", "4"),
            ("3.11.14 => 3.12.4", "3.12.4 => 3.12.5", "4"),
            (&adding("upgrade: {autoUpgrade: true}"), "3.11.14 => 3.12.4", "4"),
            // Taking the annotation out afterwards only moves the waves back.
            (&format!("3.11.14 => 3.12.4 && {ordered}"), "    offprint.dev/arangodb-upgrade-from: 3.12.1\n => ", "0"),
        ],
    );
    assert_verdicts(
        "arangodb/single",
        &[("3.12.4 => 3.12.1", "3.12.1 => 3.12.4", "1"), ("3.12.4 => 3.12.3", "3.12.3 => 3.12.4", "1 index-order")],
    );
}

#[test]
fn an_id_cannot_be_a_reused_one_in_a_new_cluster_or_in_a_member_that_never_left() {
    let spec = with(&fixture("arangodb/cluster"), &skipping("drain"));
    let without = |is_gone: &dyn Fn(&str) -> bool| {
        let objects = render(&spec).objects().into_iter().filter(|it| !is_gone(&title(it)));
        Vec::from_iter(objects.map(|it| it.to_string())).join("\n---\n")
    };
    assert_eq!(verdict(&without(&|title| title.contains("-dbserver-0")), &spec), "0");
    assert_eq!(verdict(&without(&|title| title == "Deployment/graph-dbserver-00000001"), &spec), "0");
    // A member that was removed leaves its claim behind.
    let was_removed =
        |title: &str| title.ends_with("dbserver-00000001") && !title.starts_with("PersistentVolumeClaim/");
    assert_eq!(verdict(&without(&was_removed), &spec), "0 reused-id");
}

#[test]
fn a_database_that_becomes_more_open() {
    let (inside, no_password) =
        ("type: LoadBalancer, loadBalancerSourceRanges: [192.0.2.0/24] => type: None", "root: Auto => ");
    let empty_inside = format!("{inside} && {no_password}");
    assert_verdicts(
        "arangodb/cluster",
        &[
            ("", no_password, "1 open-database root-password"),
            (inside, no_password, "1 empty-password root-password"),
            (&empty_inside, "type: None => type: NodePort", "0 open-database"),
            (no_password, inside, "0"),
            (no_password, "coordinators: {count: 1} => coordinators: {count: 2}", "0"),
            ("", &format!("{no_password} && allow: => allow: arangodb-open-database,"), "1 root-password"),
        ],
    );
    let nothing = "{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}\n";
    assert_eq!(verdict(nothing, &fixture("arangodb/single")), "0 empty-password");

    // An install that was cut short, before any member that clients reach.
    let closed = fixture("arangodb/cluster");
    let agents = render(&closed)
        .objects()
        .into_iter()
        .filter(|it| !title(it).starts_with("Deployment/") || title(it).contains("-agent-"));
    let agents = Vec::from_iter(agents.map(|it| it.to_string())).join("\n---\n");
    assert_eq!([verdict(&agents, &closed), verdict(&agents, &with(&closed, no_password))], ["0", "0 open-database"]);
}

#[test]
fn a_coordinator_that_may_have_created_root_in_an_init_container() {
    let spec = with(&fixture("arangodb/cluster"), &adding("upgrade: {autoUpgrade: true}"));
    let mut objects = render(&spec).objects();
    let coordinator = objects.iter_mut().find(|it| title(it) == "Deployment/graph-coordinator-00000000").unwrap();
    let first = coordinator["spec"]["template"]["spec"]["initContainers"].as_array_mut().unwrap();
    first.push(serde_json::json!({"name": "upgrade", "image": "arangodb/enterprise:3.11.14"}));
    let earlier = Vec::from_iter(objects.iter().map(|it| it.to_string())).join("\n---\n");
    assert_eq!(verdict(&earlier, &spec), "1 password-skipped");
    assert_eq!(verdict(&earlier, &fixture("arangodb/cluster")), "4 password-skipped");
}

#[test]
fn dropping_status_loses_the_members() {
    let spec = fixture("arangodb/single");
    let exported = format!("{spec}status: {{members: {{single: [{{id: SNGL-k3x9}}]}}}}\n");
    assert_eq!(verdict(&exported, &spec), "0 member-removed new-id");
}

#[test]
fn the_operators_pod_is_not_adopted() {
    let spec = fixture("arangodb/single") + "  bootstrap: {passwordSecretNames: {root: Auto}}\n";
    let mut pod = render(&spec).object("Deployment/notes-single-00000000")["spec"]["template"].take();
    (pod["apiVersion"], pod["kind"], pod["metadata"]["name"]) = ("v1".into(), "Pod".into(), "notes-sngl".into());
    assert_eq!(verdict(&pod.to_string(), &spec), "0 bare-pods");
}

#[test]
fn no_key_is_shown() {
    let old = fixture("arangodb/cluster");
    let run = diff(&old, &with(&old, "just-as-long! => just-as-long? && not-a-real-token => not-a-real-one"), &[]);
    assert!(run.success().contains("arangodb-new-jwt") && !run.stdout.contains("not-a-real"), "{}", run.stdout);
}
