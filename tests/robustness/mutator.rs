//! Makes a random change to a value of a given type. The values are of the right type and mostly plausible,
//! so that they get past the decoder and reach the checks.

use proptest::prelude::Rng as _;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value as Json, json};

use super::schema::Type;
use super::{step, strings};

const ODD_TEXT: &[&str] = &[
    "",
    " ",
    "A",
    "a b",
    " a",
    "a.b",
    "a_b",
    "a/b",
    "a:b",
    "a=b",
    "-a",
    "a-",
    "1",
    "0",
    "/",
    "/a",
    ".",
    "..",
    "..a",
    "../a",
    "/a/../b",
    "é",
    "*",
    "%",
    "50%",
    "0%",
    "200%",
    "None",
    "10.0.0.1",
    "127.0.0.1",
    "0.0.0.0",
    "::1",
    "10.0.0.0/8",
    "10.0.0.1/8",
    "example.com/a",
    "kubernetes.io/a",
    "cpu",
    "memory",
    "storage",
    "hugepages-2Mi",
    "metadata.name",
    "metadata.labels",
    "limits.cpu",
    "v1",
    "apps/v1",
    "a/b/c",
    "true",
];
const NUMBERS: &[i64] =
    &[-1, 0, 0, 1, 1, 1, 2, 3, 10, 100, 101, 420, 512, 3600, 8080, 30001, 65536, 100_001, 2_147_483_647];
const AMOUNTS: &[&str] = &["0", "-1", "1", "1", "2", "100m", "1500m", "1Mi", "3Mi", "1Gi", "1Ti", "1e3"];

pub struct Mutator {
    rng: TestRng,
    /// The strings of the value being changed, by their keys. Reusing one makes duplicates and references.
    known: Vec<(String, String)>,
}

impl Mutator {
    pub fn new(seed: u64) -> Mutator {
        Mutator { rng: TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)), known: Vec::new() }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.rng.next_u32() as usize % count
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// One operation of a JSON Patch, somewhere at or under `pointer`, where `root` has a value of the type `of`.
    pub fn operation(&mut self, root: &Json, pointer: &str, of: Type<'_>) -> Json {
        let short = strings(root).into_iter().filter(|(_, text)| text.len() < 100);
        self.known = short.map(|(pointer, text)| (last_key(&pointer).to_owned(), text.to_owned())).collect();
        let mut places = Vec::new();
        places_in(root.pointer(pointer), pointer.to_owned(), of, &mut places);
        // A field that holds much gets more turns than a scalar.
        let heavy = places.iter().filter(|(_, of)| of.element().is_some() || !of.fields().is_empty());
        let heavy: Vec<_> = heavy.cloned().collect();
        places.extend(heavy);
        let (path, of) = self.pick(&places).clone();
        let (own, key) = (root.pointer(&path), last_key(&path));
        match (own, of.element(), self.below(4)) {
            (Some(_), _, 0) if path != pointer => json!({"op": "remove", "path": path}),
            (Some(Json::Array(items)), _, 1) if !items.is_empty() => {
                json!({"op": "add", "path": step(&path, "-"), "value": self.pick(items)})
            }
            (Some(Json::Array(_)), Some(item), _) => {
                json!({"op": "add", "path": step(&path, "-"), "value": self.value(key, item, 0)})
            }
            (Some(Json::Object(_)), Some(entry), _) => {
                json!({"op": "add", "path": step(&path, &self.key(entry)), "value": self.value(key, entry, 0)})
            }
            _ => {
                json!({"op": if own.is_some() { "replace" } else { "add" }, "path": path, "value": self.value(key, of, 0)})
            }
        }
    }

    fn value(&mut self, key: &str, of: Type<'_>, depth: usize) -> Json {
        let (variants, fields) = (of.variants(), of.fields());
        match (of.name.rsplit('.').next().unwrap(), of.json_type(), of.element()) {
            _ if !variants.is_empty() && self.below(8) > 0 => (*self.pick(&variants)).clone(),
            ("Quantity", ..) => json!(self.pick(AMOUNTS)),
            ("Time", ..) => json!("2001-01-01T00:00:00Z"),
            ("IntOrString", ..) if self.below(2) == 0 => json!(self.pick(NUMBERS)),
            (_, "integer" | "number", _) => json!(self.pick(NUMBERS)),
            (_, "boolean", _) => json!(self.below(2) == 0),
            (_, "array", Some(item)) => {
                (0..*self.pick(&[0, 1, 1, 1, 1, 2])).map(|_| self.value(key, item, depth)).collect()
            }
            (_, "object", Some(entry)) => {
                (0..*self.pick(&[0, 1, 1, 2])).map(|_| (self.key(entry), self.value(key, entry, depth))).collect()
            }
            (_, "object", None) => {
                // About two optional fields, and fewer further down. A container is nothing without its image.
                let odds = fields.len().max(3) * (1 + depth / 3);
                let is_set = |key: &str| of.requires(key) || (key == "image" && of.name.ends_with(".Container"));
                let chosen: Vec<_> =
                    fields.into_iter().filter(|(key, _)| is_set(key) || self.below(odds) < 2).collect();
                chosen.into_iter().map(|(key, of)| (key, self.value(key, of, depth + 1))).collect()
            }
            _ => json!(self.text(key, of.description)),
        }
    }

    fn key(&mut self, entry: Type<'_>) -> String {
        let resources = ["cpu", "memory", "storage", "ephemeral-storage", "hugepages-2Mi", "example.com/gpu"];
        if entry.name.ends_with(".Quantity") && self.below(8) > 0 {
            return self.pick(&resources).to_string();
        }
        let known: Vec<String> = self.known.iter().map(|(key, _)| key.replace("~1", "/")).collect();
        if self.below(3) == 0 { self.pick(&known).clone() } else { self.text("", "") }
    }

    fn text(&mut self, key: &str, description: &str) -> String {
        let alike = self.known.iter().filter(|(known, _)| known == key).map(|(_, text)| text.clone());
        let alike: Vec<String> = alike.collect();
        // Where there is no enum, the description often quotes the values.
        let quoted: Vec<&str> = description.split(['"', '`']).skip(1).step_by(2).collect();
        match self.below(12) {
            0..=2 if !alike.is_empty() => self.pick(&alike).clone(),
            3..=5 if !quoted.is_empty() => self.pick(&quoted).to_string(),
            6 | 7 => self.pick(ODD_TEXT).to_string(),
            8 if self.below(2) == 0 => "a".repeat(*self.pick(&[16, 40, 53, 63, 64, 254])),
            _ if key.to_lowercase().ends_with("path") && self.below(2) == 0 => "/a".to_owned(),
            _ => self.pick(&["a", "a", "b"]).to_string(),
        }
    }
}

/// The last part of a pointer that is not an index.
fn last_key(pointer: &str) -> &str {
    pointer.rsplit('/').find(|part| part.parse::<usize>().is_err()).unwrap_or_default()
}

/// Every value that is there, and every field that one of them could have.
fn places_in<'a>(value: Option<&Json>, pointer: String, of: Type<'a>, found: &mut Vec<(String, Type<'a>)>) {
    match (value, of.element()) {
        (Some(Json::Array(items)), Some(of)) => {
            // The many variables and mounts of a container must not crowd out the rest.
            for (at, item) in items.iter().enumerate().filter(|(at, _)| *at == 0 || at + 1 == items.len()) {
                places_in(Some(item), step(&pointer, &at.to_string()), of, found);
            }
        }
        (Some(Json::Object(entries)), Some(of)) => {
            entries.iter().for_each(|(key, entry)| places_in(Some(entry), step(&pointer, key), of, found));
        }
        (Some(Json::Object(entries)), None) => {
            of.fields().into_iter().for_each(|(key, of)| places_in(entries.get(key), step(&pointer, key), of, found));
        }
        _ => {}
    }
    found.push((pointer, of));
}
