//! Turns what the checks have found in an object into problems at the user's lines.

use std::collections::HashMap;

use super::trace;
use crate::diagnostic::{Code, Problem, Span, codes};
use crate::formats::yaml::encode;
use crate::input::{Document, Node, Segment, Value};
use crate::model::{Generated, Report};

pub(super) struct Finding {
    pub path: Vec<Segment<'static>>,
    /// A field of the value at `path`. It is empty for that value itself.
    pub key: String,
    pub what: What,
    pub is_made_from_name: bool,
}

pub(super) enum What {
    Fault {
        code: Code,
        complaint: String,
        hint: String,
    },
    /// It takes this node port with this protocol, which is a fault only if another does too.
    NodePort(i32, String),
}

/// The node ports taken so far, and where. A cluster has each once, whatever the namespace.
pub(super) type NodePorts = HashMap<(i32, String), Span>;

pub(super) fn given_node_ports(passed: &[&Document]) -> NodePorts {
    let services = passed.iter().filter(|document| document.is("", "Service"));
    let ports = services.filter_map(|service| service.root.at(&["spec", "ports"])).flat_map(Node::items);
    let taken = ports.filter_map(|port| {
        let Node { value: Value::Int(number), span } = port.get("nodePort")? else { return None };
        Some(((i32::try_from(*number).ok()?, port.text_at(&["protocol"]).unwrap_or("TCP").to_owned()), *span))
    });
    taken.collect()
}

/// `had_failed` if the system has already refused the spec, and so may have built nonsense from what it refused.
pub(super) fn report(
    one: &Generated<'_>,
    findings: Vec<Finding>,
    had_failed: bool,
    node_ports: &mut NodePorts,
    report: &mut Report,
) {
    let mut tree = None;
    for Finding { path, key, what, is_made_from_name } in findings {
        if is_made_from_name && report.has_error_at(one.document.name_span()) {
            continue;
        }
        let path: Vec<Segment> = path.into_iter().chain((!key.is_empty()).then_some(Segment::Key(&key))).collect();
        let traced = trace::value(one, tree.get_or_insert_with(|| encode(&one.object.resource)), &path);
        let (code, complaint, hint, related) = match what {
            What::Fault { code, complaint, hint } => (code, complaint, hint, None),
            What::NodePort(number, protocol) => {
                let Some(other) = node_ports.insert((number, protocol), traced.span) else { continue };
                let related = (other != traced.span).then_some((other, "also used here"));
                (
                    codes::DUPLICATE,
                    format!("repeats {number}"),
                    "choose another port: two Services cannot share a node port".to_owned(),
                    related,
                )
            }
        };
        // One mistake shows in several objects, and must be reported once.
        let is_echo = if traced.is_exact { report.has_error_at(traced.span) } else { had_failed };
        if !is_echo {
            let message = format!("`{}` of {} {complaint}", Segment::dotted(&path).escape_debug(), one.title());
            report.add(one.document, Problem { related, ..Problem::new(code, traced.span, message, hint) });
        }
    }
}
