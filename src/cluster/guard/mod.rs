//! Compares objects that another tool is about to apply with the live ones. It only reads, and reads no Secret.

mod application;
mod applied;

use std::collections::{BTreeMap, BTreeSet};

use futures::future::try_join_all;

use super::client::{ApiObject, Connection, Error};
use super::set::{Desired, DesiredObject, History, Touched};
use crate::diff::Comparison;
use crate::input::Node;
use crate::k8s::Id;
use crate::render::guard::{COMPARED, is_compared, is_part};
use crate::render::is_guarded;
use application::Application;

/// `hook` is the guard's own ConfigMap, whose marks tell which application it belongs to.
pub(crate) async fn guard(
    connection: &Connection,
    desired: &Desired,
    hook: Option<&Id>,
    allow: &[String],
) -> Result<Comparison, Error> {
    let wanted: Vec<&DesiredObject> = desired.objects.iter().filter(|it| is_compared(&it.id)).collect();
    let namespaces = BTreeSet::from_iter(wanted.iter().map(|it| it.id.namespace.as_str()));
    let lists = namespaces.iter().flat_map(|it| COMPARED.map(|(group, kind, _)| connection.list(group, kind, it, "")));
    let live: BTreeMap<Id, ApiObject> =
        try_join_all(lists).await?.into_iter().flatten().map(|object| (object.id.clone(), object)).collect();

    let application = Application::new(hook.and_then(|id| live.get(id)), &wanted);
    // What is guarded or has an owner is not pruned, and would look removed at every sync.
    let is_pruned = |it: &&ApiObject| {
        let stays = is_guarded(&it.tree) || !it.metadata.owner_references.is_empty() || it.is_being_deleted();
        desired.get(&it.id).is_none() && !stays && !is_part(&it.tree) && application.has(it)
    };
    let written = wanted.iter().map(|wanted| Touched { wanted: Some(wanted), live: live.get(&wanted.id) });
    let pruned = live.values().filter(is_pruned).map(|live| Touched { wanted: None, live: Some(live) });
    let touched = Vec::from_iter(written.chain(pruned));

    let as_applied = |it: &Touched| Some(applied::view(it.live?, it.wanted.map_or(Node::NULL, |it| &it.tree)));
    let old = touched.iter().filter_map(as_applied).collect();
    let new = wanted.iter().map(|wanted| wanted.tree.clone()).collect();
    Ok(History::read(connection, &touched, live.values(), &[]).await?.compare(old, new, allow))
}
