//! The schema for all kinds, as an editor uses it: on every document of a file.

use serde_json::{Value as Json, json};
use tempfile::tempdir;

use crate::support::{documents, offprint, program, put, run, starter, systems};

#[test]
#[ignore = "needs python3-jsonschema"]
fn a_validator_takes_each_starter_whole_and_finds_a_typo() {
    let home = tempdir().unwrap();
    put(home.path(), "schema.json", offprint(&["schema"], "").success());
    let validate = |objects: &[Json]| {
        let mut validator = program("/usr/bin/python3", home.path());
        validator.args(["-m", "jsonschema", "schema.json"]);
        for (index, object) in objects.iter().enumerate() {
            put(home.path(), &format!("{index}.json"), &object.to_string());
            validator.arg(format!("--instance={index}.json"));
        }
        run(&mut validator, "")
    };
    let mut all: Vec<Json> = systems().iter().flat_map(|system| documents(&starter(system))).collect();
    assert!(all.iter().any(|object| object["kind"] == "ConfigMap"));
    validate(&all).success();

    all.retain(|object| object["apiVersion"].as_str().unwrap().contains('.') && object["spec"].is_object());
    all.iter_mut().for_each(|object| object["spec"]["replcas"] = json!(1));
    assert_eq!(validate(&all).refusal().matches("'replcas' was unexpected").count(), all.len());
}
