//! Traces a value in a generated object back to where the user wrote it.
//!
//! Systems copy the user's values into objects under other keys and in other shapes. Rather than
//! have each keep a record of that, we look for the value when there is something to report: first
//! in the patches and in the part of the spec that the object came from, then in the whole spec.

use std::sync::atomic::Ordering;

use crate::diagnostic::Span;
use crate::input::{Node, Segment, Value};
use crate::k8s::quantity::Amount;
use crate::model::Generated;
use crate::model::annotations::PREFIX;

/// Each search walks the spec, so beyond this many, a name points at the part that its object came from.
const MOST_SEARCHES: usize = 100;

pub(super) struct Traced {
    pub span: Span,
    /// The value itself was found, and not just something around it.
    pub is_exact: bool,
}

/// Where the user wrote the string `wanted`, or else the part that `one` came from.
pub(crate) fn text(one: &Generated<'_>, wanted: &str) -> Span {
    if one.searches.fetch_add(1, Ordering::Relaxed) >= MOST_SEARCHES {
        return one.object.origin.span;
    }
    // A system's own annotation may name it, alone or as in `NAME/KEY`.
    let in_annotation = || {
        let mut own = one.document.annotations().iter().filter(|entry| entry.key.starts_with(PREFIX));
        own.find(|entry| entry.node.text().is_some_and(|text| text.splitn(2, '/').any(|part| part == wanted)))
    };
    search(one, &Wanted { node: &wanted.into(), parent: None, segments: &[] })
        .or_else(|| in_annotation().map(|entry| entry.node.span))
        .unwrap_or(one.object.origin.span)
}

/// `tree` is the object of `one`. If the value at `segments` is not found, what holds it is tried.
pub(super) fn value(one: &Generated<'_>, tree: &Node, segments: &[Segment<'_>]) -> Traced {
    if let [Segment::Key("metadata"), Segment::Key(key @ ("name" | "namespace"))] = segments {
        return Traced { span: one.document.place().key("metadata").key(key).span, is_exact: true };
    }
    let mut nodes = vec![tree];
    for segment in segments {
        match nodes.last().and_then(|node| node.child(*segment)) {
            Some(child) => nodes.push(child),
            None => break,
        }
    }
    let deepest = nodes.len() - 1;
    // Near the root, everything resembles everything.
    let depths = (deepest.saturating_sub(2).max(2)..=deepest).rev();
    let found = depths.into_iter().find_map(|depth| {
        let wanted = Wanted { node: nodes[depth], parent: Some(nodes[depth - 1]), segments: &segments[..depth] };
        search(one, &wanted).map(|span| Traced { span, is_exact: depth == deepest })
    });
    found.unwrap_or(Traced { span: one.object.origin.span, is_exact: false })
}

struct Wanted<'a> {
    node: &'a Node,
    parent: Option<&'a Node>,
    segments: &'a [Segment<'a>],
}

/// Greater is better: equal values, then equal neighbours, then a path that ends the same way, then
/// the same position in a list.
type Score = (usize, usize, usize, bool);

fn search(one: &Generated<'_>, wanted: &Wanted<'_>) -> Option<Span> {
    let best_in = |roots: &mut dyn Iterator<Item = &Node>| {
        let mut best = None;
        roots.for_each(|root| visit(root, &mut Vec::new(), wanted, &mut best));
        best.map(|(_, span)| span)
    };
    let borrowed = one.object.borrowed.iter().filter_map(|place| place.node);
    best_in(&mut one.patches.iter().rev().chain(borrowed).chain(one.object.origin.node))
        .or_else(|| best_in(&mut one.document.root.get("spec").into_iter()))
}

fn visit<'a>(parent: &'a Node, path: &mut Vec<Segment<'a>>, wanted: &Wanted<'_>, best: &mut Option<(Score, Span)>) {
    for (segment, node, span) in parent.children() {
        path.push(segment);
        let same_ending = path.iter().rev().zip(wanted.segments.iter().rev()).take_while(|(a, b)| a == b).count();
        let alike = likeness(node, wanted.node);
        if alike > 0 && (same_ending > 0 || is_distinctive(wanted.node)) {
            let neighbours = wanted.parent.filter(|it| it.is_map()).map_or(0, |theirs| likeness(parent, theirs));
            let score = (alike, neighbours, same_ending, position(path) == position(wanted.segments));
            if best.is_none_or(|(so_far, _)| score > so_far) {
                *best = Some((score, span));
            }
        }
        visit(node, path, wanted, best);
        path.pop();
    }
}

fn position(segments: &[Segment<'_>]) -> Option<usize> {
    segments.iter().rev().find_map(|segment| if let Segment::Index(index) = segment { Some(*index) } else { None })
}

/// Whether finding it under another key says anything. Ports do; `1` and `true` do not.
fn is_distinctive(node: &Node) -> bool {
    match &node.value {
        Value::Int(number) => !(0..=64).contains(number),
        Value::Text(text) => !text.is_empty(),
        _ => node.children().next().is_some(),
    }
}

/// How many scalars stand in the same place in both.
fn likeness(written: &Node, generated: &Node) -> usize {
    let same_amount =
        |text: &str| Amount::parse(text).is_some_and(|amount| Some(amount.to_string().as_str()) == generated.text());
    match &written.value {
        Value::List(_) | Value::Map(_) if written.children().next().is_some() => {
            let pairs =
                written.children().take(64).filter_map(|(segment, child, _)| Some((child, generated.child(segment)?)));
            pairs.map(|(written, generated)| likeness(written, generated)).sum()
        }
        _ if written == generated => 1,
        Value::Text(text) => same_amount(text).into(),
        Value::Int(number) => same_amount(&number.to_string()).into(),
        Value::Float(number) => same_amount(&number.to_string()).into(),
        _ => 0,
    }
}
