//! StarRocks' own codes.

crate::diagnostic::codes::codes! {
    NOT_SHARED_DATA: Error = "starrocks-not-shared-data";
    NO_SNAPSHOT: Error = "starrocks-no-snapshot";

    IGNORED_PORT: Warning = "starrocks-ignored-port";
    DROPPED_VOLUME: Warning = "starrocks-dropped-volume";
    RESTORE: Warning = "starrocks-restore";
    PASSWORD_WAVE: Warning = "starrocks-password-wave";
    PASSWORD_RERUN: Warning = "starrocks-password-rerun";

    FE_QUORUM: Danger = "starrocks-fe-quorum";
    FEWER_FE: Danger = "starrocks-fewer-fe";
    FEWER_BE: Danger = "starrocks-fewer-be";
    DATA_REMOVED: Danger = "starrocks-data-removed";
    EPHEMERAL_DATA: Danger = "starrocks-ephemeral-data";
    CLAIMS_DELETED: Danger = "starrocks-claims-deleted";
    ADDRESS: Danger = "starrocks-address";
    UPGRADE: Danger = "starrocks-upgrade";
    FILE_OWNER: Danger = "starrocks-file-owner";
    RUN_MODE: Danger = "starrocks-run-mode";
    RESTORING: Danger = "starrocks-restoring";
}
