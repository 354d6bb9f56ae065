//! Joins `repository` and `version` into an image, and tells which release of DolphinScheduler that is.

use crate::diagnostic::codes;
use crate::input::Place;
use crate::k8s::Version;
use crate::k8s::image::{self, REFERENCE};
use crate::model::Context;

/// The CRDs' default. It stays, although it is no stable release: a default image never changes.
pub(super) const DEFAULT_VERSION: &str = "3.0.0-alpha";

/// The operator joins the two with a colon and checks neither. A bad repository is reported at `at`, as `key`.
pub(super) fn join(cx: &mut Context<'_, '_>, repository: &str, version: &str, key: &str, at: Place<'_>) -> String {
    let joined = format!("{repository}:{version}");
    if !(REFERENCE.accepts)(&joined) && !(REFERENCE.accepts)(&format!("{repository}:1")) {
        let hint = "write `[REGISTRY/]NAME` in lower case, with no tag: `version` is the tag";
        cx.flag(codes::INVALID_VALUE, at, format!("`{key}` is not the name of an image"), hint);
    }
    joined
}

pub(super) fn is_tag(version: &str) -> bool {
    (REFERENCE.accepts)(&format!("name:{version}")) && image::tag(&format!("name:{version}")).is_some()
}

/// The version less its digest.
pub(super) fn release(version: &str) -> &str {
    version.split_once('@').map_or(version, |(tag, _)| tag)
}

/// `3.2.2` is `(3, 2)`.
pub(super) fn minor(version: &str) -> Option<(u32, u32)> {
    Version::leading(version.trim_start_matches('v')).map(Version::minor)
}

/// A tag that is no version, such as `latest`, counts as the newest.
pub(super) fn is_from_3_2(version: &str) -> bool {
    minor(version).is_none_or(|minor| minor >= (3, 2))
}

/// Whether Apache publishes it, and so without MySQL's driver.
pub(super) fn is_stock(image: &str) -> bool {
    let image = image::qualified(image);
    ["docker.io/apache/dolphinscheduler-", "ghcr.io/apache/dolphinscheduler/"].iter().any(|it| image.starts_with(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_as_numbers() {
        for old in ["3.0.0-alpha", "3.1.9", "v3.1", "3.1.10-mysql", "3.1.9@sha256:ab", "2.10.0"] {
            assert!(!is_from_3_2(old), "{old}");
        }
        for new in ["3.2", "3.2.0", "3.10.1", "4.0.0", "latest", "dev-SNAPSHOT", "3", "99999999999999999999.1"] {
            assert!(is_from_3_2(new), "{new}");
        }
    }
}
