//! Sorts the documents into Kubernetes objects, other YAML to skip, and objects with a typo that must not be skipped.

use rayon::prelude::*;

use super::limits::{self, Budget, Limit};
use super::parse::{Parsed, parse};
use super::source::File;
use super::{Document, Input, Node, Source, Value, bookkeeping};
use crate::diagnostic::{Problem, Span, closest, codes, quoted};
use crate::k8s::scope;

const LONGEST_NAME: usize = 1000;

impl Input {
    /// Documents that name no namespace get `namespace`.
    pub fn load(sources: Vec<Source>, namespace: &str) -> (Input, Vec<Problem>) {
        let mut loader = Loader { input: Input::default(), problems: Vec::new(), budget: Budget::default(), namespace };
        if let Err(limit) = loader.read(sources) {
            loader.input.documents.clear();
            return (loader.input, vec![limit]);
        }
        loader.sort();
        if loader.input.documents.is_empty() && !loader.problems.iter().any(Problem::is_error) {
            let hint = "check the path: printing nothing would make a GitOps tool prune everything";
            loader.problems.push(Problem::new(
                codes::NO_OBJECTS,
                Span::NOWHERE,
                "the input has no Kubernetes object",
                hint,
            ));
        }
        (loader.input, loader.problems)
    }

    /// Reads a file of one document that is no Kubernetes object. The root is null if it cannot be read.
    pub fn add_lone_document(&mut self, source: Source) -> (Node, Vec<Problem>) {
        let (file, not_text) = File::decode(source, self.files.last().map_or(0, File::next_base));
        let parsed = not_text.map_or_else(|| parse(&file.text, file.base, &mut Budget::default()), Err);
        let mut root = Node { value: Value::Null, span: Span::new(file.base, file.base) };
        self.files.push(file);
        let documents = match parsed {
            Ok(documents) => documents,
            Err(problem) => return (root, vec![problem]),
        };
        let mut problems = Vec::new();
        for (index, document) in documents.into_iter().enumerate() {
            problems.extend(document.problems);
            let Some(found) = document.root else { continue };
            self.roots.push(found.clone());
            if index == 0 {
                root = found;
            } else {
                let message = "this file holds a second YAML document";
                problems.push(Problem::new(codes::SYNTAX, found.span, message, "move it to another file"));
            }
        }
        (root, problems)
    }
}

struct Loader<'a> {
    input: Input,
    problems: Vec<Problem>,
    budget: Budget,
    namespace: &'a str,
}

impl Loader<'_> {
    fn read(&mut self, sources: Vec<Source>) -> Result<(), Problem> {
        if sources.iter().map(|source| source.bytes.len()).sum::<usize>() > limits::BYTES {
            return Err(Limit::Bytes.passed(Span::NOWHERE));
        }
        let mut states = Vec::new();
        let (projects, sources): (Vec<_>, _) = sources.into_iter().partition(|it| it.environment.is_some());
        for source in projects {
            let environment = source.environment.clone().unwrap_or_default();
            let (root, problems) = self.input.add_lone_document(source);
            let scopes = [root.get("defaults"), root["environments"].get(&environment)];
            self.input.settings.extend(scopes.into_iter().flatten().cloned());
            self.problems.extend(problems.into_iter().filter(Problem::is_error));
        }
        for source in sources {
            let in_folder = source.in_folder;
            let (file, not_text) = File::decode(source, self.input.files.last().map_or(0, File::next_base));
            states.push((self.input.files.len(), in_folder, not_text));
            self.input.files.push(file);
        }
        // Files that are parsed at once do not see what the others spend. So a batch has about as many bytes as the
        // limit has nodes.
        let batches: Vec<usize> = self.input.files.iter().map(|file| file.base / limits::NODES).collect();
        for batch in states.chunk_by(|one, next| batches[one.0] == batches[next.0]) {
            let (files, before) = (&self.input.files, self.budget);
            let parse = |(index, _, not_text): &(usize, bool, Option<Problem>)| {
                let mut after = before;
                match not_text {
                    Some(problem) => Ok((vec![Parsed { root: None, problems: vec![problem.clone()] }], after)),
                    None => Ok((parse(&files[*index].text, files[*index].base, &mut after)?, after)),
                }
            };
            let parsed: Vec<Result<_, Problem>> = batch.par_iter().with_min_len(4).map(parse).collect();
            for (&(index, in_folder, _), parsed) in batch.iter().zip(parsed) {
                let ((documents, after), base) = (parsed?, self.input.files[index].base);
                let start = Span::new(base, base);
                self.budget.spend_between(before, after).map_err(|limit| limit.passed(start))?;
                if documents.is_empty() {
                    let hint = "delete it, or check that whatever writes it has finished";
                    self.problems.push(Problem::new(codes::EMPTY_FILE, start, "this file has no document", hint));
                }
                documents.into_iter().try_for_each(|document| self.take(document, in_folder))?;
            }
        }
        Ok(())
    }

    fn take(&mut self, Parsed { root, problems }: Parsed, in_folder: bool) -> Result<(), Problem> {
        match &root {
            Some(root) if in_folder && (!resembles_object(root) || is_project(root)) => return Ok(()),
            Some(root) => self.take_object(root)?,
            None => self.input.is_partial = true,
        }
        self.problems.extend(problems);
        Ok(())
    }

    fn take_object(&mut self, root: &Node) -> Result<(), Problem> {
        let kind = root.text_at(&["kind"]).unwrap_or_default();
        let items = root.entries().iter().find(|entry| entry.key == "items").map(|entry| &entry.node);
        if let Some(items) =
            items.filter(|items| kind.ends_with("List") && matches!(items.value, Value::List(_) | Value::Null))
        {
            if kind == "ResourceList" {
                self.input.resource_list = Some(root.clone());
            }
            let more = items.items().len().saturating_sub(1);
            self.budget.spend_documents(more).map_err(|limit| limit.passed(root.span))?;
            return items.items().iter().filter(|item| !item.is_null()).try_for_each(|item| self.take_object(item));
        }
        self.input.roots.push(root.clone());
        match self.document(root) {
            Ok(document) => self.input.documents.push(document),
            Err(problem) => {
                self.input.is_partial = true;
                self.problems.push(problem);
            }
        }
        Ok(())
    }

    fn document(&self, root: &Node) -> Result<Document, Problem> {
        if !root.is_map() {
            let message = format!("this document is {}, not a Kubernetes object", root.value.description());
            let hint = "give each object as a document of its own, or as an item of a `kind: List`";
            return Err(Problem::new(codes::NOT_AN_OBJECT, root.span, message, hint));
        }
        let api_version = required_text(root, root.span, "apiVersion")?;
        let kind = required_text(root, root.span, "kind")?;
        if api_version.starts_with("kustomize.config.k8s.io/") {
            let message = "this is a kustomization, and not a Kubernetes object";
            let hint = "give its folder as the path, and offprint builds it";
            return Err(Problem::new(codes::KUSTOMIZATION, root.place().key("kind").span, message, hint));
        }
        if is_project(root) {
            let message = "this is a project file, and not a Kubernetes object";
            let hint = "give no path, and choose an environment with `--env NAME`";
            return Err(Problem::new(codes::PROJECT, root.place().key("kind").span, message, hint));
        }
        if kind.starts_with("ENC[") || api_version.starts_with("ENC[") {
            let hint = "encrypt the values alone: `sops --encrypted-regex '^(data|stringData)$'`";
            return Err(Problem::new(codes::ENCRYPTED, root.span, "SOPS has encrypted this object's kind", hint));
        }
        let Some(metadata) = root.entry("metadata") else { return Err(missing(root, root.span, "metadata")) };
        let (metadata, at) = (&metadata.node, metadata.span());
        let generated = metadata.get("name").is_none() && metadata.get("generateName").is_some();
        let name = required_text(metadata, at, if generated { "generateName" } else { "name" })?;
        let namespace = match metadata.get("namespace").filter(|namespace| namespace.text() != Some("")) {
            _ if scope::is_cluster_wide(kind) && metadata.get("namespace").is_none() => "",
            Some(_) => required_text(metadata, at, "namespace")?,
            None => self.namespace,
        };
        for (key, text) in [("name", name), ("namespace", namespace)] {
            // Each is copied into every object that is made, before any of those is checked.
            if text.len() > LONGEST_NAME {
                let message = format!("this `{key}` is over the limit of 1,000 bytes");
                return Err(Problem::new(codes::LIMIT, metadata.place().key(key).span, message, "shorten it"));
            }
        }
        let (api_version, kind, name, namespace) = (api_version.into(), kind.into(), name.into(), namespace.into());
        let mut document = Document { root: root.clone(), bookkeeping: Vec::new(), api_version, kind, name, namespace };
        if !document.is_encrypted() {
            document.bookkeeping = bookkeeping::take(&mut document.root);
        }
        Ok(document)
    }

    /// Keeps the first of two documents with one identity, so that the pair makes one error.
    fn sort(&mut self) {
        self.input.documents.sort_by(|a, b| a.identity().cmp(&b.identity()));
        self.input.documents.dedup_by(|second, first| {
            let same = second.identity() == first.identity() && second.root.at(&["metadata", "name"]).is_some();
            if same {
                let message = format!("{} is given twice", second.title());
                let problem =
                    Problem::new(codes::DUPLICATE_OBJECT, second.name_span(), message, "remove or rename one of them");
                self.problems.push(problem.also(first.name_span(), "first given here"));
            }
            same
        });
    }
}

fn is_project(root: &Node) -> bool {
    root["kind"].text() == Some("Project")
        && root["apiVersion"].text().is_some_and(|it| it.starts_with("offprint.dev/"))
}

/// A Helm chart's `Chart.yaml` has an `apiVersion`, and values may have a `kind`; neither is an object.
fn resembles_object(root: &Node) -> bool {
    let has = |key: &str| root.entries().iter().any(|entry| entry.key.eq_ignore_ascii_case(key));
    let typed = |node: &Node| node.get("apiVersion").is_some() && node.get("kind").is_some();
    has("spec")
        || has("metadata")
        || (has("kind") && (has("apiVersion") || has("items")))
        || root.items().iter().any(typed)
}

fn required_text<'a>(map: &'a Node, at: Span, key: &str) -> Result<&'a str, Problem> {
    let entry = map.entry(key).filter(|entry| entry.node.text() != Some("")).ok_or_else(|| missing(map, at, key))?;
    entry.node.text().ok_or_else(|| {
        let message = format!("`{key}` must be a string, but is {}", entry.node.value.description());
        Problem::new(codes::WRONG_TYPE, entry.span(), message, "put it in quotes")
    })
}

fn missing(map: &Node, at: Span, key: &str) -> Problem {
    let is_slip = |typed: &str| typed != key && typed.len().abs_diff(key.len()) <= 2 && closest(typed, [key]).is_some();
    let (span, hint) = match map.entries().iter().find(|entry| is_slip(&entry.key)) {
        Some(entry) => (entry.key_span, format!("did you mean `{key}` for {}?", quoted(&entry.key))),
        None => (at, "an object needs `apiVersion`, `kind` and `metadata.name`".to_owned()),
    };
    Problem::new(codes::NOT_AN_OBJECT, span, format!("this document has no `{key}`"), hint)
}
