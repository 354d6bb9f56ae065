//! Limits the size of the input. Each limit is refused at once, before it costs time or memory.

use super::{Document, Node};
use crate::diagnostic::{Problem, Span, codes};

pub(crate) const BYTES: usize = 64 << 20;
pub(crate) const DOCUMENTS: usize = 50_000;
pub(crate) const DEPTH: usize = 100;
pub(crate) const NODES: usize = 5_000_000;
/// In one document. Each costs several times what a node does.
pub(crate) const ANCHORS: usize = 100_000;
/// In one custom resource, where each member is an object of its own.
pub(crate) const MEMBERS: usize = 1_000;
/// Of the input and the output together, as estimated. It leaves a program with 1 GiB room to work in.
pub(crate) const MEMORY: usize = 640 << 20;
/// The API server takes no more, so no operator has had a larger one. Its values are copied into many objects.
const RESOURCE_BYTES: usize = 3 << 20;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Limit {
    Bytes,
    ExpandedBytes,
    Documents,
    Depth,
    Nodes,
    Anchors,
    Members,
    MemberBytes,
    ResourceBytes,
    Memory,
}

impl Limit {
    pub fn passed(self, span: Span) -> Problem {
        let (message, hint) = match self {
            Limit::Bytes => ("the input is over the limit of 64 MiB", "render it in parts"),
            Limit::ExpandedBytes => {
                ("with its aliases expanded, the input is over the limit of 64 MiB", "use fewer aliases")
            }
            Limit::Documents => ("the input is over the limit of 50,000 documents", "render it in parts"),
            Limit::Depth => ("the nesting is over the limit of 100 levels", "look for a bracket that is not closed"),
            Limit::Nodes => (
                "the input is over the limit of 5 million nodes",
                "render it in parts; each alias counts as a full copy of its anchor",
            ),
            Limit::Anchors => {
                ("the document is over the limit of 100,000 anchors", "remove the anchors that no alias uses")
            }
            Limit::Members => {
                ("the cluster is over the limit of 1,000 members", "check the counts: each member is a separate object")
            }
            Limit::MemberBytes => (
                "with a copy for each member, the spec is over the limit of 64 MiB",
                "move long values into a ConfigMap",
            ),
            Limit::ResourceBytes => {
                ("the custom resource is over the limit of 3 MiB", "move long values into a ConfigMap")
            }
            Limit::Memory => {
                ("the output is over the limit of 640 MiB in memory", "check the counts, or render it in parts")
            }
        };
        Problem::new(codes::LIMIT, span, message, hint)
    }

    /// The one that a custom resource is over by itself.
    pub fn of_resource(document: &Document) -> Option<Limit> {
        (size(&document.root) > RESOURCE_BYTES).then_some(Limit::ResourceBytes)
    }

    /// The one that it is over if it makes an object for each of `members`.
    pub fn of_members(document: &Document, members: usize) -> Option<Limit> {
        if members > MEMBERS {
            return Some(Limit::Members);
        }
        (members * document.root.get("spec").map_or(0, size) > BYTES).then_some(Limit::MemberBytes)
    }
}

/// No more than its length as JSON.
fn size(node: &Node) -> usize {
    let entries = node.entries().iter().map(|entry| entry.key.len() + size(&entry.node));
    1 + node.text().map_or(0, str::len) + entries.chain(node.items().iter().map(size)).sum::<usize>()
}

/// What the input has used so far, over all its files.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Budget {
    nodes: usize,
    bytes: usize,
    documents: usize,
}

impl Budget {
    pub fn spend(&mut self, nodes: usize, bytes: usize) -> Result<(), Limit> {
        self.nodes += nodes;
        self.bytes += bytes;
        match () {
            () if self.nodes > NODES => Err(Limit::Nodes),
            () if self.bytes > BYTES => Err(Limit::ExpandedBytes),
            () => Ok(()),
        }
    }

    /// Spends what a copy of this has spent, in going from `before` to `after`.
    pub fn spend_between(&mut self, before: Budget, after: Budget) -> Result<(), Limit> {
        self.spend(after.nodes - before.nodes, after.bytes - before.bytes)?;
        self.spend_documents(after.documents - before.documents)
    }

    pub fn spend_documents(&mut self, count: usize) -> Result<(), Limit> {
        self.documents += count;
        if self.documents > DOCUMENTS { Err(Limit::Documents) } else { Ok(()) }
    }
}
