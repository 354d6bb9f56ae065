//! Declares YTsaurus's own codes. Each comment is the text that users read.

crate::diagnostic::codes::codes! {
    /// The YTsaurus operator would refuse this spec too: either its webhook rejects it, or it cannot build the
    /// component.
    ///
    /// 1. Add or remove the field that the message names.
    /// 2. If you are unsure what a field takes, run `offprint explain Ytsaurus.spec.FIELD`.
    REFUSED: Error = "ytsaurus-refused";
    /// A pod's host name is its full DNS name, and that is longer than 64 characters. The kubelet would not start the
    /// pod.
    ///
    /// 1. Set `setHostnameAsFqdn: false` on that group of servers.
    /// 2. Or, if the group does not run yet, give it a shorter name or namespace.
    LONG_HOST_NAME: Error = "ytsaurus-long-host-name";
    /// `requiresOperatorVersion` is not a valid range, or does not include 0.36.0. offprint prints what that version of
    /// the operator creates.
    ///
    /// 1. Check that the spec suits version 0.36.0 of the operator.
    /// 2. Write a range that includes it, such as `~0.36.0`, or remove the field.
    OPERATOR_VERSION: Error = "ytsaurus-operator-version";
    /// A value in the `configOverrides` ConfigMap cannot be merged. It is not a YSON map, holds something that the
    /// file's format cannot express, or is not a valid Cypress patch.
    ///
    /// 1. Write the value as a YSON map, even for a TOML file such as `containerd.toml`. YSON has no commas or
    ///    comments:
    ///    `{key = "text"; inner = {on = %true; list = [1; 2]}}`
    /// 2. In a Cypress patch, give each path a list of steps:
    ///    `{"//sys/@config" = [{op = replace; path = "/KEY"; value = 2}]}`
    INVALID_OVERRIDE: Error = "ytsaurus-invalid-override";

    /// A key in the `configOverrides` ConfigMap does not name a generated file, so it has no effect.
    ///
    /// 1. Find the file's name among the keys of the ConfigMaps that `offprint render` prints.
    /// 2. Under `data`, use the key `FILE` to change every file of that name, or `CONFIGMAP--FILE` to change one.
    UNMATCHED_OVERRIDE: Warning = "ytsaurus-unmatched-override";
    /// An override produces a config file that the program which reads it would probably refuse.
    ///
    /// 1. For a boolean, write `%true` or `%false`. In YSON a bare `true` or `false` is a string.
    /// 2. For containerd, use either `mirrors` or `config_path` (the field `cri.registryConfigPath`), and not both.
    DOUBTFUL_OVERRIDE: Warning = "ytsaurus-doubtful-override";
    /// A number in an override has more than six decimals. offprint rounds it as the operator does, so a very small
    /// number becomes 0.
    ///
    /// 1. Write the number with six decimals or fewer.
    ROUNDED_OVERRIDE: Warning = "ytsaurus-rounded-override";
    /// With `roles` or secondary cells, the masters of a new cluster must restart once. These masters keep their
    /// changelogs or snapshots on a volume that is deleted with the pod, so a restart would erase the cluster. offprint
    /// leaves the restart out, and servers may then use the old roles for over an hour.
    ///
    /// 1. Put the locations `MasterChangelogs` and `MasterSnapshots` on a volume from `volumeClaimTemplates`.
    /// 2. Or, for a throwaway cluster, add `ytsaurus-restart-masters` to the annotation `offprint.dev/allow`.
    RESTART_MASTERS: Warning = "ytsaurus-restart-masters";
    /// An override sets `enable_provision_lock` to false for the primary masters. Their init Job recognises a new
    /// cluster by `//sys/@provision_lock`, as the operator's does. Without the lock, the Job succeeds but sets up no
    /// roles, ACLs, pools, `//home`, cluster connection or administrator.
    ///
    /// 1. For a new cluster, remove that setting from the override.
    /// 2. If the cluster is already set up, add `ytsaurus-no-provision-lock` to the annotation `offprint.dev/allow`.
    NO_PROVISION_LOCK: Warning = "ytsaurus-no-provision-lock";

    /// Only a running operator can act on this field. The cluster works without it, but `updatePlan` and
    /// `isManaged: false` no longer hold any change back.
    ///
    /// 1. Remove the field, or add `ytsaurus-operator-only` to the annotation `offprint.dev/allow`.
    /// 2. To hold a change back, do not merge it, or pause the tool that applies it.
    OPERATOR_ONLY: Warning = "ytsaurus-operator-only";
    /// The spec has a mistake that the operator's webhook does not check for in this component. Examples are a location
    /// outside every volume mount, TLS with no certificate, and a remote cell with no host. offprint renders it as the
    /// operator would.
    ///
    /// 1. Fix the field as the message says.
    /// 2. Or, if a running cluster depends on it, add `ytsaurus-unsound` to the annotation `offprint.dev/allow`.
    UNSOUND: Warning = "ytsaurus-unsound";

    /// The masters' pod template changes. Masters do not restart by themselves, because they must restart together from
    /// read-only snapshots. The cluster accepts no writes during that restart.
    ///
    /// 1. Save the restart script that `offprint diff` prints for this change. It needs bash, kubectl and jq.
    /// 2. Apply the change. You need not accept this code.
    /// 3. Run the script straight away, because a master that is evicted would restart alone. If the script is
    ///    interrupted, run it again.
    /// 4. If `clusterMaintenance` is set, there is no script. Follow "Changing cells" in docs/systems/ytsaurus.md
    ///    instead.
    MASTER_UPDATE: Danger = "ytsaurus-master-update";
    /// The masters get another image. They must be upgraded together, before the other servers. Once the change is
    /// applied, a master that is evicted comes back with the new image, so do all the steps in one sitting.
    ///
    /// 1. Set the new `image` only in `primaryMasters` and in each of `secondaryMasters`. Leave `coreImage` as it is.
    /// 2. Save the restart script that `offprint diff` prints for this change. It needs bash, kubectl and jq.
    /// 3. Add `ytsaurus-master-image` to the annotation `offprint.dev/allow`, and apply.
    /// 4. Run the script at once, even if the sync is still waiting. It removes the tablet cells, restarts the masters
    ///    from read-only snapshots, and creates the cells again. Users cannot write meanwhile.
    /// 5. In a second change, set `coreImage` to the new image and remove the masters' own `image`.
    MASTER_IMAGE: Danger = "ytsaurus-master-image";
    /// Nodes would run a later major release than their masters, which YTsaurus does not support. You also get this if
    /// an image's tag does not say which release it is.
    ///
    /// 1. Keep the nodes on their present image: leave `coreImage` and their own `image` as they are.
    /// 2. Upgrade the masters in a change of their own, by setting `image` in `primaryMasters` and `secondaryMasters`.
    /// 3. Upgrade the nodes in a later change. To downgrade, reverse the order: the nodes go first.
    NEWER_THAN_MASTERS: Danger = "ytsaurus-newer-than-masters";
    /// The password in the `adminCredentials` Secret changes. Only a new cluster reads that Secret, so the old password
    /// would stay in force.
    ///
    /// 1. Set the new password in YTsaurus. Skip this if the Secret was only renamed or encrypted again.
    ///    `kubectl -n NAMESPACE exec -it ms-0 -c ytserver -- yt set-user-password LOGIN`
    /// 2. Add `ytsaurus-admin-password` to the annotation `offprint.dev/allow`, and apply.
    ADMIN_PASSWORD: Danger = "ytsaurus-admin-password";
    /// A patch sets `maxUnavailable` so that too many masters of one cell can restart at once. A cell accepts writes
    /// only while a majority of its masters is up.
    ///
    /// 1. Remove the patch to the masters' `updateStrategy`.
    /// 2. Restart the masters with the script that `offprint diff` then prints. It builds read-only snapshots first,
    ///    which makes it safe to stop them together.
    MASTER_QUORUM: Danger = "ytsaurus-master-quorum";
    /// A master cell is added, or a cell's `instanceCount`, `roles` or `hostAddresses` change. This needs downtime and
    /// steps by hand. "Changing cells" in docs/systems/ytsaurus.md has the commands for each step.
    ///
    /// 1. Apply `clusterMaintenance: {shutdown: ExceptMasters}` alone, and wait until only the masters run.
    /// 2. Build read-only snapshots of the masters. This must come before the change.
    /// 3. Add `ytsaurus-master-cells` to the annotation `offprint.dev/allow`, and apply the change. Grow a cell of N
    ///    masters to at most 2N - 1 at a time.
    /// 4. Restart the masters: delete all their pods together, and then leave read-only mode.
    /// 5. For a new cell, wait until `//sys/@registered_master_cell_tags` lists it. Then build snapshots and restart
    ///    the masters again.
    /// 6. Set any new roles in `//sys/@config/multicell_manager/cell_descriptors`. Then build snapshots and restart the
    ///    masters once more.
    /// 7. Remove `clusterMaintenance`, and apply.
    MASTER_CELLS: Danger = "ytsaurus-master-cells";
    /// A `cellTag` changes, or a master cell or one of its roles is removed. There is no safe way to do that: object
    /// IDs contain the tag, and a cell holds the data of its roles.
    ///
    /// 1. Put the old tag, cell or role back.
    /// 2. If you are adding the first secondary cell, list the primary cell's `roles`, and include `chunk_host`. A
    ///    primary cell with no `roles` would lose that one.
    CELL_IDENTITY: Danger = "ytsaurus-cell-identity";
    /// Tablet nodes are removed, or their pod template changes. They do not restart by themselves. Dynamic tables are
    /// unavailable during a restart, and on a removed node until the masters have moved its tablet cells.
    ///
    /// 1. If nodes are removed, check that the others have enough free tablet slots for their cells.
    /// 2. For a restart, save the script that `offprint diff` prints for this change. It needs bash, kubectl and jq.
    /// 3. Add `ytsaurus-tablet-update` to the annotation `offprint.dev/allow`, and apply the change.
    /// 4. Run the script. It removes the tablet cells, deletes the pods, and creates the cells again. A remote group
    ///    has no script, so do those three things by hand.
    TABLET_UPDATE: Danger = "ytsaurus-tablet-update";
    /// Exec nodes restart or are removed, so their running jobs are lost and the scheduler runs them again. The `drain`
    /// Job winds jobs down before a node is removed, but it cannot help with a restart, a remote group or a group on
    /// the host's network.
    ///
    /// 1. To remove nodes of any other group, first apply once with the nodes still there and without `drain` in
    ///    `offprint.dev/skip`. Removing them is then safe, and you can stop here.
    /// 2. Otherwise, if the jobs must not be lost, run this for each node and wait until it has no jobs:
    ///    `yt set //sys/exec_nodes/ADDRESS/@disable_scheduler_jobs %true`
    /// 3. Add `ytsaurus-running-jobs` to the annotation `offprint.dev/allow`, and apply.
    /// 4. Set the attribute back to `%false` on the nodes that stay.
    RUNNING_JOBS: Danger = "ytsaurus-running-jobs";
    /// Servers get other names or addresses, because the cluster's name or namespace, `useShortNames`, `hostNetwork`,
    /// the RPC port, or a group's `name` or `role` changes. YTsaurus knows servers by address, and a renamed
    /// StatefulSet starts with empty disks.
    ///
    /// 1. Put the old value back.
    /// 2. To rename a group, add a group with the new name, and apply.
    /// 3. Move the clients and the data to it, and remove the old group in a later change.
    ADDRESS: Danger = "ytsaurus-address";
    /// Data would be left behind. Masters or data nodes are removed, one of their locations is removed or moved, or
    /// pods that use a hostPath may move to other machines.
    ///
    /// 1. To remove data nodes, first apply once with the nodes still there and without `drain` in `offprint.dev/skip`.
    ///    The `drain` Job then empties the nodes that you remove, and you can stop here.
    /// 2. That Job does not serve a remote group or a group on the host's network. There, run this for each node that
    ///    will go, and wait until it holds no chunks:
    ///    `yt set //sys/cluster_nodes/ADDRESS/@decommissioned %true`
    /// 3. To move a location or a hostPath, copy its files to the new place.
    /// 4. When the data is safe, add `ytsaurus-data-removed` to the annotation `offprint.dev/allow`, and apply.
    DATA_REMOVED: Danger = "ytsaurus-data-removed";
    /// Changelogs, snapshots or chunks can be lost. Either they are on a volume that is deleted when the pod restarts,
    /// or `ephemeralCluster` turns off fsync, which makes a power cut lose them.
    ///
    /// 1. For data that matters, use `volumeClaimTemplates`, and leave `ephemeralCluster` off. Data that is already on
    ///    an emptyDir does not move to a claim by itself.
    /// 2. For a test cluster, add `ytsaurus-ephemeral-data` to the annotation `offprint.dev/allow`, and apply.
    EPHEMERAL_DATA: Danger = "ytsaurus-ephemeral-data";
    /// A count that other servers have in their config changes. Every server lists the discovery servers, master caches
    /// and Cypress proxies, so changing their number restarts all servers. The masters' default replication changes at
    /// 2, 3 and 5 data nodes. In both cases the masters must restart, and accept no writes meanwhile.
    ///
    /// 1. Save the restart script that `offprint diff` prints for this change. It needs bash, kubectl and jq.
    /// 2. Add `ytsaurus-shared-config` and the other codes that `diff` lists to the annotation `offprint.dev/allow`,
    ///    and apply.
    /// 3. Run the script. It restarts the masters and the tablet nodes that are out of date.
    SHARED_CONFIG: Danger = "ytsaurus-shared-config";
    /// TLS between servers goes from off to required, or back, in one change. Pods that have restarted could not talk
    /// to those that have not. Make TLS optional in between.
    ///
    /// 1. Apply `nativeTransport` with its certificates and `tlsRequired: false`.
    /// 2. Wait for the servers to restart. Restart the masters and tablet nodes with the script that `offprint diff`
    ///    prints.
    /// 3. In a second change, set `tlsRequired: true` or remove `nativeTransport`, and restart them in the same way.
    TLS_SWITCH: Danger = "ytsaurus-tls-switch";
    /// An init Job changes, and so runs again, while `clusterMaintenance` has stopped servers that it may need. The
    /// sync would wait for that Job until the maintenance is over.
    ///
    /// 1. If you can, make the change before or after the maintenance.
    /// 2. Otherwise add `ytsaurus-job-in-maintenance` to the annotation `offprint.dev/allow`, and apply. The Job
    ///    finishes after you remove `clusterMaintenance`.
    JOB_IN_MAINTENANCE: Danger = "ytsaurus-job-in-maintenance";
}
