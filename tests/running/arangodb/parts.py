"""Installs and upgrades ArangoDB's starter, with stand-ins for the server and the operator's program."""

import copy
import json
import re
import textwrap

import yaml

from arangodb import procedures
from arangodb.client import Client
from arangodb.common import (
    MEMBER,
    PATIENCE,
    SHORT_WAITS,
    annotate,
    data_of,
    expect_no_crash,
    expect_refusal,
    members,
    remove,
    roles_in_order,
    small,
    starter,
)
from arangodb.images import images
from bed.checks import expect, until
from bed.cluster import Cluster, Json
from bed.programs import ROOT, run
from bed.scenario import Scenario


def install_and_upgrade(cluster: Cluster) -> None:
    """The starter comes up. It takes a new image with `autoUpgrade` and a licence, and then a DB-Server leaves."""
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

    graph["spec"]["dbservers"]["count"] = 2
    with client.writing():
        cluster.apply([graph, licence], PATIENCE)
    client.expect_no_loss()
    expect("PRMR-00000002" not in client.await_good(8)["Health"], "the agency has forgotten that DB-Server")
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
    forced = cluster.apply([graph], "--allow=arangodb-needs-upgrade", "--skip=password", "--timeout=1s", check=False)
    expect(forced.returncode == 1, "forced, the change does not come up", forced.stderr)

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

    procedures.install_in_waves(cluster, graph)
    client = Client(cluster)
    client.await_good(6, "3.12.4")
    expect(client.request("/_api/version", "")[0] == 401, "root cannot log in without the minted password")
    expect_no_crash(cluster)
    remove(cluster)


def script_for_a_failed_agent(cluster: Cluster, graph: Json) -> str:
    """Gives what `diff` prints for the change that a person would try: another ID for that agent."""
    changed = copy.deepcopy(graph)
    annotate(changed, "member-ids", "AGNT-00000000,AGNT-new,AGNT-00000002")
    new = cluster.save([changed]).rename(cluster.work / "changed.yaml")
    report = cluster.offprint("diff", cluster.save([graph]), new, f"--namespace={cluster.namespace}", "--format=json")
    (script,) = (it["script"] for it in json.loads(report.stdout)["clusters"][0]["dangers"] if it.get("script"))
    return str(script)


def members_come_and_go(cluster: Cluster) -> None:
    """An agent gets an empty disk, a member's pod is doubled, and a Deployment is deleted by hand."""
    cluster = cluster.new_namespace("members")
    graph = small(cluster, agents=3)
    graph["spec"]["dbservers"]["count"] = 3
    cluster.apply([graph], PATIENCE)
    client = Client(cluster)
    before = data_of(client.await_good(7))

    script = ["env", f"KUBECONFIG={cluster.kubeconfig}", "bash", "-c", script_for_a_failed_agent(cluster, graph)]
    refusal = run(*script, check=False).stderr
    expect("Up: 3. Down: none" in refusal, "the script that `diff` prints leaves healthy agents alone", refusal)
    selector = f"{MEMBER}=AGNT-00000001"
    cluster.exec(cluster.all("pods", selector)[0]["metadata"]["name"], "server", "sh", "-c", "echo other >/data/UUID")
    cluster.kubectl("delete", "pods", f"--selector={selector}")
    agent = "graph-agent-00000001"
    until("an agent is down", lambda: "availableReplicas" not in cluster.get("deploy", agent)["status"])
    run(*script)
    run(*script)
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

    (example,) = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/systems/arangodb.md").read_text(), re.DOTALL)
    graph["metadata"] = yaml.safe_load(textwrap.dedent(example))["metadata"]
    holds = yaml.safe_load(graph["metadata"]["annotations"]["offprint.dev/patches"])
    annotate(graph, "patches", json.dumps([*holds, SHORT_WAITS]))
    cluster.apply([graph], PATIENCE)
    order = roles_in_order(cluster)
    expect(order == ["agent", "coordinator", "dbserver"], "the coordinator went before the DB-Servers", order)

    graph["spec"]["dbservers"]["count"] = 4
    annotate(graph, "member-ids", "PRMR-00000000,PRMR-00000001,PRMR-b0,PRMR-b1")
    cluster.apply([graph], PATIENCE)
    old = sorted(key for key, it in client.await_good(6)["Health"].items() if it["Version"] == "3.12.3")
    expect(old == ["PRMR-00000000", "PRMR-00000001"], "only the old DB-Servers still run 3.12.3", old)

    staying = {it["metadata"]["uid"] for it in members(cluster) if it["metadata"]["labels"][MEMBER] not in old}
    graph = small(cluster, "3.12.4")
    annotate(graph, "member-ids", "PRMR-b0,PRMR-b1")
    cluster.apply([graph], PATIENCE)
    client.await_good(4, "3.12.4")
    expect(staying <= {it["metadata"]["uid"] for it in members(cluster)}, "taking the annotations out restarts nothing")
    remove(cluster)


SCENARIO = Scenario(
    images=images,
    short=[install_and_upgrade, old_data],
    full=[
        wave_by_wave,
        members_come_and_go,
        from_3_12_3,
        procedures.scale_in_and_out,
        procedures.drain_that_cannot_finish,
        procedures.gate_holds_a_restart,
        procedures.new_password,
    ],
)
