//! Hands each custom resource to its system, and runs the passes that need no other resource.

use rayon::prelude::*;

use super::dispatch::{self, Route};
use super::{env, facts, patches, procedures, registries, repeats};
use crate::checks;
use crate::diagnostic::Problem;
use crate::input::{Document, Input};
use crate::model::{Allowance, Context, Generated, NeededSecret, Options, Report};

#[derive(Default)]
pub(super) struct Built<'a> {
    pub generated: Vec<Generated<'a>>,
    /// The documents that no system renders.
    pub passed: Vec<&'a Document>,
    /// Each comes with the custom resource that needs it.
    pub needed_secrets: Vec<(&'a Document, NeededSecret)>,
    /// The warnings of what is unsafe from the start. They are worth reading once the resource has no error.
    pub risks: Vec<(&'a Document, Problem)>,
}

/// No document depends on what is made of another, so they are built on all cores.
pub(super) fn all<'a>(input: &'a Input, options: &'a Options, allowance: &Allowance, report: &mut Report) -> Built<'a> {
    let build = |document| {
        let mut own_report = Report::new(Vec::new(), input.is_partial);
        (one(document, input, options, allowance, &mut own_report), own_report)
    };
    let mut all = Built::default();
    for (built, own_report) in input.documents().par_iter().with_min_len(8).map(build).collect::<Vec<_>>() {
        all.generated.extend(built.generated);
        all.passed.extend(built.passed);
        all.needed_secrets.extend(built.needed_secrets);
        all.risks.extend(built.risks);
        report.absorb(own_report);
    }
    all
}

fn one<'a>(
    document: &'a Document,
    input: &'a Input,
    options: &'a Options,
    allowance: &Allowance,
    report: &mut Report,
) -> Built<'a> {
    let mut built = Built::default();
    match dispatch::route(document, options) {
        Ok(Route::Render(_)) if !allowance.spend_on_spec(&document.root) => {}
        Ok(Route::Pass) if !allowance.spend_on_tree(&document.root) => {}
        Ok(Route::Render(kind)) => {
            let mut secrets = Vec::new();
            let objects =
                (kind.render)(&mut Context { document, input, options, report, allowance, secrets: &mut secrets });
            if !objects.iter().all(|object| object.is_counted || allowance.spend_on_object(&object.resource)) {
                return built;
            }
            let objects = objects.into_iter().map(|object| Generated::new(object, document)).collect();
            built.generated = patches::apply(objects, document, input, allowance, report);
            procedures::complete(&mut built.generated, document, options);
            for one in &mut built.generated {
                env::keep_last_of_each_name(one, report);
                repeats::join(&mut one.object.resource);
                registries::rewrite(&mut one.object.resource, &options.registries);
            }
            facts::state_needs(&mut built.generated, &secrets);
            built.needed_secrets.extend(secrets.into_iter().map(|secret| (document, secret)));
            built.risks = facts::complete(&mut built.generated, input).into_iter().map(|it| (document, it)).collect();
            checks::annotations::check(document, Some(kind), input, report);
        }
        Ok(Route::Pass) => {
            checks::passed::check(document, report);
            checks::annotations::check(document, None, input, report);
            built.passed.push(document);
        }
        Err(problem) => report.add(document, problem),
    }
    built
}
