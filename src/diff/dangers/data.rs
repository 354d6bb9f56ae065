//! Finds the changes after which a workload may no longer find its data.

use super::{Findings, spanned};
use crate::diagnostic::codes;
use crate::diff::Pair;
use crate::diff::places::Places;
use crate::diff::side::Object;
use crate::input::Node;
use crate::k8s::image;
use crate::k8s::storage::Disk;

/// The parts of a pod's spec that decide which nodes it may run on.
const PLACEMENT: [&[&str]; 5] = [
    &["nodeName"],
    &["nodeSelector"],
    &["affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"],
    &["affinity", "podAffinity", "requiredDuringSchedulingIgnoredDuringExecution"],
    &["affinity", "podAntiAffinity", "requiredDuringSchedulingIgnoredDuringExecution"],
];

pub(super) fn check(pair: &Pair<'_>, findings: &mut Findings<'_>) {
    let Some((old, new)) = pair.both() else { return };
    let (before, after) = (&old.found, &new.found);
    if let Some(code) = before.unknown_version.as_ref().or(after.unknown_version.as_ref())
        && !image::is_same(&before.image, &after.image)
    {
        let (from, to) = (spanned(&before.image), spanned(&after.image));
        findings.add(
            pair,
            code,
            format!("the image goes from {from} to {to}, and one of the tags is not a version number"),
        );
    }
    let only_on_one_side = [(before, after), (after, before)]
        .into_iter()
        .find_map(|(one, other)| one.unreadable.iter().find(|it| !other.unreadable.contains(it)));
    if let Some(file) = only_on_one_side {
        let message = format!(
            "{} cannot be read before or after the change, so the data folders or ports may have moved",
            spanned(&file.name)
        );
        findings.add(pair, codes::UNREADABLE_CONFIG.name, message);
    }

    let Some((before, after)) = before.places.as_ref().zip(after.places.as_ref()) else { return };
    let moved = moves(before, after).filter(|_| before.is_known == after.is_known);
    for message in moved.chain(other_nodes(before, old, new)) {
        findings.add(pair, &before.code, message);
    }
}

fn named(disk: &Disk) -> String {
    format!("the {} {}", disk.kind, spanned(&disk.path))
}

fn moves<'a>(before: &'a Places, after: &'a Places) -> impl Iterator<Item = String> + 'a {
    before.folders.iter().filter_map(|folder| {
        let (disk, path) = (folder.disk.as_ref()?, spanned(&folder.path));
        let Some(now) = after.folders.iter().find(|it| it.key == folder.key && it.disk == folder.disk) else {
            let what = if before.is_known { "the data" } else { "any data" };
            return Some(format!("{what} in {path} is left behind on {}", named(disk)));
        };
        let mut inner = folder.inner.keys().chain(now.inner.keys());
        let differing = inner.find(|rest| folder.inner.get(*rest) != now.inner.get(*rest))?;
        Some(format!("{}, which is inside its data in {path}, moves to another volume", spanned(differing)))
    })
}

fn other_nodes(before: &Places, old: &Object, new: &Object) -> Option<String> {
    let disk = before.folders.iter().filter_map(|folder| folder.disk.as_ref()).find(|disk| disk.is_on_node())?;
    let [was, is] = [old, new].map(|it| it.template().and_then(|template| template.get("spec")).unwrap_or(Node::NULL));
    let differs = |keys: &&&[&str]| was.at(keys).filter(|it| !it.is_blank()) != is.at(keys).filter(|it| !it.is_blank());
    let loses_toleration = was["tolerations"].items().iter().any(|it| !is["tolerations"].items().contains(it));
    let field = PLACEMENT.iter().find(differs).map(|keys| keys[0]).or(loses_toleration.then_some("tolerations"))?;
    Some(format!("`{field}` changes, so its pods may start on other nodes, without their data on {}", named(disk)))
}
