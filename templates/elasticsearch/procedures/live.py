"""Finds the running cluster, reads where its shards are, and sets the two settings that procedures change."""

import collections
import os
import socket
from typing import Any, List, NamedTuple, Optional, Set

from client import Client, Failure, as_map, field, number

EXCLUDED = "cluster.routing.allocation.exclude._name"
QUORUM = "discovery.zen.minimum_master_nodes"
# Elasticsearch's numbers for two of its blocks.
NOT_RECOVERED, CLOSED = "1", "4"


class Down(Failure):
    """The cluster is known to serve nobody, which an answer that is missing or garbled does not show."""


class NoPods(Down):
    pass


class Copy(NamedTuple):
    node: Optional[str]
    state: str
    is_primary: bool
    bound_for: Optional[str]


class Shard(NamedTuple):
    of: str
    number: int
    copies: List[Copy]

    def holders(self) -> Set[str]:
        """A copy that is being moved is whole, and takes each write, until the move ends."""
        return {copy.node for copy in self.copies if copy.node and copy.state in ("STARTED", "RELOCATING")}

    def kept_by(self, nodes: Set[str]) -> int:
        """How many whole copies these nodes have, and are not handing to another."""
        leaving = {copy.node for copy in self.copies if copy.state == "RELOCATING" and copy.bound_for not in nodes}
        return len(self.holders() & nodes - leaving)

    def title(self) -> str:
        return f"shard {self.number} of {self.of}"


def addresses(variable: str) -> Set[str]:
    """Those of a headless Service's pods, ready or not."""
    try:
        return {str(found[4][0]) for found in socket.getaddrinfo(os.environ[variable], None, type=socket.SOCK_STREAM)}
    except socket.gaierror as error:
        if error.errno in (socket.EAI_NONAME, socket.EAI_NODATA):
            return set()
        raise Failure(f"{os.environ[variable]}: {error!r}") from error


def pod_addresses() -> Set[str]:
    return addresses("ES_DIRECT") | addresses("ES_MASTERS")


def connect() -> Client:
    """Gives a client of a node that has a master."""
    client, failures = Client(), []
    for address in sorted(pod_addresses()):
        try:
            client.send(address, "GET", "/_cluster/health?master_timeout=5s", None, seconds=15)
        except Failure as failure:
            failures.append(failure)
        else:
            client.address = address
            return client
    if not failures:
        raise NoPods("no node runs")
    if any(failure.kind == "master_not_discovered_exception" for failure in failures):
        raise Down("the cluster has no master")
    unclear = [failure for failure in failures if not isinstance(failure.__cause__, ConnectionRefusedError)]
    raise unclear[0] if unclear else Down("no node listens")


class State:
    """The master's view at one moment."""

    def __init__(self, client: Client) -> None:
        state = client.get("/_cluster/state/nodes,routing_table,blocks")
        blocks, nodes = as_map(field(state, "blocks")), as_map(field(state, "nodes"))
        # Until then it lists no shard, whatever the disks hold.
        if NOT_RECOVERED in as_map(blocks.get("global", {})):
            raise Down("the cluster has restarted, and waits for more nodes before it reads its indices")
        if not nodes:
            raise Failure("the cluster lists no node")
        self.names = {key: str(field(node, "name")) for key, node in nodes.items()}
        self.pods = dict(collections.Counter(self.names.values()))
        self.addresses = {str(field(it, "transport_address")).rpartition(":")[0].strip("[]") for it in nodes.values()}
        self.closed = sorted(name for name, its in as_map(blocks.get("indices", {})).items() if CLOSED in as_map(its))
        self.shards = [
            Shard(index, number(key), self.copies(copies))
            for index, table in sorted(as_map(field(state, "routing_table", "indices")).items())
            for key, copies in as_map(field(table, "shards")).items()
        ]

    def copies(self, entries: Any) -> List[Copy]:
        if not isinstance(entries, list) or not entries:
            raise Failure(f"expected the copies of a shard, not {entries!r:.200}")
        name = self.names.get
        return [
            Copy(name(field(it, "node")), field(it, "state"), field(it, "primary"), name(field(it, "relocating_node")))
            for it in entries
        ]


def setting(client: Client, key: str) -> str:
    settings = client.get("/_cluster/settings?flat_settings=true")
    value = {**as_map(field(settings, "persistent")), **as_map(field(settings, "transient"))}.get(key, "")
    return ",".join(value) if isinstance(value, list) else str(value)


def put(client: Client, key: str, value: Optional[str]) -> None:
    """A transient value would win, and be lost when the whole cluster restarts."""
    client.change("PUT", "/_cluster/settings", {"persistent": {key: value}, "transient": {key: None}})


def excluded(client: Client) -> Set[str]:
    return {name.strip() for name in setting(client, EXCLUDED).split(",")} - {""}


def exclude(client: Client, add: Set[str], remove: Set[str]) -> None:
    """Other names in the list stay."""
    old = excluded(client)
    new = (old | add) - remove
    if new != old:
        put(client, EXCLUDED, ",".join(sorted(new)) or None)
        print(f"shards are now kept off {', '.join(sorted(new)) or 'no node'}")


def quorum(client: Client) -> int:
    """It is 0 until the setup Job has run."""
    return number(setting(client, QUORUM) or 0)


def set_quorum(client: Client, count: int) -> None:
    if quorum(client) != count:
        put(client, QUORUM, str(count))
        print(f"minimum_master_nodes is now {count}")
