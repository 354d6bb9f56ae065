#!/usr/bin/env python3
"""Stands in for openshift/elasticsearch-proxy, with the behaviour that matters to our objects.

It names a client to Elasticsearch in a header, and presents no certificate of its own, so the admin cannot
come through it. For a token it must list OpenShift's Projects, and fails if it cannot. It ends at once on
SIGTERM. It evaluates no roles, since off OpenShift no token gets that far.
"""

import argparse
import http.client
import json
import os
import queue
import signal
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
NOT_PASSED = {"authorization", "connection", "host", "x-forwarded-roles", "x-forwarded-user", "x-ocp-ns"}
SHORT_NAMES = {"commonName": "CN", "organizationalUnitName": "OU", "organizationName": "O"}

parser = argparse.ArgumentParser()
for flag in ("listening-address", "tls-cert", "tls-key"):
    parser.add_argument(f"--{flag}", required=True)
    parser.add_argument(f"--metrics-{flag}", required=True)
for flag in ("tls-client-ca", "upstream-ca", "cache-expiry", "auth-backend-role", "auth-admin-role"):
    parser.add_argument(f"--{flag}")
parser.add_argument("--auth-default-role")
flags = parser.parse_args()

# Like the real one, it shares 25 connections to Elasticsearch among all clients, and keeps them open.
upstream_tls = ssl.create_default_context(cafile=flags.upstream_ca)
connections: queue.LifoQueue[http.client.HTTPSConnection] = queue.LifoQueue()
for _ in range(25):
    connections.put(http.client.HTTPSConnection("localhost", 9200, context=upstream_tls))


class Refused(Exception):
    def __init__(self, code: int, message: str, error: object = None) -> None:
        self.code, self.body = code, json.dumps({"code": code, "message": message, "error": error or {}}).encode()


def ask_kubernetes(token: str, method: str, path: str, body: object = None) -> Any:
    address = os.environ["KUBERNETES_SERVICE_HOST"], int(os.environ["KUBERNETES_SERVICE_PORT"])
    api = http.client.HTTPSConnection(*address, context=ssl.create_default_context(cafile=ACCOUNT / "ca.crt"))
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    api.request(method, path, json.dumps(body) if body else None, headers)
    response = api.getresponse()
    if response.status >= 300:
        raise Refused(500, "Internal Error", response.read().decode())
    return json.load(response)


def user_of(token: str) -> str:
    review = {"spec": {"token": token}}
    own = (ACCOUNT / "token").read_text()
    status = ask_kubernetes(own, "POST", "/apis/authentication.k8s.io/v1/tokenreviews", review)["status"]
    if not status.get("authenticated"):
        raise Refused(401, status.get("error", ""))
    ask_kubernetes(token, "GET", "/apis/project.openshift.io/v1/projects")
    return str(status["user"]["username"])


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def user(self) -> str:
        scheme, _, token = self.headers.get("Authorization", "").partition(" ")
        if scheme == "Bearer":
            return user_of(token)
        if certificate := self.connection.getpeercert():
            return ",".join(f"{SHORT_NAMES[key]}={value}" for ((key, value),) in reversed(certificate["subject"]))
        raise Refused(500, "Internal Error")

    def forward(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {key: value for key, value in self.headers.items() if key.lower() not in NOT_PASSED}
        upstream = connections.get()
        try:
            headers |= {"X-Forwarded-User": self.user(), "X-Forwarded-For": f"localhost, {self.client_address[0]}"}
            upstream.request(self.command, self.path, body, headers)
            response = upstream.getresponse()
            status, answer = response.status, response.read()
        except Refused as refusal:
            status, answer = refusal.code, refusal.body
        except (OSError, http.client.HTTPException) as error:
            print(f"proxy error: {error!r}", flush=True)
            upstream.close()
            status, answer = 502, b""
        finally:
            connections.put(upstream)
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = forward


def listen(address: str, certificate: str, key: str, clients: str | None) -> None:
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    if clients:
        tls.load_verify_locations(clients)
        tls.verify_mode = ssl.CERT_OPTIONAL
    server = ThreadingHTTPServer(("", int(address.lstrip(":"))), Handler)
    server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    server.socket.listen(256)
    threading.Thread(target=server.serve_forever, daemon=True).start()


signal.signal(signal.SIGTERM, lambda *_: os._exit(2))
listen(flags.listening_address, flags.tls_cert, flags.tls_key, flags.tls_client_ca)
listen(flags.metrics_listening_address, flags.metrics_tls_cert, flags.metrics_tls_key, None)
signal.pause()
