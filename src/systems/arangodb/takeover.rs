//! Describes kube-arangodb to `adopt`.

use std::collections::BTreeSet;

use super::deployment::KIND;
use super::names::{DEPLOYMENT_LABEL, MEMBER_IDS, MEMBER_LABEL, Role};
use crate::input::Node;
use crate::k8s::Strings;
use crate::model::{Identities, Lease, Takeover};

pub(super) const TAKEOVER: Takeover = Takeover {
    lease: Lease { name: "arango-deployment-operator", is_local: true },
    scratch_status: None,
    // On the resource, on each claim and on each pod.
    finalizers: Some("database.arangodb.com/"),
    // It owns its member's Service and keyfile.
    middle_owner: Some(("database.arangodb.com/v1", "ArangoMember")),
    label: Some((KIND.name, DEPLOYMENT_LABEL)),
    identities: Some(Identities { label: MEMBER_LABEL, lines: member_ids }),
    pods_give_way_in_turn: true,
    advice: &[
        "Make sure that every member is `GOOD` and that the shards of every database are in sync.",
        "Plan to renew the members' certificates: they last 109 days, and nothing renews them from now on.",
    ],
};

/// `status` also has a member whose pod is down.
fn member_ids(resource: Option<&Node>, members: &[&Strings]) -> Vec<String> {
    let groups = Role::ALL.into_iter().filter_map(|role| resource?.at(&["status", "members", role.key()]));
    let reported = groups.flat_map(Node::items).filter_map(|member| member.text_at(&["id"]));
    let running = members.iter().filter_map(|labels| labels.get(MEMBER_LABEL)).map(String::as_str);
    let ids = Vec::from_iter(reported.chain(running).collect::<BTreeSet<_>>());
    Vec::from_iter((!ids.is_empty()).then(|| format!("{MEMBER_IDS}: {}", ids.join(","))))
}
