//! The operator's kinds that are not rendered.

use crate::support::{offprint, render, title};

/// A group, its kinds, and a word of what to use in their place.
const KINDS: [(&str, &str, &str); 14] = [
    ("backup", "ArangoBackup ArangoBackupPolicy", "`arangodump`"),
    ("storage", "ArangoLocalStorage", "StorageClass"),
    ("database", "ArangoMember", "`offprint.dev/member-ids`"),
    ("database", "ArangoTask", "arangosh"),
    ("database", "ArangoClusterSynchronization", "one Kubernetes cluster"),
    ("networking", "ArangoRoute", "Ingress"),
    ("platform", "ArangoPlatformChart ArangoPlatformService", "Helm"),
    ("platform", "ArangoPlatformStorage", "bucket"),
    ("permission", "ArangoPermissionPolicy ArangoPermissionPolicyRoleBinding ArangoPermissionRole", "users"),
    ("permission", "ArangoPermissionRoleUserBinding ArangoPermissionToken", "users"),
    ("apps", "ArangoJob", "ArangoSchedulerBatchJob"),
    ("replication.database", "ArangoDeploymentReplication", "`arangorestore`"),
    ("ml", "ArangoMLExtension ArangoMLStorage ArangoMLBatchJob ArangoMLCronJob", "ArangoScheduler"),
    ("analytics", "GraphAnalyticsEngine", "Deployment"),
];

fn document(group: &str, kind: &str) -> String {
    format!("apiVersion: {group}.arangodb.com/v1\nkind: {kind}\nmetadata: {{name: it}}\nspec: {{any: thing}}\n")
}

#[test]
fn each_says_what_to_use_and_can_be_passed_through() {
    for (group, kinds, instead) in KINDS {
        for kind in kinds.split(' ') {
            let run = render(document(group, kind));
            let (message, help) = run.refusal().split_once("help: ").unwrap();
            assert_eq!(run.codes(), ["unsupported"], "{kind}");
            assert!(message.contains(&format!("kind `{kind}`: ")) && help.contains(instead), "{}", run.stderr);
            let passed = offprint(&["render", "-", "--pass", kind], document(group, kind)).objects();
            assert_eq!(passed.iter().map(title).collect::<Vec<_>>(), [format!("{kind}/it")]);
        }
    }
}

#[test]
fn an_unknown_kind_of_one_of_their_groups_does_not_pass() {
    let run = render(document("backup", "Snapshot"));
    assert!(run.refusal().contains("help: leave it to the operator with `--pass Snapshot`"), "{}", run.stderr);
}
