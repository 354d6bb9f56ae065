#!/usr/bin/python3 -IS
"""A stand-in for the three commands of the operator's program that pods run. It is one file, as it copies itself."""

import base64
import hmac
import http.client
import json
import os
import ssl
import sys
from pathlib import Path


def encoded(data: bytes) -> bytes:
    return base64.urlsafe_b64encode(data).rstrip(b"=")


def token() -> str:
    secret = Path("/secrets/cluster/jwt/token").read_bytes().strip()
    text = encoded(b'{"alg":"HS256","typ":"JWT"}') + b"." + encoded(b'{"iss":"arangodb","server_id":"probe"}')
    return (text + b"." + encoded(hmac.digest(secret, text, "sha256"))).decode()


def probe(kind: str, flags: list[str]) -> None:
    release = [int(number) for number in os.environ["ARANGODB_OVERRIDE_VERSION"].split(".")]
    reports_progress = os.environ["ARANGODB_OVERRIDE_SERVER_GROUP"] == "dbserver" and release >= [3, 10]
    path = "/_admin/status" if reports_progress else "/_api/version"
    if kind == "readiness":
        path = "/_admin/server/availability"
    address = f"127.0.0.1:{os.environ.get('ARANGODB_SERVER_PORT', 8529)}"
    connection = http.client.HTTPConnection(address)
    if "--ssl" in flags:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        connection = http.client.HTTPSConnection(address, context=context)
    connection.request("GET", path, headers={"Authorization": f"Bearer {token()}"} if "--auth" in flags else {})
    response = connection.getresponse()
    if response.status != 200:
        sys.exit(f"{path} gave {response.status}")
    if path == "/_admin/status" and json.load(response)["serverInfo"]["progress"]["phase"] != "in wait":
        sys.exit("the server is still starting")


def mark_disk(file: Path, member_id: str) -> None:
    if not file.exists():
        file.write_text(f"{member_id}\n")
    if file.read_text().removesuffix("\n") != member_id:
        sys.exit(f"the disk is not that of {member_id}")


def main() -> None:
    match sys.argv[1:]:
        case ["lifecycle", "copy", "--target", folder]:
            copy = Path(folder, Path(__file__).name)
            copy.write_bytes(Path(__file__).read_bytes())
            copy.chmod(0o755)
        case ["lifecycle", "probe", "startup" | "liveness" | "readiness" as kind, *flags]:
            probe(kind, flags)
        case ["uuid", "--uuid-path", file, "--engine-path", _, "--uuid", member_id, "--engine", _]:
            mark_disk(Path(file), member_id)
        case words:
            sys.exit(f"unknown command: {words}")


if __name__ == "__main__":
    main()
