//! Reads a program's version from an image's tag or from a fact.

use std::fmt;

/// The major, minor and patch numbers. Versions compare by them, in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version(pub u32, pub u32, pub u32);

impl Version {
    /// Reads the `X.Y` or `X.Y.Z` that `text` starts with. A missing patch number is 0.
    pub fn leading(text: &str) -> Option<Version> {
        let mut numbers = Version::leading_text(text)?.split('.').map(str::parse);
        Some(Version(numbers.next()?.ok()?, numbers.next()?.ok()?, numbers.next().and_then(Result::ok).unwrap_or(0)))
    }

    /// The numbers that `text` starts with, as they are written, if there are two or more.
    pub fn leading_text(text: &str) -> Option<&str> {
        let version = text.split(|c: char| !c.is_ascii_digit() && c != '.').next()?.trim_end_matches('.');
        version.contains('.').then_some(version)
    }

    /// Reads a tag such as `3.5.7`, `v3.5` or `stable-25.2.2`.
    pub fn in_tag(tag: &str) -> Option<Version> {
        Version::leading(tag.trim_start_matches(|c: char| c.is_ascii_alphabetic() || matches!(c, '-' | '_')))
    }

    /// The major and minor numbers, which name a minor release.
    pub fn minor(self) -> (u32, u32) {
        (self.0, self.1)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}.{}", self.0, self.1, self.2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_leads_the_tag() {
        for (tag, version) in
            [("3.12.4-1", "3.12.4"), ("3.11", "3.11.0"), ("3.12.4.3", "3.12.4"), ("3.10-ubi", "3.10.0")]
        {
            assert_eq!(Version::leading(tag).unwrap().to_string(), version);
        }
        for tag in ["latest", "3", "3.", "v3.12", "", "99999999999.1"] {
            assert_eq!(Version::leading(tag), None, "{tag}");
        }
    }
}
