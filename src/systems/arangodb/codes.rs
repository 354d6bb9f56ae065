//! ArangoDB's own codes. Its pages of the manual have a row for each.

crate::diagnostic::codes::codes! {
    MEMBER_IDS: Error = "arangodb-member-ids";

    DEFAULT_IMAGE: Warning = "arangodb-default-image";
    UNKNOWN_VERSION: Warning = "arangodb-unknown-version";
    EMPTY_PASSWORD: Warning = "arangodb-empty-password";
    FAILOVER: Warning = "arangodb-active-failover";
    INTERNAL_METRICS: Warning = "arangodb-internal-metrics";
    IDS_FROM_STATUS: Warning = "arangodb-ids-from-status";
    SHORT_CERTIFICATES: Warning = "arangodb-short-certificates";
    UNLISTED_MEMBER: Warning = "arangodb-unlisted-member";
    WILL_NOT_RUN: Warning = "arangodb-will-not-run";
    COORDINATORS_FIRST: Warning = "arangodb-coordinators-first";
    STALE_SECRET: Warning = "arangodb-stale-secret";
    PROFILE_CLEARS: Warning = "arangodb-profile-clears";

    OPEN_DATABASE: Danger = "arangodb-open-database";
    PASSWORD_SKIPPED: Danger = "arangodb-password-skipped";
    NEW_ID: Danger = "arangodb-new-id";
    REUSED_ID: Danger = "arangodb-reused-id";
    DRAIN_FIRST: Danger = "arangodb-drain-first";
    MEMBER_REMOVED: Danger = "arangodb-member-removed";
    AGENCY: Danger = "arangodb-agency";
    IMMUTABLE: Danger = "arangodb-immutable";
    ENCRYPTION_KEY: Danger = "arangodb-encryption-key";
    ADDRESS: Danger = "arangodb-address";
    NEW_JWT: Danger = "arangodb-new-jwt";
    NEEDS_UPGRADE: Danger = "arangodb-needs-upgrade";
    VERSION_STEP: Danger = "arangodb-version-step";
    UPGRADE_ORDER: Danger = "arangodb-upgrade-order";
    INDEX_ORDER: Danger = "arangodb-index-order";
    DOWNGRADE: Danger = "arangodb-downgrade";
    EDITION: Danger = "arangodb-edition";
    BARE_PODS: Danger = "arangodb-bare-pods";
}
