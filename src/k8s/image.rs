//! Splits an image reference into its parts, and expands a short name as a runtime does.

use std::borrow::Cow;

use super::names::{Rule, is_made_of};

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

/// The full name, with no tag or digest.
pub(crate) fn repository(image: &str) -> Cow<'_, str> {
    qualified(split(image).0)
}

pub(crate) fn tag(image: &str) -> Option<&str> {
    split(image).1
}

pub(crate) fn digest(image: &str) -> Option<&str> {
    split(image).2
}

/// Whether two references name one image: by their digests, or else letter for letter.
pub(crate) fn is_same(one: &str, other: &str) -> bool {
    split(one).2.zip(split(other).2).map_or(qualified(one) == qualified(other), |(one, other)| one == other)
}

/// Whether two references have the same tag and digest, as an image and its copy in a mirror do.
pub(crate) fn is_same_release(one: &str, other: &str) -> bool {
    let ((_, tag, digest), (_, other_tag, other_digest)) = (split(one), split(other));
    (tag, digest) == (other_tag, other_digest)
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
    let (name, tag, digest) = split(image);
    let path = match name.split_once('/') {
        Some((first, path)) if is_registry(first) && is_made_of(first, b".:[]-") => path,
        _ => name,
    };
    is_made_of(path, b"/._-")
        && !path.bytes().any(|byte| byte.is_ascii_uppercase())
        && !(path.is_empty() || path.starts_with('/') || path.ends_with('/') || path.contains("//"))
        && tag.is_none_or(|tag| (1..=128).contains(&tag.len()) && is_made_of(tag, b"._-"))
        && digest.is_none_or(|digest| is_made_of(digest, b":+._-") && digest.contains(':'))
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
