//! Copies warnings into an annotation, for a tool that hides stderr.

use std::collections::{BTreeMap, BTreeSet};

use super::Item;
use super::item::Origin;
use crate::diagnostic::Problem;
use crate::model::annotations::WARNINGS;

const MOST_BYTES: usize = 8000;

/// Each warning goes on the first workload of the resource that it is about, or else on the first of
/// all. It names no file or line, so that editing a comment changes no object.
pub(crate) fn annotate(items: &mut [Item], warnings: &[Problem]) {
    let mut candidates: Vec<_> = items
        .iter()
        .enumerate()
        .filter_map(|(index, item)| match item.origin {
            // People look at a workload, and a Job comes and goes.
            Origin::Generated(span) => {
                Some((!matches!(item.id.kind.as_str(), "StatefulSet" | "Deployment"), index, span))
            }
            Origin::Given | Origin::Encrypted => None,
        })
        .collect();
    candidates.sort();
    let mut lines: BTreeMap<usize, BTreeSet<String>> = BTreeMap::new();
    for warning in warnings {
        let own = candidates.iter().find(|(.., span)| (span.start..span.end).contains(&warning.span.start));
        if let Some((_, index, _)) = own.or(candidates.first()) {
            let line = format!("[{}] {} ({})\n", warning.code.name, warning.message, warning.hint);
            lines.entry(*index).or_default().insert(line);
        }
    }
    for (index, lines) in lines {
        items[index].annotate(WARNINGS, &cut(&lines));
        super::delivery::annotate(&mut items[index]);
    }
}

fn cut(lines: &BTreeSet<String>) -> String {
    let mut text = String::new();
    for (shown, line) in lines.iter().enumerate() {
        if text.len() + line.len() > MOST_BYTES {
            return format!("{text}and {} more: run `offprint check`\n", lines.len() - shown);
        }
        text += line;
    }
    text
}
