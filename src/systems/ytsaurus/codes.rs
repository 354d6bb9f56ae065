//! YTsaurus's own codes.

crate::diagnostic::codes::codes! {
    REFUSED: Error = "ytsaurus-refused";
    INVALID_OVERRIDE: Error = "ytsaurus-invalid-override";

    UNMATCHED_OVERRIDE: Warning = "ytsaurus-unmatched-override";
    ROUNDED_OVERRIDE: Warning = "ytsaurus-rounded-override";
    RESTART_MASTERS: Warning = "ytsaurus-restart-masters";
}
