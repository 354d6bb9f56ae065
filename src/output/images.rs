//! Lists the images that the objects' pods pull, and that their configs name.

use std::collections::BTreeSet;

use crate::input::Node;
use crate::model::annotations::{IMAGES, words};
use crate::render::Item;

/// One to a line, sorted, each once.
pub(crate) fn list(items: &[Item]) -> String {
    let mut images = BTreeSet::new();
    for item in items.iter().filter(|item| !item.is_encrypted()) {
        find(&item.tree, &mut images);
        images.extend(words(item.annotation(IMAGES).unwrap_or_default()).map(|(image, _)| image.to_owned()));
    }
    images.into_iter().map(|image| image + "\n").collect()
}

/// A pod's spec is known by its shape, so that one inside any kind of workload is found.
fn find(node: &Node, images: &mut BTreeSet<String>) {
    let list = |key| node.items_at(&[key]).iter();
    let containers = list("initContainers").chain(list("containers")).filter_map(|it| it.text_at(&["image"]));
    let volumes = list("volumes").filter_map(|it| it.text_at(&["image", "reference"]));
    images.extend(containers.chain(volumes).filter(|image| !image.is_empty()).map(str::to_owned));
    node.children().for_each(|(_, child, _)| find(child, images));
}
