"""Removes and restarts nodes while a client writes."""

import contextlib
import copy
import json
import threading
import uuid
from collections.abc import Iterator

from bed.checks import expect, until
from bed.cluster import Cluster, Json
from ytsaurus.servers import fetch, get, starter, uids, yt

DATA_NODES = "app.kubernetes.io/name=yt-data-node"


def url(pod: Json, method: str) -> str:
    port = next(it["containerPort"] for it in pod["spec"]["containers"][0]["ports"] if it["name"] == "rpc")
    return f"http://{pod['status']['podIP']}:{port}/{method}"


@contextlib.contextmanager
def writing(cluster: Cluster) -> Iterator[set[str]]:
    """Writes chunks of one and of three replicas in turn, and gives those that were acknowledged."""
    master, done = url(cluster.get("pod", "ms-0"), "write_chunk"), threading.Event()
    acknowledged: set[str] = set()

    def write() -> None:
        while not done.wait(0.3):
            with contextlib.suppress(OSError):
                chunk = uuid.uuid4().hex
                fetch(master, {"chunk": chunk, "factor": 3 if len(acknowledged) % 2 else 1})
                acknowledged.add(chunk)

    writer = threading.Thread(target=write)
    writer.start()
    try:
        yield acknowledged
    finally:
        done.set()
        writer.join()


def chunks(pod: Json) -> set[str]:
    return set(fetch(url(pod, "chunks"), {}))


def missing(cluster: Cluster, acknowledged: set[str]) -> int:
    pods = [pod for pod in cluster.all("pods", DATA_NODES) if "deletionTimestamp" not in pod["metadata"]]
    return len(acknowledged.difference(*map(chunks, pods)))


def expect_all_kept(cluster: Cluster, acknowledged: set[str]) -> None:
    lost = missing(cluster, acknowledged)
    expect(acknowledged and not lost, f"each of {len(acknowledged)} acknowledged chunks is on a running node", lost)


def wait_for_chunks(cluster: Cluster, pod: str) -> None:
    before = chunks(cluster.get("pod", pod))
    until(f"{pod} takes new chunks", lambda: len(chunks(cluster.get("pod", pod)) - before) >= 20)


def registered(cluster: Cluster) -> dict[str, Json]:
    return {address.split(".")[0]: node for address, node in get(cluster, "//sys/cluster_nodes").items()}


def comments(cluster: Cluster, pod: str) -> list[str]:
    return [request["comment"] for request in registered(cluster)[pod]["@maintenance_requests"].values()]


def with_data_nodes(cluster: Cluster, count: int) -> Json:
    resource = starter(cluster)
    resource["spec"]["dataNodes"][0]["instanceCount"] = count
    return resource


def impatient(resource: Json, procedure: str) -> Json:
    container = {"name": procedure, "env": [{"name": "PATIENCE_SECONDS", "value": "15"}]}
    patch = {"spec": {"template": {"spec": {"containers": [container]}}}}
    patches = [{"target": f"Job/main-{procedure}", "patch": patch}]
    resource["metadata"]["annotations"] = {"offprint.dev/patches": json.dumps(patches)}
    return resource


def expect_refused(cluster: Cluster, resource: Json, reason: str) -> None:
    before = uids(cluster)
    refusal = cluster.apply([resource], check=False)
    expect(refusal.returncode and reason in refusal.stdout + refusal.stderr, f"`apply` stops with: {reason}", refusal)
    expect(uids(cluster) == before, "no pod has gone")


def scale_in(cluster: Cluster) -> None:
    """A data node and an exec node go and lose nothing. With the drain skipped, chunks are lost."""
    cluster.apply([with_data_nodes(cluster, 4)])
    with writing(cluster) as acknowledged:
        wait_for_chunks(cluster, "dnd-3")
        fetch(url(cluster.get("pod", "end-1"), "start_job"), {"name": "long", "seconds": 50})
        smaller = starter(cluster)
        smaller["spec"]["execNodes"][0]["instanceCount"] = 1
        cluster.apply([smaller])
    expect_all_kept(cluster, acknowledged)
    expect(get(cluster, "//sys/@stand_in_job_long") == "completed", "the job on end-1 has finished")
    expect(not {"dnd-3", "end-1"} & {*registered(cluster), *uids(cluster)}, "both are gone, and deregistered")

    cluster.apply([with_data_nodes(cluster, 4)])
    with writing(cluster) as acknowledged:
        wait_for_chunks(cluster, "dnd-3")
        unguarded = starter(cluster)
        unguarded["metadata"]["annotations"] = {"offprint.dev/skip": "drain,deregister"}
        expect_refused(cluster, unguarded, "ytsaurus-data-removed")
        cluster.apply([unguarded], "--allow=ytsaurus-data-removed")
    lost = missing(cluster, acknowledged)
    expect(lost, f"with no drain, {lost} of {len(acknowledged)} acknowledged chunks are on no running node")
    cluster.apply([with_data_nodes(cluster, 4)])
    expect_all_kept(cluster, acknowledged)
    cluster.apply([starter(cluster)])


def removed_group(cluster: Cluster) -> None:
    """A group that leaves the spec is drained, and a remote group in the same namespace is not."""
    larger = starter(cluster)
    spec = larger["spec"]
    group = copy.deepcopy(spec["dataNodes"][0]) | {"instanceCount": 1}
    spec["dataNodes"].append(group | {"name": "old"})
    masters = [f"ms-{ordinal}.masters.default.svc.cluster.local" for ordinal in range(3)]
    joining = {"name": "far", "coreImage": spec["coreImage"], "remoteClusterSpec": {"name": "main"}}
    remote = [
        larger | {"kind": "RemoteYtsaurus", "spec": {"primaryMaster": {"cellTag": 1, "hostAddresses": masters}}},
        larger | {"kind": "RemoteDataNodes", "metadata": {"name": "far"}, "spec": copy.deepcopy(group) | joining},
    ]
    cluster.apply([larger, *remote])
    with writing(cluster) as acknowledged:
        wait_for_chunks(cluster, "dnd-old-0")
        cluster.apply([starter(cluster), *remote])
    expect_all_kept(cluster, acknowledged)
    expect("dnd-old-0" not in {*registered(cluster), *uids(cluster)}, "the group is gone, and deregistered")
    expect(comments(cluster, "dnd-far-0") == [], "the remote node has no flag")

    address = "dnd-far-0.data-nodes-far.default.svc.cluster.local:9012"
    yt(cluster, "add-maintenance", "-c", "cluster_node", "-a", address, "-t", "decommission", "--comment", "by hand")
    until("a person has emptied the remote node", lambda: not chunks(cluster.get("pod", "dnd-far-0")), 200)
    cluster.apply([starter(cluster)], "--allow=ytsaurus-data-removed")


def stalled_drain(cluster: Cluster) -> None:
    """A chunk of four replicas keeps the fourth node. The revert takes back our flag, and not a person's."""
    cluster.apply([with_data_nodes(cluster, 4)])
    until("dnd-3 is online", lambda: registered(cluster).get("dnd-3", {}).get("@state") == "online")
    master = url(cluster.get("pod", "ms-0"), "write_chunk")
    fetch(master, {"chunk": "wide", "factor": 4})
    address = "dnd-3.data-nodes.default.svc.cluster.local:9012"
    yt(
        cluster,
        "add-maintenance",
        "-c",
        "cluster_node",
        "-a",
        address,
        "-t",
        "disable_tablet_cells",
        "--comment",
        "mine",
    )
    expect_refused(cluster, impatient(starter(cluster), "drain"), "Nothing has moved for 15 s")
    expect(comments(cluster, "dnd-3") == ["mine", "offprint drain"], "the node is still being drained")
    cluster.apply([with_data_nodes(cluster, 4)])
    expect(comments(cluster, "dnd-3") == ["mine"], "only the person's flag is left")
    fetch(master, {"chunk": "wide", "factor": 3})
    cluster.apply([starter(cluster)])


def gate(cluster: Cluster) -> None:
    """No data node restarts while another is cut off from the masters."""
    cluster.apply([starter(cluster)])
    cluster.exec("dnd-0", "ytserver", "touch", "/tmp/cut-off")
    changed = starter(cluster)
    changed["spec"]["dataNodes"][0]["tags"] = ["gated"]
    expect_refused(cluster, impatient(copy.deepcopy(changed), "gate"), "No data node may restart now")
    cluster.exec("dnd-0", "ytserver", "rm", "/tmp/cut-off")
    before = uids(cluster, DATA_NODES)
    with writing(cluster) as acknowledged:
        cluster.apply([changed])
    expect(not set(before.values()) & set(uids(cluster, DATA_NODES).values()), "once it is back, they all restart")
    expect_all_kept(cluster, acknowledged)
