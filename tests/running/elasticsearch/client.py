"""Clients of a cluster: one that makes single calls, and one that writes at a steady rate."""

import base64
import contextlib
import http.client
import json
import queue
import ssl
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from bed.checks import Failed
from bed.cluster import Cluster

WRITES_A_SECOND = 10
# A write that has no answer by then counts as refused.
WRITE_SECONDS = 10
KEPT_CONNECTIONS = 3


def tls_of(cluster: Cluster, secret: str, ca: str, *certificate_and_key: str) -> ssl.SSLContext:
    data = {key: base64.b64decode(value) for key, value in cluster.get("secret", secret)["data"].items()}
    tls = ssl.create_default_context(cadata=data[ca].decode())
    if certificate_and_key:
        pair = cluster.work / "pair.pem"
        pair.write_bytes(b"\n".join(data[key] for key in certificate_and_key))
        tls.load_cert_chain(pair)
    return tls


class Client:
    """Goes through the clients' Service, and so through the proxy. Keeps a few connections, as a collector does."""

    def __init__(self, cluster: Cluster, tls: ssl.SSLContext | None = None) -> None:
        self.host = f"elasticsearch.{cluster.namespace}.svc"
        self.tls = tls or tls_of(cluster, "fluentd", "ca-bundle.crt", "tls.crt", "tls.key")
        self.idle: queue.Queue[http.client.HTTPSConnection] = queue.Queue(KEPT_CONNECTIONS)

    def send(self, method: str, path: str, body: object = None, **headers: str) -> tuple[int, str]:
        """Tries once. The status is 0 if there was no answer."""
        try:
            connection = self.idle.get_nowait()
        except queue.Empty:
            connection = http.client.HTTPSConnection(self.host, 9200, timeout=WRITE_SECONDS, context=self.tls)
        try:
            headers["Content-Type"] = "application/json"
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            response = connection.getresponse()
            status, text = response.status, response.read().decode()
        except (OSError, http.client.HTTPException) as error:
            status, text = 0, type(error).__name__
        with contextlib.suppress(queue.Full):
            if 200 <= status < 300:
                self.idle.put_nowait(connection)
                return status, text
        connection.close()
        return status, text

    def call(self, method: str, path: str, body: object = None) -> Any:
        status, text = self.send(method, path, body)
        if not 200 <= status < 300:
            raise Failed(f"{method} {path}: {status} {text}")
        return json.loads(text)

    def count(self, ids: list[str]) -> int:
        return int(self.call("POST", "/app/_count", {"query": {"ids": {"values": ids}}})["count"])


@dataclass
class Tally:
    acknowledged: list[str] = field(default_factory=list)
    # When each write was refused, in seconds from the start, and how.
    refused: list[tuple[int, str]] = field(default_factory=list)
    health: Counter[str] = field(default_factory=Counter)


@contextlib.contextmanager
def steady_writes(cluster: Cluster) -> Iterator[Tally]:
    """Starts each write on time, however slow the earlier ones are, and never repeats one. Also watches the health."""
    writer, watcher, tally, done = Client(cluster), Client(cluster), Tally(), threading.Event()
    start = time.monotonic()

    def write(name: str) -> None:
        status, text = writer.send("PUT", f"/app-write/_doc/{name}", {"message": name})
        if status in (200, 201):
            tally.acknowledged.append(name)
        else:
            tally.refused.append((round(time.monotonic() - start), f"{status} {text[:80]}"))

    def keep_writing() -> None:
        number = 0
        while not done.wait(start + number / WRITES_A_SECOND - time.monotonic()):
            pool.submit(write, f"{start}-{number}")
            number += 1

    def keep_watching() -> None:
        while not done.wait(0.3):
            status, text = watcher.send("GET", "/_cluster/health")
            tally.health[json.loads(text)["status"] if status == 200 else "no answer"] += 1

    with ThreadPoolExecutor(2 * WRITES_A_SECOND * WRITE_SECONDS) as pool:
        loops = [pool.submit(keep_writing), pool.submit(keep_watching)]
        try:
            yield tally
        finally:
            done.set()
            for loop in loops:
                loop.result()
