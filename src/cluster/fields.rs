//! An object's `managedFields` to what one manager owns of it.
//!
//! Whoever changes or removes a field takes it from its owner, and defaults and admission webhooks
//! take nothing. So ownership tells drift where a comparison of values would find it everywhere.

use serde_json::{Map, Value};

/// A part of one manager's `fieldsV1`.
#[derive(Clone, Copy)]
pub(super) struct Owned<'a>(Option<&'a Map<String, Value>>);

impl<'a> Owned<'a> {
    /// What `manager` has applied to `object`.
    pub fn of(object: &'a Value, manager: &str) -> Owned<'a> {
        let entries = object["metadata"]["managedFields"].as_array().into_iter().flatten();
        let mut applied = entries.filter(|it| it["operation"] == "Apply" && it["subresource"].is_null());
        Owned(applied.find(|entry| entry["manager"] == manager).and_then(|entry| entry["fieldsV1"].as_object()))
    }

    /// What each manager owns of `object`.
    pub fn all(object: &'a Value) -> Vec<Owned<'a>> {
        let entries = object["metadata"]["managedFields"].as_array().into_iter().flatten();
        entries.map(|entry| Owned(entry["fieldsV1"].as_object())).collect()
    }

    /// Whether it owns anything at `keys`.
    pub fn has(self, keys: &[&str]) -> bool {
        keys.iter().fold(self, |owned, key| owned.key(key)).0.is_some()
    }

    /// A scalar, or a list or map that is only ever replaced as a whole.
    fn is_whole(self) -> bool {
        self.0.is_some_and(Map::is_empty)
    }

    fn key(self, key: &str) -> Owned<'a> {
        if self.is_whole() { self } else { Owned(self.0.and_then(|it| it.get(&format!("f:{key}"))?.as_object())) }
    }

    /// For a list that is merged by key or by value: what identifies each owned item, and what is owned of it.
    fn items(self) -> Vec<(Value, Owned<'a>)> {
        let entries = self.0.into_iter().flatten().filter_map(|(name, owned)| {
            let identity = name.strip_prefix("k:").or(name.strip_prefix("v:"))?;
            Some((serde_json::from_str(identity).ok()?, Owned(owned.as_object())))
        });
        entries.collect()
    }

    /// Whether it owns all that `wanted` sets. A free-form map that has lost all its keys is recorded
    /// like one that is owned whole, and only `live` tells them apart.
    pub fn covers(self, wanted: &Value, live: &Value) -> bool {
        match wanted {
            Value::Null => true,
            Value::Object(fields) if self.is_whole() => {
                !is_zero(live) || fields.values().all(|it| it.is_null() || is_zero(it))
            }
            _ if self.is_whole() => true,
            Value::Array(items) => {
                let owned = self.items();
                let is_owned = |item| owned.iter().any(|(identity, it)| fits(item, identity) && it.covers(item, item));
                items.iter().all(is_owned)
            }
            Value::Object(fields) => {
                self.0.is_some() && fields.iter().all(|(key, value)| self.key(key).covers(value, &live[key]))
            }
            _ => self.0.is_some(),
        }
    }

    /// Where a CRD has no schema, a map whose last field was taken from us looks like one that we own whole.
    /// It is told apart by a field of `wanted` that is gone from `live`, or that one of `all` owns by itself.
    pub fn is_hollow(self, all: &[Owned<'_>], live: &Value, wanted: &Value) -> bool {
        let mut fields = wanted.as_object().into_iter().flatten().filter(|(_, it)| !it.is_null() && !is_zero(it));
        fields.any(|(key, value)| {
            let all = Vec::from_iter(all.iter().filter(|it| !it.is_whole()).map(|it| it.key(key)));
            if self.is_whole() {
                live[key].is_null() || all.iter().any(|it| it.0.is_some())
            } else {
                self.key(key).is_hollow(&all, &live[key], value)
            }
        })
    }

    /// The part of `live` that applying `wanted` bears on: what is owned, and what would come to be.
    pub fn view(self, live: &Value, wanted: &Value) -> Value {
        match live {
            Value::Object(fields) => {
                let concerned = fields.iter().filter(|(key, _)| self.has(&[key]) || !wanted[key].is_null());
                let seen = concerned.map(|(key, value)| (key.clone(), self.key(key).view(value, &wanted[key])));
                // The server stores a zero as nothing.
                let zeros = wanted.as_object().into_iter().flatten();
                let zeros = zeros.filter(|(key, value)| is_zero(value) && live[key].is_null() && self.has(&[key]));
                seen.chain(zeros.map(|(key, value)| (key.clone(), value.clone()))).collect()
            }
            Value::Array(items) => {
                let (owned, wanted) = (self.items(), wanted.as_array().map_or(&[][..], Vec::as_slice));
                let each = items.iter().enumerate().filter_map(|(index, item)| {
                    let Some((sample, _)) = owned.first() else {
                        let named = wanted.iter().find(|it| it["name"].is_string() && it["name"] == item["name"]);
                        let counterpart = named.or(wanted.get(index).filter(|_| item["name"].is_null()));
                        return Some(counterpart.map_or_else(|| item.clone(), |it| self.view(item, it)));
                    };
                    let identity = match sample {
                        Value::Object(keys) => keys.keys().map(|key| (key.clone(), item[key].clone())).collect(),
                        _ => item.clone(),
                    };
                    let ours = owned.iter().find(|(other, _)| *other == identity).map(|(_, owned)| *owned);
                    let counterpart = wanted.iter().find(|it| fits(it, &identity));
                    (ours.is_some() || counterpart.is_some())
                        .then(|| ours.unwrap_or(Owned(None)).view(item, counterpart.unwrap_or(&Value::Null)))
                });
                each.collect()
            }
            _ => live.clone(),
        }
    }
}

/// A port is known by its protocol too, which the input may leave to the default.
fn fits(item: &Value, identity: &Value) -> bool {
    let Value::Object(keys) = identity else { return item == identity };
    keys.iter().all(|(key, value)| item[key] == *value || (item[key].is_null() && (value == "TCP" || is_zero(value))))
}

fn is_zero(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        _ => *value == false || *value == 0 || *value == "",
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn live() -> Value {
        let port = json!({".": {}, "f:port": {}});
        let ours = json!({"f:spec": {
            "f:paused": {},
            "f:selector": {},
            "f:old": {},
            "f:ports": {r#"k:{"port":80,"protocol":"TCP"}"#: port},
        }});
        json!({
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
        })
    }

    #[test]
    fn covers_what_was_applied_and_not_what_was_taken() {
        let live = live();
        let covers = |spec: Value| Owned::of(&live, "us").covers(&json!({"spec": spec}), &live);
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
        assert_eq!(Owned::of(&live, "us").view(&live, &wanted), json!({"spec": seen}));
    }
}
