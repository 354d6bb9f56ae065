//! ArangoDB's own codes. Its pages of the manual have a row for each.

crate::diagnostic::codes::codes! {
    STALE_SECRET: Warning = "arangodb-stale-secret";
    PROFILE_CLEARS: Warning = "arangodb-profile-clears";
}
