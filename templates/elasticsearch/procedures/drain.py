"""Makes it safe to delete the nodes that are no longer wanted, and undoes what an abandoned change left."""

import os
import sys
from typing import Any, List, Set

from client import Client, Failure, as_map, field, named
from configure import REPLICAS, set_replicas, set_templates
from live import NoPods, Shard, State, addresses, connect, exclude, set_quorum
from members import DATA, MASTER, beyond, having, listed, majority, names
from patience import Clock, Refusal, persist

# The indices whose replicas follow `redundancyPolicy`.
MANAGED = ("app-", "infra-", "audit-")
BRIEF_SECONDS = 20
# The master learns of freed disk space every 30 seconds.
REFUSED_SECONDS = 60
RECOVERED = "/_recovery?active_only=true&filter_path=**.recovered_in_bytes,**.translog.recovered"


class Drain:
    def __init__(self) -> None:
        self.wanted = listed("OFFPRINT_PODS")
        self.staying = set(having(DATA, self.wanted))
        self.leaving = beyond(listed("OFFPRINT_PODS_BEFORE"), self.wanted)
        self.has_stray_pod = False
        self.replicas = int(os.environ["REPLICAS"])
        self.clock = Clock()
        self.fewest_left = sys.maxsize
        self.recovered: Any = None

    def attempt(self) -> str:
        try:
            return self.converge(connect())
        except Failure as failure:
            if having(DATA, self.leaving) or having(MASTER, self.leaving) or self.has_stray_pod:
                raise
            if isinstance(failure, NoPods) or self.clock.has_run(BRIEF_SECONDS):
                return f"no node is known to leave, so this does not hold up the change: {failure}"
            raise

    def converge(self, client: Client) -> str:
        state = State(client)
        self.leaving.update(beyond(state.pods, self.wanted))
        self.has_stray_pod = len(addresses("ES_DIRECT") - state.addresses) > len(self.staying - set(state.pods))
        emptied, masters = having(DATA, self.leaving), having(MASTER, self.wanted)
        exclude(client, add=set(emptied), remove=self.staying)
        for role in (DATA, MASTER):
            missing = beyond(having(role, self.wanted), state.pods)
            if having(role, self.leaving) and not having(role, self.wanted):
                raise Refusal(f"no node would be left to take over from {names(having(role, self.leaving))}")
            if having(role, self.leaving) and missing:
                raise Failure(f"the cluster lacks {names(missing)}, which must take over from those that leave")
        # A pod too many may be a node that an abandoned change added, which has shards and is down.
        if emptied or self.has_stray_pod:
            # Read anew, since a shard may have been placed just before the exclusion.
            self.move_shards(client, State(client))

        # The setup Job sets these too, but does not run again when a change is reverted halfway.
        counts = {"index.number_of_shards": os.environ["SHARDS"], REPLICAS: str(self.replicas)}
        set_templates(client, {"series": None}, counts)
        set_replicas(client, counts[REPLICAS])
        # Last, since a network fault could give the cluster two masters from here until the others have gone.
        if sum(having(MASTER, state.pods).values()) >= majority(masters):
            set_quorum(client, majority(masters))
        return f"{names(self.leaving)} may go" if self.leaving else "no node leaves"

    def needed(self, shard: Shard) -> int:
        """How many copies the nodes that stay must have. Each can hold one."""
        planned = self.replicas + 1 if shard.of.startswith(MANAGED) else len(shard.copies)
        return min(planned, len(shard.copies), len(self.staying))

    def move_shards(self, client: Client, state: State) -> None:
        """Raises until all is in place."""
        if state.closed:
            raise Refusal(f"Elasticsearch cannot move a closed index: open or delete {', '.join(state.closed[:10])}")
        left = [shard for shard in state.shards if shard.kept_by(self.staying) < self.needed(shard)]
        surplus = {it.of for it in state.shards if it.of.startswith(MANAGED) and len(it.copies) > self.replicas + 1}
        lowered = surplus - {shard.of for shard in left}
        for index in sorted(lowered):
            client.change("PUT", f"{named(index)}/_settings", {REPLICAS: str(self.replicas)})
            print(f"set the replicas of {index} to {self.replicas}")
        if lowered:
            self.clock.restart()
            self.fewest_left = sys.maxsize
            # Elasticsearch picks the copies to drop with no regard for who leaves, so look again.
            return self.move_shards(client, self.changed(client, lowered))
        if left:
            self.await_moves(client, state, left)

    def changed(self, client: Client, indices: Set[str]) -> State:
        state = State(client)
        if any(shard.of in indices and len(shard.copies) > self.replicas + 1 for shard in state.shards):
            raise Refusal(f"one of {', '.join(sorted(indices))} keeps its replicas: is `auto_expand_replicas` set?")
        return state

    def await_moves(self, client: Client, state: State, left: List[Shard]) -> None:
        recovered = client.get(RECOVERED)
        if len(left) < self.fewest_left or (recovered and recovered != self.recovered):
            self.clock.restart()
        self.fewest_left, self.recovered = min(len(left), self.fewest_left), recovered
        summary = f"shards that lack a copy on the nodes that stay: {len(left)}"
        if any(copy.state in ("INITIALIZING", "RELOCATING") for shard in state.shards for copy in shard.copies):
            raise Failure(summary)

        shard = left[0]
        copy = next(it for it in shard.copies if it.node not in self.staying)
        question = {"index": shard.of, "shard": shard.number, "primary": copy.is_primary}
        question.update({"current_node": copy.node} if copy.node else {})
        answer = as_map(client.call("POST", "/_cluster/allocation/explain", question))
        reason = f"{summary}. For {shard.title()}, {self.objections(answer)}"
        verdict = answer.get("can_move_to_other_node", answer.get("can_allocate"))
        if verdict == "no" and self.clock.has_run(REFUSED_SECONDS):
            raise Refusal(f"the nodes that stay cannot take the data. Make room, or revert the change.\n{reason}")
        raise Failure(reason)

    def objections(self, answer: Any) -> str:
        lines = [str(answer.get("move_explanation") or answer.get("allocate_explanation") or "no move has begun")]
        for node in answer.get("node_allocation_decisions", []):
            refusals = [it for it in as_map(node).get("deciders", []) if field(it, "decision") == "NO"]
            if field(node, "node_name") in self.staying and all(
                field(it, "decider") != "same_shard" for it in refusals
            ):
                lines += [f"{node['node_name']}: {field(it, 'explanation')!s:.400}" for it in refusals[:1]]
        # Kubernetes keeps only the end of a failed container's log.
        return "\n".join(lines[:4])


if __name__ == "__main__":
    drain = Drain()
    sys.exit(persist(drain.attempt, drain.clock))
