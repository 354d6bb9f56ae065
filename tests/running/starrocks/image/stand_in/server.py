"""A stand-in for FE, BE and CN, which holds no tables.

Each answers health checks, and notes its starts and clean stops on its data volume. The first FE
keeps root's password and the list of nodes, and speaks enough of MySQL's protocol for the real
client. There is no election: the other FEs pass their connections on to the first.
"""

import argparse
import contextlib
import hashlib
import json
import os
import re
import select
import signal
import socket
import struct
import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

CATALOG = Path("meta/image/catalog.json")
# On the first FE this file is empty. On the others it holds the name of the first.
ROLE = Path("meta/image/ROLE")
SALT = b"a fixed salt of test"
OK, END = b"\0\0\0\2\0\0\0", b"\xfe\0\0\2\0"
LISTS = {"FOLLOWER": "FRONTENDS", "BACKEND": "BACKENDS", "COMPUTE NODE": "COMPUTE NODES"}


@dataclass
class Catalog:
    password: str = ""
    # Each node's `HOST:PORT`, with the list that shows it. The leader is the first.
    nodes: dict[str, str] = field(default_factory=dict)


def error(number: int, message: str) -> bytes:
    return b"\xff" + struct.pack("<H", number) + b"#HY000" + message.encode()


def texts(*values: str) -> bytes:
    return b"".join(bytes([len(value)]) + value.encode() for value in values)


def table(columns: list[str], rows: list[list[str]]) -> list[bytes]:
    as_text = b"\x0c" + struct.pack("<HIBHBH", 33, 255, 253, 0, 0, 0)
    headers = [texts("def", "", "", "", name, name) + as_text for name in columns]
    return [bytes([len(columns)]), *headers, END, *(texts(*row) for row in rows), END]


def scramble(password: str) -> bytes:
    """Gives what a client sends under `mysql_native_password`."""
    once = hashlib.sha1(password.encode()).digest()
    mask = hashlib.sha1(SALT + hashlib.sha1(once).digest()).digest()
    return bytes(a ^ b for a, b in zip(once, mask, strict=True)) if password else b""


def is_alive(host: str, port: str) -> bool:
    with contextlib.suppress(OSError), socket.create_connection((host, int(port)), timeout=2):
        return True
    return False


class Leader:
    def __init__(self, address: str) -> None:
        self.lock = threading.Lock()
        self.catalog = Catalog(nodes={address: "FRONTENDS"})
        if CATALOG.exists():
            self.catalog = Catalog(**json.loads(CATALOG.read_text()))

    def execute(self, sql: str) -> list[bytes]:
        if shown := re.fullmatch(r"show (frontends|backends|compute nodes)", sql, re.IGNORECASE):
            rows = []
            for index, (address, kind) in enumerate(list(self.catalog.nodes.items())):
                host, port = address.split(":")
                if kind == shown[1].upper():
                    role = "" if kind != "FRONTENDS" else "FOLLOWER" if index else "LEADER"
                    rows.append([str(index), host, port, role, str(is_alive(host, port)).lower()])
            return table(["Id", "IP", "Port", "Role", "Alive"], rows)
        with self.lock:
            if added := re.fullmatch(r'ALTER SYSTEM ADD (FOLLOWER|BACKEND|COMPUTE NODE) "((.+):\d+)"', sql):
                try:
                    # The pod that asks is not ready yet, and its name must resolve all the same.
                    socket.gethostbyname(added[3])
                except OSError:
                    return [error(1064, f"unknown host {added[3]}")]
                self.catalog.nodes[added[2]] = LISTS[added[1]]
            elif given := re.fullmatch(r"""SET PASSWORD = PASSWORD\((['"])((?:\\.|(?!\1)[^\\])*)\1\)""", sql):
                self.catalog.password = re.sub(r"\\(.)", r"\1", given[2])
            else:
                return [error(1064, "the stand-in does not know this statement")]
            CATALOG.write_text(json.dumps(asdict(self.catalog)))
        return [OK]

    def talk(self, client: socket.socket) -> None:
        stream = client.makefile("rb")

        def receive() -> bytes:
            return stream.read(int.from_bytes(stream.read(4)[:3], "little"))

        def send(first: int, packets: list[bytes]) -> None:
            client.sendall(b"".join(struct.pack("<I", len(it) | n << 24) + it for n, it in enumerate(packets, first)))

        # The flags offer protocol 4.1 and authentication by a plugin.
        flags = struct.pack("<HBHHB10x", 0x8201, 33, 2, 0x0008, 21)
        send(0, [b"\x0a5.1.0\0\1\0\0\0" + SALT[:8] + b"\0" + flags + SALT[8:] + b"\0mysql_native_password\0"])
        user, _, rest = receive()[32:].partition(b"\0")
        if user != b"root" or rest[1 : 1 + rest[0]] != scramble(self.catalog.password):
            return send(2, [error(1045, "Access denied")])
        send(2, [OK])
        while (command := receive())[:1] == b"\3":
            send(1, self.execute(command[1:].decode().strip("; ")))


def pass_on(client: socket.socket, leader: tuple[str, int]) -> None:
    with socket.create_connection(leader, timeout=5) as server:
        while True:
            source = select.select([client, server], [], [])[0][0]
            if not (data := source.recv(65536)):
                return
            (server if source is client else client).sendall(data)


def answer_health(client: socket.socket) -> None:
    status = b"200 OK" if client.recv(65536).startswith(b"GET /api/health ") else b"404 Not Found"
    client.sendall(b"HTTP/1.0 " + status + b"\r\nContent-Length: 0\r\n\r\n")


def listen(port: int, talk: Callable[[socket.socket], None]) -> None:
    listener = socket.create_server(("", port))

    def serve(client: socket.socket) -> None:
        with client, contextlib.suppress(OSError):
            talk(client)

    def accept() -> None:
        while True:
            threading.Thread(target=serve, args=[listener.accept()[0]], daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("role")
    parser.add_argument("--helper", default="")
    args, _ = parser.parse_known_args()
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    conf = dict(re.findall(r"^(\w+) *= *(\d+)$", Path(f"conf/{args.role}.conf").read_text(), re.MULTILINE))
    Path("log", f"{args.role}.log").touch()
    with Path("meta" if args.role == "fe" else "storage", "history").open("a", buffering=1) as history:
        history.write(f"started as {os.getuid()}\n")
        if args.role == "fe":
            if not ROLE.exists():
                ROLE.parent.mkdir(exist_ok=True)
                ROLE.write_text(args.helper.partition(":")[0])
            leader, port = ROLE.read_text(), int(conf.get("query_port", 9030))
            listen(9010, lambda _: None)
            if leader:
                listen(port, lambda client: pass_on(client, (leader, port)))
            else:
                listen(port, Leader(f"{socket.getfqdn()}:9010").talk)
            listen(int(conf.get("http_port", 8030)), answer_health)
        else:
            listen(int(conf.get("heartbeat_service_port", 9050)), lambda _: None)
            listen(int(conf.get("webserver_port", 8040)), answer_health)
        signal.sigwait([signal.SIGTERM])
        history.write("stopped\n")


if __name__ == "__main__":
    main()
