//! Reads the project file's policy for one environment, and puts its labels and annotations on objects.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::Item;
use super::patches::PolicyPatches;
use super::registries::Pulls;
use crate::checks::annotations::is_meant_for_us;
use crate::diagnostic::{Problem, codes, quoted};
use crate::input::{Entry, Input, Node};
use crate::k8s::names::{ANNOTATION_KEY, LABEL_KEY, LABEL_VALUE, Rule};
use crate::k8s::{Resource, Strings, image};
use crate::model::annotations::ARGO_WAVE;
use crate::model::{Hardening, Options, Report};

const ANY_TEXT: Rule = Rule { accepts: |_| true, hint: "" };
const DIGEST: Rule = Rule {
    accepts: |text| text.strip_prefix("sha256:").is_some_and(|hex| hex.len() == 64 && hex.bytes().all(is_hex_digit)),
    hint: "write `sha256:` and 64 hexadecimal digits, in lower case",
};

fn is_hex_digit(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'a'..=b'f')
}

pub(super) struct Policy<'a> {
    labels: Strings,
    annotations: Strings,
    pub patches: PolicyPatches,
    pub pulls: Pulls<'a>,
    pub harden: Vec<Hardening>,
}

impl<'a> Policy<'a> {
    /// It is empty with no project file. The types of the settings were checked when that was opened.
    pub fn read(input: &Input, options: &'a Options, report: &mut Report) -> Policy<'a> {
        let mut merged = |name: &str, of_key: Rule, of_value: Rule| {
            let mut all = Strings::new();
            for entry in input.settings.iter().flat_map(|scope| scope[name].entries()) {
                let Some(value) = entry.node.text() else {
                    // Null takes a default back.
                    all.remove(entry.key.as_str());
                    continue;
                };
                match mistake(entry, name, of_key, of_value) {
                    Some(problem) => report.add_error(problem),
                    None => _ = all.insert(entry.key.to_string(), value.to_owned()),
                }
            }
            all
        };
        let (labels, annotations) =
            (merged("labels", LABEL_KEY, LABEL_VALUE), merged("annotations", ANNOTATION_KEY, ANY_TEXT));
        let pulls = Pulls::new(&options.registries, merged("digests", image::REFERENCE, DIGEST));
        let listed = input.settings.iter().rev().find_map(|scope| scope.get("harden")).map_or(&[][..], Node::items);
        let harden = Hardening::ALL.into_iter().filter(|it| listed.iter().any(|word| word.text() == Some(it.name())));
        Policy { labels, annotations, patches: PolicyPatches::read(input, report), pulls, harden: harden.collect() }
    }

    /// What an object sets itself stands, so no selector loses its pods.
    pub fn mark(&self, metadata: &mut ObjectMeta) {
        fill(&mut metadata.labels, &self.labels);
        fill(&mut metadata.annotations, &self.annotations);
    }

    /// Pods get the labels too. They do not get the annotations, whose change would restart them.
    pub fn finish(&self, resource: &mut Resource) {
        self.mark(resource.metadata_mut());
        if let Some(template) = resource.template_mut().filter(|_| !self.labels.is_empty()) {
            fill(&mut template.metadata.get_or_insert_default().labels, &self.labels);
        }
        self.pulls.rewrite(resource);
    }

    /// As [`Policy::finish`], for an object that is passed through.
    pub fn finish_passed(&self, item: &mut Item) {
        if item.is_encrypted() {
            return;
        }
        fill_tree(&mut item.tree, "labels", &self.labels);
        fill_tree(&mut item.tree, "annotations", &self.annotations);
        let place: &[&str] = match (item.id.group.as_str(), item.id.kind.as_str()) {
            ("apps", _) | ("batch", "Job") => &["spec", "template"],
            ("batch", "CronJob") => &["spec", "jobTemplate", "spec", "template"],
            ("", "Pod") => &[],
            _ => return,
        };
        if item.tree.at(place).is_some_and(|template| template["spec"].is_map()) {
            let template = item.tree.reach(place);
            // Kubernetes would refuse to relabel the pods of a Job that is there.
            if item.id.kind != "Job" {
                fill_tree(template, "labels", &self.labels);
            }
            self.pulls.pin_in(template.reach(&["spec"]));
        }
    }
}

fn mistake(entry: &Entry, map: &str, of_key: Rule, of_value: Rule) -> Option<Problem> {
    let (key, value) = (entry.key.as_str(), entry.node.text()?);
    let (span, what, hint) = match () {
        () if !(of_key.accepts)(key) => (entry.key_span, "is not a valid key", of_key.hint),
        () if !(of_value.accepts)(value) => (entry.span(), "has a value that is not valid", of_value.hint),
        () if is_meant_for_us(key) || key == ARGO_WAVE => {
            (entry.key_span, "cannot be set on every object", "put it on the resource that it is meant for")
        }
        () => return None,
    };
    Some(Problem::new(codes::INVALID_VALUE, span, format!("{} in `{map}` {what}", quoted(key)), hint))
}

fn fill(own: &mut Option<Strings>, wanted: &Strings) {
    for (key, value) in wanted {
        own.get_or_insert_default().entry(key.clone()).or_insert_with(|| value.clone());
    }
}

fn fill_tree(object: &mut Node, map: &str, wanted: &Strings) {
    for (key, value) in wanted {
        if object.at(&["metadata", map, key]).is_none() {
            *object.reach(&["metadata", map, key]) = value.as_str().into();
            [&["metadata", map][..], &["metadata"], &[]]
                .iter()
                .for_each(|it| Entry::sort(object.reach(it).entries_mut()));
        }
    }
}
