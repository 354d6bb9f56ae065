"""The starter, and a look at its nodes from inside their pods."""

import json
from typing import Any

from bed.checks import until
from bed.cluster import Cluster, Json, find

PLAIN_KUBERNETES = "--api-versions=v1"


def starter(cluster: Cluster) -> Json:
    """What `init` prints, with less CPU and memory."""
    resource = find(cluster.starter("elasticsearch"), "Elasticsearch")
    resource["spec"]["nodeSpec"]["resources"] = {"requests": {"cpu": "100m"}, "limits": {"memory": "768Mi"}}
    return resource


def pods(cluster: Cluster) -> list[Json]:
    """Those of the nodes, in the order of their names."""
    return cluster.all("pods", "component=elasticsearch")


def names(cluster: Cluster) -> list[str]:
    return [pod["metadata"]["name"] for pod in pods(cluster)]


def is_ready(pod: Json) -> bool:
    return any(it["type"] == "Ready" and it["status"] == "True" for it in pod["status"].get("conditions", []))


def admin(cluster: Cluster, method: str, path: str, body: object = None, *, pod: str = "") -> Any:
    """Calls as the manual says: with `es_util`, in a node's container."""
    data = [] if body is None else ["--data", json.dumps(body)]
    command = ["es_util", f"--query={path}", "--fail-with-body", "--request", method, *data]
    return json.loads(cluster.exec(pod or names(cluster)[0], "elasticsearch", *command))


def await_green(cluster: Cluster, nodes: int) -> None:
    def is_green() -> bool:
        health = admin(cluster, "GET", "_cluster/health")
        return (health["status"], health["number_of_nodes"]) == ("green", nodes)

    until(f"the cluster is green, with {nodes} nodes", is_green)


def remove_workloads(cluster: Cluster) -> None:
    """Frees the machine's cores at once. The claims and Secrets stay."""
    for kinds in ("deployments,statefulsets,cronjobs", "replicasets,jobs"):
        cluster.kubectl("delete", kinds, "--all", "--cascade=orphan")
    cluster.kubectl("delete", "pods", "--all", "--grace-period=1")
