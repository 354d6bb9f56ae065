//! Declares ArangoDB's own codes. Each comment is the text that users read.

crate::diagnostic::codes::codes! {
    /// An ID is malformed, belongs to a group that the mode lacks, or is one more than the group's `count`. To lower
    /// `count`, list the members that stay in `offprint.dev/member-ids`.
    MEMBER_IDS: Error = "arangodb-member-ids";

    /// With no `image`, each node runs whichever `arangodb/arangodb:latest` it has pulled, so members can differ in
    /// version. Name a release.
    DEFAULT_IMAGE: Warning = "arangodb-default-image";
    /// The tag is no version, so the options are those for 3.12.0, and `diff` cannot judge an upgrade. Set
    /// `offprint.dev/arangodb-version`.
    UNKNOWN_VERSION: Warning = "arangodb-unknown-version";
    /// Only the leader is ever Ready, so Argo CD and Flux never see the last step as healthy, and what waits for it
    /// never starts. Keep the deployment in an application of its own.
    FAILOVER: Warning = "arangodb-active-failover";
    /// With `metrics.mode: internal` nothing leads Prometheus to the servers. Remove the mode, or scrape
    /// `/_admin/metrics/v2` on each member's Service with the exporter's token.
    INTERNAL_METRICS: Warning = "arangodb-internal-metrics";
    /// The IDs come from `status`, which tools drop. Copy the annotation from the hint into the resource; nothing
    /// restarts.
    IDS_FROM_STATUS: Warning = "arangodb-ids-from-status";
    /// The resource was exported from the operator, whose certificates last 109 days. Reissue each keyfile with
    /// `offprint secrets --renew`.
    SHORT_CERTIFICATES: Warning = "arangodb-short-certificates";
    /// `status` has a member that `offprint.dev/member-ids` lacks, and `count` leaves room for it, so a new one with an
    /// empty disk takes its place. Add the ID to the annotation.
    UNLISTED_MEMBER: Warning = "arangodb-unlisted-member";
    /// The operator and the API server accept this setting, and the members cannot start or reach each other with it:
    /// two listeners on one port, no port at all, a port that the other members do not call, a claim that cannot be
    /// mounted or bound, or a sync wave in `annotations`. The message says which.
    WILL_NOT_RUN: Warning = "arangodb-will-not-run";
    /// `offprint.dev/arangodb-upgrade-from` has put the coordinators' waves before the DB-Servers'. A coordinator is
    /// not Ready without a DB-Server, so Argo CD or Flux could not start a new cluster from this. Remove the annotation
    /// once the upgrade is done; nothing restarts.
    COORDINATORS_FIRST: Warning = "arangodb-coordinators-first";
    /// A Secret of the input no longer fits what it was made from: a keyfile lacks one of the member's names or is of
    /// another CA, or the JWT folder or the exporter's token belongs to another JWT secret. The operator would replace
    /// it. Run `offprint secrets --renew NAME`, and put what it prints in the old one's place. Encrypted Secrets cannot
    /// be checked.
    STALE_SECRET: Warning = "arangodb-stale-secret";
    /// A profile sets one field of a block, and so removes another that the workload set, as it does under the
    /// operator. Set that field in the profile too, or remove it from the workload.
    PROFILE_CLEARS: Warning = "arangodb-profile-clears";

    /// Root's password is empty or authentication is off, so any pod can log in. `render` warns of it too, and prints
    /// no load balancer unless `externalAccess` asks for one. Set `bootstrap.passwordSecretNames.root` to `Auto` and
    /// run `offprint secrets`. In a running cluster, the procedure `password` then replaces an empty password.
    EMPTY_PASSWORD: Danger = "arangodb-empty-password";
    /// Root's password changes in the input, and the procedure `password` will not set it: that is skipped or not live
    /// yet, the Secret is no longer named, or the mode is `ActiveFailover`. A cluster then keeps the old one. Sync once
    /// with the procedure and the old password, and change it afterwards. Or set the new one with `PATCH
    /// /_api/user/root`, and accept this code. If the Secret was only renamed or encrypted again, just accept it.
    ROOT_PASSWORD: Danger = "arangodb-root-password";
    /// A member's data folder moves to another volume or path, or is on a volume that goes with the pod. The member
    /// starts empty. Undo the patch or the argument that does it. To move a DB-Server's data, add a new DB-Server and
    /// then remove the old one.
    DATA_MOVED: Danger = "arangodb-data-moved";
    /// A LoadBalancer or NodePort leads to a database where root has no password, or authentication is off. `render`
    /// warns of it too. Set `externalAccess.type: None`, or set `bootstrap.passwordSecretNames.root` to `Auto` and run
    /// `offprint secrets`. If a person has set a password in the database, accept this code. With no `externalAccess`,
    /// such a database gets the operator's load balancer only while the resource accepts this code.
    OPEN_DATABASE: Danger = "arangodb-open-database";
    /// With `autoUpgrade`, an earlier offprint started each coordinator in an init container that never ended and
    /// lacked root's password. If the cluster had run before `autoUpgrade` was set, accept this code. If it was first
    /// installed that way, root's password is empty until the procedure `password` sets it, just after the coordinators
    /// have started: set `externalAccess.type: None` for this change, and accept this code.
    PASSWORD_SKIPPED: Danger = "arangodb-password-skipped";
    /// A member goes and another comes, with an empty disk: an ID has changed, `status` was dropped, or the resource
    /// has a new name or namespace. Put the old value back. To replace a DB-Server, add the new one, sync, and remove
    /// the old one in a later change.
    NEW_ID: Danger = "arangodb-new-id";
    /// A DB-Server joins a running cluster while the procedure `drain` is skipped or not live yet. If one with its ID
    /// was ever drained, it gets no shard. Sync once with the procedure and the old `count`, and raise that afterwards.
    /// Or accept this code: the next `drain` that runs lets the server take shards.
    REUSED_ID: Danger = "arangodb-reused-id";
    /// A DB-Server stops or goes without the procedure `drain`, and with it any shard that has no other copy. That is
    /// skipped or not live yet, a patch sets `replicas`, or all DB-Servers go at once. Sync once with the procedure and
    /// the old members, and then lower `dbservers.count`. The server's claim stays until you delete it.
    DRAIN_FIRST: Danger = "arangodb-drain-first";
    /// An agent or a single server goes. Its claim stays, so putting the ID back brings it back. Take a dump with
    /// `arangodump` first, and in `ActiveFailover` remove only a follower.
    MEMBER_REMOVED: Danger = "arangodb-member-removed";
    /// The agents and their number are fixed at the first start, and every member restarts when they change. Put them
    /// back. A failed agent keeps its ID, and `diff` prints the script that gives it an empty disk. For another agency,
    /// make a new deployment and move the data with `arangodump`.
    AGENCY: Danger = "arangodb-agency";
    /// `mode`, `storageEngine`, `disableIPv6`, and whether there is authentication or encryption, are fixed at the
    /// first start: the operator would undo this change. Make a new deployment, and move the data with `arangodump`.
    IMMUTABLE: Danger = "arangodb-immutable";
    /// The data cannot be read with another key. Put the old one back. If the Secret was only renamed or encrypted
    /// again, accept this code.
    ENCRYPTION_KEY: Danger = "arangodb-encryption-key";
    /// The agency stores each member's address, and `communicationMethod`, `ClusterDomain` and TLS on or off are part
    /// of it. Put the old value back, or move the data to a new deployment.
    ADDRESS: Danger = "arangodb-address";
    /// Members with the old and the new secret cannot talk, so the database is down until all have restarted. Renew
    /// `NAME-jwt-folder` and the exporter's token with `offprint secrets --renew`, and restart all members together. If
    /// the Secret was only renamed or encrypted again, accept this code.
    NEW_JWT: Danger = "arangodb-new-jwt";
    /// A new minor version cannot start on the old data. Take a dump, and sync with `upgrade.autoUpgrade: true`. Leave
    /// the cluster's maintenance mode off: it halts the job by which a DB-Server hands over its shards before it stops.
    NEEDS_UPGRADE: Danger = "arangodb-needs-upgrade";
    /// ArangoDB upgrades by one minor version at a time. Go through each. If a tag is no version, say which it is in
    /// `offprint.dev/arangodb-version`, in a change of its own.
    VERSION_STEP: Danger = "arangodb-version-step";
    /// From a 3.12 before 3.12.4 to a later release, the coordinators must go before the DB-Servers. In the same
    /// change, set the annotation `offprint.dev/arangodb-upgrade-from` to the version that runs, and remove it
    /// afterwards. Take a dump first, and afterwards check the indexes with
    /// `GET /_admin/cluster/vpackSortMigration/check`.
    UPGRADE_ORDER: Danger = "arangodb-upgrade-order";
    /// 3.12.2 and 3.12.3 sort some text in indexes differently from later releases, and a server that finds its keys
    /// out of order stops taking writes. Take a dump, and restore it into a new deployment. Or give a cluster new
    /// DB-Servers: go to 3.12.4 while a patch holds the old ones at their image, accept this code, add as many with
    /// other IDs, and remove the old ones. `docs/arangodb-upgrades.md` has the steps.
    INDEX_ORDER: Danger = "arangodb-index-order";
    /// An older minor version cannot read the data. Restore a dump into a new deployment.
    DOWNGRADE: Danger = "arangodb-downgrade";
    /// The community edition cannot read what the enterprise one has written. The other way, which includes the step to
    /// 3.12.5, the servers start to read `NAME-jwt-folder`: make sure that it is there and holds the JWT secret, and
    /// check the terms of the licence.
    EDITION: Danger = "arangodb-edition";
    /// The operator's pod of this member still runs, and its Deployment does not adopt it. `offprint adopt` replaces
    /// them. By hand: member by member, apply the Deployment and then delete the old pod. `wait-alone` holds the new
    /// pod until then.
    BARE_PODS: Danger = "arangodb-bare-pods";
}
