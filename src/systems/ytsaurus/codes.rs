//! Declares YTsaurus's own codes. Each comment is the text that users read.

crate::diagnostic::codes::codes! {
    /// The operator's webhook refuses this, or the operator could not build the component. The message says what to add
    /// or remove.
    REFUSED: Error = "ytsaurus-refused";
    /// A pod's host name is its full DNS name, and the kubelet starts no pod where that passes 64 characters. Set
    /// `setHostnameAsFqdn: false` on the group, or shorten its name or the namespace.
    LONG_HOST_NAME: Error = "ytsaurus-long-host-name";
    /// `requiresOperatorVersion` does not parse, or leaves out 0.36.0, the operator whose output offprint gives. Check
    /// that the spec suits that version, and widen the range.
    OPERATOR_VERSION: Error = "ytsaurus-operator-version";
    /// A value in the `configOverrides` ConfigMap is not a YSON map, holds what its file's format cannot, or is not a
    /// Cypress patch. Mend it at the place shown. An override is YSON even for `containerd.toml`.
    INVALID_OVERRIDE: Error = "ytsaurus-invalid-override";

    /// A key in the `configOverrides` ConfigMap names no generated file, so it does nothing. Use `FILE` or
    /// `CONFIGMAP--FILE`, or remove it.
    UNMATCHED_OVERRIDE: Warning = "ytsaurus-unmatched-override";
    /// The program that reads the file would probably refuse it. A bare `true` or `false` is a string: write `%true` or
    /// `%false`. containerd does not take `mirrors` together with `config_path`: keep one.
    DOUBTFUL_OVERRIDE: Warning = "ytsaurus-doubtful-override";
    /// A number in an override has more than six decimals, and is rounded as the operator rounds it. A very small one
    /// becomes 0. Write the value that you want with six decimals or fewer.
    ROUNDED_OVERRIDE: Warning = "ytsaurus-rounded-override";
    /// The spec has `roles` or secondary cells, so new masters must restart once, but a cell's changelogs or snapshots
    /// are in a volume that goes with the pod. A restart would erase the cluster, so the roles are set without one, and
    /// servers may act on the old roles for over an hour. Put both locations in `volumeClaimTemplates`. For a throwaway
    /// cluster, add the code to `offprint.dev/allow`.
    RESTART_MASTERS: Warning = "ytsaurus-restart-masters";
    /// An override sets `enable_provision_lock` to false for the primary masters. Their Job, like the operator's, knows
    /// a new cluster by `//sys/@provision_lock`. Without it the Job succeeds and sets up no roles, ACLs, pools,
    /// `//home`, connection or administrator. Remove the override. If the cluster is set up already, add the code to
    /// `offprint.dev/allow`.
    NO_PROVISION_LOCK: Warning = "ytsaurus-no-provision-lock";

    /// Only a running operator can act on this field, and the cluster works without it. In particular, `updatePlan` and
    /// `isManaged: false` hold no change back. Remove the field, or accept the warning.
    OPERATOR_ONLY: Warning = "ytsaurus-operator-only";
    /// A mistake that the webhook refuses in other components and overlooks in this one, such as a location in no mount
    /// or TLS with no certificate, or a remote cell with no host. It renders as with the operator. Mend it as the
    /// message says.
    UNSOUND: Warning = "ytsaurus-unsound";

    /// The masters' pods change, and stay as they are until they are restarted from read-only snapshots. Apply the
    /// change, and then run the script that `diff` prints. The cluster takes no writes while that runs. Under
    /// `clusterMaintenance` there is no script: see "Changing cells" in docs/ytsaurus.md.
    MASTER_UPDATE: Danger = "ytsaurus-master-update";
    /// The masters get another image, and even an evicted one would take it. Give it to the masters alone, and run the
    /// script that `diff` prints as soon as the change is applied. It removes the tablet cells, restarts the masters
    /// from read-only snapshots, and creates the cells again. Change the other components after that. See "Upgrading"
    /// in docs/ytsaurus.md.
    MASTER_IMAGE: Danger = "ytsaurus-master-image";
    /// Nodes would run a later major release than their masters, which YTsaurus does not support, or a tag does not say
    /// which release it is. Upgrade the masters first, in a change of their own, and give the nodes an `image` that
    /// holds them back meanwhile. To go back, the nodes go first.
    NEWER_THAN_MASTERS: Danger = "ytsaurus-newer-than-masters";
    /// The password in `adminCredentials` changes, and only a new cluster reads it. So the old one stays in force. Set
    /// the new one with `yt set-user-password`, and then accept this code. If the Secret was only renamed or encrypted
    /// again, just accept it.
    ADMIN_PASSWORD: Danger = "ytsaurus-admin-password";
    /// A cell takes writes only while most of its masters are up. Take them down together only from read-only
    /// snapshots, and otherwise one at a time.
    MASTER_QUORUM: Danger = "ytsaurus-master-quorum";
    /// A cell's `instanceCount`, `roles` or `hostAddresses` change, or a cell is added. First apply
    /// `clusterMaintenance: {shutdown: ExceptMasters}`. Then follow YTsaurus's procedure for cell addition, restarting
    /// all masters from read-only snapshots and setting roles in `//sys/@config/multicell_manager/cell_descriptors`.
    /// See "Changing cells" in docs/ytsaurus.md.
    MASTER_CELLS: Danger = "ytsaurus-master-cells";
    /// A `cellTag` changes, or a cell or one of its roles goes. Object IDs hold the tag, and the cell holds data for
    /// its roles, so there is no safe way. Undo the change. A primary cell with no `roles` loses `chunk_host` when a
    /// secondary cell is listed: write its roles out.
    CELL_IDENTITY: Danger = "ytsaurus-cell-identity";
    /// The tablet nodes' pods change, and stay as they are until they are deleted. Apply the change, and then run the
    /// script that `diff` prints: it removes the tablet cells, deletes the pods, and creates the cells again. For a
    /// remote group, take those steps by hand. If tablet nodes go, their cells are down until the masters move them, so
    /// check that the rest have free slots.
    TABLET_UPDATE: Danger = "ytsaurus-tablet-update";
    /// Exec nodes restart or go, and their running jobs are lost. The scheduler runs those again. The procedure `drain`
    /// winds the jobs down on nodes that go, but not for a restart, a remote group or a group on the host's network,
    /// nor if it is skipped or not yet live. By hand, set `@disable_scheduler_jobs` on each node under
    /// `//sys/exec_nodes` first, and clear it afterwards.
    RUNNING_JOBS: Danger = "ytsaurus-running-jobs";
    /// The cluster's name or namespace, `useShortNames`, `hostNetwork`, or a group's `name` or `role` changes. Servers
    /// are known by address, and claims by the StatefulSet's name, so renamed ones start empty. Undo it. To rename a
    /// group, add the new one, move data and clients to it, and remove the old one in a later change.
    ADDRESS: Danger = "ytsaurus-address";
    /// Masters or data nodes go, one of their locations goes or moves, or pods with a hostPath may go to other nodes.
    /// The data is left behind. The procedure `drain` empties data nodes that go: if it is not live yet, apply once
    /// with the nodes still there. It does not serve a remote group or one on the host's network: set `@decommissioned`
    /// on each node that will go, and wait until it holds no chunk. Copy a location's files before it moves.
    DATA_REMOVED: Danger = "ytsaurus-data-removed";
    /// Changelogs, snapshots or chunks are in a volume that goes with the pod, so a restart loses them. Or
    /// `ephemeralCluster` turns off fsync, so a power cut does. Use `volumeClaimTemplates`, and keep `ephemeralCluster`
    /// for tests.
    EPHEMERAL_DATA: Danger = "ytsaurus-ephemeral-data";
    /// The number of discovery servers, master caches or Cypress proxies is in every config, so every server restarts.
    /// The masters' default replication changes at 2, 3 and 5 data nodes. Either way, restart the masters afterwards,
    /// as for `ytsaurus-master-update`.
    SHARED_CONFIG: Danger = "ytsaurus-shared-config";
    /// Native TLS goes between off and required in one change, which cuts restarted pods off from the others. Go by way
    /// of optional TLS: apply `nativeTransport` with its certificates and `tlsRequired: false`, restart everything,
    /// masters and tablet nodes too, and only then take the second step.
    TLS_SWITCH: Danger = "ytsaurus-tls-switch";
    /// A Job changes, and so runs again, while `clusterMaintenance` has stopped servers that it may wait for. It would
    /// hold up its wave. Make the change before or after the maintenance, or expect the sync to finish only once that
    /// is over.
    JOB_IN_MAINTENANCE: Danger = "ytsaurus-job-in-maintenance";
}
