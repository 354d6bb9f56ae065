//! Rewrites the images of generated pods for `--registry FROM=TO`.

use std::collections::BTreeMap;

use crate::k8s::{Resource, image, pod};

pub(super) fn rewrite(resource: &mut Resource, registries: &BTreeMap<String, String>) {
    let Some(pod) = resource.pod_mut().filter(|_| !registries.is_empty()) else { return };
    let mirror = |image: &mut String| {
        if let Some(moved) = mirrored(image, registries) {
            *image = moved;
        }
    };
    pod::containers_mut(pod).filter_map(|container| container.image.as_mut()).for_each(mirror);
    pod.volumes.iter_mut().flatten().filter_map(|volume| volume.image.as_mut()?.reference.as_mut()).for_each(mirror);
}

/// The longest `FROM` that the full name starts with wins. It must end where a part of the name does.
fn mirrored(name: &str, registries: &BTreeMap<String, String>) -> Option<String> {
    let full = image::qualified(name);
    let matches = registries.iter().filter_map(|(from, to)| {
        let from = from.trim_end_matches('/');
        let is_full = image::is_registry(from.split('/').next().unwrap_or(from));
        let rest = if is_full { &full } else { full.strip_prefix("docker.io/")? }.strip_prefix(from)?;
        let at_tag = from.contains('/') && (rest.is_empty() || rest.starts_with([':', '@']));
        (rest.starts_with('/') || at_tag).then_some((rest, to))
    });
    matches.min_by_key(|(rest, _)| rest.len()).map(|(rest, to)| format!("{}{rest}", to.trim_end_matches('/')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_whole_prefix_wins() {
        let pairs = [
            ("docker.io", "m.test/hub"),
            ("starrocks", "m.test/sr/"),
            ("quay.io/a/b", "m.test/b"),
            ("r.test", "m.test"),
        ];
        let registries = pairs.into_iter().map(|(from, to)| (from.to_owned(), to.to_owned())).collect();
        for (image, expected) in [
            ("nginx:1", Some("m.test/hub/library/nginx:1")),
            ("starrocks/fe@sha256:ab", Some("m.test/sr/fe@sha256:ab")),
            ("starrocks-x/fe", Some("m.test/hub/starrocks-x/fe")),
            ("quay.io/a/b:1", Some("m.test/b:1")),
            ("quay.io/a/bc:1", None),
            ("r.test:5000/a", None),
        ] {
            assert_eq!(mirrored(image, &registries).as_deref(), expected, "{image}");
        }
    }
}
