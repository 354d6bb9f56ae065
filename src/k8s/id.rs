//! What tells one object from all others.

use compact_str::CompactString;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id {
    pub group: CompactString,
    pub kind: CompactString,
    /// Empty for an object of the whole cluster.
    pub namespace: CompactString,
    pub name: CompactString,
}

impl Id {
    pub fn new(group: &str, kind: &str, namespace: &str, name: &str) -> Id {
        Id { group: group.into(), kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }

    /// Another object of the same namespace.
    pub fn beside(&self, group: &str, kind: &str, name: &str) -> Id {
        Id::new(group, kind, &self.namespace, name)
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group == group
    }

    /// `KIND/NAME`
    pub fn title(&self) -> String {
        format!("{}/{}", self.kind, self.name)
    }

    pub fn is_autoscaler(&self) -> bool {
        self.is("autoscaling", "HorizontalPodAutoscaler") || self.is("keda.sh", "ScaledObject")
    }
}
