//! Finds the reasons why the options cannot be used. Several end up in names and config files.

use super::own_pods;
use crate::checks::annotations::unknown_procedure;
use crate::diagnostic::{Problem, Span, choices, codes, quoted};
use crate::k8s::image;
use crate::k8s::names::{DNS_LABEL, DNS_SUBDOMAIN, Rule};
use crate::model::Options;
use crate::systems;

const PREFIX: Rule = Rule {
    accepts: |prefix| (image::REFERENCE.accepts)(&format!("{}/name", prefix.trim_end_matches('/'))),
    hint: "write a registry with an optional path, such as `mirror.example.com/hub`",
};

pub(crate) fn unusable_options(options: &Options) -> Vec<Problem> {
    let problem = |message: String, hint: &str| Problem::new(codes::INVALID_OPTION, Span::NOWHERE, message, hint);
    let values =
        [("namespace", &options.namespace, DNS_LABEL), ("cluster domain", &options.cluster_domain, DNS_SUBDOMAIN)]
            .into_iter()
            .chain(options.images.values().map(|reference| ("image", reference, image::REFERENCE)))
            .chain(
                options.registries.iter().flat_map(|(from, to)| [("registry", from, PREFIX), ("registry", to, PREFIX)]),
            );
    let mut problems: Vec<Problem> = values
        .filter(|(_, value, rule)| !(rule.accepts)(value))
        .map(|(what, value, rule)| problem(format!("{} is not a valid {what}", quoted(value)), rule.hint))
        .collect();
    let names = || systems::images().chain([own_pods::IMAGE]);
    for name in options.images.keys().filter(|name| !names().any(|known| known == *name)) {
        problems.push(problem(format!("no image is named {}", quoted(name)), &format!("use {}", choices(names()))));
    }
    problems
        .extend(options.skip.iter().filter_map(|word| unknown_procedure(word)).map(|(it, hint)| problem(it, &hint)));
    if options.hash_key.as_ref().is_some_and(Vec::is_empty) {
        problems.push(problem("the hash key is empty".to_owned(), "make one with `openssl rand -hex 32`"));
    }
    problems
}
