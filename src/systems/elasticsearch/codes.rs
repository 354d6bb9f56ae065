//! Declares Elasticsearch's own codes. Each comment is the text that users read.

crate::diagnostic::codes::codes! {
    /// `managementState` is `Unmanaged`. Printing nothing would have the objects pruned, and printing them would undo
    /// edits made by hand. Set `Managed` and move those edits into `offprint.dev/patches`, or pause the sync.
    UNMANAGED: Error = "elasticsearch-unmanaged";
    /// A cluster needs one to three nodes with the role `master`, over all groups.
    MASTER_COUNT: Error = "elasticsearch-master-count";
    /// A cluster needs a node with the role `data`, and two for any policy but `ZeroRedundancy`.
    DATA_COUNT: Error = "elasticsearch-data-count";
    /// The pods of a group without the role `data` would share one claim, and only one could start. Remove `storage`,
    /// or make a group for each node.
    SHARED_CLAIM: Error = "elasticsearch-shared-claim";
    /// The image exits unless the memory limit, as Kubernetes stores it, is a whole number of `M`, `Mi`, `G` or `Gi`,
    /// and at least 256Mi. A lone request counts as the limit.
    MEMORY: Error = "elasticsearch-memory";
    /// Kibana logs users in through OpenShift's OAuth server and a Route, and `--api-versions` lacks their APIs. List
    /// them, or remove the Kibana.
    NEEDS_OPENSHIFT: Error = "elasticsearch-needs-openshift";

    /// A group has no `genUUID`, so its names depend on its position. For a running cluster write the live value, and
    /// for a new one any value.
    NO_UUID: Warning = "elasticsearch-no-uuid";
    /// Data nodes have no `storage.size`, so they keep their shards on an emptyDir.
    NO_STORAGE: Warning = "elasticsearch-no-storage";
    /// No node has the role `client`. The Service is empty, so no client reaches the cluster, nor do the CronJobs on
    /// OpenShift.
    NO_CLIENT: Warning = "elasticsearch-no-client";
    /// An interval of more than 59 minutes runs every hour. Write it in hours.
    HOURLY: Warning = "elasticsearch-hourly";
    /// One mapping's name is the start of another's, so its policy and aliases apply to both, and the shorter life
    /// wins. Rename one.
    OVERLAPPING_MAPPINGS: Warning = "elasticsearch-overlapping-mappings";
    /// Kibana has no `replicas`, which means 0.
    NO_KIBANA_REPLICAS: Warning = "elasticsearch-no-kibana-replicas";
    /// The console's links are left out until `offprint.dev/route-host` gives Kibana's host.
    NO_ROUTE_HOST: Warning = "elasticsearch-no-route-host";

    /// A changed name, role or `genUUID`, or a removed group before a `setN`, makes new nodes with empty disks. If that
    /// is a mistake, put the old value back. To replace nodes, add the new group, sync, and then remove the old one in
    /// a later change: the drain moves its shards.
    RENAMED_NODES: Danger = "elasticsearch-renamed-nodes";
    /// A data node stops or loses its role, and nothing moves its shards away. Replicas do not make that safe, since
    /// the setup Job may lower them first. The procedure `drain` empties a node that leaves the spec, if it was in
    /// place before this change. So take `drain` out of `offprint.dev/skip`, or end the suspension, and sync with the
    /// old nodes. Then lower `nodeCount`. A patch that stops a node is never drained.
    FEWER_DATA_NODES: Danger = "elasticsearch-fewer-data-nodes";
    /// With fewer masters than the quorum, none is ever elected. The procedures `drain` and `deregister` lower the
    /// quorum in time, if they were in place before this change. So take them out of `offprint.dev/skip`, or end the
    /// suspension, and sync with the old masters. Then lower `nodeCount`.
    FEWER_MASTERS: Danger = "elasticsearch-fewer-masters";
    /// With one or two masters, the cluster is down while one restarts. Choose a quiet time, or go to three masters
    /// first. With more, a rollout must leave a majority up.
    MASTER_RESTART: Danger = "elasticsearch-master-restart";
    /// A node with the new CA cannot join the old ones, so the first wave hangs. Once the new Secret is in the cluster,
    /// delete all node pods together, and renew the clients' certificates. For an encrypted Secret, `secret-replaced`
    /// stands in for it.
    NEW_CA: Danger = "elasticsearch-new-ca";
    /// A restart wipes this node's shards, and under `ZeroRedundancy` they are lost. Make sure that the cluster is
    /// green and has replicas, or move to a new group with `storage`.
    EPHEMERAL_DATA: Danger = "elasticsearch-ephemeral-data";
    /// A claim cannot shrink or change its class, and data on another volume or path starts from an empty disk. Add a
    /// group with the new storage, sync, and then remove the old one: the drain moves its shards.
    STORAGE: Danger = "elasticsearch-storage";
    /// The nodes get an image of another minor release, or one whose tag is no version. The config is written for 6.8,
    /// and a node that has run a later release cannot go back. Take a snapshot, and check the image's release.
    VERSION: Danger = "elasticsearch-version";
    /// A shorter `minAge`, a lower threshold, or a new `delete` phase, mapping or namespace to prune deletes logs at
    /// the next run. Take a snapshot of what you must keep.
    RETENTION: Danger = "elasticsearch-retention";
}
