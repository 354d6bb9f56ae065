//! Declares StarRocks' own codes. Each comment is the text that users read.

crate::diagnostic::codes::codes! {
    /// A warehouse can only join a shared-data cluster, and its cluster's `fe.conf` does not set
    /// `run_mode = shared_data`.
    ///
    /// 1. If the cluster is not installed yet, set `run_mode = shared_data` and its object storage in `fe.conf`.
    /// 2. A running cluster cannot change its mode. Remove the warehouse, or point its `starRocksCluster` at a
    ///    shared-data cluster.
    NOT_SHARED_DATA: Error = "starrocks-not-shared-data";
    /// `disasterRecovery` is enabled, but FE does not mount `cluster_snapshot.yaml`, which says where the snapshot is.
    ///
    /// 1. Put `cluster_snapshot.yaml` in a ConfigMap, and add that ConfigMap to the input.
    /// 2. Mount it with this entry in `starRocksFeSpec.configMaps`:
    ///    `{name: NAME, mountPath: /opt/starrocks/fe/conf/cluster_snapshot.yaml, subPath: cluster_snapshot.yaml}`
    NO_SNAPSHOT: Error = "starrocks-no-snapshot";

    /// A port in a conf file is not a plain number, often because a space or a comment follows it. Services and probes
    /// use the default port instead, and the server may not listen there.
    ///
    /// 1. Remove everything after the number. Put a comment on a line of its own.
    IGNORED_PORT: Warning = "starrocks-ignored-port";
    /// The operator leaves out any volume whose `storageSize` starts with `0`, even `0.5Gi`, and so does offprint.
    ///
    /// 1. Write the size in a smaller unit, such as `512Mi`.
    /// 2. If you do not want the volume, remove its entry from `storageVolumes`.
    DROPPED_VOLUME: Warning = "starrocks-dropped-volume";
    /// `disasterRecovery.enabled` is `true`, which restores the cluster from a snapshot. During a restore the output
    /// has one FE pod, and no BE or CN.
    ///
    /// 1. Do not let a sync prune BE or CN. They are protected if the last synced commit had a `disasterRecovery`
    ///    block.
    /// 2. When FE is ready, set `enabled: false` and sync. That brings back the other frontends, BE and CN.
    RESTORE: Warning = "starrocks-restore";
    /// Your Job that sets root's password must run in the same sync wave as FE, and its annotation names another wave.
    /// In an earlier wave it finds no FE. In a later wave it never starts, because the servers cannot join without it.
    ///
    /// 1. Remove the annotation `argocd.argoproj.io/sync-wave` from the Job. offprint then gives it the right wave.
    PASSWORD_WAVE: Warning = "starrocks-password-wave";
    /// Your Job that sets root's password logs in without a password, so it appears to fail on a second run.
    /// `offprint apply` and Flux run it only once. Argo CD runs it at every sync, and those syncs would fail.
    ///
    /// 1. Change the Job's script to exit with 0 when its login is refused with error 1045.
    /// 2. Or remove the Job from the input after the first install.
    PASSWORD_RERUN: Warning = "starrocks-password-rerun";

    /// This change restarts the frontends, and `maxUnavailable` lets half of them or more stop at once. They elect a
    /// leader, so the cluster is down unless a majority stays up.
    ///
    /// 1. In FE's `updateStrategy`, set `rollingUpdate.maxUnavailable` to 1, or remove it.
    /// 2. To restart them together in spite of the outage, add `starrocks-fe-quorum` to the annotation
    ///    `offprint.dev/allow`.
    FE_QUORUM: Danger = "starrocks-fe-quorum";
    /// This change removes frontends, and the `drain` Job will not drop them from the cluster first. A frontend that is
    /// not dropped still counts as a voter, so the others can lose their majority.
    ///
    /// 1. If you only want to stop the cluster, keep `replicas` and set the annotation `offprint.dev/suspend: "true"`.
    /// 2. If `drain` is skipped or has never been synced, sync once with it and with the old `replicas`. Lower
    ///    `replicas` in the next change.
    /// 3. With `podManagementPolicy: OrderedReady`, lower `replicas` by only one in each change, and add
    ///    `starrocks-fewer-fe` to the annotation `offprint.dev/allow`.
    /// 4. If you cannot use `drain`, run this for each frontend that leaves, and then accept the code in the same way:
    ///    `ALTER SYSTEM DROP FOLLOWER "HOST:EDIT_LOG_PORT"`
    FEWER_FE: Danger = "starrocks-fewer-fe";
    /// This change removes backends, and the `drain` Job will not move their tablets first. A tablet with no replica on
    /// another backend can no longer be read.
    ///
    /// 1. If you only want to stop the cluster, keep `replicas` and set the annotation `offprint.dev/suspend: "true"`.
    /// 2. If `drain` is skipped or has never been synced, sync once with it and with the old `replicas`. Lower
    ///    `replicas` in the next change.
    /// 3. If you cannot use `drain`, run this for each backend that leaves:
    ///    `ALTER SYSTEM DECOMMISSION BACKEND "HOST:HEARTBEAT_PORT"`
    ///    Wait until `SHOW BACKENDS` shows no tablets on them, and then add `starrocks-fewer-be` to the annotation
    ///    `offprint.dev/allow`.
    FEWER_BE: Danger = "starrocks-fewer-be";
    /// This change separates FE or BE from its data. The component is removed or renamed, its data folder moves to
    /// another volume or path, or its pods use a hostPath and may move to other nodes. The old data is not deleted, but
    /// new servers start empty.
    ///
    /// 1. If you did not mean that, undo the change that the message names.
    /// 2. Otherwise back up each database with `BACKUP SNAPSHOT`.
    /// 3. Add `starrocks-data-removed` to the annotation `offprint.dev/allow`, and sync.
    /// 4. Restore the databases with `RESTORE SNAPSHOT`.
    DATA_REMOVED: Danger = "starrocks-data-removed";
    /// FE's metadata or BE's tables are on a volume that is deleted with the pod, such as an emptyDir. That is the
    /// default without `storageVolumes`. Each pod loses its copy of the data when it is replaced.
    ///
    /// 1. For a new cluster, add an entry to `storageVolumes`. Mount it at `/opt/starrocks/fe/meta` for FE, and at
    ///    `/opt/starrocks/be/storage` for BE.
    /// 2. For a running cluster, take a backup, and restore it into a new cluster that has such volumes.
    /// 3. To restart the pods as they are, take a backup or check that other pods hold a copy of everything. Then add
    ///    `starrocks-ephemeral-data` to the annotation `offprint.dev/allow`.
    /// 4. For a throwaway cluster, add `starrocks-ephemeral-data@always` to that annotation.
    EPHEMERAL_DATA: Danger = "starrocks-ephemeral-data";
    /// This change removes a StatefulSet that has `whenDeleted: Delete`, so Kubernetes would delete its disks too.
    ///
    /// 1. Put the component back, set `persistentVolumeClaimRetentionPolicy.whenDeleted: Retain`, and sync.
    /// 2. Remove or rename the component in the next change.
    /// 3. If you do want the disks deleted, add `starrocks-claims-deleted` to the annotation `offprint.dev/allow`
    ///    instead.
    CLAIMS_DELETED: Danger = "starrocks-claims-deleted";
    /// This change gives servers a new address, and the cluster knows them only by the old one. The address depends on
    /// the cluster's name and namespace, on `HOST_TYPE`, and on `edit_log_port` for FE or `heartbeat_service_port` for
    /// BE and CN.
    ///
    /// 1. Put the old value back.
    /// 2. If you need the new value, install a second cluster with it, and move the data there with a backup.
    ADDRESS: Danger = "starrocks-address";
    /// This change of image skips a minor version, or changes the components in the wrong order. The code is also
    /// raised if offprint cannot tell the version, as with the tag `latest` or a digest alone.
    ///
    /// 1. Use tags that name a release, such as `3.5.7`. Move by one minor version at a time.
    /// 2. To upgrade, change the images of BE and CN, and sync. Change FE's image in the next commit, because a single
    ///    sync would restart FE first.
    /// 3. To downgrade, change FE's image and sync. Change the images of BE and CN in the next commit.
    /// 4. If a tag cannot name a release, check the versions yourself, and add `starrocks-upgrade` to the annotation
    ///    `offprint.dev/allow`.
    UPGRADE: Danger = "starrocks-upgrade";
    /// This change turns on `runAsNonRoot`. The server then runs as user 1000, and cannot write to the files that it
    /// created as root.
    ///
    /// 1. If you came here by turning on `pod-security`, turn it off again for now. It refuses the next step.
    /// 2. Set `runAsNonRoot: true` on each component. Give each an entry in `initContainers` that runs as root and
    ///    changes the owner of its volumes. For the starter's FE, that is:
    ///    `{name: chown, image: busybox, command: [chown, -R, "1000:1000", /v],`
    ///    ` securityContext: {runAsUser: 0, runAsNonRoot: false}, volumeMounts: [{name: fe-meta, mountPath: /v}]}`
    /// 3. In the same change, add `starrocks-file-owner` to the annotation `offprint.dev/allow`.
    /// 4. Once every pod has restarted, remove the init containers, and turn on `pod-security` if you want it. That
    ///    restarts the pods again.
    FILE_OWNER: Danger = "starrocks-file-owner";
    /// `run_mode` changes in `fe.conf`. A cluster cannot switch between shared-nothing and shared-data.
    ///
    /// 1. Put the old `run_mode` back.
    /// 2. To use the other mode, install a second cluster and load the data into it.
    RUN_MODE: Danger = "starrocks-run-mode";
    /// A LoadBalancer or NodePort Service exposes the cluster, and FE has no `MYSQL_PWD`. Root then has no password, so
    /// anyone who reaches the Service can log in.
    ///
    /// 1. Set `service.type: ClusterIP` until root has a password.
    /// 2. Give FE, BE, CN and each warehouse the variable `MYSQL_PWD`, from a `secretKeyRef`.
    /// 3. Add that Secret to the input. To have it generated, set the annotation
    ///    `offprint.dev/mint-root-password: "true"` and run `offprint secrets`.
    /// 4. If the cluster already runs, add `starrocks-root-password` to the annotation `offprint.dev/allow`.
    /// 5. Sync. A Job sets root's password to that value, and you can then expose the Service.
    OPEN_DATABASE: Danger = "starrocks-open-database";
    /// `MYSQL_PWD` changes, and offprint cannot be sure that the database will get the new password. A server that
    /// restarts with the wrong password cannot join the cluster.
    ///
    /// 1. If root had no password, or the Secret was only renamed or encrypted again, go to the last step.
    /// 2. If the value comes from a Secret, add the old password to that Secret. Its key is the password's key with
    ///    `previous-` in front, such as `previous-password`. The `password` Job logs in with it and sets the new one.
    /// 3. If the value is a literal, the variable is removed, or `password` is skipped, run `SET PASSWORD` yourself
    ///    just before you sync.
    /// 4. Add `starrocks-root-password` to the annotation `offprint.dev/allow`, and sync.
    ROOT_PASSWORD: Danger = "starrocks-root-password";
    /// This change starts a restore, which replaces FE's catalog with the one in a snapshot. BE and CN are left out of
    /// the output until it is over, and must not be pruned.
    ///
    /// 1. Start the script that `offprint diff` prints for this change, and leave it running. It protects BE and CN
    ///    from pruning.
    /// 2. Add `starrocks-restoring` to the annotation `offprint.dev/allow`, and sync.
    /// 3. When FE is ready, let the script delete the other frontends' claims, which hold the old catalog.
    /// 4. Set `disasterRecovery.enabled: false`, and sync again.
    RESTORING: Danger = "starrocks-restoring";
}
