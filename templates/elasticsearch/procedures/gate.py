"""Holds one workload's restart until the other nodes are in the cluster, and every shard has its copies."""

import os
import sys
from typing import Optional

from client import Client, Failure
from live import Down, NoPods, State, addresses, connect, pod_addresses, quorum
from members import DATA, MASTER, Pods, beyond, having, in_spec, listed, majority, names
from patience import Clock, persist

# Longer than an election takes.
DOWN_SECONDS = 45


class Gate:
    def __init__(self) -> None:
        self.own = listed("OFFPRINT_PODS")
        self.wanted = {**in_spec(), **self.own}
        self.recorded = listed("DRAINED_PODS")
        self.settle = float(os.environ.get("SETTLE_SECONDS", "15")) if os.environ.get("OFFPRINT_STATE") else 0
        self.clock = Clock()
        self.down: Optional[Clock] = None
        self.healthy: Optional[Clock] = None

    def attempt(self) -> str:
        down, healthy, self.down, self.healthy = self.down, self.healthy, None, None
        try:
            client = connect()
            state = State(client)
        except Down as failure:
            self.down = down or Clock()
            if isinstance(failure, NoPods) or self.is_being_created() or self.down.has_run(DOWN_SECONDS):
                return f"{failure}, so a restart takes nothing away"
            raise
        # Kubernetes replaces no ready pod of a StatefulSet while another is down.
        if not any(name in state.pods for name in self.own) or beyond(self.existing(self.own), state.pods):
            return f"{names(self.own)} is down or new, so its change may go ahead"
        self.check_nodes(client, state)
        self.check_shards(state)
        self.healthy = healthy or Clock()
        if not self.healthy.has_run(self.settle):
            raise Failure(f"the cluster must stay healthy for {self.settle:.0f} s")
        return f"{names(self.own)} may restart"

    def is_being_created(self) -> bool:
        too_few_masters = len(addresses("ES_MASTERS")) < majority(having(MASTER, self.wanted))
        return not self.recorded and (too_few_masters or len(addresses("ES_DIRECT")) < len(having(DATA, self.wanted)))

    def existing(self, pods: Pods) -> Pods:
        """Less those that this change adds, if the last drain has left its record."""
        return {name: min(count, self.recorded.get(name, 0)) for name, count in pods.items()} if self.recorded else pods

    def check_nodes(self, client: Client, state: State) -> None:
        missing = beyond(self.existing(self.wanted), state.pods)
        # With no record, only a pod outside the cluster or a quorum at stake tells a node that is down from a new one.
        if missing and not self.recorded and pod_addresses() <= state.addresses:
            is_at_stake = having(MASTER, self.own) and 1 < sum(having(MASTER, state.pods).values()) <= quorum(client)
            missing = having(MASTER, missing) if is_at_stake else {}
        if missing:
            raise Failure(f"{names(self.own)} must not restart while the cluster lacks {names(missing)}")

    def check_shards(self, state: State) -> None:
        # It may be the reason that copies are missing, and it has none to lose.
        if having(DATA, self.own) and not any(shard.holders() & set(self.own) for shard in state.shards):
            return
        room = len(set(having(DATA, self.wanted)) & set(state.pods))
        for shard in state.shards:
            if len(shard.holders()) < min(len(shard.copies), room):
                raise Failure(
                    f"{names(self.own)} must not restart while {shard.title()} has {len(shard.holders())} of its"
                    f" {len(shard.copies)} copies: _cluster/allocation/explain says why"
                )


if __name__ == "__main__":
    if os.environ.get("OFFPRINT_STATE") and os.environ["OFFPRINT_STATE"] == os.environ.get("OFFPRINT_STATE_BEFORE"):
        print("nothing restarts")
        sys.exit(0)
    gate = Gate()
    sys.exit(persist(gate.attempt, gate.clock))
