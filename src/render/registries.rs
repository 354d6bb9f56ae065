//! Rewrites images for `--registry FROM=TO`, and for the project file's `digests`.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::{Problem, codes, quoted};
use crate::input::{Document, Node};
use crate::k8s::{Resource, Strings, image, pod};
use crate::model::{Generated, Object, Report};

/// Where images are pulled from.
pub(super) struct Pulls<'a> {
    registries: &'a Strings,
    /// By the full name of each image, with its tag.
    digests: Strings,
}

impl Pulls<'_> {
    pub fn new(registries: &Strings, digests: Strings) -> Pulls<'_> {
        let digests =
            digests.into_iter().map(|(name, digest)| (image::qualified(&name).into_owned(), digest)).collect();
        Pulls { registries, digests }
    }

    /// A digest may be listed under the name in the spec, or under the one in the mirror.
    fn name(&self, written: &str) -> String {
        let moved = mirrored(written, self.registries).unwrap_or_else(|| written.to_owned());
        self.digest(&moved).or(self.digest(written)).map(|digest| format!("{moved}@{digest}")).unwrap_or(moved)
    }

    fn digest(&self, name: &str) -> Option<&String> {
        self.digests.get(&*image::qualified(name)).filter(|_| image::digest(name).is_none())
    }

    pub fn rewrite(&self, resource: &mut Resource) {
        let is_needed = !self.registries.is_empty() || !self.digests.is_empty();
        let Some(pod) = resource.pod_mut().filter(|_| is_needed) else { return };
        let rename = |image: &mut String| *image = self.name(image);
        pod::containers_mut(pod).filter_map(|container| container.image.as_mut()).for_each(rename);
        pod.volumes
            .iter_mut()
            .flatten()
            .filter_map(|volume| volume.image.as_mut()?.reference.as_mut())
            .for_each(rename);
    }

    /// Warns of rewritten images that have a digest only for another tag, as after an upgrade that forgot `digests`.
    pub fn warn_of_unpinned(&self, generated: &[Generated<'_>], document: &Document, report: &mut Report) {
        let listed = self.digests.keys().flat_map(|name| [Some(name.clone()), mirrored(name, self.registries)]);
        let pinned: BTreeSet<String> = listed.flatten().map(|name| image::repository(&name).into_owned()).collect();
        let containers = generated.iter().filter_map(|one| one.object.resource.pod()).flat_map(pod::containers);
        let is_unpinned = |name: &&str| image::digest(name).is_none() && pinned.contains(&*image::repository(name));
        for name in BTreeSet::from_iter(containers.filter_map(|it| it.image.as_deref()).filter(is_unpinned)) {
            let message = format!("{} is not pinned: `digests` has only other tags of it", quoted(name));
            let hint = "add this tag to `digests` in the project file";
            report.add(document, Problem::new(codes::UNPINNED_IMAGE, document.name_span(), message, hint));
        }
    }

    /// Rewrites the images that a ConfigMap's files name. It forgets those that an override or a patch has replaced.
    pub fn rewrite_configs(&self, object: &mut Object<'_>) {
        let Resource::ConfigMap(map) = &mut object.resource else { return };
        object.images.retain_mut(|image| {
            let (pulled, mut is_named) = (self.name(image), false);
            for quote in ['"', '\''] {
                let [from, to] = [&*image, &pulled].map(|name| format!("{quote}{name}{quote}"));
                for (_, text) in map.data.iter_mut().flatten().filter(|(_, text)| text.contains(&from)) {
                    (*text, is_named) = (text.replace(&from, &to), true);
                }
            }
            *image = pulled;
            is_named
        });
    }

    /// Adds digests in the spec of a pod that is passed through. No mirror applies to it.
    pub fn pin_in(&self, pod: &mut Node) {
        let lists =
            pod.entries_mut().iter_mut().filter(|it| matches!(it.key.as_str(), "containers" | "initContainers"));
        for container in lists.flat_map(|list| list.node.items_mut()) {
            let pinned = container["image"].text().and_then(|name| Some(format!("{name}@{}", self.digest(name)?)));
            if let Some(pinned) = pinned {
                *container.reach(&["image"]) = pinned.as_str().into();
            }
        }
    }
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
