//! Formats what `offprint explain` prints for a code, an annotation or a field.

#[cfg(test)]
mod tests;

use std::fmt::Write as _;

use serde_json::Value as Json;

use super::schema;
use crate::diagnostic::codes::Part;
use crate::diagnostic::{Code, choices, quoted, suggestion};
use crate::model::Kind;
use crate::model::annotations::Annotation;

const WIDTH: usize = 100;

/// A path that leads nowhere.
pub(crate) struct NoField {
    pub message: String,
    pub hint: String,
}

pub(crate) fn code(code: Code) -> String {
    let found = code.explanation();
    let text = |lead: &str, text: &str| hanging(&format!("  {lead}"), text, WIDTH);
    let steps = numbered(&found.steps, text, |indent, command| format!("    {indent}{command}\n"));
    format!("{}: {}\n\n{}\n{steps}", code.name, code.class.name(), text("", &found.meaning))
}

/// A code's meaning and steps. `edit` may change their text, as by adding links, before it is wrapped at `width`.
pub(crate) fn markdown(code: Code, width: usize, edit: impl Fn(&str) -> String) -> String {
    let found = code.explanation();
    let text = |lead: &str, text: &str| hanging(lead, &edit(text), width);
    let steps = numbered(&found.steps, text, |pad, command| format!("{pad}```text\n{pad}{command}\n{pad}```\n"));
    // Commands that follow each other share a block.
    format!("{}\n{}", text("", &found.meaning), steps.replace("   ```\n   ```text\n", ""))
}

/// Each formatter is given what stands before the part: its step's number, or as many spaces.
fn numbered(
    steps: &[Vec<Part>],
    text: impl Fn(&str, &str) -> String,
    command: impl Fn(&str, &str) -> String,
) -> String {
    let mut out = String::new();
    for (number, step) in (1..).zip(steps) {
        let mut lead = format!("{number}. ");
        for part in step {
            out += &match part {
                Part::Text(words) => text(&lead, words),
                Part::Command(line) => command(&lead, line),
            };
            lead = " ".repeat(lead.len());
        }
    }
    out
}

pub(crate) fn annotation(Annotation { name, on, text }: &Annotation) -> String {
    format!("{name}: annotation on {on}\n\n{}", wrapped(text, 2))
}

/// The field at `path` of a kind, and the fields under it. `spec` may be left off the path.
pub(crate) fn field(kind: &Kind, path: &[&str]) -> Result<String, NoField> {
    let root = schema::of(&[kind]);
    let mut field = Field::of(&root);
    let mut title = kind.name.to_owned();
    let is_slip = |first: &str| field.children().any(|(name, _)| strsim::osa_distance(name, first) <= 1);
    let lacks_spec = path.first().is_some_and(|first| !is_slip(first));
    let mut keys = lacks_spec.then_some("spec").into_iter().chain(path.iter().copied()).peekable();
    while let Some(key) = keys.next() {
        let names = || field.children().map(|(name, _)| name);
        // A field's own name may have a dot.
        let dotted = keys.peek().and_then(|next| names().find(|name| name.split_once('.') == Some((key, *next))));
        let key = dotted.inspect(|_| _ = keys.next()).unwrap_or(key);
        let Some((_, child)) = field.children().find(|(name, _)| *name == key) else {
            let hint = match suggestion(key, names()) {
                Some(hint) => hint,
                None if names().next().is_none() => {
                    format!("it is {}, with no fields of its own", quoted(&field.type_name()))
                }
                None => format!("use {}", choices(names())),
            };
            return Err(NoField { message: format!("`{title}` has no field {}", quoted(key)), hint });
        };
        field = child;
        title = format!("{title}.{key}");
    }

    let mut out = format!("{}\n", field.heading(&title));
    if path.is_empty() {
        let _ = writeln!(out, "apiVersion: {}/{}", kind.group, kind.versions[0]);
    }
    let about = field.about(2);
    if !about.is_empty() {
        let _ = write!(out, "\n{about}");
    }
    let mut children: Vec<_> = field.children().collect();
    children.sort_by_key(|(name, _)| *name);
    if !children.is_empty() {
        out += "\nFields:\n";
    }
    for (name, child) in children {
        let _ = write!(out, "  {}\n{}", child.heading(name), child.about(6));
    }
    if path.is_empty() && !kind.annotations.is_empty() {
        out += "\nAnnotations of its own:\n";
        out.extend(kind.annotations.iter().map(|name| format!("  {name}\n")));
    }
    Ok(out)
}

/// A place in a JSON Schema.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    root: &'a Json,
    schema: &'a Json,
    is_required: bool,
}

impl<'a> Field<'a> {
    pub fn of(root: &'a Json) -> Field<'a> {
        Field { root, schema: root, is_required: false }
    }

    fn with(self, schema: &'a Json) -> Field<'a> {
        Field { schema, ..self }
    }

    /// Its schema, then each that it stands for: what it refers to, or what it is when not null.
    fn layers(self) -> impl Iterator<Item = &'a Json> {
        std::iter::successors(Some(self.schema), move |schema| {
            if let Some(reference) = schema["$ref"].as_str() {
                return self.root.pointer(reference.strip_prefix('#')?);
            }
            let mut parts = ["allOf", "anyOf"]
                .iter()
                .filter_map(|key| schema[key].as_array())
                .flatten()
                .filter(|part| part["type"] != "null");
            parts.next().filter(|_| parts.next().is_none())
        })
    }

    fn resolved(self) -> &'a Json {
        self.layers().last().unwrap_or(self.schema)
    }

    /// What a list or a map holds.
    fn element(self) -> Option<(&'static str, Field<'a>)> {
        let inner = |word, key| Some((word, self.with(self.resolved().get(key).filter(|it| it.is_object())?)));
        inner("list", "items").or_else(|| inner("map", "additionalProperties"))
    }

    fn innermost(self) -> Field<'a> {
        self.element().map_or(self, |(_, element)| element.innermost())
    }

    pub fn children(self) -> impl Iterator<Item = (&'a str, Field<'a>)> {
        let schema = self.innermost().resolved();
        schema["properties"].as_object().into_iter().flatten().map(move |(name, child)| {
            let is_required = schema["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name));
            (name.as_str(), Field { schema: child, is_required, ..self })
        })
    }

    pub fn values(self) -> Vec<&'a str> {
        let schema = self.innermost().resolved();
        let branches = std::iter::once(schema).chain(schema["oneOf"].as_array().into_iter().flatten());
        let values = branches.flat_map(|it| it["enum"].as_array().into_iter().flatten().chain(it.get("const")));
        values.filter_map(Json::as_str).filter(|value| !value.is_empty()).collect()
    }

    fn type_name(self) -> String {
        if let Some((word, element)) = self.element() {
            return format!("{word} of {}", element.type_name());
        }
        let types = &self.resolved()["type"];
        let names = types.as_array().map_or(std::slice::from_ref(types), Vec::as_slice).iter();
        let names: Vec<&str> = names.filter_map(Json::as_str).filter(|name| *name != "null").collect();
        match names.as_slice() {
            [] if self.values().is_empty() => "any".to_owned(),
            [] => "string".to_owned(),
            _ => names.join(" or "),
        }
    }

    pub fn heading(self, name: &str) -> String {
        format!("{name}: {}{}", self.type_name(), if self.is_required { ", required" } else { "" })
    }

    pub fn description(self) -> Option<&'a str> {
        self.layers().chain(self.innermost().layers()).find_map(|it| it["description"].as_str())
    }

    /// The name and the schema of the definition that it, or each of its items, refers to.
    #[cfg(all(test, feature = "cluster"))]
    pub fn definition(self) -> Option<(&'a str, Field<'a>)> {
        let reference = self.innermost().layers().find_map(|it| it["$ref"].as_str())?;
        Some((reference.rsplit('/').next()?, self.with(self.innermost().resolved())))
    }

    fn about(self, indent: usize) -> String {
        let mut out = wrapped(self.description().unwrap_or_default(), indent);
        if !self.values().is_empty() {
            out += &wrapped(&format!("Values: {}", self.values().join(", ")), indent);
        }
        out
    }
}

fn wrapped(text: &str, indent: usize) -> String {
    hanging(&" ".repeat(indent), text, WIDTH)
}

/// Wraps `text`, with `lead` before its first line and as many spaces before the others. Lines never break between
/// backticks, so that a command can be copied.
pub(crate) fn hanging(lead: &str, text: &str, width: usize) -> String {
    let (mut out, mut column, mut in_code) = (String::new(), 0, false);
    let words = text.split(|c: char| {
        in_code ^= c == '`';
        c.is_whitespace() && !in_code
    });
    for word in words.filter(|word| !word.is_empty()) {
        let (length, indent) = (word.chars().count(), lead.len());
        if out.is_empty() {
            (out, column) = (format!("{lead}{word}"), indent + length);
        } else if column + 1 + length > width {
            let _ = write!(out, "\n{:indent$}{word}", "");
            column = indent + length;
        } else {
            let _ = write!(out, " {word}");
            column += 1 + length;
        }
    }
    if out.is_empty() { out } else { out + "\n" }
}
