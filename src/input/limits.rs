//! How much input is too much. Each limit is refused at once, before it costs time or memory.

use crate::diagnostic::{Problem, Span, codes};

pub(crate) const BYTES: usize = 64 << 20;
pub(crate) const DOCUMENTS: usize = 50_000;
pub(crate) const DEPTH: usize = 100;
pub(crate) const NODES: usize = 5_000_000;
/// In one document. Each costs several times what a node does.
pub(crate) const ANCHORS: usize = 100_000;
/// In one custom resource, where each member is an object of its own.
pub(crate) const MEMBERS: usize = 1_000;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Limit {
    Bytes,
    ExpandedBytes,
    Documents,
    Depth,
    Nodes,
    Anchors,
    Members,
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
                "with its aliases expanded, the input is over the limit of 5 million nodes",
                "use fewer aliases, or render it in parts",
            ),
            Limit::Anchors => ("the document is over the limit of 100,000 anchors", "remove those with no alias"),
            Limit::Members => {
                ("the cluster is over the limit of 1,000 members", "each is an object of its own: check the counts")
            }
        };
        Problem::new(codes::LIMIT, span, message, hint)
    }
}

/// What the input has used so far, over all its files.
#[derive(Default)]
pub(crate) struct Budget {
    nodes: usize,
    bytes: usize,
    documents: usize,
}

impl Budget {
    /// What a file of `bytes` may use, of an input of `total`, so that all files can be read at once.
    pub fn share(bytes: usize, total: usize) -> Budget {
        let spent = |limit: usize| limit - (limit as u64 * bytes as u64 / total.max(bytes).max(1) as u64) as usize;
        Budget { nodes: spent(NODES), bytes: spent(BYTES), documents: spent(DOCUMENTS) }
    }

    pub fn spend(&mut self, nodes: usize, bytes: usize) -> Result<(), Limit> {
        self.nodes += nodes;
        self.bytes += bytes;
        match () {
            () if self.nodes > NODES => Err(Limit::Nodes),
            () if self.bytes > BYTES => Err(Limit::ExpandedBytes),
            () => Ok(()),
        }
    }

    pub fn spend_documents(&mut self, count: usize) -> Result<(), Limit> {
        self.documents += count;
        if self.documents > DOCUMENTS { Err(Limit::Documents) } else { Ok(()) }
    }
}
