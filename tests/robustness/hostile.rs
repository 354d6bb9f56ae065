//! Quotes, line ends, `$(...)` and the like, in each string field that reaches a script or a config file:
//! the text stays text, or it is refused.
//!
//! The fields are those that the fixtures set, and those of the schema that could stand beside or under them.
//! A harmless mark finds the ones that reach such a file. The file is then read by a parser that is not ours.

use std::collections::{BTreeMap, HashSet};
use std::process::Command;

use offprint::Rendered;
use serde_json::{Value as Json, json};

use super::schema::{Schemas, Type};
use super::{Case, objects, step, strings};
use crate::support::{documents, run, systems, title};
use crate::ytsaurus::jobs::yson;

const MARK: &str = "zqj";
/// Each by itself, since a field that refuses one may take another.
const HOSTILE: [&str; 8] = ["'", "\"", "\n", "$(id) `id`", "{{ x }}", "\n---\n", "é日", "\\; #"];

/// The scripts and config files that hold the mark, by where they are. A script's place ends in `.sh`.
/// One that is `own`, the field's whole value, is the user's to write.
fn marked_files(rendered: &Rendered, own: &str) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for (index, object) in objects(rendered, |text| text.contains(MARK)) {
        let all = strings(&object);
        let before = std::iter::once("").chain(all.iter().map(|(_, text)| *text));
        for ((pointer, text), before) in all.iter().zip(before).filter(|((_, text), _)| text.contains(MARK)) {
            let is_file = pointer.starts_with("/data/") || pointer.starts_with("/stringData/");
            let is_script = ["-c", "-ec", "-xc", "-euc", "-exc"].contains(&before);
            if (is_file || is_script) && *text != own {
                let place = format!("object {index} at {pointer}{}", if is_script { ".sh" } else { "" });
                // The kubelet expands a command, though not a hook's, before the shell sees it, and a variable may hold anything.
                let expanded = || text.split("$$").map(|part| part.replace("$(id)", "'")).collect::<Vec<_>>().join("$");
                found.insert(
                    place,
                    if is_script && !pointer.contains("/lifecycle/") { expanded() } else { text.to_string() },
                );
            }
        }
    }
    found
}

/// The keys and strings of a config file, or `None` if it is broken or of a format that we have no reader for.
fn words(place: &str, file: &str) -> Option<Vec<String>> {
    fn collect(value: &Json, found: &mut Vec<String>) {
        found.extend(value.as_str().map(str::to_owned));
        value.as_array().into_iter().flatten().for_each(|item| collect(item, found));
        for (key, child) in value.as_object().into_iter().flatten() {
            found.push(key.clone());
            collect(child, found);
        }
    }
    let ending = place.rsplit('.').next()?;
    let value: Json = match ending {
        "yson" => yson::read(file).ok()?,
        "toml" => toml::from_str(file).ok()?,
        "yaml" | "yml" => serde_yaml::from_str(file).ok()?,
        _ => serde_json::from_str(file.trim_start_matches("module.exports = ")).ok()?,
    };
    let mut found = Vec::new();
    collect(&value, &mut found);
    if ending == "yson" {
        let bytes = |word: &String| word.chars().map(|it| it as u8).collect::<Vec<u8>>();
        found = found.iter().map(|word| String::from_utf8_lossy(&bytes(word)).into_owned()).collect();
    }
    Some(found)
}

/// Whether the script parses, with every mark between single quotes.
fn is_quoted(script: &str) -> bool {
    let parsed = run(Command::new("shfmt").args(["--to-json", "--language-dialect", "bash"]), script);
    let tree: Json = serde_json::from_str(&parsed.stdout).unwrap_or_default();
    let is_literal = |pointer: &str| {
        pointer
            .strip_suffix("/Value")
            .and_then(|node| tree.pointer(node))
            .is_some_and(|node| node["Type"] == "SglQuoted")
    };
    let marked = strings(&tree).into_iter().filter(|(pointer, text)| text.contains(MARK) && is_literal(pointer));
    marked.map(|(_, text)| text.matches(MARK).count()).sum::<usize>() == script.matches(MARK).count()
}

/// `before` is the file with the bare mark where `after` has `text`.
fn stays_text(place: &str, before: &str, after: &str, text: &str) -> bool {
    if place.ends_with(".sh") {
        return is_quoted(after);
    }
    let (Some(before), Some(after)) = (words(place, before), words(place, after)) else { return false };
    let count = |words: &[String], wanted| words.iter().filter(|word| word.contains(wanted)).count();
    before.len() == after.len() && count(&before, MARK) == count(&after, text)
}

/// A string field, and a document that has it.
struct Field {
    pointer: String,
    document: Json,
}

/// A value with only what it must have.
fn least(of: Type<'_>) -> Json {
    match of.json_type() {
        "array" => of.element().into_iter().map(least).collect(),
        "object" => {
            of.fields().into_iter().filter(|(key, _)| of.requires(key)).map(|(key, of)| (key, least(of))).collect()
        }
        "integer" | "number" => json!(1),
        "boolean" => json!(true),
        _ if of.name.ends_with(".Quantity") => json!("1"),
        _ => of.variants().first().map_or(json!("a"), |it| (*it).clone()),
    }
}

/// Adds the string fields under `pointer`. One that `document` lacks is added only if its type has not been `seen` with it.
fn fields(document: &Json, pointer: &str, of: Type<'_>, seen: &mut HashSet<String>, found: &mut Vec<Field>) {
    let value = document.pointer(pointer).unwrap();
    let children: Vec<(String, Type<'_>)> = match (value, of.element()) {
        (Json::String(_), _) if of.variants().is_empty() && !of.name.ends_with(".Quantity") => {
            return found.push(Field { pointer: pointer.to_owned(), document: document.clone() });
        }
        (Json::Array(items), Some(of)) => (0..items.len()).map(|at| (at.to_string(), of)).collect(),
        (Json::Object(entries), Some(of)) if entries.is_empty() => vec![("a".to_owned(), of)],
        (Json::Object(entries), Some(of)) => entries.keys().map(|key| (key.clone(), of)).collect(),
        (Json::Object(_), None) => of.fields().into_iter().map(|(key, of)| (key.to_owned(), of)).collect(),
        _ => Vec::new(),
    };
    for (key, child) in children {
        let inner = step(pointer, &key);
        if document.pointer(&inner).is_some() {
            fields(document, &inner, child, seen, found);
        } else if !of.name.starts_with("io.k8s.")
            && seen.insert(format!("{} {key} {}", document["kind"], child.description))
        {
            let mut document = document.clone();
            document.pointer_mut(pointer).unwrap()[&key] = least(child);
            fields(&document, &inner, child, seen, found);
        }
    }
}

/// `None` if the field reaches no file. Otherwise, what went wrong.
fn faults(case: &Case, input: &mut [Json], at: usize, field: &Field) -> Option<Vec<String>> {
    let mut files_with = |text: &str| {
        input[at] = field.document.clone();
        *input[at].pointer_mut(&field.pointer).unwrap() = json!(text);
        Some(marked_files(&case.render(input).ok()?, text))
    };
    let own = field.document.pointer(&field.pointer)?.as_str()?;
    let starts = if own == "a" { vec![own, "/a", "//a"] } else { vec![own] };
    let (start, before) = starts.into_iter().find_map(|start| Some((start, files_with(&format!("{start}{MARK}"))?)))?;
    if before.is_empty() {
        return None;
    }
    let mut faults = Vec::new();
    for hostile in HOSTILE {
        let text = [MARK; 3].join(hostile);
        let after = files_with(&format!("{start}{text}")).unwrap_or_default();
        let is_broken = |(place, file): &(&String, &String)| {
            !stays_text(place, before.get(*place).map_or("", String::as_str), file, &text)
        };
        faults.extend(after.iter().find(is_broken).map(|(place, _)| {
            format!("{}: {hostile:?} in {}{} breaks {place}", case.name, title(&field.document), field.pointer)
        }));
    }
    Some(faults)
}

#[test]
#[ignore = "needs shfmt"]
fn hostile_text_stays_text_or_is_refused() {
    let (schemas, cases) = (Schemas::load(), Case::all());
    let of_system = |system: &String| {
        let (mut reached, mut all_faults) = (HashSet::new(), Vec::new());
        let (mut seen, mut tries) = (HashSet::new(), BTreeMap::new());
        for case in cases.iter().filter(|case| case.system() == system) {
            let original = documents(&case.text);
            for (at, document) in original.iter().enumerate() {
                let Some(of) = schemas.of_resource(document) else { continue };
                let mut found = Vec::new();
                fields(document, "", of, &mut seen, &mut found);
                for field in found {
                    let name = format!("{}{}", document["kind"], field.pointer.replace(char::is_numeric, ""));
                    // Whether a field is used may depend on another, so a second fixture gets a turn.
                    let count = tries.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
                    if *count <= 2
                        && !reached.contains(&name)
                        && let Some(faults) = faults(case, &mut original.clone(), at, &field)
                    {
                        reached.insert(name);
                        all_faults.extend(faults);
                    }
                }
            }
        }
        println!("{system}: of {} fields, {} reach a file", tries.len(), reached.len());
        (reached.len(), all_faults)
    };
    let (reached, faults): (Vec<usize>, Vec<Vec<String>>) = systems().iter().map(of_system).unzip();
    assert!(faults.concat().is_empty(), "{}", faults.concat().join("\n"));
    assert!(reached.iter().sum::<usize>() > 50, "{reached:?}");
}

#[test]
#[ignore = "needs shfmt"]
fn text_that_is_pasted_in_is_caught() {
    let pasted = |place: &str, file: &str, hostile: &str| {
        let text = [MARK; 3].join(hostile);
        stays_text(place, &file.replace('@', MARK), &file.replace('@', &text), &text)
    };
    assert!(pasted("a.sh", "echo '@'", "$(id)") && pasted("a.yml", "a: '@'", "\""));
    for (place, file, hostile) in [
        ("a.sh", "echo '@'", "'"),
        ("a.sh", "echo \"@\"", "$(id)"),
        ("a.sh", "# @", "\n"),
        ("a.yml", "a: @", " #"),
        ("a.yson", "{a = \"@\"}", "\\t"),
        ("a.conf", "resolver @;", "é"),
    ] {
        assert!(!pasted(place, file, hostile), "{file}");
    }
}
