"""Installs and upgrades ArangoDB's starter, with stand-ins for the server and the operator's program."""

import json
import re
import textwrap
from itertools import groupby

import yaml

from arangodb.client import Client
from arangodb.images import images
from bed.checks import expect, until
from bed.cluster import Cluster, Json, find
from bed.programs import ROOT
from bed.scenario import Scenario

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


def install_and_upgrade(cluster: Cluster) -> None:
    """The starter comes up. Then it takes a new image with `autoUpgrade`, and a licence."""
    graph = starter(cluster)
    cluster.apply([graph], PATIENCE)
    client = Client(cluster)
    before = client.await_good(9, "3.12.4")
    expect(client.request("/_api/version", "")[0] == 401, "root cannot log in without the minted password")
    expect_no_crash(cluster)

    # It ends sooner than the one that a new server has, so it must be forced.
    licence = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "licence"}}
    licence |= {"stringData": {"license-v2": json.dumps({"expires": 3_000_000_000, "holder": "a long name " * 10})}}
    graph["spec"] |= {"image": "arangodb/arangodb:3.12.5", "upgrade": {"autoUpgrade": True}}
    graph["spec"]["license"] = {"secretName": "licence"}
    annotate(graph, "patches", json.dumps([SHORT_WAITS]))
    cluster.apply([graph, licence], "--allow=arangodb-edition", PATIENCE)

    after = client.await_good(9, "3.12.5")
    order = roles_in_order(cluster)
    expect(order == ["agent", "dbserver", "coordinator"], "agents went first, and coordinators last", order)
    expect(data_of(after) == data_of(before), "each member has the data that it had", after)
    expect(len(after["Resigned"]) == 3, "each DB-Server handed over its shards on SIGTERM", after)
    expect(after["ClusterUpgradeVersion"] == [3, 12, 5], "a coordinator upgraded the cluster", after)
    expect(client.get("/_admin/license")["features"]["expires"] == 3_000_000_000, "the Job installed the licence")
    expect_no_crash(cluster)
    remove(cluster)


def old_data(cluster: Cluster) -> None:
    """Data of an older minor version stops a single server, until `autoUpgrade` is set."""
    cluster = cluster.new_namespace("old-data")
    graph = starter(cluster)
    graph["spec"] = {key: graph["spec"][key] for key in ("bootstrap", "externalAccess")}
    graph["spec"] |= {"mode": "Single", "image": "arangodb/arangodb:3.11.14"}
    cluster.apply([graph], PATIENCE)
    client = Client(cluster)
    before = until("the server answers", lambda: client.get("/_api/version"))

    graph["spec"]["image"] = "arangodb/arangodb:3.12.4"
    expect_refusal(cluster, graph, "arangodb-needs-upgrade")
    run = cluster.apply([graph], "--allow=arangodb-needs-upgrade", "--timeout=1s", check=False)
    expect(run.returncode == 1, "forced, the change does not come up", run.stderr)

    def has_refused() -> bool:
        statuses = (status for pod in members(cluster) for status in pod["status"].get("initContainerStatuses", []))
        ends = (it[key].get("terminated", {}) for it in statuses for key in ("state", "lastState"))
        return any(end.get("exitCode") == 11 for end in ends)

    until("`version-check` exits with 11", has_refused)
    graph["spec"]["upgrade"] = {"autoUpgrade": True}
    cluster.apply([graph], PATIENCE)
    after = until("the server answers", lambda: client.get("/_api/version"))
    expect(after == before | {"version": "3.12.4"}, "it runs 3.12.4 on the same data", after)
    remove(cluster)


def wave_by_wave(cluster: Cluster) -> None:
    """As under Argo CD and Flux, each member is Ready before the next exists. None runs as root."""
    cluster = cluster.new_namespace("waves")
    graph = small(cluster, agents=3)
    graph["spec"]["upgrade"] = {"autoUpgrade": True}
    for group in ("agents", "dbservers", "coordinators"):
        graph["spec"][group]["securityContext"] = {"runAsUser": 1000, "runAsNonRoot": True, "fsGroup": 3000}

    def printed(command: str) -> list[Json]:
        text = cluster.offprint(command, cluster.save([graph]), f"--namespace={cluster.namespace}").stdout
        return [document for document in yaml.safe_load_all(text) if document]

    def wave(document: Json) -> int:
        return int(document["metadata"].get("annotations", {}).get("argocd.argoproj.io/sync-wave", 0))

    for _, of_wave in groupby(sorted(printed("secrets") + printed("render"), key=wave), wave):
        documents = list(of_wave)
        cluster.create(documents)
        for name in (it["metadata"]["name"] for it in documents if it["kind"] == "Deployment"):
            cluster.kubectl("rollout", "status", f"deployment/{name}", PATIENCE)
    client = Client(cluster)
    client.await_good(6, "3.12.4")
    expect(client.request("/_api/version", "")[0] == 401, "root cannot log in without the minted password")
    expect_no_crash(cluster)
    remove(cluster)


def members_come_and_go(cluster: Cluster) -> None:
    """An agent gets an empty disk, a member's pod is doubled, and a DB-Server leaves and returns."""
    cluster = cluster.new_namespace("members")
    graph = small(cluster, agents=3)
    graph["spec"]["dbservers"]["count"] = 3
    cluster.apply([graph], PATIENCE)
    client = Client(cluster)
    before = data_of(client.await_good(7))

    cluster.kubectl("delete", "pvc/graph-agent-00000001", "--wait=false")
    cluster.kubectl("delete", "pods", f"--selector={MEMBER}=AGNT-00000001")
    until("the agent's claim is gone", lambda: "agent-00000001" not in cluster.kubectl("get", "pvc"))
    cluster.apply([graph], PATIENCE)
    after = data_of(client.await_good(7))
    renewed = [key for key in before if before[key] != after[key]]
    expect(renewed == ["AGNT-00000001"], "the agent is back under its ID, and only it has a new disk", renewed)

    # The ReplicaSet no longer counts this pod, and starts another, as it does for one that is still stopping.
    selector = f"{MEMBER}=PRMR-00000000"
    old = cluster.all("pods", selector)[0]["metadata"]["name"]
    cluster.kubectl("label", "pod", old, "pod-template-hash-")
    (new,) = until(
        "a second pod exists", lambda: {it["metadata"]["name"] for it in cluster.all("pods", selector)} - {old}
    )
    until("it waits", lambda: cluster.kubectl("logs", new, "--container=wait-alone").count("another pod") >= 2)
    cluster.kubectl("delete", "pod", old)
    cluster.kubectl("wait", f"pod/{new}", "--for=condition=Ready", PATIENCE)
    expect_no_crash(cluster)

    cluster.kubectl("delete", "deployment/graph-dbserver-00000002", "--cascade=foreground")
    cluster.apply([graph], PATIENCE)
    expect(data_of(client.await_good(7)) == after, "a Deployment that was deleted by hand returns, with no danger")

    graph["spec"]["dbservers"]["count"] = 2
    cluster.apply([graph], "--allow=arangodb-drain-first", PATIENCE)
    client.await_good(6)
    graph["spec"]["dbservers"]["count"] = 3
    expect_refusal(cluster, graph, "arangodb-reused-id")
    cluster.apply([graph], "--allow=arangodb-reused-id", PATIENCE)
    client.await_good(7)
    remove(cluster)


def from_3_12_3(cluster: Cluster) -> None:
    """The manual's way from 3.12.3 to 3.12.4 puts coordinators first, and no old DB-Server runs the new image."""
    cluster = cluster.new_namespace("early")
    graph = small(cluster, "3.12.3")
    cluster.apply([graph], PATIENCE)
    client = Client(cluster)
    client.await_good(4, "3.12.3")
    graph["spec"]["image"] = "arangodb/arangodb:3.12.4"
    expect_refusal(cluster, graph, "arangodb-index-order", "arangodb-upgrade-order")

    (example,) = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/arangodb-upgrades.md").read_text(), re.DOTALL)
    graph["metadata"] = yaml.safe_load(textwrap.dedent(example))["metadata"]
    holds = yaml.safe_load(graph["metadata"]["annotations"]["offprint.dev/patches"])
    annotate(graph, "patches", json.dumps([*holds, SHORT_WAITS]))
    cluster.apply([graph], PATIENCE)
    order = roles_in_order(cluster)
    expect(order == ["agent", "coordinator", "dbserver"], "the coordinator went before the DB-Servers", order)

    graph["spec"]["dbservers"]["count"] = 4
    annotate(graph, "member-ids", "PRMR-00000000,PRMR-00000001,PRMR-b0,PRMR-b1")
    cluster.apply([graph], "--allow=arangodb-reused-id", PATIENCE)
    old = sorted(key for key, it in client.await_good(6)["Health"].items() if it["Version"] == "3.12.3")
    expect(old == ["PRMR-00000000", "PRMR-00000001"], "only the old DB-Servers still run 3.12.3", old)

    staying = {it["metadata"]["uid"] for it in members(cluster) if it["metadata"]["labels"][MEMBER] not in old}
    graph = small(cluster, "3.12.4")
    annotate(graph, "member-ids", "PRMR-b0,PRMR-b1")
    cluster.apply([graph], "--allow=arangodb-drain-first", PATIENCE)
    client.await_good(4, "3.12.4")
    expect(staying <= {it["metadata"]["uid"] for it in members(cluster)}, "taking the annotations out restarts nothing")
    remove(cluster)


SCENARIO = Scenario(
    images=images, short=[install_and_upgrade, old_data], full=[wave_by_wave, members_come_and_go, from_3_12_3]
)
