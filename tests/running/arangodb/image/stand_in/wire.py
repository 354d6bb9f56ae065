"""HTTP between the members: JSON, over TLS if the endpoint says so, with a token that the JWT secret signs."""

import base64
import hmac
import http.client
import json
import socket
import ssl
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

Answer = tuple[int, Any]

TRUSTING = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
TRUSTING.check_hostname, TRUSTING.verify_mode = False, ssl.CERT_NONE


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: str
    authorization: str
    body: Any


def encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def signature(secret: bytes, text: str) -> str:
    return encoded(hmac.digest(secret, text.encode(), "sha256"))


def token(secret: bytes) -> str:
    parts = [{"alg": "HS256", "typ": "JWT"}, {"iss": "arangodb", "server_id": "stand-in"}]
    text = ".".join(encoded(json.dumps(part).encode()) for part in parts)
    return f"{text}.{signature(secret, text)}"


def is_superuser(secret: bytes, authorization: str) -> bool:
    scheme, _, given = authorization.partition(" ")
    text, _, signed = given.rpartition(".")
    if scheme.lower() != "bearer" or signed != signature(secret, text):
        return False
    claims = json.loads(base64.urlsafe_b64decode(text.split(".")[1] + "=="))
    return claims.get("iss") == "arangodb" and "server_id" in claims


def call(endpoint: str, secret: bytes, method: str, path: str, body: object = None, seconds: float = 10) -> Answer:
    """Gives status 0 if nothing answers. Like the real programs, it does not check the server's certificate."""
    url = urlsplit(endpoint)
    connection = http.client.HTTPConnection(url.netloc, timeout=seconds)
    if url.scheme == "ssl":
        connection = http.client.HTTPSConnection(url.netloc, timeout=seconds, context=TRUSTING)
    try:
        headers = {"Authorization": f"bearer {token(secret)}"} if secret else {}
        connection.request(method, path, json.dumps(body), headers)
        response = connection.getresponse()
        return response.status, json.load(response)
    except (OSError, http.client.HTTPException, ValueError) as error:
        return 0, str(error)
    finally:
        connection.close()


def listen(endpoint: str, keyfile: str, answer: Callable[[Request], Answer]) -> None:
    """Serves in the background."""
    url = urlsplit(endpoint)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            path, _, query = self.path.partition("?")
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
            status, reply = answer(Request(self.command, path, query, self.headers.get("Authorization", ""), body))
            if status >= 400:
                reply = {"error": True, "code": status, "errorMessage": reply}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        do_POST = do_PUT = do_PATCH = do_GET

        def log_message(self, format: str, *args: object) -> None:
            """Probes would fill the log."""

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if url.netloc.startswith("[") else socket.AF_INET
        request_queue_size = 64

    server = Server((url.hostname or "", url.port or 8529), Handler)
    if url.scheme == "ssl":
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(keyfile)
        server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    threading.Thread(target=server.serve_forever, daemon=True).start()
