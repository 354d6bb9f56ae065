//! Documents to objects: each custom resource goes to its system, and short passes then finish
//! what all the systems returned.

mod annotations;
mod autoscalers;
mod checks;
mod delivery;
mod dispatch;
mod env;
mod hashes;
mod item;
mod jobs;
mod options;
mod passed;
mod patches;
pub(crate) mod reads;
mod references;
mod registries;
mod repeats;
mod secrets;
mod shared;
mod stages;
mod tidy;
mod trace;
mod warnings;
mod waves;

pub(crate) use dispatch::declared;
pub(crate) use item::Item;
#[cfg(feature = "cluster")]
pub(crate) use item::rank_of_kind;
pub(crate) use options::unusable_options;
#[cfg(test)]
pub(crate) use patches::fits;
pub(crate) use secrets::Secrets;
pub(crate) use stages::{Stage, stages};
pub(crate) use warnings::annotate as annotate_warnings;

use std::sync::atomic::AtomicUsize;

use crate::diagnostic::{Problem, quoted};
use crate::input::{Document, Input, Node};
use crate::k8s::Resource;
use crate::model::{Context, NeededSecret, Object, Options, Report};
use crate::parallel;
use dispatch::Route;

/// An object on its way through the passes.
struct Generated<'a> {
    object: Object<'a>,
    /// The custom resource that it came from.
    document: &'a Document,
    /// The patches that changed it, for tracing an error back.
    patches: Vec<Node>,
    /// How often the spec has been searched for a name.
    searches: AtomicUsize,
    /// It passed the checks when it was made, and no pass has changed it since.
    is_sound: bool,
}

/// The objects in the order to print them in. They count only if no problem is an error.
///
/// A fleet is too large for the processor's cache, so each object is checked as it is built, and printed as it is finished.
pub(crate) fn render(input: &Input, options: &Options, problems: Vec<Problem>) -> (Vec<Item>, Secrets, Vec<Problem>) {
    let mut report = Report::new(problems, input.is_partial);
    // A few documents are not worth a thread. Many go in pairs, so that the threads end together.
    let together = if input.documents().len() < 24 { 24 } else { 2 };
    let parts = parallel::map(input.documents().chunks(together), 1, |documents| build(documents, input, options));
    let mut generated = Vec::with_capacity(parts.iter().map(|part| part.generated.len()).sum());
    let (mut passed, mut needed) = (Vec::new(), Vec::new());
    for part in parts {
        generated.extend(part.generated);
        passed.extend(part.passed);
        needed.extend(part.needed);
        report.absorb(part.report);
    }

    let mut generated = shared::print_once(generated);
    autoscalers::hand_over_replicas(&mut generated, &passed, options, &mut report);
    checks::check(&generated, &passed, &mut report);
    let needed_jobs = jobs::needed(&passed, &generated, input, &mut report);
    let secrets = Secrets::settle(needed, input, &mut report);
    let consumed = references::resolve(&generated, input, &secrets, &mut report);
    let hashes =
        parallel::map(consumed.into_iter(), 128, |consumed| hashes::of(&consumed, options.hash_key.as_deref()));

    // For the hundred objects of a large cluster, a thread costs as much as it saves.
    let mut items = parallel::map(generated.into_iter().zip(hashes), 48, |(mut one, hashes)| {
        // Under the same name, a Job with another hash on its template would be rejected.
        if !(one.object.keeps_name && matches!(one.object.resource, Resource::Job(_))) {
            hashes::stamp(&mut one.object.resource, hashes);
            hashes::name_job(&mut one.object.resource);
        }
        let mut item = Item::generated(one);
        waves::assign_step(&mut item);
        if !waves::waits_for_others(&item) {
            delivery::annotate(&mut item);
        }
        item
    });
    items.extend(passed.into_iter().zip(needed_jobs).map(|(document, needed)| {
        let mut item = Item::passed(document);
        jobs::annotate(&mut item, needed);
        item
    }));
    waves::assign_others(&mut items);
    let others: Vec<&mut Item> = items.iter_mut().filter(|item| waves::waits_for_others(item)).collect();
    parallel::map(others.into_iter(), 32, delivery::annotate);
    (Item::sorted(items), secrets, report.into_problems())
}

/// What the systems make of some documents. No document depends on what is made of another.
struct Built<'a> {
    generated: Vec<Generated<'a>>,
    passed: Vec<&'a Document>,
    needed: Vec<(&'a Document, NeededSecret)>,
    report: Report,
}

fn build<'a>(documents: &'a [Document], input: &'a Input, options: &'a Options) -> Built<'a> {
    let mut report = Report::new(Vec::new(), input.is_partial);
    let (mut generated, mut passed, mut needed) = (Vec::new(), Vec::new(), Vec::new());
    for document in documents {
        match dispatch::route(document, options) {
            Ok(Route::Render(kind)) => {
                let secrets = &mut Vec::new();
                let objects = (kind.render)(&mut Context { document, input, options, report: &mut report, secrets });
                needed.extend(secrets.drain(..).map(|secret| (document, secret)));
                let objects = objects.into_iter().map(|object| Generated {
                    object,
                    document,
                    patches: Vec::new(),
                    searches: AtomicUsize::new(0),
                    is_sound: false,
                });
                for mut one in patches::apply(objects.collect(), document, input, &mut report) {
                    env::keep_last_of_each_name(&mut one, &mut report);
                    repeats::join(&mut one.object.resource);
                    registries::rewrite(&mut one.object.resource, &options.registries);
                    one.is_sound = checks::is_sound(&one);
                    generated.push(one);
                }
                annotations::check(document, Some(kind), input, &mut report);
            }
            Ok(Route::Pass) => {
                passed::check(document, &mut report);
                annotations::check(document, None, input, &mut report);
                passed.push(document);
            }
            Err(problem) => report.add(document, problem),
        }
    }
    Built { generated, passed, needed, report }
}

impl Generated<'_> {
    /// ``StatefulSet `name` ``, for messages.
    fn title(&self) -> String {
        format!("{} {}", self.object.resource.kind(), quoted(self.object.resource.name()))
    }
}
