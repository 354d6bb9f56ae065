"""What the parts share: the starter made small, and checks of the members."""

import json
from itertools import groupby

from bed.checks import expect
from bed.cluster import Cluster, Json, find

MEMBER = "deployment.arangodb.com/member"
PATIENCE = "--timeout=3m"
# Saves the half minute that each agent and DB-Server is given to catch up. A stand-in has nothing to catch up on.
SHORT_WAITS = {"target": "Deployment/*", "patch": {"spec": {"minReadySeconds": 1}}}


def starter(cluster: Cluster) -> Json:
    """Gives the starter, with less CPU and memory."""
    graph = find(cluster.starter("arangodb"), "ArangoDeployment")
    for group in ("agents", "dbservers", "coordinators"):
        resources = graph["spec"][group]["resources"]
        resources["requests"] |= {"cpu": "100m", "memory": "128Mi"}
        resources["limits"] |= {"memory": "128Mi"}
    return graph


def annotate(graph: Json, key: str, value: str) -> None:
    graph["metadata"].setdefault("annotations", {})[f"offprint.dev/{key}"] = value


def small(cluster: Cluster, version: str = "3.12.4", agents: int = 1) -> Json:
    """Gives the starter with two DB-Servers, one coordinator and short waits."""
    graph = starter(cluster)
    graph["spec"]["image"] = f"arangodb/arangodb:{version}"
    for group, count in (("agents", agents), ("dbservers", 2), ("coordinators", 1)):
        graph["spec"][group]["count"] = count
    annotate(graph, "patches", json.dumps([SHORT_WAITS]))
    return graph


def expect_refusal(cluster: Cluster, graph: Json, *codes: str) -> None:
    before = {it["metadata"]["name"]: it["metadata"]["generation"] for it in cluster.all("deployments")}
    run = cluster.apply([graph], PATIENCE, check=False)
    is_refused = run.returncode == 1 and "dangerous-change" in run.stderr and all(it in run.stderr for it in codes)
    expect(is_refused, f"`apply` refuses it as {' and '.join(codes)}", run.stderr)
    after = {it["metadata"]["name"]: it["metadata"]["generation"] for it in cluster.all("deployments")}
    expect(before == after, "no member has changed", after)


def members(cluster: Cluster) -> list[Json]:
    """Gives the members' pods, the oldest first."""
    return sorted(cluster.all("pods", MEMBER), key=lambda pod: pod["metadata"]["creationTimestamp"])


def roles_in_order(cluster: Cluster) -> list[str]:
    return [role for role, _ in groupby(pod["metadata"]["labels"]["role"] for pod in members(cluster))]


def expect_no_crash(cluster: Cluster) -> None:
    crashed = [
        (pod["metadata"]["name"], container["name"])
        for pod in members(cluster)
        for container in pod["status"]["initContainerStatuses"] + pod["status"]["containerStatuses"]
        if container["restartCount"]
    ]
    expect(not crashed, "no container has had to restart", crashed)


def data_of(health: Json) -> dict[str, str]:
    members = health["Health"].items()
    return {key: it["Data"] for key, it in members if not key.startswith("CRDN-") and it["Status"] == "GOOD"}


def remove(cluster: Cluster) -> None:
    """Stops the pods, so that they take no CPU from the later parts. DB-Servers need the agency to stop."""
    for selector in ("role!=agent", "role=agent"):
        cluster.kubectl("delete", "deployments", f"--selector={selector}", "--cascade=foreground")
