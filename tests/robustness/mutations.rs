//! What renders, applies: the fixtures are changed at random, and a real API server judges all that is rendered.
//!
//! `OFFPRINT_TEST_MUTATIONS` is how many to try, or a range of seeds such as `1700..1701`.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::{Value as Json, json};

use super::judge::Judge;
use super::mutator::Mutator;
use super::schema::{Schemas, Type};
use super::{Case, objects, strings, template};
use crate::support::{documents, systems, title};

/// Another cluster may take these, and so we warn at most.
const DEPENDS_ON_THE_CLUSTER: [(&str, Option<&str>); 7] = [
    ("The range of valid ports is", Some("node-port-range")),
    ("", Some("feature-gate")),
    ("failed to allocate IP", None),
    ("not configured", None),
    ("error looking up service account", None),
    ("PriorityClass", None),
    ("pod rejected: RuntimeClass", None),
];

fn seeds() -> Range<u64> {
    let wanted = std::env::var("OFFPRINT_TEST_MUTATIONS").unwrap_or_else(|_| "1000".to_owned());
    let (start, end) = wanted.split_once("..").unwrap_or(("0", &wanted));
    start.parse().unwrap()..end.parse().unwrap()
}

/// Kubernetes' types as the server describes them, which is with their enums.
fn schemas(judge: &Judge) -> Schemas {
    let mut schemas = Schemas::load();
    let groups = ["apps/v1", "autoscaling/v2", "batch/v1", "policy/v1", "rbac.authorization.k8s.io/v1"];
    for api in groups.map(|group| format!("apis/{group}")).into_iter().chain(["api/v1".to_owned()]) {
        let described = judge.get(&format!("/openapi/v3/{api}"));
        schemas.definitions.extend(described["components"]["schemas"].as_object().unwrap().clone());
    }
    schemas
}

fn built_in<'a>(schemas: &'a Schemas, object: &Json) -> Option<Type<'a>> {
    let version = object["apiVersion"].as_str()?.rsplit('/').next()?;
    let ending = format!(".{version}.{}", object["kind"].as_str()?);
    let found = schemas.definitions.iter().find(|(name, _)| name.starts_with("io.k8s.api.") && name.ends_with(&ending));
    found.map(|(_, schema)| schemas.resolve(schema))
}

/// A field of a document to change something under.
fn part<'a>(document: &Json, of: Type<'a>, mutator: &mut Mutator) -> (String, Type<'a>) {
    let mut fields = of.fields();
    fields.retain(|(key, _)| !["apiVersion", "kind", "metadata", "status"].contains(key));
    if mutator.below(12) == 0 {
        let keys = of.field("metadata").fields();
        // The namespace has to exist, so the judge sets its own.
        let keys: Vec<_> = keys.into_iter().filter(|(key, _)| *key != "namespace").collect();
        let (key, of) = *mutator.pick(&keys);
        return (format!("/metadata/{key}"), of);
    }
    let (key, of) = *mutator.pick(&fields);
    let in_pod = document.pointer("/spec/template/spec/volumes").is_some() && mutator.below(5) == 0;
    if in_pod {
        // There are some thirty kinds of them.
        return ("/spec/template/spec/volumes".to_owned(), of.field("template").field("spec").field("volumes"));
    }
    (format!("/{key}"), of)
}

/// Changes a document of `input`, or has a custom resource patch one of the objects `made`. Returns what it did.
fn mutate(input: &mut [Json], made: &[Json], schemas: &Schemas, mutator: &mut Mutator) -> Option<String> {
    let is_patch = mutator.below(2) == 0;
    // Of the other documents, we promise to check only those that our pods read.
    let generated = || made.iter().filter(|object| input.iter().all(|given| title(given) != title(object)));
    let is_read = |document: &Json| {
        let names = |pods| strings(pods).iter().any(|(_, text)| document["metadata"]["name"] == *text);
        ["ConfigMap", "Secret"].iter().any(|kind| document["kind"] == *kind)
            && generated().filter_map(template).any(names)
    };
    let is_wanted = |document: &Json| schemas.of_resource(document).is_some() || (!is_patch && is_read(document));
    let positions: Vec<usize> = (0..input.len()).filter(|at| is_wanted(&input[*at])).collect();
    let document = &mut input[*positions.get(mutator.below(positions.len().max(1)))?];
    if !is_patch {
        let of = schemas.of_resource(document).or_else(|| built_in(schemas, document))?;
        let (pointer, of) = part(document, of, mutator);
        // And of their metadata, only this much.
        let is_checked = ["name", "labels", "annotations"].iter().any(|key| pointer.ends_with(key));
        if schemas.of_resource(document).is_none() && pointer.starts_with("/metadata") && !is_checked {
            return None;
        }
        let operation = mutator.operation(document, &pointer, of);
        json_patch::patch(document, &[serde_json::from_value(operation.clone()).unwrap()]).ok()?;
        return Some(format!("{}: {operation}", title(document)));
    }
    // Workloads have the most to get wrong.
    let turns = |object: &Json| if template(object).is_some() { 3 } else { 1 };
    let weighted = made.iter().filter(|object| built_in(schemas, object).is_some());
    let weighted: Vec<&Json> = weighted.flat_map(|object| std::iter::repeat_n(object, turns(object))).collect();
    let mut object = (*weighted.get(mutator.below(weighted.len().max(1)))?).clone();
    let mut operations = Vec::new();
    for _ in 0..*mutator.pick(&[1, 1, 2]) {
        let (pointer, of) = part(&object, built_in(schemas, &object)?, mutator);
        let operation = mutator.operation(&object, &pointer, of);
        json_patch::patch(&mut object, &[serde_json::from_value(operation.clone()).unwrap()]).ok()?;
        operations.push(operation);
    }
    let name = format!("{}/{}", object["kind"].as_str()?, object["metadata"]["name"].as_str()?);
    let target = if object["kind"] == "Job" { name.rsplit_once('-')?.0 } else { &name };
    let patches = json!([{"target": target, "patch": operations}]).to_string();
    document["metadata"]["annotations"]["offprint.dev/patches"] = json!(patches);
    Some(format!("{}: patches: {patches}", title(document)))
}

/// A fixture before it is changed. What it renders to is not judged again.
struct Start<'a> {
    case: &'a Case,
    input: Vec<Json>,
    made: Vec<Json>,
    printed: HashSet<String>,
}

impl Start<'_> {
    fn of(case: &Case) -> Start<'_> {
        let input = documents(&case.text);
        let yaml = case.render(&input).unwrap().to_yaml();
        Start { case, input, made: documents(&yaml), printed: super::printed(&yaml).map(str::to_owned).collect() }
    }
}

#[test]
#[ignore = "needs an API server"]
fn the_api_server_accepts_whatever_a_mutated_fixture_renders_to() {
    let mut judge = Judge::start();
    let (schemas, cases, systems) = (schemas(&judge), Case::all(), systems());
    let starts: Vec<Start<'_>> = cases.iter().map(Start::of).collect();
    let broken = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"a b": ""}});
    assert!(judge.rejection(&broken).is_some_and(|why| why.contains("a valid config key")));

    let (mut tried, mut rendered, mut faults) = (0, 0, 0);
    for seed in seeds() {
        let mutator = &mut Mutator::new(seed);
        let system = mutator.pick(&systems);
        let of_system: Vec<_> = starts.iter().filter(|start| start.case.system() == system).collect();
        let Start { case, input, made, printed } = *mutator.pick(&of_system);
        let mut input = input.clone();
        let Some(change) = mutate(&mut input, made, &schemas, mutator) else { continue };
        tried += 1;
        let mut report = |why: &str| {
            println!("seed {seed}, {}, {change}\n  {why}", case.name);
            faults += 1;
        };
        let outcome = std::panic::catch_unwind(|| case.render(&input)).inspect_err(|_| report("a panic"));
        let Ok(Ok(output)) = outcome else { continue };
        rendered += 1;
        let is_excused = |why: &String| {
            let warns = |code| output.warnings().iter().any(|warning| warning.code == code);
            DEPENDS_ON_THE_CLUSTER.iter().any(|(words, code)| why.contains(words) && code.is_none_or(warns))
        };
        let changed = objects(&output, |text| !printed.contains(text));
        if let Some(why) = changed.iter().filter_map(|(_, object)| judge.rejection(object)).find(|why| !is_excused(why))
        {
            report(&why);
        }
    }
    println!("{tried} mutations, {rendered} rendered, {} objects judged, {faults} rejected", judge.seen.len());
    assert!(faults == 0 && rendered * 5 + 4 >= tried, "see the lines above");
}
