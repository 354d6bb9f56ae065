"""Calls a deployment as an application would: through its Service, trusting only its CA."""

import base64
import http.client
import json
import ssl
from typing import Any

from bed.checks import Failed, until
from bed.cluster import Cluster, Json


def secret(cluster: Cluster, name: str, key: str) -> str:
    return base64.b64decode(cluster.get("secret", name)["data"][key]).decode()


class Client:
    def __init__(self, cluster: Cluster) -> None:
        self.host = f"graph.{cluster.namespace}.svc"
        self.context = ssl.create_default_context(cadata=secret(cluster, "graph-ca", "ca.crt"))
        self.password = secret(cluster, "graph-root-password", "password")

    def request(self, path: str, password: str) -> tuple[int, Any]:
        connection = http.client.HTTPSConnection(self.host, 8529, timeout=30, context=self.context)
        login = base64.b64encode(f"root:{password}".encode()).decode()
        connection.request("GET", path, headers={"Authorization": f"Basic {login}"})
        response = connection.getresponse()
        return response.status, json.load(response)

    def get(self, path: str) -> Json:
        status, reply = self.request(path, self.password)
        if status != 200:
            raise Failed(f"GET {path} gave {status}: {reply}")
        return dict(reply)

    def await_good(self, count: int, version: str | None = None) -> Json:
        """Gives the cluster's health, once `count` members answer at the addresses that the agency has."""

        def health() -> Json:
            found = self.get("/_admin/cluster/health")
            good = [member for member in found["Health"].values() if member["Status"] == "GOOD"]
            if len(good) != count or any(version not in (None, member["Version"]) for member in good):
                raise Failed(str(found))
            return found

        return until(f"{count} members are GOOD" + (f" on {version}" if version else ""), health)
