"""What the first FE keeps: root's password, the nodes, and one table of numbers in replicated tablets.

Columns and refusals follow upstream's `*ProcDir.java`, `NodeMgr.java` and `SystemInfoService.java`. The rows are on
the backends alone. So a tablet whose backends all leave is lost, and nothing is written without a majority of both
the frontends and the tablet's replicas.
"""

import json
import re
import socket
import threading
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .wire import OK, Packets, Refused, call, stored, table

FILE = Path("meta/image/catalog.json")
TABLETS = 8
NODE = "IP HeartbeatPort BePort HttpPort BrpcPort LastStartTime LastHeartbeat Alive SystemDecommissioned"
COLUMNS = {
    "FOLLOWER": "Id Name IP EditLogPort HttpPort QueryPort RpcPort Role ClusterId Join Alive ReplayedJournalId ErrMsg",
    "BACKEND": f"BackendId {NODE} ClusterDecommissioned TabletNum ErrMsg",
    "COMPUTE NODE": f"ComputeNodeId {NODE} ClusterDecommissioned ErrMsg",
}
KIND = "(FOLLOWER|BACKEND|COMPUTE NODE)"


@dataclass
class State:
    leader: str
    password: str = ""
    journal: int = 0
    # Each node's kind and ID, by `HOST:PORT`. A name that is added again gets another ID.
    kinds: dict[str, str] = field(default_factory=dict)
    ids: dict[str, int] = field(default_factory=dict)
    decommissioned: list[str] = field(default_factory=list)
    copies: int = 0
    # For each tablet, its backends, and whether each has every write.
    tablets: list[dict[str, bool]] = field(default_factory=list)


class Catalog:
    def __init__(self, address: str, is_shared_data: bool) -> None:
        self.lock = threading.RLock()
        self.is_shared_data = is_shared_data
        self.alive: set[str] = set()
        # A setting lasts until FE restarts.
        self.drops_when_empty = True
        self.state = State(address, kinds={address: "FOLLOWER"}, ids={address: 0})
        if FILE.exists():
            self.state = State(**json.loads(FILE.read_text()))
        for node in self.state.kinds:
            self.watch(node)
        threading.Thread(target=self.schedule, daemon=True).start()

    def save(self) -> None:
        self.state.journal += 1
        FILE.with_suffix(".new").write_text(json.dumps(asdict(self.state)))
        FILE.with_suffix(".new").replace(FILE)

    def watch(self, node: str) -> None:
        def beat(known_as: int) -> None:
            while self.state.ids.get(node) == known_as:
                (self.alive.discard if call(node) is None else self.alive.add)(node)
                time.sleep(1)

        threading.Thread(target=beat, args=[self.state.ids[node]], daemon=True).start()

    def nodes(self, kind: str) -> list[str]:
        return [node for node, its in self.state.kinds.items() if its == kind]

    def available(self) -> list[str]:
        return [it for it in self.nodes("BACKEND") if it in self.alive and it not in self.state.decommissioned]

    def tablets_on(self, node: str) -> int:
        return sum(node in replicas for replicas in self.state.tablets)

    def healthy(self, replicas: dict[str, bool]) -> list[str]:
        return [node for node in self.available() if replicas.get(node)]

    def schedule(self) -> None:
        while True:
            time.sleep(0.5)
            with self.lock:
                if any(self.repair(number, replicas) for number, replicas in enumerate(self.state.tablets)):
                    self.save()
                for node in list(self.state.decommissioned):
                    if self.drops_when_empty and not self.tablets_on(node):
                        self.drop("BACKEND", node)
                        self.save()

    def repair(self, number: int, replicas: dict[str, bool]) -> bool:
        """Takes one step for a tablet, and gives whether there was one. A backend that is only down keeps its place."""
        staying = [node for node in replicas if node not in self.state.decommissioned]
        targets = [node for node in staying if not replicas[node] and node in self.alive]
        if len(staying) < self.state.copies:
            targets += sorted((node for node in self.available() if node not in replicas), key=self.tablets_on)
        sources = [node for node, is_whole in replicas.items() if is_whole and node in self.alive]
        if targets and sources:
            rows = call(sources[0], tablet=number)
            if rows is not None and call(targets[0], tablet=number, replace=rows) is not None:
                replicas[targets[0]] = True
                return True
        healthy = self.healthy(replicas)[: self.state.copies]
        if len(healthy) == self.state.copies < len(replicas):
            spare = next(node for node in replicas if node not in healthy)
            del replicas[spare]
            call(spare, tablet=number, replace=[])
            return True
        return False

    def execute(self, sql: str) -> Packets:
        statements: dict[str, Callable[..., Packets | None]] = {
            "SHOW (FRONTENDS|BACKENDS|COMPUTE NODES)": self.show,
            "SHOW PROC '/statistic'": self.statistic,
            "SELECT id FROM t": self.select,
            f'ALTER SYSTEM ADD {KIND} "(.+)"': self.add,
            f'ALTER SYSTEM DROP {KIND} "(.+)"': self.drop,
            'ALTER SYSTEM TRANSFER LEADER TO "(.+)"': self.transfer,
            'ALTER SYSTEM DECOMMISSION BACKEND "(.+)"': self.decommission,
            'CANCEL DECOMMISSION BACKEND "(.+)"': self.cancel,
            r'ADMIN SET FRONTEND CONFIG \("drop_backend_after_decommission" = "(true|false)"\)': self.configure,
            r"""SET PASSWORD = PASSWORD\((['"])((?:\\.|(?!\1)[^\\])*)\1\)""": self.set_plain_password,
            r"SET PASSWORD = '(\*[0-9A-F]{40})'": self.set_password,
            r'CREATE TABLE t \(id INT\) PROPERTIES \("replication_num" = "(\d)"\)': self.create,
            r"INSERT INTO t VALUES \((\d+)\)": self.insert,
        }
        for pattern, run in statements.items():
            if found := re.fullmatch(pattern, sql):
                with self.lock:
                    if packets := run(*found.groups()):
                        return packets
                    self.save()
                    return [OK]
        raise Refused("the stand-in does not know this statement")

    def show(self, what: str) -> Packets:
        kind = "FOLLOWER" if what == "FRONTENDS" else what[:-1]
        columns = COLUMNS[kind] + " StarletPort WorkerId WarehouseName" * (self.is_shared_data and kind != "FOLLOWER")

        def row(node: str) -> dict[str, object]:
            host, port = node.split(":")
            return {
                columns.split()[0]: self.state.ids[node],
                "Name": f"{host}_{port}_{self.state.ids[node]}",
                "IP": host,
                "EditLogPort": port,
                "HeartbeatPort": port,
                "Role": "LEADER" if node == self.state.leader else "FOLLOWER",
                "Alive": node in self.alive,
                "ReplayedJournalId": self.state.journal,
                "SystemDecommissioned": node in self.state.decommissioned,
                "TabletNum": self.tablets_on(node),
                "WarehouseName": "default_warehouse",
            }

        return table(columns, [row(node) for node in self.nodes(kind)])

    def statistic(self) -> Packets:
        unhealthy = sum(len(self.healthy(replicas)) < self.state.copies for replicas in self.state.tablets)
        total = {"DbId": "Total", "TabletNum": len(self.state.tablets), "UnhealthyTabletNum": unhealthy}
        return table("DbId DbName TableNum TabletNum ReplicaNum UnhealthyTabletNum InconsistentTabletNum", [total])

    def add(self, kind: str, node: str) -> None:
        try:
            # The pod that asks is not ready yet, and its name must resolve all the same.
            socket.gethostbyname(node.split(":")[0])
        except OSError:
            raise Refused(f"unknown fqdn host: {node}") from None
        if node in self.state.kinds:
            raise Refused(f"Same {kind.lower()} already exists[{node}]")
        self.state.kinds[node], self.state.ids[node] = kind, self.state.journal + 1
        self.watch(node)

    def check(self, kind: str, node: str) -> None:
        if self.state.kinds.get(node) != kind:
            raise Refused(f"{kind.lower()} does not exist[{node}]")

    def drop(self, kind: str, node: str) -> None:
        self.check(kind, node)
        if node == self.state.leader:
            raise Refused("can not drop current master node.")
        if self.state.copies == 1 and self.tablets_on(node):
            raise Refused(f"Tables such as [db.t] on the backend[{node}] have only one replica.")
        del self.state.kinds[node], self.state.ids[node]
        self.alive.discard(node)
        self.state.decommissioned = [it for it in self.state.decommissioned if it != node]
        for replicas in self.state.tablets:
            replicas.pop(node, None)

    def transfer(self, node: str) -> None:
        self.check("FOLLOWER", node)
        if self.is_shared_data:
            raise Refused("ALTER SYSTEM TRANSFER LEADER is not supported in shared-data mode")
        self.state.leader = node

    def decommission(self, listed: str) -> None:
        nodes = listed.split('", "')
        for node in nodes:
            self.check("BACKEND", node)
        if len(set(self.available()) - set(nodes)) < self.state.copies:
            because = f"the table db.t requires {self.state.copies} replicas."
            raise Refused(f"It will cause insufficient BE number if these BEs are decommissioned because {because}")
        self.state.decommissioned = sorted({*self.state.decommissioned, *nodes})

    def cancel(self, node: str) -> None:
        self.check("BACKEND", node)
        self.state.decommissioned = [it for it in self.state.decommissioned if it != node]

    def configure(self, value: str) -> None:
        self.drops_when_empty = value == "true"

    def set_plain_password(self, _quote: str, text: str) -> None:
        self.set_password(stored(re.sub(r"\\(.)", r"\1", text)))

    def set_password(self, password: str) -> None:
        self.state.password = password

    def create(self, copies: str) -> None:
        backends, count = sorted(self.available()), int(copies)
        if len(backends) < count:
            raise Refused("Table replication num should be less than or equal to the number of available BE nodes.")
        self.state.copies = count
        self.state.tablets = [{backends[(n + i) % len(backends)]: True for i in range(count)} for n in range(TABLETS)]

    def insert(self, value: str) -> None:
        frontends, number = self.nodes("FOLLOWER"), int(value) % TABLETS
        if 2 * len(self.alive.intersection(frontends)) <= len(frontends):
            raise Refused("no majority of the frontends is alive")
        if not self.state.tablets:
            raise Refused("Unknown table 't'")
        replicas = self.state.tablets[number]
        whole = [node for node, is_whole in replicas.items() if is_whole and node in self.alive]
        written = [node for node in whole if call(node, tablet=number, add=int(value)) is not None]
        if 2 * len(written) <= self.state.copies:
            raise Refused(f"Tablet lost replicas. Check if any backend is down or not. tablet_id: {number}")
        replicas.update({node: node in written for node in replicas})

    def select(self) -> Packets:
        """Where the real one would fail for a tablet with no replica, this leaves its rows out, to be counted."""
        found: set[int] = set()
        for number, replicas in enumerate(self.state.tablets):
            answers = (call(node, tablet=number) for node, is_whole in replicas.items() if is_whole)
            found.update(next((rows for rows in answers if rows is not None), []))
        return table("id", [{"id": value} for value in sorted(found)])
