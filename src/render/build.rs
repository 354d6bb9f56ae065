//! Hands each custom resource to its system, and runs the passes that need no other resource.

use rayon::prelude::*;

use super::dispatch::{self, Route};
use super::policy::Policy;
use super::{env, facts, hardening, patches, procedures, repeats};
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
pub(super) fn all<'a>(
    input: &'a Input,
    options: &'a Options,
    policy: &Policy<'_>,
    allowance: &Allowance,
    report: &mut Report,
) -> Built<'a> {
    let build = |document| {
        let mut own_report = Report::new(Vec::new(), input.is_partial);
        (one(document, input, options, policy, allowance, &mut own_report), own_report)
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
    policy: &Policy<'_>,
    allowance: &Allowance,
    report: &mut Report,
) -> Built<'a> {
    let mut built = Built::default();
    match dispatch::route(document, options) {
        Ok(Route::Render(..)) if !allowance.spend_on_spec(&document.root) => {}
        Ok(Route::Pass) if !allowance.spend_on_tree(&document.root) => {}
        Ok(Route::Render(system, kind)) => {
            let (mut secrets, operator) = (Vec::new(), system.operator);
            let cx = &mut Context { document, input, options, operator, report, allowance, secrets: &mut secrets };
            let mut objects = (kind.render)(cx);
            objects.extend(hardening::objects(cx, &system.hardening, policy, &objects));
            if !objects.iter().all(|object| object.is_counted || allowance.spend_on_object(&object.resource)) {
                return built;
            }
            let objects = objects.into_iter().map(|object| Generated::new(object, document)).collect();
            built.generated = patches::apply(objects, document, input, allowance, report);
            // A procedure's pod first takes after a patched server's.
            let is_of_procedure = |one: &Generated<'_>| one.object.procedure().is_some();
            policy.patches.apply(&mut built.generated, |one| !is_of_procedure(one), allowance, report);
            procedures::complete(&mut built.generated, document, options);
            policy.patches.apply(&mut built.generated, is_of_procedure, allowance, report);
            hardening::restrict_pods(&mut built.generated, &system.hardening, policy, options, report);
            for one in &mut built.generated {
                env::keep_last_of_each_name(one, report);
                repeats::join(&mut one.object.resource);
                policy.finish(&mut one.object.resource);
                policy.pulls.rewrite_configs(&mut one.object);
            }
            policy.pulls.warn_of_unpinned(&built.generated, document, report);
            secrets.iter_mut().for_each(|secret| policy.mark(&mut secret.metadata));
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
