//! The other workloads that a StatefulSet shares its data or its quorum with. While one of them is
//! down, the StatefulSet gives up no pod that is ready.

use super::{Turn, goes_by_partition, is_delicate};
use crate::cluster::Error;
use crate::cluster::apply::Run;
use crate::cluster::desired::Wanted;
use crate::cluster::live::LiveObject;
use crate::cluster::members::is_member;

impl Run<'_> {
    pub(super) async fn peers_down(&self, wanted: &Wanted) -> Result<Vec<LiveObject>, Error> {
        let peers = self.desired.objects.iter().filter(|other| are_peers(wanted, other));
        self.those_down(peers.map(|peer| &peer.id).collect()).await
    }

    /// The change may be what mends those that are `down`, so they take their turns out of order.
    pub(super) async fn mend_peers(&self, mut turn: Turn, down: &[LiveObject]) -> Result<Turn, Error> {
        for live in down {
            let is_written = |peer: &&Wanted| self.begun.borrow().contains(&peer.id) && goes_by_partition(peer);
            if let Some(peer) = self.desired.get(&live.id).filter(is_written)
                && let Turn::Taken = self.take_turn(peer, live, &mut Vec::new()).await?
            {
                turn = Turn::Taken;
            }
        }
        Ok(turn)
    }
}

/// Of one resource: the delicate StatefulSets of a step, or the members that have a step each.
fn are_peers(one: &Wanted, other: &Wanted) -> bool {
    let Some((ours, theirs)) = one.facts.as_ref().zip(other.facts.as_ref()) else { return false };
    one.id != other.id
        && (&one.id.namespace, &ours.owner) == (&other.id.namespace, &theirs.owner)
        && if ours.step == theirs.step { is_delicate(other) } else { is_member(one) && is_member(other) }
}
