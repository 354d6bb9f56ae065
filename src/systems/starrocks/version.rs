//! Tells from an image's tag what its version of StarRocks can do.

use super::names::Role;
use crate::k8s::Version;

/// Whether the stop script takes `-g`. Like the operator's `IsLowerThanAny`, it says no only for a
/// full version that is known to be too old.
pub(super) fn stops_gracefully(role: Role, image: &str) -> bool {
    let first_releases: &[Version] = match role {
        Role::Be => &[Version(3, 3, 19), Version(3, 4, 8), Version(3, 5, 6)],
        Role::Cn => &[Version(3, 3, 17), Version(3, 4, 6), Version(3, 5, 2)],
        Role::Fe | Role::Proxy => &[],
    };
    // After the last colon, so a digest hides the tag.
    let tag = image.rsplit(':').next().filter(|tag| !tag.contains("latest")).unwrap_or_default();
    let numbers = tag.split('-').next().unwrap_or_default();
    let Some(version) = Version::leading(numbers).filter(|it| it.to_string() == numbers) else { return true };
    !first_releases.iter().any(|first| first.minor() == version.minor() && version < *first)
}
