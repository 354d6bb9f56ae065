"""Keeps the cluster's settings in step with who is a member: `before` any node changes, and `after` pruning."""

import sys

from client import Client, Failure
from live import NoPods, State, addresses, connect, exclude, excluded, quorum, set_quorum
from members import DATA, MASTER, beyond, having, is_ours, listed, majority, names
from patience import Clock, Refusal, persist

BRIEF_SECONDS = 10
# A deleted pod stops within 30 seconds.
STOPPING_SECONDS = 45


class Deregister:
    def __init__(self) -> None:
        self.wanted = listed("OFFPRINT_PODS")
        self.clock = Clock()
        self.must_lower = False

    def before(self) -> str:
        try:
            self.must_lower = self.must_lower or self.may_shrink()
            self.prepare(connect())
        except Failure as failure:
            if self.must_lower or not (isinstance(failure, NoPods) or self.clock.has_run(BRIEF_SECONDS)):
                raise
            return f"no master is known to leave, so this does not hold up the change: {failure}"
        return "the cluster is ready for the nodes that are wanted"

    def may_shrink(self) -> bool:
        """What DNS alone can tell of a StatefulSet of masters."""
        has_set = any(is_ours(name, MASTER) and not is_ours(name, DATA) for name in self.wanted)
        return has_set and len(addresses("ES_MASTERS")) > sum(having(MASTER, self.wanted).values())

    def prepare(self, client: Client) -> None:
        # A node that may take no shard might never be ready, and the drain comes only after it is.
        exclude(client, add=set(), remove=set(having(DATA, self.wanted)))
        # A StatefulSet shrinks in its own wave. A removed workload stays until the drain has set the quorum.
        live = having(MASTER, State(client).pods)
        kept = having(MASTER, {name: min(count, self.wanted.get(name, count)) for name, count in live.items()})
        if kept != live:
            self.must_lower = True
            if not kept:
                raise Refusal(f"no master would be left after {names(live)}: add the new ones in a change of their own")
            if not 0 < quorum(client) <= majority(kept):
                set_quorum(client, majority(kept))

    def after(self) -> str:
        try:
            self.forget(connect())
        except Failure as failure:
            if not (isinstance(failure, NoPods) or self.clock.has_run(STOPPING_SECONDS)):
                raise
            return f"the exclusions stay for now, which does no harm: {failure}"
        return "no node that has gone is excluded"

    def forget(self, client: Client) -> None:
        staying = having(DATA, self.wanted)
        stale = {name for name in excluded(client) if is_ours(name, DATA) and name not in staying}
        # One that is only restarting would get shards again, and then be deleted with them.
        if stale and (beyond(having(DATA, State(client).pods), staying) or len(addresses("ES_DIRECT")) > len(staying)):
            raise Failure("a node that leaves still has its pod")
        exclude(client, add=set(), remove=stale)


if __name__ == "__main__":
    job = Deregister()
    sys.exit(persist({"before": job.before, "after": job.after}[sys.argv[1]], job.clock))
