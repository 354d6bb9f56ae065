//! Reads from `managedFields` what one manager owns of an object.
//!
//! Whoever changes or removes a field takes it from its owner, and defaults and admission webhooks
//! take nothing. So ownership tells drift where a comparison of values would find it everywhere.

use crate::cluster::client::ApiObject;
use crate::formats::yaml::encode;
use crate::input::{Entry, Node, Value};

/// A part of one manager's `fieldsV1`.
#[derive(Clone, Copy)]
pub(crate) struct Owned<'a>(Option<&'a Node>);

impl<'a> Owned<'a> {
    /// What `manager` has applied to `object`.
    pub fn of(object: &'a ApiObject, manager: &str) -> Owned<'a> {
        let mut applied =
            object.managed_fields().filter(|it| it["operation"].text() == Some("Apply") && it["subresource"].is_null());
        Owned(applied.find(|entry| entry["manager"].text() == Some(manager)).and_then(|entry| entry.get("fieldsV1")))
    }

    /// What each manager owns of `object`.
    pub fn all(object: &'a ApiObject) -> Vec<Owned<'a>> {
        object.managed_fields().map(|entry| Owned(entry.get("fieldsV1"))).collect()
    }

    /// Whether it owns anything at `keys`.
    pub fn has(self, keys: &[&str]) -> bool {
        keys.iter().fold(self, |owned, key| owned.key(key)).0.is_some()
    }

    /// A scalar is owned whole, and so is a list or map that is only ever replaced as one.
    fn is_whole(self) -> bool {
        self.0.is_some_and(|fields| fields.entries().is_empty())
    }

    fn key(self, key: &str) -> Owned<'a> {
        if self.is_whole() { self } else { Owned(self.0.and_then(|it| it.get(&format!("f:{key}")))) }
    }

    /// For a list that is merged by key or by value: what identifies each owned item, and what is owned of it.
    fn items(self) -> Vec<(Node, Owned<'a>)> {
        let entries = self.0.into_iter().flat_map(Node::entries).filter_map(|Entry { key, node, .. }| {
            let identity = key.strip_prefix("k:").or(key.strip_prefix("v:"))?;
            Some((encode(&serde_json::from_str::<serde_json::Value>(identity).ok()?), Owned(Some(node))))
        });
        entries.collect()
    }

    /// Whether it owns all that `wanted` sets. A free-form map that has lost all its keys is recorded
    /// like one that is owned whole, and only `live` tells them apart.
    pub fn covers(self, wanted: &Node, live: &Node) -> bool {
        match &wanted.value {
            Value::Null => true,
            Value::Map(fields) if self.is_whole() => {
                !is_zero(live) || fields.iter().all(|it| it.node.is_null() || is_zero(&it.node))
            }
            _ if self.is_whole() => true,
            Value::List(items) => {
                let owned = self.items();
                let is_owned = |item| owned.iter().any(|(identity, it)| fits(item, identity) && it.covers(item, item));
                items.iter().all(is_owned)
            }
            Value::Map(fields) => {
                self.0.is_some() && fields.iter().all(|it| self.key(&it.key).covers(&it.node, &live[&it.key]))
            }
            _ => self.0.is_some(),
        }
    }

    /// Where a CRD has no schema, a map whose last field was taken from us looks like one that we own whole.
    /// It is told apart by a field of `wanted` that is gone from `live`, or that one of `all` owns by itself.
    pub fn has_lost_schemaless_field(self, all: &[Owned<'_>], live: &Node, wanted: &Node) -> bool {
        let mut fields = wanted.entries().iter().filter(|it| !it.node.is_null() && !is_zero(&it.node));
        fields.any(|Entry { key, node, .. }| {
            let all = Vec::from_iter(all.iter().filter(|it| !it.is_whole()).map(|it| it.key(key)));
            if self.is_whole() {
                live[key].is_null() || all.iter().any(|it| it.0.is_some())
            } else {
                self.key(key).has_lost_schemaless_field(&all, &live[key], node)
            }
        })
    }

    /// The part of `live` that applying `wanted` bears on: what is owned, and what would come to be.
    pub fn view(self, live: &Node, wanted: &Node) -> Node {
        match &live.value {
            Value::Map(fields) => {
                let concerned = fields.iter().filter(|it| !it.node.is_null());
                let concerned = concerned.filter(|it| self.has(&[&it.key]) || !wanted[&it.key].is_null());
                let seen = concerned.map(|it| Entry::new(&it.key, self.key(&it.key).view(&it.node, &wanted[&it.key])));
                // The server stores a zero as nothing.
                let is_dropped = |it: &&Entry| is_zero(&it.node) && live[&it.key].is_null() && self.has(&[&it.key]);
                let mut entries: Vec<Entry> = seen.chain(wanted.entries().iter().filter(is_dropped).cloned()).collect();
                Entry::sort(&mut entries);
                Value::map(entries).into()
            }
            Value::List(items) => {
                let (owned, wanted) = (self.items(), wanted.items());
                let each = items.iter().enumerate().filter_map(|(index, item)| {
                    let Some((sample, _)) = owned.first() else {
                        let named = wanted.iter().find(|it| it["name"].text().is_some() && it["name"] == item["name"]);
                        let counterpart = named.or(wanted.get(index).filter(|_| item["name"].is_null()));
                        return Some(self.view(item, counterpart.unwrap_or(item)));
                    };
                    let keys = sample.entries().iter().map(|it| Entry::new(&it.key, item[&it.key].clone()));
                    let identity = if sample.is_map() { Value::map(keys.collect()).into() } else { item.clone() };
                    let ours = owned.iter().find(|(other, _)| *other == identity).map(|(_, owned)| *owned);
                    let counterpart = wanted.iter().find(|it| fits(it, &identity));
                    (ours.is_some() || counterpart.is_some())
                        .then(|| ours.unwrap_or(Owned(None)).view(item, counterpart.unwrap_or(Node::NULL)))
                });
                Value::list(each.collect()).into()
            }
            _ => live.clone(),
        }
    }
}

/// A port is known by its protocol too, which the input may leave to the default.
fn fits(item: &Node, identity: &Node) -> bool {
    let Value::Map(keys) = &identity.value else { return item == identity };
    let is_default = |value: &Node| value.text() == Some("TCP") || is_zero(value);
    keys.iter().all(|Entry { key, node, .. }| item[key] == *node || (item[key].is_null() && is_default(node)))
}

pub(crate) fn is_zero(node: &Node) -> bool {
    match &node.value {
        Value::List(_) | Value::Map(_) => node.children().next().is_none(),
        Value::Text(text) => text.is_empty(),
        value => matches!(value, Value::Bool(false) | Value::Int(0)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn live() -> ApiObject {
        let port = json!({".": {}, "f:port": {}});
        let ours = json!({"f:spec": {
            "f:paused": {},
            "f:selector": {},
            "f:old": {},
            "f:ports": {r#"k:{"port":80,"protocol":"TCP"}"#: port},
        }});
        let object = json!({
            "metadata": {"managedFields": [
                {"manager": "us", "operation": "Update", "fieldsV1": {"f:spec": {"f:replicas": {}}}},
                {"manager": "us", "operation": "Apply", "fieldsV1": ours},
            ]},
            "spec": {
                "replicas": 5,
                "old": "x",
                "defaulted": 1,
                "selector": {"a": "1", "b": "2"},
                "ports": [{"port": 80, "protocol": "TCP", "targetPort": 80}, {"port": 81, "protocol": "TCP"}],
            },
        });
        ApiObject::parse(encode(&object)).unwrap()
    }

    #[test]
    fn covers_what_was_applied_and_not_what_was_taken() {
        let live = live();
        let covers =
            |spec: serde_json::Value| Owned::of(&live, "us").covers(&encode(&json!({"spec": spec})), &live.tree);
        assert!(covers(json!({"paused": false, "selector": {"a": "1"}, "ports": [{"port": 80}], "none": []})));
        assert!(!covers(json!({"replicas": 5})));
        assert!(!covers(json!({"ports": [{"port": 81}]})));
        assert!(!covers(json!({"ports": [{"port": 80, "protocol": "UDP"}]})));
        assert!(!covers(json!({"emptyDir": {}})));
    }

    #[test]
    fn a_view_leaves_out_defaults_and_what_others_added() {
        let live = live();
        let wanted = json!({"spec": {"replicas": 3, "paused": false, "selector": {"a": "1"}, "ports": [{"port": 80}]}});
        let seen = json!({"replicas": 5, "old": "x", "paused": false, "selector": {"a": "1", "b": "2"}, "ports": [{"port": 80}]});
        assert_eq!(Owned::of(&live, "us").view(&live.tree, &encode(&wanted)), encode(&json!({"spec": seen})));
    }
}
