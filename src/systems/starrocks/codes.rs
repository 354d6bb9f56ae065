//! Declares StarRocks' own codes. Each comment is the text that users read.

crate::diagnostic::codes::codes! {
    /// A warehouse's cluster does not set `run_mode = shared_data` in its `fe.conf`.
    NOT_SHARED_DATA: Error = "starrocks-not-shared-data";
    /// A restore is enabled, and no `configMaps` entry of FE mounts `cluster_snapshot.yaml` or the whole `conf` folder.
    NO_SNAPSHOT: Error = "starrocks-no-snapshot";

    /// A port in a conf file is not a plain number, often because a space or comment follows it. Services and probes
    /// use the default, which may not be where the server listens.
    IGNORED_PORT: Warning = "starrocks-ignored-port";
    /// A `storageSize` that starts with `0`, even `0.5Gi`, leaves the volume out, as under the operator. Write `512Mi`.
    DROPPED_VOLUME: Warning = "starrocks-dropped-volume";
    /// `disasterRecovery.enabled` is `true`. Do not prune BE or CN during the restore, and set it to `false` once FE is
    /// ready.
    RESTORE: Warning = "starrocks-restore";
    /// The Job that sets root's password has a sync wave of its own, which is not FE's. In an earlier wave it finds no
    /// FE, and in a later one it waits for servers that cannot join without it. Remove the annotation.
    PASSWORD_WAVE: Warning = "starrocks-password-wave";
    /// The Job that sets root's password logs in with none, and shows no sign of handling the refusal that a second run
    /// gets. `apply` and Flux run it once, but Argo CD runs it at each sync, which then fails. Let it exit with 0 on
    /// error 1045, or take it out of the input after the first install.
    PASSWORD_RERUN: Warning = "starrocks-password-rerun";

    /// The frontends elect a leader, so a majority must stay up. Replace one at a time, and wait until `SHOW FRONTENDS`
    /// lists it as alive.
    FE_QUORUM: Danger = "starrocks-fe-quorum";
    /// A frontend that disappears still counts towards the majority, and no `drain` will drop it first. If the
    /// procedure is new or skipped, sync it with the old `replicas`, and lower that in the next change. Under
    /// `podManagementPolicy: OrderedReady`, lower it by one at a time, and accept this code. To stop the cluster, use
    /// `offprint.dev/suspend`. With no procedure, run `ALTER SYSTEM DROP FOLLOWER` for each that leaves.
    FEWER_FE: Danger = "starrocks-fewer-fe";
    /// A backend's tablets go with it, and no `drain` will move them first. If the procedure is new or skipped, sync it
    /// with the old `replicas`, and lower that in the next change. To stop the cluster, use `offprint.dev/suspend`.
    /// With no procedure, run `ALTER SYSTEM DECOMMISSION BACKEND` for each that leaves, and wait until it has no
    /// tablets.
    FEWER_BE: Danger = "starrocks-fewer-be";
    /// FE or BE is removed or renamed, its data folder moves to another volume or path, or pods with a hostPath may go
    /// to other nodes. The data stays, and nothing uses it: the servers start empty. Undo that, or move the data with a
    /// backup first.
    DATA_REMOVED: Danger = "starrocks-data-removed";
    /// FE's metadata or BE's tables are on an emptyDir, so a restart loses that pod's copy. That is the default with no
    /// `storageVolumes`, and `render` then warns of it too. For a new cluster, add a claim. For one that runs, take a
    /// backup, or check that the other pods hold a copy of everything, and move to claims. For a throwaway cluster,
    /// allow `starrocks-ephemeral-data@always`.
    EPHEMERAL_DATA: Danger = "starrocks-ephemeral-data";
    /// With `whenDeleted: Delete`, deleting the StatefulSet deletes its disks. Set `Retain` and sync before you remove
    /// or recreate it.
    CLAIMS_DELETED: Danger = "starrocks-claims-deleted";
    /// Nodes are registered by their pod's DNS name and by `edit_log_port` or `heartbeat_service_port`. Changing the
    /// name, the namespace or one of these ports strands them. Build a new cluster and move the data.
    ADDRESS: Danger = "starrocks-address";
    /// Move one minor version at a time. To upgrade, change the images of BE and CN in one commit and FE's in the next,
    /// because one sync does FE first. To downgrade, FE goes first. A tag such as `latest`, or a digest alone, does not
    /// say how far the step is: name a release, or check it yourself.
    UPGRADE: Danger = "starrocks-upgrade";
    /// `runAsNonRoot` runs the server as user 1000 over files that root wrote. Run `chown -R 1000:1000` on its volumes
    /// first, as from an init container.
    FILE_OWNER: Danger = "starrocks-file-owner";
    /// A cluster cannot change between shared-nothing and shared-data. Build a new one and move the data.
    RUN_MODE: Danger = "starrocks-run-mode";
    /// A LoadBalancer or NodePort leads to a cluster whose servers have no `MYSQL_PWD`, so root has no password and
    /// anyone can log in. `render` warns of it too. Use `type: ClusterIP`, or first give every component `MYSQL_PWD`,
    /// as under "Root's password" in docs/starrocks.md.
    OPEN_DATABASE: Danger = "starrocks-open-database";
    /// `MYSQL_PWD` changes, and offprint has no copy of the old value to log in with. Servers that restart with a
    /// password that the database lacks never join. Add the old value to the Secret as `previous-KEY`, where `KEY` is
    /// the password's key, and accept this code: the `password` procedure does the rest. If root had no password, or
    /// the Secret was only renamed or encrypted again, just accept it. With the procedure skipped, or with no
    /// `MYSQL_PWD` left, run `SET PASSWORD` yourself first.
    ROOT_PASSWORD: Danger = "starrocks-root-password";
    /// A restore rebuilds FE's catalog from a snapshot, and leaves BE and CN out of the output. Start the script that
    /// `diff` prints, and then sync. It keeps BE and CN from being pruned, waits for FE, and deletes the other
    /// frontends' old metadata. Then set `enabled: false`.
    RESTORING: Danger = "starrocks-restoring";
}
