"""The agency: a map that the agents copy to each other, and that answers only with a majority of them.

There is no Raft here. The later write of a key wins, `None` deletes, and the lowest ID that answers leads.
"""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from .options import Options, fatal, log
from .wire import Answer, call

Values = dict[str, Any]
# Each value, after the time of its write.
Entries = dict[str, list[Any]]


def under(values: Values, folder: str) -> Values:
    return {key.removeprefix(f"{folder}/"): value for key, value in values.items() if key.startswith(f"{folder}/")}


class Agent:
    def __init__(self, options: Options, secret: bytes, member_id: str, folder: Path) -> None:
        self.secret, self.member_id, self.address = secret, member_id, options.get("agency.my-address")
        self.peers, self.size = options.all("agency.endpoint"), int(options.get("agency.size", "1"))
        if self.size % 2 == 0:
            fatal("the agency must have an odd number of members")
        self.file, self.lock = folder / "agency.json", threading.Lock()
        self.leader, self.called_at = "", 0.0
        self.entries: Entries = json.loads(self.file.read_text()) if self.file.exists() else {}

    def merge(self, others: Entries) -> Entries:
        with self.lock:
            newer = {key: entry for key, entry in others.items() if entry[0] > self.entries.get(key, [0])[0]}
            if newer:
                self.entries = self.entries | newer
                self.file.write_text(json.dumps(self.entries))
            return self.entries

    def gossip(self) -> int:
        """Trades entries with each peer, and counts the agents that took part."""

        def trade(peer: str) -> bool:
            status, theirs = call(peer, self.secret, "POST", "/_api/agency_priv/gossip", self.entries, seconds=3)
            if status == 200:
                self.merge(theirs)
            return status == 200

        with ThreadPoolExecutor() as threads:
            heard = [
                peer for peer, took_part in zip(self.peers, threads.map(trade, self.peers), strict=True) if took_part
            ]
        voters = [member for member, address in self.pool().items() if address in (self.address, *heard)]
        self.leader = min(voters) if len(voters) > self.size // 2 else ""
        return 1 + len(heard)

    def values(self) -> Values:
        return {key: entry[1] for key, entry in self.entries.items() if entry[1] is not None}

    def pool(self) -> Values:
        return under(self.values(), "Pool")

    def is_leading(self) -> bool:
        """While the leader's gossip keeps coming, a follower has no need to ask."""
        if self.leader in ("", self.member_id) or time.time() - self.called_at > 3:
            self.gossip()
        return self.leader == self.member_id

    def config(self) -> Values:
        self.gossip()
        return {"leaderId": self.leader, "commitIndex": len(self.entries), "configuration": {"id": self.member_id}}

    def hear(self, others: Entries) -> Entries:
        self.called_at = time.time()
        return self.merge(others)

    def join(self) -> None:
        """A new agency needs every agent. One that exists takes no other ID."""
        self.gossip()
        if len(self.pool()) >= self.size and self.member_id not in self.pool():
            fatal(f"{self.member_id} is not in the agency's pool")
        self.merge({f"Pool/{self.member_id}": [time.time(), self.address]})
        while self.gossip() <= self.size // 2 or len(self.pool()) < self.size:
            time.sleep(1)
        log(f"the agency has formed: {sorted(self.pool())}")

    def transact(self, writes: Values) -> Answer:
        self.merge({key: [time.time(), value] for key, value in writes.items()})
        if self.gossip() <= self.size // 2 or len(self.pool()) < self.size:
            return 503, "there is no leader"
        return 200, self.values()


class Agency:
    """The agency, as the other members call it."""

    def __init__(self, endpoints: list[str], secret: bytes) -> None:
        self.endpoints, self.secret = endpoints, secret

    def transact(self, writes: Values) -> Values:
        """Writes, and gives all values. It waits for as long as there is no majority."""
        while True:
            for endpoint in self.endpoints:
                status, reply = call(endpoint, self.secret, "POST", "/_api/agency/transact", writes)
                if status == 200:
                    return dict(reply)
                if status == 401:
                    fatal("the agency refuses this JWT secret")
            log(f"waiting for the agency: {reply}")
            time.sleep(1)


class Alone(Agency):
    """Keeps a single server's values on its own disk."""

    def __init__(self, folder: Path) -> None:
        self.file = folder / "values.json"

    def transact(self, writes: Values) -> Values:
        values: Values = (json.loads(self.file.read_text()) if self.file.exists() else {}) | writes
        if writes:
            self.file.write_text(json.dumps(values))
        return values
