//! The types of the custom resources, from `offprint schema`, as something to walk.

use serde_json::{Map, Value as Json};

use crate::support::offprint;

pub struct Schemas {
    /// By name. Kubernetes' own have the names that its OpenAPI documents give them.
    pub definitions: Map<String, Json>,
    kinds: Vec<Json>,
}

/// A schema, with its references and its "or null" looked through.
#[derive(Clone, Copy)]
pub struct Type<'a> {
    all: &'a Schemas,
    /// That of its definition, if it has one.
    pub name: &'a str,
    pub schema: &'a Json,
    /// What the field of this type says of itself.
    pub description: &'a str,
}

impl Schemas {
    pub fn load() -> Schemas {
        let root: Json = serde_json::from_str(offprint(&["schema"], "").success()).unwrap();
        let kinds = root["allOf"].as_array().unwrap().iter().map(|case| case["then"].clone()).collect();
        Schemas { definitions: root["definitions"].as_object().unwrap().clone(), kinds }
    }

    /// The type of a document, if offprint renders its kind.
    pub fn of_resource(&self, document: &Json) -> Option<Type<'_>> {
        self.kinds.iter().find(|kind| kind["title"] == document["kind"]).map(|schema| self.resolve(schema))
    }

    pub fn resolve<'a>(&'a self, mut schema: &'a Json) -> Type<'a> {
        let (mut name, description) = ("", schema["description"].as_str().unwrap_or_default());
        loop {
            if let Some(reference) = schema["$ref"].as_str() {
                name = reference.rsplit('/').next().unwrap();
                schema = &self.definitions[name];
            } else if let Some(inner) = schema["anyOf"].get(0).or(schema["allOf"].get(0)) {
                schema = inner;
            } else {
                return Type { all: self, name, schema, description };
            }
        }
    }
}

impl<'a> Type<'a> {
    /// `string`, `integer`, `array` and so on.
    pub fn json_type(self) -> &'a str {
        self.schema["type"].as_str().or(self.schema["type"][0].as_str()).unwrap_or("string")
    }

    pub fn fields(self) -> Vec<(&'a str, Type<'a>)> {
        let properties = self.schema["properties"].as_object().into_iter().flatten();
        properties.map(|(key, schema)| (key.as_str(), self.all.resolve(schema))).collect()
    }

    pub fn field(self, key: &str) -> Type<'a> {
        self.all.resolve(&self.schema["properties"][key])
    }

    pub fn requires(self, key: &str) -> bool {
        self.schema["required"].as_array().is_some_and(|keys| keys.iter().any(|it| it == key))
    }

    /// What a list or a map holds.
    pub fn element(self) -> Option<Type<'a>> {
        let element = self.schema.get("items").or(self.schema.get("additionalProperties"));
        element.filter(|schema| schema.is_object()).map(|schema| self.all.resolve(schema))
    }

    /// Empty unless it is an enum.
    pub fn variants(self) -> Vec<&'a Json> {
        let branches = std::iter::once(self.schema).chain(self.schema["oneOf"].as_array().into_iter().flatten());
        let listed = branches.flat_map(|it| it["enum"].as_array().into_iter().flatten().chain(it.get("const")));
        listed.filter(|value| !value.is_null()).collect()
    }
}
