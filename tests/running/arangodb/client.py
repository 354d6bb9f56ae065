"""Calls a deployment as an application would: through its Service, trusting only its CA."""

import base64
import http.client
import itertools
import json
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bed.checks import Failed, until
from bed.cluster import Cluster, Json

# By its replication factor, a collection in each of two databases.
COLLECTIONS = {1: ("_system", "once"), 2: ("shop", "twice")}


def secret(cluster: Cluster, name: str, key: str) -> str:
    return base64.b64decode(cluster.get("secret", name)["data"][key]).decode()


class Client:
    def __init__(self, cluster: Cluster, is_secured: bool = True) -> None:
        self.host = f"graph.{cluster.namespace}.svc"
        self.context = ssl.create_default_context(cadata=secret(cluster, "graph-ca", "ca.crt")) if is_secured else None
        self.password = secret(cluster, "graph-root-password", "password") if is_secured else ""
        self.acknowledged: dict[int, set[str]] = {factor: set() for factor in COLLECTIONS}
        self.keys = map(str, itertools.count())

    def request(self, path: str, password: str, method: str = "GET", body: object = None) -> tuple[int, Any]:
        connection = http.client.HTTPConnection(self.host, 8529, timeout=30)
        if self.context:
            connection = http.client.HTTPSConnection(self.host, 8529, timeout=30, context=self.context)
        login = base64.b64encode(f"root:{password}".encode()).decode()
        try:
            connection.request(method, path, json.dumps(body), {"Authorization": f"Basic {login}"})
            response = connection.getresponse()
            return response.status, json.load(response)
        except (http.client.HTTPException, ValueError) as error:
            raise Failed(f"{method} {path} was cut off: {error}") from None

    def send(self, method: str, path: str, body: object = None) -> Any:
        status, reply = self.request(path, self.password, method, body)
        if status >= 300:
            raise Failed(f"{method} {path} gave {status}: {reply}")
        return reply

    def get(self, path: str) -> Json:
        return dict(self.send("GET", path))

    def await_good(self, count: int, version: str | None = None) -> Json:
        """Gives the cluster's health, once `count` members answer at the addresses that the agency has."""

        def health() -> Json:
            found = self.get("/_admin/cluster/health")
            good = [member for member in found["Health"].values() if member["Status"] == "GOOD"]
            if len(good) != count or any(version not in (None, member["Version"]) for member in good):
                raise Failed(str(found))
            return found

        return until(f"{count} members are GOOD" + (f" on {version}" if version else ""), health)

    def create(self, database: str, name: str, factor: int) -> None:
        settings = {"name": name, "numberOfShards": 4, "replicationFactor": factor}
        self.send("POST", f"/_db/{database}/_api/collection", settings)

    def write(self, stop: threading.Event) -> None:
        while not stop.wait(0.2):
            for factor, (database, name) in COLLECTIONS.items():
                key = next(self.keys)
                try:
                    self.send("POST", f"/_db/{database}/_api/document/{name}", {"_key": key})
                    self.acknowledged[factor].add(key)
                except (Failed, OSError):
                    continue

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Creates the collections, and writes to them in the background."""
        for factor, (database, name) in COLLECTIONS.items():
            self.create(database, name, factor)
        stop = threading.Event()
        writer = threading.Thread(target=self.write, args=[stop])
        writer.start()
        try:
            until("writes are acknowledged", lambda: min(map(len, self.acknowledged.values())) >= 16)
            yield
        finally:
            stop.set()
            writer.join()

    def lost(self) -> dict[int, int]:
        """By replication factor, how many acknowledged writes cannot be read."""
        wanted = {factor: set(keys) for factor, keys in self.acknowledged.items()}
        paths = {factor: f"/_db/{database}/_stand-in/keys/{name}" for factor, (database, name) in COLLECTIONS.items()}
        return {factor: len(wanted[factor] - set(self.send("GET", path))) for factor, path in paths.items()}

    def expect_no_loss(self) -> None:
        count = sum(map(len, self.acknowledged.values()))
        until(f"all {count} acknowledged writes can be read", lambda: not any(self.lost().values()), seconds=15)
