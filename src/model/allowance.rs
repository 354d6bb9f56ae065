//! Limits the output, by an estimate of the memory that it takes. A few lines of input can ask for thousands of objects.
//!
//! The estimate is a sum that only grows, so whether it passes the limit does not depend on the order of the work.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use k8s_openapi::api::core::v1::{Container, Volume};

use crate::input::{Node, limits};
use crate::k8s::{Resource, items, pod};

/// The bytes that one value takes in a tree, and that a map or a list takes besides.
const VALUE: usize = 80;
const COLLECTION: usize = 90;
/// Decoding may turn a map in a list into a struct as large as a volume's, in a list with room for as many again.
const DECODED_ITEM: usize = 2 * size_of::<Volume>();

pub(crate) struct Allowance {
    spent: AtomicUsize,
}

impl Allowance {
    /// `spent` is what the caller holds already.
    pub fn new(spent: usize) -> Allowance {
        Allowance { spent: AtomicUsize::new(spent) }
    }

    pub fn spent(&self) -> usize {
        self.spent.load(Ordering::Relaxed)
    }

    pub fn is_used_up(&self) -> bool {
        self.spent() > limits::MEMORY
    }

    /// Each of these returns whether there is still room.
    fn spend(&self, bytes: usize) -> bool {
        self.spent.fetch_add(bytes, Ordering::Relaxed);
        !self.is_used_up()
    }

    /// For a tree that is printed.
    pub fn spend_on_tree(&self, tree: &Node) -> bool {
        self.spend(weight(tree, 0, 0))
    }

    /// For a tree that is decoded.
    pub fn spend_on_spec(&self, tree: &Node) -> bool {
        self.spend(weight(tree, 0, DECODED_ITEM))
    }

    pub fn spend_on_object(&self, resource: &Resource) -> bool {
        let mut tally = Tally(size_of::<Resource>());
        let _ = serde_json::to_writer(&mut tally, resource);
        let of_container = |it: &Container| size_of::<Container>() + size_of_val(items(&it.env));
        let of_pod = |it| pod::containers(it).map(of_container).sum::<usize>() + size_of_val(items(&it.volumes));
        self.spend(tally.0 + resource.pod().map_or(0, of_pod))
    }
}

/// Text is held as it was read, as a value and as it is printed, where each line is indented.
fn weight(node: &Node, depth: usize, item: usize) -> usize {
    let of_text = |text: &str| 3 * text.len() + (1 + text.bytes().filter(|byte| *byte == b'\n').count()) * 4 * depth;
    let entries = node.entries().iter().map(|entry| 3 * entry.key.len() + weight(&entry.node, depth + 1, item));
    let items = node.items().iter().map(|it| weight(it, depth + 1, item) + if it.is_map() { item } else { 0 });
    let own = if node.is_collection() { COLLECTION } else { 0 } + of_text(node.text().unwrap_or_default());
    VALUE + own + entries.chain(items).sum::<usize>()
}

/// Weighs JSON as it is written, which is with each bracket and comma by itself.
struct Tally(usize);

impl io::Write for Tally {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += match bytes {
            b"," => VALUE,
            b"{" | b"[" => VALUE + COLLECTION,
            b"\\n" => 16,
            text => 3 * text.len(),
        };
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
