//! An image's tag to what its version of StarRocks can do.

use super::names::Role;
use crate::k8s::image::{leading_version, tag};

/// Whether the stop script takes `-g`. Like the operator's `IsLowerThanAny`, it says no only for a
/// full version that is known to be too old.
pub(super) fn stops_gracefully(role: Role, image: &str) -> bool {
    let first_releases: &[[i64; 3]] = match role {
        Role::Be => &[[3, 3, 19], [3, 4, 8], [3, 5, 6]],
        Role::Cn => &[[3, 3, 17], [3, 4, 6], [3, 5, 2]],
        Role::Fe | Role::Proxy => &[],
    };
    // After the last colon, so a digest hides the tag.
    let tag = image.rsplit(':').next().filter(|tag| !tag.contains("latest")).unwrap_or_default();
    let numbers: Option<Vec<i64>> =
        tag.split('-').next().unwrap_or_default().split('.').map(|part| part.parse().ok()).collect();
    let Some(&[major, minor, patch]) = numbers.as_deref() else { return true };
    !first_releases.iter().any(|first| first[..2] == [major, minor] && patch < first[2])
}

/// `3.5.7` or `3.5`, if the tag starts with one.
pub(super) fn of(image: &str) -> Option<&str> {
    leading_version(tag(image)?.trim_start_matches('v'))
}
