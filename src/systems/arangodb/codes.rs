//! Declares ArangoDB's own codes. Each comment is the text that users read.

crate::diagnostic::codes::codes! {
    /// A member's ID is malformed or belongs to a group that this `mode` does not have, or a group has more IDs than
    /// its `count`. The IDs come from the annotation `offprint.dev/member-ids`, or else from `status.members`.
    ///
    /// 1. Write each ID as a prefix followed by lower-case letters and digits. The prefix is `AGNT-` for an agent,
    ///    `PRMR-` for a DB-Server, `CRDN-` for a coordinator and `SNGL-` for a single server.
    /// 2. If you lowered `count`, list only the members that stay in the annotation. Otherwise raise `count`.
    MEMBER_IDS: Error = "arangodb-member-ids";

    /// The resource has no `image`, so each node runs whichever `arangodb/arangodb:latest` it has pulled. Members can
    /// end up on different versions.
    ///
    /// 1. Set `image` to a release, such as `arangodb/arangodb:3.12.4`. For a running database, use the version that it
    ///    runs now.
    DEFAULT_IMAGE: Warning = "arangodb-default-image";
    /// The image's tag is not a version number, so offprint chooses the server's options for 3.12.0. `offprint diff`
    /// also cannot check whether an upgrade is safe.
    ///
    /// 1. Set the annotation `offprint.dev/arangodb-version` to the image's version, such as `3.12.4`.
    /// 2. Update the annotation whenever you change the image.
    UNKNOWN_VERSION: Warning = "arangodb-unknown-version";
    /// In the mode `ActiveFailover`, only the leader's pod is ever Ready. Argo CD and Flux never report the deployment
    /// as healthy, so anything that waits for it never starts.
    ///
    /// 1. Keep the deployment in an Argo CD application or a Flux tree of its own, and let nothing depend on it.
    /// 2. To silence the warning, add `arangodb-active-failover` to the annotation `offprint.dev/allow`.
    FAILOVER: Warning = "arangodb-active-failover";
    /// With `metrics.mode: internal` there is no exporter and no ServiceMonitor, so Prometheus does not find the
    /// servers.
    ///
    /// 1. Remove `metrics.mode`, to get an exporter and a ServiceMonitor.
    /// 2. Or scrape `/_admin/metrics/v2` on each member's Service. Use the bearer token in the Secret
    ///    `NAME-exporter-jwt-token`.
    INTERNAL_METRICS: Warning = "arangodb-internal-metrics";
    /// The members' IDs come from the resource's `status`, which many tools remove. Without it, each member would get a
    /// new ID and an empty disk.
    ///
    /// 1. Copy the annotation `offprint.dev/member-ids` from the warning's hint into the resource. No pod restarts.
    IDS_FROM_STATUS: Warning = "arangodb-ids-from-status";
    /// This resource was exported from a cluster that the operator ran. The operator's certificates last 109 days by
    /// default, and nothing renews them once it is gone.
    ///
    /// 1. Reissue each member's certificate. Give the CA's Secret with `--decrypted` if the input does not have it in
    ///    plain text:
    ///    `offprint secrets PATH --renew MEMBER-tls-keyfile`
    /// 2. Put the new Secrets in the input in place of the old ones, and sync. The members restart one at a time.
    SHORT_CERTIFICATES: Warning = "arangodb-short-certificates";
    /// `status` lists a member that the annotation `offprint.dev/member-ids` does not. To reach `count`, offprint would
    /// replace it with a new member that has an empty disk.
    ///
    /// 1. To keep the member, add its ID to the annotation.
    /// 2. To remove the member, lower its group's `count`.
    UNLISTED_MEMBER: Warning = "arangodb-unlisted-member";
    /// The operator and the API server accept this setting, but the members cannot start or cannot reach each other
    /// with it. The message names the setting.
    ///
    /// 1. For a port, give each listener a port of its own. Keep agents and DB-Servers on 8529, unless
    ///    `communicationMethod` is `dns` or `short-dns`.
    /// 2. For a `volumeClaimTemplate`, use `volumeMode: Filesystem`, and do not give several members one `volumeName`.
    /// 3. For a sync wave in `annotations`, remove it. Set waves with `offprint.dev/patches` instead.
    WILL_NOT_RUN: Warning = "arangodb-will-not-run";
    /// The annotation `offprint.dev/arangodb-upgrade-from` puts the coordinators before the DB-Servers. That is right
    /// for this upgrade. But a coordinator is not Ready without a DB-Server, so Argo CD and Flux could not install a
    /// new cluster in this order.
    ///
    /// 1. Finish the upgrade.
    /// 2. Remove the annotation. No pod restarts.
    COORDINATORS_FIRST: Warning = "arangodb-coordinators-first";
    /// A Secret in the input is out of date, and the operator would have replaced it. A member's certificate lacks one
    /// of its names or was signed by another CA, or the JWT folder or the exporter's token was made from another JWT
    /// secret. offprint cannot check encrypted Secrets.
    ///
    /// 1. Generate the Secret again:
    ///    `offprint secrets PATH --renew NAME`
    /// 2. Put the new Secret in the input in place of the old one, and sync. The pods that read it restart.
    STALE_SECRET: Warning = "arangodb-stale-secret";
    /// An ArangoProfile removes a field that the workload sets. As under the operator, some fields are replaced as a
    /// group: a profile that sets `image`, for example, also clears `imagePullPolicy`.
    ///
    /// 1. To keep the field, set it in the profile too.
    /// 2. Otherwise remove it from the workload.
    PROFILE_CLEARS: Warning = "arangodb-profile-clears";

    /// Root's password is empty or authentication is off, so any pod that reaches the database can log in. offprint
    /// therefore leaves out the operator's default load balancer, unless `externalAccess` asks for one.
    ///
    /// 1. If the database is not installed yet, remove any `auth.jwtSecretName: None`. That cannot change later.
    /// 2. Set `bootstrap.passwordSecretNames.root: Auto`, and run `offprint secrets` to generate the Secret.
    /// 3. Add the Secret to the input, and sync. In a running database, the `password` Job replaces the empty password.
    ///    The mode `ActiveFailover` has no such Job, so set the password there yourself.
    /// 4. To run without a password, add `arangodb-empty-password` to the annotation `offprint.dev/allow` instead.
    EMPTY_PASSWORD: Danger = "arangodb-empty-password";
    /// Root's password changes in the input, but no Job will set it in the database, so a cluster keeps the old one.
    /// The `password` Job is skipped or has never been synced, the resource no longer names the Secret, or the mode is
    /// `ActiveFailover`.
    ///
    /// 1. If the Secret was only renamed or encrypted again, go to the last step.
    /// 2. If you can use the Job, sync once with it and with the old password. Change the password in the next commit,
    ///    which then needs no further step.
    /// 3. Otherwise set the new password yourself:
    ///    `PATCH /_api/user/root {"passwd": "NEW"}`
    /// 4. Add `arangodb-root-password` to the annotation `offprint.dev/allow`, and sync.
    ROOT_PASSWORD: Danger = "arangodb-root-password";
    /// A member's data folder moves to another volume or path, or is on a volume that is deleted with the pod. The
    /// member would start empty.
    ///
    /// 1. Undo the patch or the argument that moves the folder.
    /// 2. To move a DB-Server's data, add a new DB-Server and sync. Remove the old one in the next change, and the
    ///    `drain` Job moves its shards.
    DATA_MOVED: Danger = "arangodb-data-moved";
    /// A LoadBalancer or NodePort Service exposes the database, and root's password is empty or authentication is off.
    /// Anyone who reaches the Service can log in.
    ///
    /// 1. Set `externalAccess.type: None`, and remove any such Service of your own, until root has a password.
    /// 2. Set `bootstrap.passwordSecretNames.root: Auto`, and run `offprint secrets` to generate the Secret.
    /// 3. Add the Secret to the input, and sync. You can then expose the database.
    /// 4. If someone has already set a password in the database, add `arangodb-open-database` to the annotation
    ///    `offprint.dev/allow` instead. Keep it there: without `externalAccess`, the load balancer is printed only
    ///    while the code is listed.
    OPEN_DATABASE: Danger = "arangodb-open-database";
    /// The coordinators have an init container `upgrade`, which an earlier offprint printed for `autoUpgrade`. It ran a
    /// whole coordinator without root's password. A cluster that was first installed that way has an empty password.
    ///
    /// 1. If the cluster had already run before `autoUpgrade` was set, go to step 3.
    /// 2. Set `externalAccess.type: None` for this change. The password stays empty until just after the new
    ///    coordinators start, when the `password` Job sets it.
    /// 3. Add `arangodb-password-skipped` to the annotation `offprint.dev/allow`, and sync.
    /// 4. Put `externalAccess` back, if you changed it.
    PASSWORD_SKIPPED: Danger = "arangodb-password-skipped";
    /// This change replaces a member with a new one that has an empty disk. An ID has changed, `status` was removed
    /// from the resource, or the resource has a new name or namespace.
    ///
    /// 1. Put the old name, namespace and IDs back. List the IDs in the annotation `offprint.dev/member-ids`.
    /// 2. To replace a DB-Server on purpose, add the new one and sync. Remove the old one in the next change.
    NEW_ID: Danger = "arangodb-new-id";
    /// This change adds a DB-Server while the `drain` Job is skipped or has never been synced. If a server with the
    /// same ID was ever drained, ArangoDB gives the new one no shards until that Job clears the record.
    ///
    /// 1. Sync once with `drain` and with the old `dbservers.count`. Raise the count in the next change.
    /// 2. Or, if the ID is new or you can wait for the next `drain`, add `arangodb-reused-id` to the annotation
    ///    `offprint.dev/allow`.
    REUSED_ID: Danger = "arangodb-reused-id";
    /// This change stops or removes a DB-Server, and the `drain` Job will not move its shards first. A shard with no
    /// other copy can no longer be read. The server's claim stays until you delete it.
    ///
    /// 1. If you only want to stop the database, set the annotation `offprint.dev/suspend: "true"` instead.
    /// 2. If a patch sets `replicas` on a DB-Server, remove that patch.
    /// 3. If `drain` is skipped or has never been synced, sync once with it and with the old members. Lower
    ///    `dbservers.count` in the next change.
    /// 4. To remove the whole database, take a dump with `arangodump`. Then add `arangodb-drain-first` to the
    ///    annotation `offprint.dev/allow`, and sync that before you remove the resource.
    DRAIN_FIRST: Danger = "arangodb-drain-first";
    /// This change stops or removes an agent or a single server, which holds data. Its claim stays, so the member comes
    /// back if you put its ID back.
    ///
    /// 1. If you only want to stop the database, set the annotation `offprint.dev/suspend: "true"` instead.
    /// 2. Take a dump with `arangodump`.
    /// 3. In the mode `ActiveFailover`, make sure that the server that leaves is a follower.
    /// 4. Add `arangodb-member-removed` to the annotation `offprint.dev/allow`. If you are removing the whole resource,
    ///    sync the annotation first.
    MEMBER_REMOVED: Danger = "arangodb-member-removed";
    /// This change alters the number of agents or their IDs. Both are fixed when the database first starts.
    ///
    /// 1. Put the old `agents.count` and the old IDs back.
    /// 2. If an agent has lost its disk, keep its ID and run the script that `offprint diff` printed for this change.
    ///    It deletes the claim of the agent that is down. After the next sync, that agent copies its data from the
    ///    others.
    /// 3. To have a different number of agents, install a second deployment, and move the data with `arangodump` and
    ///    `arangorestore`.
    AGENCY: Danger = "arangodb-agency";
    /// This change alters `mode`, `storageEngine` or `disableIPv6`, or turns authentication or encryption on or off.
    /// These are fixed when the database first starts, and the operator would undo the change.
    ///
    /// 1. Put the old value back.
    /// 2. If you need the new value, install a second deployment, and move the data with `arangodump` and
    ///    `arangorestore`.
    IMMUTABLE: Danger = "arangodb-immutable";
    /// The encryption key or the name of its Secret changes. The data on disk can only be read with the key that it was
    /// written with.
    ///
    /// 1. Put the old key back.
    /// 2. If the key is the same, and its Secret was only renamed or encrypted again, add `arangodb-encryption-key` to
    ///    the annotation `offprint.dev/allow`.
    ENCRYPTION_KEY: Danger = "arangodb-encryption-key";
    /// This change gives members a new address, and the agency knows them by the old one. The address depends on
    /// `communicationMethod`, on `ClusterDomain`, and on whether TLS is on.
    ///
    /// 1. Put the old value back.
    /// 2. If you need the new value, install a second deployment, and move the data with `arangodump` and
    ///    `arangorestore`.
    ADDRESS: Danger = "arangodb-address";
    /// The JWT secret or the name of its Secret changes. Members with different JWT secrets cannot talk to each other,
    /// so the database is down until all of them have restarted.
    ///
    /// 1. If the value is the same, and its Secret was only renamed or encrypted again, add `arangodb-new-jwt` to the
    ///    annotation `offprint.dev/allow` and stop here.
    /// 2. Stop all members: keep the old secret, set the annotation `offprint.dev/suspend: "true"`, and sync.
    /// 3. Put the new secret in the input, and replace the Secrets that are made from it. The second exists only with
    ///    metrics:
    ///    `offprint secrets PATH --renew NAME-jwt-folder --renew NAME-exporter-jwt-token`
    /// 4. Remove `offprint.dev/suspend`, add `arangodb-new-jwt` to the annotation `offprint.dev/allow`, and sync.
    NEW_JWT: Danger = "arangodb-new-jwt";
    /// The image moves to a new minor version, which cannot start until the data on disk has been upgraded.
    ///
    /// 1. Take a dump with `arangodump`.
    /// 2. Set `upgrade.autoUpgrade: true` in the same change as the image.
    /// 3. Make sure that the cluster's maintenance mode is off. While it is on, a DB-Server cannot hand over its shards
    ///    before it stops.
    /// 4. Sync.
    NEEDS_UPGRADE: Danger = "arangodb-needs-upgrade";
    /// This change of image skips a minor version, or offprint cannot tell the version from a tag. ArangoDB upgrades by
    /// one minor version at a time.
    ///
    /// 1. If the running image's tag is not a version, set the annotation `offprint.dev/arangodb-version` to its
    ///    version. Sync that before you change the image, and update it with each new image.
    /// 2. Upgrade to the next minor version, with `upgrade.autoUpgrade: true`, and sync.
    /// 3. Repeat that for each further minor version.
    VERSION_STEP: Danger = "arangodb-version-step";
    /// This change upgrades a cluster from a version between 3.12.0 and 3.12.3. That upgrade must restart the
    /// coordinators before the DB-Servers, which is not the usual order.
    ///
    /// 1. Take a dump with `arangodump`.
    /// 2. In the same change as the image, set the annotation `offprint.dev/arangodb-upgrade-from` to the version that
    ///    runs now. Sync.
    /// 3. Call `GET /_admin/cluster/vpackSortMigration/check`. If it lists an index, restore the dump into a new
    ///    deployment.
    /// 4. Remove the annotation. No pod restarts.
    UPGRADE_ORDER: Danger = "arangodb-upgrade-order";
    /// This change upgrades from 3.12.2 or 3.12.3, which sort some text in indexes differently from later releases. A
    /// server that finds its index out of order stops taking writes, so the indexes must be built again.
    ///
    /// 1. Take a dump with `arangodump`.
    /// 2. Restore it into a new deployment of the new version, and you are done. A cluster can instead get new
    ///    DB-Servers, by the steps below.
    /// 3. Change the image to 3.12.4, without `autoUpgrade`, and keep the old DB-Servers on their image with a patch.
    ///    docs/systems/arangodb.md has that patch, under "Upgrading".
    /// 4. In the same change, set the annotation `offprint.dev/arangodb-upgrade-from` to the old version, and add
    ///    `arangodb-index-order` to the annotation `offprint.dev/allow`. Sync.
    /// 5. Add as many DB-Servers again, with IDs that the patch does not match. Sync.
    /// 6. Remove the old DB-Servers, the patch and both annotations, and sync. The `drain` Job moves the shards.
    INDEX_ORDER: Danger = "arangodb-index-order";
    /// The image moves to an older minor version, which cannot read the data on disk.
    ///
    /// 1. Put the newer image back.
    /// 2. To go back to the older version, install a second deployment with it, and restore a dump there with
    ///    `arangorestore`.
    DOWNGRADE: Danger = "arangodb-downgrade";
    /// The image changes between the community and the enterprise edition. Every image from 3.12.5 on counts as
    /// enterprise. The community edition cannot read what the enterprise edition has written.
    ///
    /// 1. To move to the community edition, put the old image back and restore a dump into a new deployment. The steps
    ///    below are for the other direction.
    /// 2. Check that the terms of the enterprise licence allow your use.
    /// 3. Make sure that the Secret `NAME-jwt-folder` exists and holds the JWT secret, because the servers now read it.
    ///    `offprint secrets` generates it if it is missing.
    /// 4. Add `arangodb-edition` to the annotation `offprint.dev/allow`, and sync.
    EDITION: Danger = "arangodb-edition";
    /// The pod that the operator created for this member is still running, and the member's new Deployment does not
    /// adopt it. The new pod waits in its init container `wait-alone` until the old pod is gone.
    ///
    /// 1. Stop the operator.
    /// 2. Run `offprint adopt`, which replaces the pods one at a time.
    /// 3. To do that by hand instead, apply one member's Deployment, delete its old pod, and wait until the new pod is
    ///    Ready. Repeat that for each member.
    BARE_PODS: Danger = "arangodb-bare-pods";
}
