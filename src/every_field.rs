//! Checks that nothing is dropped in silence. It sets each field of each kind in turn, and demands that the objects or
//! the diagnostics change.
//!
//! The fields are set in each `fixtures/SYSTEM/fields/KIND[.CASE].yaml`, and must show in one of them.
//! `idle.txt` beside those lists the exceptions, as `KIND PATH: reason`, where `*` stands for any text.
//! The test sees the objects even when a check refuses them, so an error elsewhere hides nothing.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::diagnostic::codes;
use crate::input::{Input, Source};
use crate::model::Allowance;
use crate::model::{Kind, Options};
use crate::render::{self};
use crate::{output, systems};

/// One step into a value: the key, `[]` for a list's first item, and the schema of what is there.
#[derive(Clone)]
struct Hop<'a> {
    key: &'a str,
    schema: &'a Json,
    is_required: bool,
}

struct Schema(Json);

impl Schema {
    /// Looks through references and "or null". Also gives the name of the type, if it has one.
    fn resolve<'a>(&'a self, schema: &'a Json) -> (&'a str, &'a Json) {
        if let Some(name) = schema["$ref"].as_str().and_then(|reference| reference.rsplit('/').next()) {
            return (name, self.resolve(&self.0["definitions"][name]).1);
        }
        let inner = ["anyOf", "allOf"].iter().find_map(|key| schema[key].get(0));
        inner.map_or(("", schema), |inner| self.resolve(inner))
    }

    fn hops<'a>(&'a self, schema: &'a Json) -> Vec<Hop<'a>> {
        let schema = self.resolve(schema).1;
        if let Some(schema) = schema.get("items") {
            return vec![Hop { key: "[]", schema, is_required: true }];
        }
        let is_required = |key: &str| schema["required"].as_array().is_some_and(|all| all.contains(&json!(key)));
        let properties = schema["properties"].as_object().into_iter().flatten();
        properties.map(|(key, schema)| Hop { key, schema, is_required: is_required(key) }).collect()
    }

    /// Every field of our own types, and the first level of Kubernetes' types, which is where a
    /// system may pick some fields and drop others.
    fn fields<'a>(&'a self, path: &mut Vec<Hop<'a>>, found: &mut Vec<Vec<Hop<'a>>>) {
        let is_embedded = |hop: &Hop<'_>| self.resolve(hop.schema).0.starts_with("io.k8s.");
        let inside = path.iter().rev().skip(1).any(is_embedded);
        let next = path.last().map(|hop| self.hops(hop.schema)).filter(|_| !inside).unwrap_or_default();
        if next.is_empty() {
            found.push(path.clone());
        }
        for hop in next {
            path.push(hop);
            self.fields(path, found);
            path.pop();
        }
    }

    /// Values of the right type, none of them empty.
    fn samples(&self, schema: &Json) -> Vec<Json> {
        let (name, schema) = self.resolve(schema);
        let variants = schema["oneOf"].as_array().map_or_else(|| vec![schema], |all| all.iter().collect());
        let listed = variants.iter().flat_map(|it| it["enum"].as_array().into_iter().flatten().chain(it.get("const")));
        let listed: Vec<Json> = listed.filter(|value| !value.is_null()).cloned().collect();
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            _ if !listed.is_empty() => listed,
            _ if name.ends_with(".Quantity") => vec![json!("3Gi"), json!("5")],
            _ if name.ends_with(".Time") => vec![json!("2001-01-01T00:00:00Z"), json!("2002-01-01T00:00:00Z")],
            Some("boolean") => vec![json!(true), json!(false)],
            Some("integer" | "number") => vec![json!(7), json!(113)],
            Some("array") => self.samples(&schema["items"]).into_iter().map(|item| json!([item])).collect(),
            Some("object") if schema.get("properties").is_some() => {
                let with = |hop: &Hop<'_>, value| {
                    let mut object = self.skeleton(schema);
                    object[hop.key] = value;
                    object
                };
                let hops = self.hops(schema);
                hops.iter()
                    .take(3)
                    .flat_map(|hop| self.samples(hop.schema).into_iter().take(2).map(|it| with(hop, it)))
                    .collect()
            }
            Some("object") => {
                let values = self.samples(&schema["additionalProperties"]);
                values.into_iter().flat_map(|value| [json!({"memory": value}), json!({"cpu": value})]).collect()
            }
            _ => vec![json!("sample"), json!("other")],
        }
    }

    /// A list or map with only what it must have.
    fn skeleton(&self, schema: &Json) -> Json {
        let hops = self.hops(schema);
        if hops.first().is_some_and(|hop| hop.key == "[]") {
            return json!([]);
        }
        let least = |hop: &Hop<'_>| match self.hops(hop.schema).as_slice() {
            [] => self.samples(hop.schema).into_iter().next().unwrap_or(json!({})),
            _ => self.skeleton(hop.schema),
        };
        hops.iter().filter(|hop| hop.is_required).map(|hop| (hop.key, least(hop))).collect()
    }

    /// Sets the field, and adds whatever leads to it. Null leaves the field out.
    fn set(&self, mut node: &mut Json, path: &[Hop<'_>], value: Json) {
        for (depth, hop) in path.iter().enumerate() {
            if let Some(items) = node.as_array_mut().filter(|items| items.is_empty()) {
                items.push(Json::Null);
            }
            if let Some(map) = node.as_object_mut().filter(|_| value.is_null() && depth + 1 == path.len()) {
                map.shift_remove(hop.key);
                return;
            }
            node = if hop.key == "[]" { &mut node[0] } else { &mut node[hop.key] };
            if node.is_null() && depth + 1 < path.len() {
                *node = self.skeleton(hop.schema);
            }
        }
        *node = value;
    }
}

type Outcome = Rc<(Vec<crate::input::Node>, BTreeSet<String>)>;

/// The objects and the messages, or `None` if the sample does not have the field's type.
fn outcome(text: &str) -> Option<Outcome> {
    let (input, problems) = Input::load(vec![Source::new("fields", text)], "default");
    let (items, _, problems) = render::render(&input, &Options::default(), &Allowance::new(0), problems);
    let is_typed = !problems.iter().any(|it| [codes::WRONG_TYPE, codes::UNKNOWN_FIELD].contains(&it.code));
    let messages = problems.into_iter().map(|it| it.message).collect();
    is_typed.then(|| Rc::new((items.iter().map(|item| item.tree.clone()).collect(), messages)))
}

/// Outcomes by input. The fields of one struct mostly start from the same one, which is then rendered once.
type Starts = HashMap<String, Option<Outcome>>;

fn shows(schema: &Schema, kind: &Kind, base: &[Json], path: &[Hop<'_>], starts: &mut Starts) -> bool {
    let Some(field) = path.last() else { return false };
    let position = base.iter().position(|it| it["kind"] == kind.name).expect("the fixture has its kind");
    let own = path
        .iter()
        .try_fold(&base[position], |node, hop| if hop.key == "[]" { node.get(0) } else { node.get(hop.key) });
    let with = |value| -> String {
        let mut documents = base.to_vec();
        schema.set(&mut documents[position], path, value);
        documents.iter().map(Json::to_string).collect()
    };
    let absent =
        (!field.is_required).then(|| starts.entry(with(Json::Null)).or_insert_with_key(|it| outcome(it)).clone());
    let samples = own.cloned().into_iter().chain(schema.samples(field.schema));
    let mut outcomes = absent.flatten().into_iter().chain(samples.filter_map(|value| outcome(&with(value))));
    let first = outcomes.next();
    outcomes.any(|other| Some(other) != first)
}

fn files() -> Vec<PathBuf> {
    let list = |folder: &Path| fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let systems = list(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures"));
    let mut files: Vec<PathBuf> = systems.flat_map(|system| list(&system.join("fields")).collect::<Vec<_>>()).collect();
    files.sort();
    files
}

fn named<'a>(files: &'a [PathBuf], stem: &'a str) -> impl Iterator<Item = String> {
    let is_wanted = move |path: &&PathBuf| path.file_name().unwrap().to_str().unwrap().split('.').next() == Some(stem);
    files.iter().filter(is_wanted).map(|path| fs::read_to_string(path).unwrap())
}

/// The fields of `kind` that change nothing, as `KIND PATH`. One is enough for an entry of `idle`.
fn silent_fields(kind: &Kind, files: &[PathBuf], idle: &[&str]) -> Vec<String> {
    let parse =
        |text: String| serde_yaml::Deserializer::from_str(&text).map(|it| Json::deserialize(it).unwrap()).collect();
    let bases: Vec<Vec<Json>> = named(files, kind.name).map(parse).collect();
    assert!(!bases.is_empty(), "{} has no fixture under fixtures/SYSTEM/fields", kind.name);
    let schema = Schema(output::schema::of(&[kind]));
    let mut fields = Vec::new();
    schema.fields(
        &mut vec![Hop { key: "spec", schema: &schema.0["properties"]["spec"], is_required: true }],
        &mut fields,
    );
    assert!(fields.len() > 1, "the schema of {} was not walked", kind.name);
    let (mut starts, mut silent, mut confirmed) = (Starts::new(), Vec::new(), BTreeSet::new());
    for path in fields {
        let dotted = path.iter().map(|hop| hop.key).collect::<Vec<_>>().join(".").replace(".[]", "[]");
        let field = format!("{} {dotted}", kind.name);
        let entries: BTreeSet<&str> = idle.iter().copied().filter(|entry| render::fits(entry, &field)).collect();
        let is_settled = !entries.is_empty() && entries.is_subset(&confirmed);
        if !is_settled && !bases.iter().any(|base| shows(&schema, kind, base, &path, &mut starts)) {
            confirmed.extend(entries);
            silent.push(field);
        }
    }
    silent
}

/// Set `OFFPRINT_TEST_GROUP` to an API group to walk only its kinds.
#[test]
fn every_field_changes_the_objects_or_the_diagnostics() {
    let (files, group) = (files(), std::env::var("OFFPRINT_TEST_GROUP").ok());
    let kinds: Vec<&Kind> =
        systems::kinds().filter(|kind| group.as_ref().is_none_or(|group| group == kind.group)).collect();
    assert!(!kinds.is_empty(), "no kind is in the group {group:?}");
    let idle: String = named(&files, "idle").collect();
    let entries = idle
        .lines()
        .filter(|line| !line.is_empty())
        .map(|line| line.split_once(": ").expect("an idle field has a reason").0);
    let idle: Vec<&str> =
        entries.filter(|entry| kinds.iter().any(|kind| entry.split(' ').next() == Some(kind.name))).collect();
    let silent: Vec<String> = std::thread::scope(|scope| {
        let walks: Vec<_> = kinds.iter().map(|kind| scope.spawn(|| silent_fields(kind, &files, &idle))).collect();
        walks.into_iter().flat_map(|walk| walk.join().unwrap()).collect()
    });

    let unlisted: Vec<_> = silent.iter().filter(|field| !idle.iter().any(|entry| render::fits(entry, field))).collect();
    let stale: Vec<_> = idle.iter().filter(|entry| !silent.iter().any(|field| render::fits(entry, field))).collect();
    assert!(unlisted.is_empty(), "these fields are dropped in silence: {unlisted:#?}");
    assert!(stale.is_empty(), "these fields are listed as idle, and are not: {stale:#?}");
}
