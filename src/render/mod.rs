//! Turns documents into finished objects. Each custom resource goes to its system, and plain passes then finish
//! what all the systems returned.

mod autoscalers;
mod build;
mod delivery;
mod dispatch;
mod env;
pub(crate) mod graph;
mod hashes;
mod item;
mod jobs;
mod options;
mod order;
mod patches;
pub(crate) mod reads;
mod references;
mod registries;
mod repeats;
mod shared;
mod tidy;
mod warnings;

pub(crate) use dispatch::declared;
pub(crate) use item::Item;
pub(crate) use options::unusable_options;
#[cfg(feature = "cluster")]
pub(crate) use order::rank_of_kind;
#[cfg(test)]
pub(crate) use patches::fits;
pub(crate) use warnings::annotate as annotate_warnings;

use rayon::prelude::*;

use crate::checks;
use crate::diagnostic::Problem;
use crate::input::Input;
use crate::model::{FEWEST_FOR_A_CORE, Options, Report};
use crate::secrets::Secrets;
use build::Built;

/// Returns the objects in the order to print them in. They count only if no problem is an error.
pub(crate) fn render(input: &Input, options: &Options, problems: Vec<Problem>) -> (Vec<Item>, Secrets, Vec<Problem>) {
    let mut report = Report::new(problems, input.is_partial);
    let Built { generated, passed, needed_secrets } = build::all(input, options, &mut report);

    let mut generated = shared::print_once(generated);
    autoscalers::hand_over_replicas(&mut generated, &passed, options, &mut report);
    checks::check(&generated, &passed, &mut report);
    let passed = jobs::pass_through(&passed, &generated, input, &mut report);
    let secrets = Secrets::settle(needed_secrets, input, &mut report);
    let consumed = references::resolve(&generated, input, &secrets, &mut report);
    let hashes = hashes::of_all(&consumed, options.hash_key.as_deref());
    hashes::stamp_all(&mut generated, hashes);

    let mut items: Vec<Item> = generated.into_par_iter().with_min_len(FEWEST_FOR_A_CORE).map(Item::generated).collect();
    items.extend(passed);
    graph::place(&mut items);
    items.par_iter_mut().with_min_len(FEWEST_FOR_A_CORE).for_each(delivery::annotate);
    order::sort(&mut items);
    (items, secrets, report.into_problems())
}
