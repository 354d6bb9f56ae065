"""Speaks enough of MySQL's protocol for the real client, and a line of JSON each way between the stand-ins."""

import contextlib
import hashlib
import json
import socket
import struct
import threading
from collections.abc import Callable
from typing import Any

SALT = b"a fixed salt of test"
OK, END = b"\0\0\0\2\0\0\0", b"\xfe\0\0\2\0"
Packets = list[bytes]


class Refused(Exception):
    """A statement fails, as all do in StarRocks, with the number 1064."""


def error(number: int, message: str) -> bytes:
    return b"\xff" + struct.pack("<H", number) + b"#HY000" + message.encode()


def texts(*values: str) -> bytes:
    return b"".join(bytes([len(value)]) + value.encode() for value in values)


def table(columns: str, rows: list[dict[str, object]]) -> Packets:
    """A value that a row lacks is empty."""
    names = columns.split()
    as_text = b"\x0c" + struct.pack("<HIBHBH", 33, 255, 253, 0, 0, 0)
    headers = [texts("def", "", "", "", name, name) + as_text for name in names]
    cells = [[row.get(name, "") for name in names] for row in rows]
    lines = [texts(*(str(it).lower() if isinstance(it, bool) else str(it) for it in line)) for line in cells]
    return [bytes([len(names)]), *headers, END, *lines, END]


def stored(password: str) -> str:
    """Gives the form in which FE keeps a password."""
    return "*" + hashlib.sha1(hashlib.sha1(password.encode()).digest()).hexdigest().upper() if password else ""


def proves(scramble: bytes, password: str) -> bool:
    """Checks a login under `mysql_native_password` against the stored form."""
    if not scramble or not password:
        return not scramble and not password
    twice = bytes.fromhex(password[1:])
    once = bytes(a ^ b for a, b in zip(scramble, hashlib.sha1(SALT + twice).digest(), strict=False))
    return hashlib.sha1(once).digest() == twice


def talk_mysql(client: socket.socket, password: str, execute: Callable[[str], Packets]) -> None:
    stream = client.makefile("rb")

    def receive() -> bytes:
        return stream.read(int.from_bytes(stream.read(4)[:3], "little"))

    def send(first: int, packets: Packets) -> None:
        framed = (struct.pack("<I", len(it) | n % 256 << 24) + it for n, it in enumerate(packets, first))
        client.sendall(b"".join(framed))

    # The flags offer protocol 4.1 and authentication by a plugin.
    flags = struct.pack("<HBHHB10x", 0x8201, 33, 2, 0x0008, 21)
    send(0, [b"\x0a5.1.0\0\1\0\0\0" + SALT[:8] + b"\0" + flags + SALT[8:] + b"\0mysql_native_password\0"])
    user, _, rest = receive()[32:].partition(b"\0")
    if user != b"root" or not proves(rest[1 : 1 + rest[0]], password):
        return send(2, [error(1045, "Access denied for user 'root'")])
    send(2, [OK])
    while (command := receive())[:1] == b"\3":
        try:
            send(1, execute(command[1:].decode().strip("; \n")))
        except Refused as refusal:
            send(1, [error(1064, str(refusal))])


def call(address: str, **request: object) -> Any:
    """Gives another stand-in's answer, or `None` if there is none."""
    host, port = address.split(":")
    with contextlib.suppress(OSError, ValueError), socket.create_connection((host, int(port)), timeout=2) as peer:
        peer.sendall(json.dumps(request).encode() + b"\n")
        return json.loads(peer.makefile().readline())
    return None


def answering(answer: Callable[..., object]) -> Callable[[socket.socket], None]:
    return lambda peer: peer.sendall(json.dumps(answer(**json.loads(peer.makefile().readline()))).encode() + b"\n")


def listen(port: int, talk: Callable[[socket.socket], None]) -> None:
    listener = socket.create_server(("", port))

    def serve(client: socket.socket) -> None:
        with client, contextlib.suppress(OSError, ValueError):
            talk(client)

    def accept() -> None:
        while True:
            threading.Thread(target=serve, args=[listener.accept()[0]], daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
