//! Derives from a kind's types a JSON Schema that is as strict as the decoder.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value as Json, json};

use crate::input::required_fields;
use crate::model::Kind;

/// Draft 7 is the newest that every editor reads.
fn generator() -> SchemaGenerator {
    SchemaSettings::draft07().into_generator()
}

/// The schema of one kind, or one that tells several apart by `kind` and lets other objects be.
pub(crate) fn of(kinds: &[&Kind]) -> Json {
    let mut generator = generator();
    let mut bodies: Vec<Json> = kinds.iter().map(|kind| body(kind, &mut generator)).collect();
    let mut root = Map::new();
    root.insert("$schema".to_owned(), json!(generator.settings().meta_schema));
    match bodies.as_mut_slice() {
        [Json::Object(only)] => root.append(only),
        _ => root.extend([
            ("title".to_owned(), json!("The custom resources that offprint renders")),
            ("allOf".to_owned(), kinds.iter().zip(bodies).map(by_kind).collect()),
        ]),
    }
    let mut definitions = generator.take_definitions(true);
    definitions.iter_mut().for_each(|(name, definition)| finish(name, definition));
    root.insert("definitions".to_owned(), definitions.into());
    root.into()
}

/// An editor holds every document of a file to one schema, and a spec stands beside its ConfigMaps.
fn by_kind((kind, body): (&&Kind, Json)) -> Json {
    json!({ "if": { "properties": { "kind": { "const": kind.name } }, "required": ["kind"] }, "then": body })
}

fn body(kind: &Kind, generator: &mut SchemaGenerator) -> Json {
    let mut body = (kind.schema)(generator).to_value();
    let versions: Vec<String> = kind.versions.iter().map(|version| format!("{}/{version}", kind.group)).collect();
    body["title"] = json!(kind.name);
    body["properties"]["apiVersion"]["enum"] = json!(versions);
    body["properties"]["kind"]["enum"] = json!([kind.name]);
    body["additionalProperties"] = json!(false);
    body
}

fn finish(name: &str, definition: &mut Json) {
    let Ok(schema) = <&mut Schema>::try_from(definition) else { return };
    if schema.get("properties").is_some() {
        schema.insert("additionalProperties".to_owned(), json!(false));
    }
    if name.starts_with("io.k8s.") {
        describe_embedded(name, schema);
    }
}

/// Kubernetes documents its own types, so the schema names the type and leaves it at that.
fn describe_embedded(full_name: &str, schema: &mut Schema) {
    let mut parts = full_name.rsplit('.');
    let (name, version, group) =
        (parts.next().unwrap_or_default(), parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    RecursiveTransform(|schema: &mut Schema| drop(schema.remove("description"))).transform(schema);
    let (description, types) = match name {
        "Quantity" => {
            ("An amount with an optional unit, such as `500m` or `8Gi`.".to_owned(), Some(["string", "number"]))
        }
        "IntOrString" => ("A whole number, or a name or percentage.".to_owned(), Some(["string", "integer"])),
        _ => (format!("Kubernetes' own {name} ({group}/{version})."), None),
    };
    schema.insert("description".to_owned(), json!(description));
    if let Some(types) = types {
        schema.insert("type".to_owned(), json!(types));
    }
    // The decoder reads null as absent, and an export has `creationTimestamp: null`.
    let required = required_fields(name);
    if let Some(Json::Object(properties)) = schema.get_mut("properties") {
        for (_, property) in properties.iter_mut().filter(|(key, _)| !required.contains(&key.as_str())) {
            *property = json!({ "anyOf": [property.take(), { "type": "null" }] });
        }
    }
    schema.remove("required");
    if !required.is_empty() {
        schema.insert("required".to_owned(), json!(required));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::k8s::Resource;

    const IN_A_PODS_STATUS: [&str; 6] = [
        "ContainerExtendedResourceRequest",
        "ContainerStateTerminated",
        "HostIP",
        "LinuxContainerUser",
        "PodIP",
        "ResourceHealth",
    ];

    #[test]
    fn the_decoder_requires_what_kubernetes_requires() {
        let mut generator = generator();
        Resource::define_all(&mut generator);
        crate::systems::kinds().for_each(|kind| drop((kind.schema)(&mut generator)));
        let mut compared = 0;
        for (full_name, schema) in generator.definitions().iter().filter(|(name, _)| name.starts_with("io.k8s.")) {
            let name = full_name.rsplit('.').next().unwrap();
            // We never decode a status. The API takes a reference with no name, and `metadata` is checked by itself.
            let is_status = ["Status", "Condition", "Ingress"].iter().any(|ending| name.ends_with(ending));
            if !is_status && !IN_A_PODS_STATUS.contains(&name) && name != "LocalObjectReference" {
                let listed = schema["required"].as_array().into_iter().flatten().filter_map(Json::as_str);
                assert_eq!(
                    required_fields(name),
                    listed.filter(|field| *field != "metadata").collect::<Vec<_>>(),
                    "{name}"
                );
                compared += 1;
            }
        }
        assert!(compared > 100, "{compared}");
    }
}
