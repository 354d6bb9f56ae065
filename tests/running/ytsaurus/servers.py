"""Asks the stand-in servers how they are."""

import json
import urllib.request
from typing import Any

from bed.checks import expect, until
from bed.cluster import Cluster, Json, find

SERVERS = "statefulset.kubernetes.io/pod-name"
ARCHIVE = "//sys/operations_archive"
STARTER_ONLINE = {
    "controller-agent": 1,
    "data node": 3,
    "discovery": 1,
    "exec node": 2,
    "http-proxy": 2,
    "proxy": 1,
    "scheduler": 1,
    "tablet node": 1,
}


def starter(cluster: Cluster) -> Json:
    return find(cluster.starter("ytsaurus"), "Ytsaurus")


def yt(cluster: Cluster, *arguments: str) -> str:
    """Runs the client in a master's pod, as the docs do."""
    return cluster.exec("ms-0", "ytserver", "yt", *arguments)


def get(cluster: Cluster, path: str) -> Any:
    return json.loads(yt(cluster, "get", "--format=json", path))


def fetch(url: str, body: Json | None = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    return json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, data, timeout=30))


def uids(cluster: Cluster, selector: str = SERVERS) -> dict[str, str]:
    return {pod["metadata"]["name"]: pod["metadata"]["uid"] for pod in cluster.all("pods", selector)}


def orchids(cluster: Cluster, key: str, selector: str = SERVERS) -> dict[str, Any]:
    """Gives what each server says of itself."""
    found = {}
    for pod in cluster.all("pods", selector):
        port = next(it["containerPort"] for it in pod["spec"]["containers"][0]["ports"] if it["name"] == "metrics")
        found[pod["metadata"]["name"]] = fetch(f"http://{pod['status'].get('podIP')}:{port}/orchid/service")[key]
    return found


def all_say(cluster: Cluster, key: str, value: object, selector: str = SERVERS) -> bool:
    seen = orchids(cluster, key, selector)
    return bool(seen) and all(it == value for it in seen.values())


def expect_online(cluster: Cluster) -> None:
    wanted = sorted(role for role, count in STARTER_ONLINE.items() for _ in range(count))
    until("every server has reached the masters", lambda: get(cluster, "//sys/@stand_in_online") == wanted)


def expect_archive(cluster: Cluster, version: str) -> None:
    archive = get(cluster, ARCHIVE)
    state = (archive["@version"], archive["ordered_by_id"]["@tablet_state"])
    expect(state == (version, "mounted"), f"version {version} has set up the archive through a proxy", archive)
