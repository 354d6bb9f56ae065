//! Reads the version and edition from the image and two annotations. The operator learns them by running the image.

use super::spec::{DatabaseSpec, Environment};
use super::{codes, names};
use crate::diagnostic::{codes as shared, quoted};
use crate::input::Place;
use crate::k8s::{Version, given, image};
use crate::model::Context;

const DEFAULT: &str = "arangodb/arangodb:latest";
const ASSUMED: Version = Version(3, 12, 0);
/// From here on there is one build, and it calls itself enterprise.
const ONE_EDITION: Version = Version(3, 12, 5);

pub(super) struct Image {
    pub reference: String,
    pub pull_policy: String,
    pub version: Version,
    /// The version comes from the annotation.
    pub is_stated: bool,
    /// The tag is only `X.Y`, which stands for the newest patch release.
    pub floats: bool,
    pub is_enterprise: bool,
}

impl Image {
    pub fn resolve(cx: &mut Context<'_, '_>, spec: &DatabaseSpec, at: Place<'_>) -> Image {
        let reference = given(&spec.image).unwrap_or(DEFAULT);
        let (stated, tag) = (stated_version(cx, names::VERSION), image::tag(reference));
        let known = stated.or_else(|| tag.and_then(Version::leading));
        let has_two_numbers = tag.and_then(Version::leading_text).is_some_and(|it| it.split('.').count() == 2);
        if given(&spec.image).is_none() {
            let hint = "set `image` to a release, such as `arangodb/arangodb:3.12.4`";
            if spec.environment == Environment::Production {
                cx.flag(shared::MISSING_FIELD, at.key("environment"), "`Production` has no default `image`", hint);
            } else {
                let message = format!("there is no `image`, so each node runs whichever `{DEFAULT}` it has pulled");
                cx.flag(codes::DEFAULT_IMAGE, at.key("image"), message, hint);
            }
        } else if known.is_none() {
            let message = format!("the tag of {} is not a version, so offprint assumes {ASSUMED}", quoted(reference));
            let hint = format!("the server's options depend on it: set the annotation `{}`", names::VERSION);
            cx.flag(codes::UNKNOWN_VERSION, at.key("image"), message, hint);
        }
        let version = known.unwrap_or(ASSUMED);
        let is_enterprise = stated_edition(cx).unwrap_or_else(|| {
            let last_name = reference.split('@').next().and_then(|it| it.rsplit('/').next()?.split(':').next());
            version >= ONE_EDITION || last_name.is_some_and(|name| name.contains("enterprise"))
        });
        Image {
            reference: reference.to_owned(),
            pull_policy: given(&spec.image_pull_policy).unwrap_or("IfNotPresent").to_owned(),
            version,
            is_stated: stated.is_some(),
            floats: stated.is_none() && has_two_numbers,
            is_enterprise,
        }
    }

    /// For an older one, the operator's `renderMember` falls back to amd64.
    pub fn runs_on_arm(&self) -> bool {
        self.is_from(3, 10)
    }

    pub fn is_from(&self, major: u32, minor: u32) -> bool {
        self.version >= Version(major, minor, 0)
    }
}

pub(super) fn stated_version(cx: &mut Context<'_, '_>, key: &str) -> Option<Version> {
    stated(cx, key, "write it like `3.12.4`", Version::leading)
}

fn stated_edition(cx: &mut Context<'_, '_>) -> Option<bool> {
    let is_enterprise = |text: &str| ["community", "enterprise"].contains(&text).then(|| text == "enterprise");
    stated(cx, names::EDITION, "use `community` or `enterprise`", is_enterprise)
}

fn stated<T>(cx: &mut Context<'_, '_>, key: &str, hint: &str, read: impl Fn(&str) -> Option<T>) -> Option<T> {
    let node = cx.document.annotation(key)?;
    let value = read(node.text()?.trim());
    if value.is_none() {
        cx.flag(shared::INVALID_VALUE, node.place(), format!("`{key}` cannot be {}", quoted(node.text()?)), hint);
    }
    value
}
