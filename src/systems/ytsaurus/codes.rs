//! YTsaurus's own codes.

crate::diagnostic::codes::codes! {
    REFUSED: Error = "ytsaurus-refused";
    LONG_HOST_NAME: Error = "ytsaurus-long-host-name";
    OPERATOR_VERSION: Error = "ytsaurus-operator-version";
    INVALID_OVERRIDE: Error = "ytsaurus-invalid-override";

    UNMATCHED_OVERRIDE: Warning = "ytsaurus-unmatched-override";
    DOUBTFUL_OVERRIDE: Warning = "ytsaurus-doubtful-override";
    ROUNDED_OVERRIDE: Warning = "ytsaurus-rounded-override";
    RESTART_MASTERS: Warning = "ytsaurus-restart-masters";
    NO_PROVISION_LOCK: Warning = "ytsaurus-no-provision-lock";

    OPERATOR_ONLY: Warning = "ytsaurus-operator-only";
    UNSOUND: Warning = "ytsaurus-unsound";

    MASTER_UPDATE: Danger = "ytsaurus-master-update";
    MASTER_IMAGE: Danger = "ytsaurus-master-image";
    MASTER_QUORUM: Danger = "ytsaurus-master-quorum";
    MASTER_CELLS: Danger = "ytsaurus-master-cells";
    CELL_IDENTITY: Danger = "ytsaurus-cell-identity";
    TABLET_UPDATE: Danger = "ytsaurus-tablet-update";
    RUNNING_JOBS: Danger = "ytsaurus-running-jobs";
    ADDRESS: Danger = "ytsaurus-address";
    DATA_REMOVED: Danger = "ytsaurus-data-removed";
    EPHEMERAL_DATA: Danger = "ytsaurus-ephemeral-data";
    SHARED_CONFIG: Danger = "ytsaurus-shared-config";
    TLS_SWITCH: Danger = "ytsaurus-tls-switch";
    JOB_IN_MAINTENANCE: Danger = "ytsaurus-job-in-maintenance";
}
