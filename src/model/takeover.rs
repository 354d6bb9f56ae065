//! Describes a system's operator to `adopt`: how to tell that it runs, what it leaves on its objects, and what it chose
//! at random.
#![cfg_attr(not(feature = "cluster"), allow(dead_code))]

use crate::input::Node;
use crate::k8s::Strings;

pub(crate) struct Takeover {
    /// The Lease that the operator renews while it leads.
    pub lease: Lease,
    /// A kind, and a text field of its `status` that means nothing to the operator, and that each reconciliation overwrites.
    pub scratch_status: Option<(&'static str, &'static str)>,
    /// A finalizer with this in its name is the operator's.
    pub finalizers: Option<&'static str>,
    /// The `apiVersion` and kind of what the operator puts between a resource and that resource's objects.
    pub middle_owner: Option<(&'static str, &'static str)>,
    /// A kind, and the label that has such a resource's name on its workloads and bare pods. It finds them when no owner does.
    pub label: Option<(&'static str, &'static str)>,
    pub identities: Option<Identities>,
    /// Whether a workload that states `ReplacesPods` is the very member that its bare pod is, with the same
    /// disk and address. Then the two must not run at once. Otherwise bare pods go when all else is ready.
    pub pods_give_way_in_turn: bool,
    /// What a person must see to, a sentence each.
    pub advice: &'static [&'static str],
}

pub(crate) struct Lease {
    pub name: &'static str,
    /// The operator serves only the namespace that it runs in, so a Lease in another is another's.
    pub is_local: bool,
}

/// The operator makes up its members' names, so the input must repeat them.
pub(crate) struct Identities {
    /// Every member's workload or bare pod has this label.
    pub label: &'static str,
    /// What to write in the resource, a line each. It gets the live resource, if that is still there, and the labels of each live member.
    pub lines: fn(Option<&Node>, &[&Strings]) -> Vec<String>,
}

impl Takeover {
    /// For an operator that leaves nothing but owner references.
    pub const fn under_lease(name: &'static str) -> Takeover {
        Takeover {
            lease: Lease { name, is_local: false },
            scratch_status: None,
            finalizers: None,
            middle_owner: None,
            label: None,
            identities: None,
            pods_give_way_in_turn: false,
            advice: &[],
        }
    }
}

/// A custom resource of the input.
pub(crate) struct Declared {
    pub api_version: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub takeover: &'static Takeover,
}
