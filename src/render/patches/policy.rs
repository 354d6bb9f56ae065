//! Applies the project file's patches, which are for the objects of every resource.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{ANY_KIND, Patch, of_list};
use crate::diagnostic::{Problem, codes, quoted, suggestion};
use crate::input::Input;
use crate::model::{Allowance, Generated, Report};
use crate::render::Item;

/// Each comes with whether it has matched an object.
pub(in crate::render) struct PolicyPatches(Vec<(Patch, AtomicBool)>);

impl PolicyPatches {
    /// Those of the defaults come first.
    pub fn read(input: &Input, report: &mut Report) -> PolicyPatches {
        let mut problems = Vec::new();
        let patches = input.settings.iter().flat_map(|scope| of_list(&scope["patches"], input, &mut problems));
        let patches = patches.map(|patch| (patch, AtomicBool::new(false))).collect();
        problems.into_iter().for_each(|problem| report.add_error(problem));
        PolicyPatches(patches)
    }

    pub fn apply(
        &self,
        objects: &mut Vec<Generated<'_>>,
        is_due: impl Fn(&Generated<'_>) -> bool,
        allowance: &Allowance,
        report: &mut Report,
    ) {
        for (patch, has_matched) in &self.0 {
            let is_waiting = objects.iter().any(|one| patch.matches_left_out(one));
            has_matched.fetch_or(patch.apply(objects, &is_due, allowance, report) || is_waiting, Ordering::Relaxed);
        }
    }

    /// For objects of no resource, which a patch for one kind was not written for.
    pub fn apply_for_any_kind(&self, objects: &mut Vec<Generated<'_>>, allowance: &Allowance, report: &mut Report) {
        for (patch, has_matched) in self.0.iter().filter(|(patch, _)| patch.kind == ANY_KIND) {
            has_matched.fetch_or(patch.apply(objects, |_| true, allowance, report), Ordering::Relaxed);
        }
    }

    /// `items` are all that is printed.
    pub fn report_unmatched(&self, items: &[Item], report: &mut Report) {
        // A resource with a mistake may have made fewer objects than it will.
        let is_complete = !self.0.is_empty() && !report.has_error();
        for (patch, _) in self.0.iter().filter(|(_, has_matched)| is_complete && !has_matched.load(Ordering::Relaxed)) {
            let generated = items.iter().filter(|item| item.is_generated());
            let names = Vec::from_iter(generated.map(|item| format!("{}/{}", item.id.kind, item.id.name)));
            let target = format!("{}/{}", patch.kind, patch.name);
            let hint = suggestion(&target, names.iter().map(String::as_str))
                .unwrap_or_else(|| "remove it, or move it to the environments that have such an object".to_owned());
            let message = format!("no generated object of this environment matches {}", quoted(&target));
            report.add_error(Problem::new(codes::UNMATCHED_PATCH, patch.target_span, message, hint));
        }
    }
}
