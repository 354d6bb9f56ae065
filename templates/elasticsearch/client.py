"""Calls to Elasticsearch that give a checked answer or raise. Needs only Python 3.6."""

import http.client
import json
import os
import socket
import ssl
import urllib.parse
from typing import Any, Dict, List, Optional

KEYS = os.environ.get("ES_KEYS", "/etc/indexmanagement/keys")
TOKEN = os.environ.get("ES_TOKEN_FILE", "/var/run/secrets/kubernetes.io/serviceaccount/token")


class Failure(Exception):
    """There is no answer to act on. `kind` is Elasticsearch's name for the error, if it gave one."""

    def __init__(self, message: str, kind: str = "") -> None:
        super().__init__(message)
        self.kind = kind


class Client:
    """Goes through the proxy with the pod's token, or, given ES_DIRECT, straight to a node as the admin.

    The proxy cannot pass the admin's certificate on, and takes no token off OpenShift. No redirect is followed.
    """

    def __init__(self) -> None:
        self.url = urllib.parse.urlsplit(os.environ["ES_SERVICE"])
        self.nodes = os.environ.get("ES_DIRECT")
        self.address = None if self.nodes else self.url.hostname
        self.headers = {"Content-Type": "application/json"}
        self.tls: Optional[ssl.SSLContext] = None
        if self.url.scheme == "http":
            return  # No credential goes out in the clear.
        self.tls = ssl.create_default_context(cafile=f"{KEYS}/admin-ca")
        if self.nodes:
            self.tls.load_cert_chain(f"{KEYS}/admin-cert", f"{KEYS}/admin-key")
        else:
            with open(TOKEN, encoding="ascii") as token:
                self.headers["Authorization"] = f"Bearer {token.read().strip()}"

    def joined_node(self) -> str:
        """The Service also lists nodes that are not ready: a cluster that is red or full needs these calls most."""
        try:
            addresses = [str(found[4][0]) for found in socket.getaddrinfo(self.nodes, None, type=socket.SOCK_STREAM)]
        except OSError as error:
            raise Failure(f"{self.nodes}: {error!r}") from error
        for address in addresses:
            try:
                self.send(address, "GET", "/_cluster/health?master_timeout=5s", None, seconds=15)
                return address
            except Failure as failure:
                print(f"not using {address}: {failure}", flush=True)
        raise Failure(f"no node of {self.nodes} is in a cluster")

    def call(self, method: str, path: str, body: Any = None, seconds: int = 60) -> Any:
        self.address = self.address or self.joined_node()
        return self.send(self.address, method, path, body, seconds)

    def send(self, address: str, method: str, path: str, body: Any, seconds: int) -> Any:
        connection = http.client.HTTPConnection(self.url.netloc)
        try:
            connection.sock = socket.create_connection((address, self.url.port or 9200), seconds)
            if self.tls:
                # Every node's certificate has the name of the clients' Service.
                connection.sock = self.tls.wrap_socket(connection.sock, server_hostname=self.url.hostname)
            connection.request(method, path, None if body is None else json.dumps(body), self.headers)
            response = connection.getresponse()
            text = response.read().decode(errors="replace")
        except (OSError, http.client.HTTPException) as error:
            raise Failure(f"{method} {path}: {error!r}") from error
        finally:
            connection.close()
        said = f"{method} {path}: {response.status} {text[:500]}"
        try:
            answer = json.loads(text)
        except ValueError as error:
            raise Failure(f"{said} (not JSON)") from error
        problem = answer.get("error") if isinstance(answer, dict) else None
        # An index may be named `error`, but then it has no `type`.
        kind = problem.get("type", "") if isinstance(problem, dict) else problem
        if response.status != 200 or kind:
            raise Failure(said, str(kind))
        return answer

    def get(self, path: str) -> Dict[str, Any]:
        return as_map(self.call("GET", path))

    def rows(self, path: str) -> List[Dict[str, Any]]:
        answer = self.call("GET", path)
        if not isinstance(answer, list):
            raise Failure(f"GET {path}: expected a list, not {answer!r:.200}")
        return [as_map(row) for row in answer]

    def change(self, method: str, path: str, body: Any = None) -> None:
        if as_map(self.call(method, path, body)).get("acknowledged") is not True:
            raise Failure(f"{method} {path}: not acknowledged")

    def aliases(self) -> Dict[str, Dict[str, Optional[bool]]]:
        """For each alias, its indices, each with its `is_write_index` if that is set."""
        found: Dict[str, Dict[str, Optional[bool]]] = {}
        for index, entry in self.get("/_alias?expand_wildcards=open,closed").items():
            for alias, options in as_map(field(entry, "aliases")).items():
                flag = as_map(options).get("is_write_index")
                if flag is not None and not isinstance(flag, bool):
                    raise Failure(f"is_write_index of {index} is {flag!r:.200}")
                found.setdefault(alias, {})[index] = flag
        return found


def as_map(value: Any) -> Dict[str, Any]:
    if not isinstance(value, dict):
        raise Failure(f"expected a map, not {value!r:.200}")
    return value


def field(value: Any, *keys: str) -> Any:
    for key in keys:
        if key not in as_map(value):
            raise Failure(f"expected {key} in {value!r:.200}")
        value = value[key]
    return value


def number(value: Any) -> int:
    """A whole number from 0, which Elasticsearch often writes as text."""
    if not str(value) or str(value).strip("0123456789"):
        raise Failure(f"expected a number, not {value!r:.200}")
    return int(value)


def named(name: str) -> str:
    """The path of one index, alias or template. Never one that Elasticsearch would read as several."""
    if name in ("", ".", "..") or name[0] in "_-+<" or "*" in name or "," in name:
        raise Failure(f"{name!r:.200} is not the name of one thing")
    return "/" + urllib.parse.quote(name, safe="")
