//! Declares Elasticsearch's own codes. Each comment is the text that users read.

crate::diagnostic::codes::codes! {
    /// `managementState` is `Unmanaged`, which offprint cannot honour. If it printed nothing, the objects would be
    /// pruned. If it printed them, your manual edits would be undone.
    ///
    /// 1. Move the manual edits into the annotation `offprint.dev/patches`.
    /// 2. Set `managementState: Managed`. To edit objects by hand for a while, pause the sync instead.
    UNMANAGED: Error = "elasticsearch-unmanaged";
    /// A cluster needs one to three nodes with the role `master`, counted over all groups.
    ///
    /// 1. Give the role `master` to groups whose `nodeCount` adds up to three, or to one for a test.
    /// 2. Put any further nodes in a group without that role.
    MASTER_COUNT: Error = "elasticsearch-master-count";
    /// The cluster has too few nodes with the role `data`. It needs one under `ZeroRedundancy`, and two under any other
    /// `redundancyPolicy`.
    ///
    /// 1. Add `data` to a group's `roles`, or raise the `nodeCount` of a group that has it.
    /// 2. To run a single data node, set `redundancyPolicy: ZeroRedundancy`.
    DATA_COUNT: Error = "elasticsearch-data-count";
    /// A group without the role `data` gets one PersistentVolumeClaim for all its pods, so only one of them could
    /// start.
    ///
    /// 1. Remove `storage` from the group.
    /// 2. Or split it into groups with `nodeCount: 1`, each with its own `genUUID`.
    SHARED_CLAIM: Error = "elasticsearch-shared-claim";
    /// The Elasticsearch image would exit at start, because it cannot use this memory limit. If there is no limit, the
    /// request counts as the limit.
    ///
    /// 1. Set `resources.limits.memory` to a whole number of `M`, `Mi`, `G` or `Gi`, from 256Mi and below 1Ti.
    MEMORY: Error = "elasticsearch-memory";
    /// Kibana logs users in through OpenShift's OAuth server and a Route. The cluster, or the list in `--api-versions`,
    /// does not have those APIs.
    ///
    /// 1. On OpenShift, add `security.openshift.io/v1` and `route.openshift.io/v1` to `--api-versions`.
    /// 2. On any other Kubernetes, remove the Kibana resource.
    NEEDS_OPENSHIFT: Error = "elasticsearch-needs-openshift";

    /// A group of nodes has no `genUUID`. Its nodes and claims are then named after the group's position in the list,
    /// and get other names if an earlier group is removed.
    ///
    /// 1. If the operator created the cluster, copy each group's value from the live resource:
    ///    `kubectl -n NAMESPACE get elasticsearch NAME -o jsonpath='{.spec.nodes}'`
    /// 2. Otherwise write the value that the warning shows, such as `genUUID: set1`. That keeps the present names.
    NO_UUID: Warning = "elasticsearch-no-uuid";
    /// Data nodes have no `storage.size`, so they keep their shards on an emptyDir and lose them when the pod is
    /// replaced.
    ///
    /// 1. Give the group a disk, such as `storage: {size: 200Gi}`.
    /// 2. Or, for a test, add `elasticsearch-no-storage` to the annotation `offprint.dev/allow`.
    NO_STORAGE: Warning = "elasticsearch-no-storage";
    /// No node has the role `client`, so the cluster's Service has no endpoints. Clients cannot reach the cluster, and
    /// on OpenShift neither can the CronJobs that manage indices.
    ///
    /// 1. Add a group with the role `client`. Do not add the role to a group that already runs: that renames its nodes.
    NO_CLIENT: Warning = "elasticsearch-no-client";
    /// An interval is written in minutes and is longer than 59 minutes. Its CronJob would run every hour instead.
    ///
    /// 1. Write the interval in hours, such as `2h`.
    HOURLY: Warning = "elasticsearch-hourly";
    /// One mapping's name is a prefix of another's, such as `app` and `app-audit`. Its policy and aliases then apply to
    /// the indices of both, and the shorter retention wins.
    ///
    /// 1. Rename one mapping, so that neither name starts with the other.
    OVERLAPPING_MAPPINGS: Warning = "elasticsearch-overlapping-mappings";
    /// The Kibana resource has no `replicas`. The default is 0, so no Kibana pod runs.
    ///
    /// 1. Set `replicas: 1`, or `replicas: 0` if you want no pod.
    NO_KIBANA_REPLICAS: Warning = "elasticsearch-no-kibana-replicas";
    /// offprint does not know Kibana's host name, so it leaves out the links to Kibana in OpenShift's console.
    ///
    /// 1. Choose a host name, or read the one that OpenShift gave the Route:
    ///    `kubectl -n NAMESPACE get route kibana -o jsonpath='{.spec.host}'`
    /// 2. Put it in the annotation `offprint.dev/route-host` on the Kibana resource.
    NO_ROUTE_HOST: Warning = "elasticsearch-no-route-host";

    /// Nodes get new names, and so start with empty disks. A node's name comes from the cluster's name and from its
    /// group's `roles` and `genUUID`. A group with no `genUUID` is also renamed when an earlier group is removed.
    ///
    /// 1. Put the old values back. If the renaming was a mistake, you are done.
    /// 2. To replace the nodes, add a new group beside the old one, and apply.
    /// 3. Remove the old group in a later change. The `drain` Job moves its shards first.
    RENAMED_NODES: Danger = "elasticsearch-renamed-nodes";
    /// A data node is stopped or loses its role, and nothing would move its shards away first. Replicas do not make
    /// that safe, because the setup Job may lower their number. The `drain` Job can empty the node, but only if that
    /// Job was applied before this change.
    ///
    /// 1. Put the node back. If a patch stops it, remove the patch: only a node that leaves the spec is drained.
    /// 2. Take `drain` out of `offprint.dev/skip` and `--skip`, remove any `offprint.dev/suspend`, and apply.
    /// 3. In a second change, lower `nodeCount` or remove the group.
    FEWER_DATA_NODES: Danger = "elasticsearch-fewer-data-nodes";
    /// Masters are removed, and nothing would lower the quorum first. With fewer masters than the quorum, the cluster
    /// cannot elect one. The `drain` and `deregister` Jobs lower it in time, but only if they were applied before this
    /// change.
    ///
    /// 1. Put the masters back.
    /// 2. Take `drain` and `deregister` out of `offprint.dev/skip` and `--skip`, remove any `offprint.dev/suspend`, and
    ///    apply.
    /// 3. In a second change, lower `nodeCount` or remove the group.
    FEWER_MASTERS: Danger = "elasticsearch-fewer-masters";
    /// The change restarts masters, and too few would stay up to elect one. With one or two masters, the cluster is
    /// down during every such restart.
    ///
    /// 1. To avoid the outage, go to three masters first, in a change of its own. Remove any patch that raises their
    ///    `maxUnavailable`.
    /// 2. Or choose a quiet time, add `elasticsearch-master-restart` to the annotation `offprint.dev/allow`, and apply.
    MASTER_RESTART: Danger = "elasticsearch-master-restart";
    /// The nodes get certificates from another CA. A restarted node cannot join those that still trust the old CA, so a
    /// rolling restart would hang. All nodes must restart together, which is an outage. If the Secret is encrypted,
    /// offprint cannot see the CA and reports `secret-replaced` instead.
    ///
    /// 1. If you only meant to renew certificates, put the old CA back and use `offprint secrets --renew NAME`.
    /// 2. Otherwise issue the clients' certificates from the new CA too.
    /// 3. Add `elasticsearch-new-ca` to the annotation `offprint.dev/allow`, and apply.
    /// 4. As soon as the new Secret is in the cluster, delete all the nodes' pods together:
    ///    `kubectl -n NAMESPACE delete pod -l component=elasticsearch,cluster-name=NAME`
    /// 5. If the sync has failed meanwhile, run it again.
    NEW_CA: Danger = "elasticsearch-new-ca";
    /// The change restarts data nodes that keep their shards on an emptyDir. Each comes back empty, and a shard that
    /// has no replica is lost.
    ///
    /// 1. Check that the cluster is green, and that `redundancyPolicy` is not `ZeroRedundancy`.
    /// 2. If so, add `elasticsearch-ephemeral-data` to the annotation `offprint.dev/allow`, and apply.
    /// 3. If not, first add a group with `storage`, apply, and remove the old group in a later change.
    EPHEMERAL_DATA: Danger = "elasticsearch-ephemeral-data";
    /// The nodes' storage changes in a way that cannot keep their data. A claim cannot shrink or change its class, and
    /// a node starts empty on another volume or path.
    ///
    /// 1. Put the old `storage` back.
    /// 2. Add a group with the new storage and its own `genUUID`, and apply.
    /// 3. Remove the old group in a later change. The `drain` Job moves its shards first.
    STORAGE: Danger = "elasticsearch-storage";
    /// The nodes get an older image, an image of another minor release, or one whose tag is not a version. offprint
    /// writes a config for Elasticsearch 6.8, and a node that has run a later release cannot go back.
    ///
    /// 1. Check which release of Elasticsearch the image has. It should be 6.8, and no older than the one that runs.
    /// 2. Take a snapshot of the indices.
    /// 3. Add `elasticsearch-version` to the annotation `offprint.dev/allow`, and apply.
    VERSION: Danger = "elasticsearch-version";
    /// The next run of a CronJob would delete logs that are kept today. The cause is a shorter `minAge`, a lower
    /// `diskThresholdPercent`, or a new `delete` phase, mapping or namespace to prune.
    ///
    /// 1. Take a snapshot of the indices that you must keep.
    /// 2. Add `elasticsearch-retention` to the annotation `offprint.dev/allow`, and apply.
    RETENTION: Danger = "elasticsearch-retention";
}
