//! Lists the operator's kinds that have no plain objects to stand for them, and what to use in place of each.

use crate::model::Refusal;

const PLATFORM: &str = "it is part of the ArangoDB Platform, which needs the gateway and a running operator";
const PERMISSIONS: &str = "a running operator hands it to the gateway's authorization service";
const USERS: &str =
    "create users and grant them access in ArangoDB itself, for example with arangosh in an ArangoSchedulerBatchJob";
const REMOVED: &str = "the operator has removed it, as of 1.4.4";

pub(super) const ALL: &[Refusal] = &[
    Refusal {
        group: "backup.arangodb.com",
        kinds: &["ArangoBackup", "ArangoBackupPolicy"],
        reason: "only a running operator can take, upload and expire hot backups",
        instead: "run `arangodump` from an ArangoSchedulerCronJob or a plain CronJob",
    },
    Refusal {
        group: "storage.arangodb.com",
        kinds: &["ArangoLocalStorage"],
        reason: "a running operator makes each of its volumes on demand, so claims would stay Pending",
        instead: "use a StorageClass of another provisioner, or PersistentVolumes of the type `local`",
    },
    Refusal {
        group: "database.arangodb.com",
        kinds: &["ArangoMember"],
        reason: "it is the operator's own record of a member",
        instead: "remove it, and list the member's ID in `offprint.dev/member-ids` on the ArangoDeployment",
    },
    Refusal {
        group: "database.arangodb.com",
        kinds: &["ArangoTask"],
        reason: "it is a command for a running operator",
        instead: "do the work with arangosh, by hand or in an ArangoSchedulerBatchJob",
    },
    Refusal {
        group: "database.arangodb.com",
        kinds: &["ArangoClusterSynchronization"],
        reason: "it is the operator's own link to another Kubernetes cluster",
        instead: "remove it, and keep all members of an ArangoDeployment in one Kubernetes cluster",
    },
    Refusal {
        group: "networking.arangodb.com",
        kinds: &["ArangoRoute"],
        reason: "a running operator writes it into the configuration of the gateway",
        instead: "route to the Service with an Ingress or an HTTPRoute",
    },
    Refusal {
        group: "platform.arangodb.com",
        kinds: &["ArangoPlatformChart", "ArangoPlatformService"],
        reason: PLATFORM,
        instead: "install the chart with Helm, Argo CD or Flux",
    },
    Refusal {
        group: "platform.arangodb.com",
        kinds: &["ArangoPlatformStorage"],
        reason: PLATFORM,
        instead: "give the bucket's address and credentials to the workloads, for example in an ArangoProfile",
    },
    Refusal {
        group: "permission.arangodb.com",
        kinds: &[
            "ArangoPermissionPolicy",
            "ArangoPermissionPolicyRoleBinding",
            "ArangoPermissionRole",
            "ArangoPermissionRoleUserBinding",
        ],
        reason: PERMISSIONS,
        instead: USERS,
    },
    Refusal {
        group: "permission.arangodb.com",
        kinds: &["ArangoPermissionToken"],
        reason: "a running operator creates its user and renews its token",
        instead: USERS,
    },
    Refusal {
        group: "apps.arangodb.com",
        kinds: &["ArangoJob"],
        reason: REMOVED,
        instead: "use an ArangoSchedulerBatchJob",
    },
    Refusal {
        group: "replication.database.arangodb.com",
        kinds: &["ArangoDeploymentReplication"],
        reason: REMOVED,
        instead: "copy the data with `arangodump` and `arangorestore`, for example in an ArangoSchedulerCronJob",
    },
    Refusal {
        group: "ml.arangodb.com",
        kinds: &["ArangoMLBatchJob", "ArangoMLCronJob"],
        reason: REMOVED,
        instead: "use an ArangoSchedulerBatchJob or an ArangoSchedulerCronJob",
    },
    Refusal {
        group: "ml.arangodb.com",
        kinds: &["ArangoMLExtension", "ArangoMLStorage"],
        reason: REMOVED,
        instead: "run the service as an ArangoSchedulerDeployment or a plain Deployment",
    },
    Refusal {
        group: "analytics.arangodb.com",
        kinds: &["GraphAnalyticsEngine"],
        reason: REMOVED,
        instead: "run the engine as an ArangoSchedulerDeployment or a plain Deployment",
    },
];
