//! Joins the paths of a container's files, and tells which lies in which.

/// Joins and tidies a path as Go's `path.Join` does.
pub(crate) fn join(base: &str, rest: &str) -> String {
    let is_absolute = if base.is_empty() { rest } else { base }.starts_with('/');
    let mut parts: Vec<&str> = Vec::new();
    for part in base.split('/').chain(rest.split('/')).filter(|part| !matches!(*part, "" | ".")) {
        match (part, parts.last()) {
            ("..", Some(&last)) if last != ".." => drop(parts.pop()),
            ("..", _) if is_absolute => {}
            _ => parts.push(part),
        }
    }
    format!("{}{}", if is_absolute { "/" } else { "" }, parts.join("/"))
}

/// What is left of `path` below `folder`, if it is that folder or lies in it.
pub(crate) fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder)?;
    if rest.is_empty() || folder == "/" { Some(rest) } else { rest.strip_prefix('/') }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_as_go_does() {
        for (base, rest, joined) in
            [("/a/", "b", "/a/b"), ("", "", ""), ("a", "", "a"), ("/a//b/..", "./c", "/a/c"), ("/", "..", "/")]
        {
            assert_eq!(join(base, rest), joined);
        }
    }
}
