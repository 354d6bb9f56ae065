//! Turns documents into finished objects. Each custom resource goes to its system, and plain passes then finish
//! what all the systems returned.

mod autoscalers;
mod build;
mod delivery;
mod digests;
mod dispatch;
mod env;
mod facts;
pub(crate) mod graph;
pub(crate) mod guard;
mod hardening;
mod hashes;
mod item;
mod jobs;
pub(crate) mod lookup;
mod options;
mod order;
pub(crate) mod own_pods;
mod own_workloads;
mod patches;
mod policy;
pub(crate) mod procedures;
mod pruning;
pub(crate) mod reads;
mod references;
mod registries;
mod repeats;
mod shared;
mod suspension;
mod tidy;
mod warnings;

pub(crate) use dispatch::declared;
pub(crate) use item::Item;
pub(crate) use options::unusable_options;
#[cfg(feature = "cluster")]
pub(crate) use order::rank_of_kind;
pub(crate) use patches::Written as WrittenPatch;
#[cfg(test)]
pub(crate) use patches::fits;
pub(crate) use pruning::is_guarded;
pub(crate) use tidy::tidy as as_given;
pub(crate) use warnings::annotate as annotate_warnings;

use rayon::prelude::*;

use crate::checks;
use crate::diagnostic::{Problem, Span};
use crate::input::Input;
use crate::input::limits::Limit;
use crate::model::{Allowance, FEWEST_FOR_A_CORE, Options, Report};
use crate::secrets::Secrets;
use build::Built;
use policy::Policy;

/// Returns the objects in the order to print them in. They count only if no problem is an error.
pub(crate) fn render(
    input: &Input,
    options: &Options,
    allowance: &Allowance,
    problems: Vec<Problem>,
) -> (Vec<Item>, Secrets, Vec<Problem>) {
    let mut report = Report::new(problems, input.is_partial);
    let policy = Policy::read(input, options, &mut report);
    let Built { generated, passed, needed_secrets, risks } =
        build::all(input, options, &policy, allowance, &mut report);
    // What else was found depends on how far each core had got.
    if allowance.is_used_up() {
        return (Vec::new(), Secrets::default(), vec![Limit::Memory.passed(Span::NOWHERE)]);
    }

    let mut generated = shared::print_once(generated);
    autoscalers::hand_over_replicas(&mut generated, &passed, options, &mut report);
    checks::check(&generated, &passed, &mut report);
    let mut passed_items = jobs::pass_through(&passed, &generated, input, &mut report);
    passed_items.iter_mut().for_each(|item| policy.finish_passed(item));
    let secrets = Secrets::settle(needed_secrets, input, options, &mut report);
    pruning::guard_secrets(&mut passed_items, &passed, &generated, &secrets, &mut report);
    pruning::guard_namespaces(&mut passed_items, &generated);
    let count = generated.len();
    generated.extend(own_workloads::asking(&passed));
    let consumed = references::resolve(&generated, input, &secrets, &mut report);
    for (document, warning) in risks {
        if !report.has_failed(document) {
            report.add(document, warning);
        }
    }
    let mut hashes = hashes::of_all(&generated, &consumed, input, &secrets, options.hash_key.as_deref());
    own_workloads::stamp(&mut passed_items, &generated.split_off(count), hashes.split_off(count));
    hashes::stamp_all(&mut generated, hashes);
    procedures::seal(&mut generated);
    suspension::apply(&mut generated);

    let mut items: Vec<Item> = generated.into_par_iter().with_min_len(FEWEST_FOR_A_CORE).map(Item::generated).collect();
    items.extend(passed_items);
    graph::place(&mut items);
    procedures::move_after_pruning(&mut items);
    items.par_iter_mut().with_min_len(FEWEST_FOR_A_CORE).for_each(delivery::annotate);
    order::sort(&mut items);
    guard::add(&mut items, input, options, &policy, &mut report);
    policy.patches.report_unmatched(&items, &mut report);
    (items, secrets, report.into_problems())
}
