//! Decides whether a document is rendered by a system, passed through, or refused. A typo in `apiVersion` or `kind`
//! must not pass a cluster through unrendered.

use crate::diagnostic::{Problem, choices, closest, codes, quoted};
use crate::input::limits::Limit;
use crate::input::{Document, Input};
use crate::model::{Declared, Kind, Options, System};
use crate::systems;

pub(super) enum Route {
    Render(&'static System, &'static Kind),
    Pass,
}

/// The custom resources that are rendered, of an input that has no error.
pub(crate) fn declared(input: &Input, options: &Options) -> Vec<Declared> {
    let rendered = input.documents().iter().filter(|document| !options.pass.contains(document.kind.as_str()));
    let each = rendered.filter_map(|document| {
        Some(Declared {
            takeover: systems::of_kind(&document.kind)?.takeover,
            api_version: document.api_version.to_string(),
            kind: document.kind.to_string(),
            namespace: document.namespace.to_string(),
            name: document.name.to_string(),
        })
    });
    each.collect()
}

pub(super) fn route(document: &Document, options: &Options) -> Result<Route, Problem> {
    if options.pass.contains(document.kind.as_str()) {
        return Ok(Route::Pass);
    }
    let at = document.place();
    let mut known = systems::all().flat_map(|system| system.kinds.iter().map(move |kind| (system, kind)));
    if let Some((system, kind)) = known.find(|(_, kind)| kind.name == document.kind) {
        if document.group() != kind.group || !kind.versions.contains(&document.version()) {
            let message = format!("{} is not an `apiVersion` of {}", quoted(&document.api_version), kind.name);
            let hint = format!(
                "write `{}/{}`; if it is another operator's kind, add `--pass {}`",
                kind.group, kind.versions[0], kind.name
            );
            return Err(Problem::new(codes::WRONG_API_VERSION, at.key("apiVersion").span, message, hint));
        }
        if document.is_encrypted() {
            let message = format!("{} is encrypted, and cannot be rendered", document.title());
            let hint =
                "move the secret values into a Secret and encrypt that, or run `sops -d FILE | offprint render -`";
            return Err(Problem::new(codes::ENCRYPTED, at.key("sops").span, message, hint));
        }
        return Limit::of_resource(document)
            .map_or(Ok(Route::Render(system, kind)), |it| Err(it.passed(document.name_span())));
    }

    if let Some(refusal) = systems::refusals().find(|refusal| refusal.kinds.contains(&document.kind.as_str())) {
        let message = format!("offprint does not render the kind `{}`: {}", document.kind, refusal.reason);
        let hint = format!("{}; or leave it to an operator with `--pass {}`", refusal.instead, document.kind);
        return Err(Problem::new(codes::UNSUPPORTED, at.key("kind").span, message, hint));
    }

    let group = document.group().to_ascii_lowercase();
    let refused = systems::refusals().filter(|refusal| refusal.group == group).flat_map(|it| it.kinds).copied();
    let of_group = systems::kinds().filter(|kind| kind.group == group).map(|kind| kind.name);
    let in_other_case = systems::kinds().map(|kind| kind.name).find(|name| name.eq_ignore_ascii_case(&document.kind));
    if of_group.clone().chain(refused.clone()).next().is_none() && in_other_case.is_none() {
        return Ok(Route::Pass);
    }
    let hint = match in_other_case.or_else(|| closest(&document.kind, of_group.clone().chain(refused))) {
        Some(name) => format!("did you mean `{name}`?"),
        None if of_group.clone().next().is_none() => {
            format!("leave it to the operator with `--pass {:.63}`", document.kind)
        }
        None => format!("use {}, or leave it to the operator with `--pass {:.63}`", choices(of_group), document.kind),
    };
    let message = format!("offprint does not render the kind {}", quoted(&document.kind));
    Err(Problem::new(codes::UNKNOWN_KIND, at.key("kind").span, message, hint))
}
