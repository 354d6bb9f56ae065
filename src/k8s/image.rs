//! Image references: their parts, and the full name that a runtime gives a short one.

use std::borrow::Cow;

use super::names::Rule;
use crate::bytes::ByteSet;

pub(crate) const REFERENCE: Rule = Rule {
    accepts: is_reference,
    hint: "write `[REGISTRY/]NAME[:TAG][@DIGEST]`, with the name in lower case; no runtime can pull anything else",
};

/// The name, the tag and the digest.
fn split(image: &str) -> (&str, Option<&str>, Option<&str>) {
    let (rest, digest) = image.split_once('@').map_or((image, None), |(rest, digest)| (rest, Some(digest)));
    match rest.rsplit_once(':') {
        Some((name, tag)) if !tag.contains('/') => (name, Some(tag), digest),
        _ => (rest, None, digest),
    }
}

pub(crate) fn tag(image: &str) -> Option<&str> {
    split(image).1
}

/// The numbers that a tag starts with, such as `3.5.7` or `3.5`, if there are two or more.
pub(crate) fn leading_version(tag: &str) -> Option<&str> {
    let version = tag.split(|c: char| !c.is_ascii_digit() && c != '.').next()?.trim_end_matches('.');
    version.contains('.').then_some(version)
}

/// Whether the first part of a name is a registry, by the rule that runtimes use.
pub(crate) fn is_registry(part: &str) -> bool {
    part.contains(['.', ':']) || part == "localhost"
}

/// `nginx` is `docker.io/library/nginx`.
pub(crate) fn qualified(image: &str) -> Cow<'_, str> {
    match image.split_once('/') {
        Some(("docker.io" | "index.docker.io", path)) if path.contains('/') => format!("docker.io/{path}").into(),
        Some(("docker.io" | "index.docker.io", name)) => format!("docker.io/library/{name}").into(),
        Some((first, _)) if is_registry(first) => image.into(),
        Some(_) => format!("docker.io/{image}").into(),
        None => format!("docker.io/library/{image}").into(),
    }
}

fn is_reference(image: &str) -> bool {
    const IN_REGISTRIES: ByteSet = ByteSet::of(b"a-zA-Z0-9.:[]-");
    const IN_PATHS: ByteSet = ByteSet::of(b"a-z0-9/._-");
    const IN_TAGS: ByteSet = ByteSet::of(b"a-zA-Z0-9._-");
    const IN_DIGESTS: ByteSet = ByteSet::of(b"a-zA-Z0-9:+._-");
    let (name, tag, digest) = split(image);
    let path = match name.split_once('/') {
        Some((first, path)) if is_registry(first) && IN_REGISTRIES.has_all(first) => path,
        _ => name,
    };
    IN_PATHS.has_all(path)
        && !(path.is_empty() || path.starts_with('/') || path.ends_with('/') || path.contains("//"))
        && tag.is_none_or(|tag| (1..=128).contains(&tag.len()) && IN_TAGS.has_all(tag))
        && digest.is_none_or(|digest| IN_DIGESTS.has_all(digest) && digest.contains(':'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_names_belong_to_docker_hub() {
        assert_eq!(qualified("nginx:1"), "docker.io/library/nginx:1");
        assert_eq!(qualified("a/b"), "docker.io/a/b");
        assert_eq!(qualified("docker.io/nginx"), "docker.io/library/nginx");
        assert_eq!(qualified("localhost:5000/b"), "localhost:5000/b");
    }

    #[test]
    fn a_port_is_not_a_tag() {
        assert_eq!(tag("example.com:5000/fe"), None);
        assert_eq!(tag("example.com:5000/fe:3.5@sha256:ab"), Some("3.5"));
    }

    #[test]
    fn refuses_what_no_runtime_can_pull() {
        for image in ["", "a b", "Fe:1", "fe:", "https://example.com/fe", "fe:1:2", "fe@abc", "/a", "a/", "a//b"] {
            assert!(!is_reference(image), "{image}");
        }
        assert!(is_reference("Example.com:5000/a_b/c:V1@sha256:ab"));
    }
}
