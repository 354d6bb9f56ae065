"""Installs and changes the starter, and installs a cluster of several cells."""

import copy

import yaml

from bed.checks import expect, until
from bed.cluster import Cluster, Json, find
from bed.scenario import Scenario
from ytsaurus.images import images
from ytsaurus.nodes import gate, removed_group, scale_in, stalled_drain
from ytsaurus.servers import all_say, expect_archive, expect_online, fetch, get, orchids, starter, uids, yt
from ytsaurus.upgrade import upgrade

ROLES = {
    "1": {"roles": ["cypress_node_host", "transaction_coordinator"]},
    "2": {"roles": ["chunk_host"]},
}


def with_two_cells(resource: Json) -> Json:
    """Has only the servers that it takes to mount a table."""
    spec = resource["spec"]
    primary = spec["primaryMasters"]
    spec["secondaryMasters"] = [copy.deepcopy(primary) | {"cellTag": 2, "instanceCount": 1, **ROLES["2"]}]
    primary.update(ROLES["1"])
    for unused in ("ui", "execNodes", "rpcProxies"):
        del spec[unused]
    spec["httpProxies"][0]["instanceCount"] = spec["dataNodes"][0]["instanceCount"] = 1
    return resource


def install(cluster: Cluster) -> None:
    """The starter comes up, and its Jobs make the users, the tablet cells and the archive."""
    cluster.apply([starter(cluster)])
    statuses = [it for pod in cluster.all("pods") for it in pod["status"]["containerStatuses"]]
    expect(not any(it["restartCount"] for it in statuses), "no container had to start twice", statuses)
    expect_online(cluster)
    expect_archive(cluster, "25.2")
    connection = get(cluster, "//sys/@cluster_connection")
    expect(get(cluster, "//sys/clusters/main") == connection, "the Cypress patch has published the connection")
    ui = cluster.get("service", "ytsaurus-ui")["spec"]["clusterIP"]
    until("the UI logs in with its minted token", lambda: fetch(f"http://{ui}/user") == {"login": "robot-ui"})


def change(cluster: Cluster) -> None:
    """A data node that gets a new setting restarts on its claim, and nothing else restarts."""
    resource = starter(cluster)
    cluster.apply([resource])
    before = uids(cluster)
    resource["spec"]["dataNodes"][0]["tags"] = ["changed"]
    cluster.apply([resource])
    restarted = sorted(name for name, uid in uids(cluster).items() if uid != before[name])
    expect(restarted == ["dnd-0", "dnd-1", "dnd-2"], "only the data nodes restarted", restarted)
    config = cluster.exec("dnd-0", "ytserver", "cat", "/config/ytserver-data-node.yson")
    expect('"changed"' in config and 'k8s_pod_name = "dnd-0"' in config, "the new config is filled in", config)
    starts = cluster.exec("dnd-0", "ytserver", "cat", "/yt/node/chunks/starts").split()
    expect(len(starts) == 2, "the chunks' folder outlived the pod", starts)


def expect_roles_came_first(cluster: Cluster) -> None:
    events = get(cluster, "//sys/@stand_in_events")
    order = [
        "set //sys/@config/multicell_manager/cell_descriptors",
        "build_master_snapshots",
        "start",
        "master_exit_read_only",
        "remove //sys/@provision_lock",
        "create tablet_cell",
        "create table",
    ]
    rest = iter(events)
    expect(all(event in rest for event in order), "the masters restarted between the roles and the unlock", events)
    expect(events.count("start") == 2, "they restarted once", events)
    until("every server has cached the cells' roles", lambda: all_say(cluster, "cell_roles", ROLES), 30)
    expect_archive(cluster, "25.2")


def cells(cluster: Cluster) -> None:
    """With two cells, the masters restart with their roles before anything else starts, and never again."""
    cluster = cluster.new_namespace("cells")
    resource = with_two_cells(starter(cluster))
    cluster.apply([resource])
    expect_roles_came_first(cluster)

    # The lock is set again when cells are added.
    yt(cluster, "set", "//sys/@provision_lock", "%true")
    before = uids(cluster), get(cluster, "//sys/@stand_in_events")
    cluster.kubectl("delete", "jobs", "--selector=app.kubernetes.io/name=yt-master")
    cluster.apply([resource])
    after = uids(cluster), get(cluster, "//sys/@stand_in_events")
    expect(after == before, "the masters' Jobs run again, and write and restart nothing", after)
    cluster.kubectl("delete", "namespace", "cells", "--wait=false")


def cells_all_at_once(cluster: Cluster) -> None:
    """Under a plain `kubectl apply`, with a Job that is killed halfway, early servers restart after the masters."""
    cluster = cluster.new_namespace("at-once")
    resource = with_two_cells(starter(cluster))
    resource["spec"].update(masterCaches={"instanceCount": 1}, cypressProxies={"instanceCount": 1})
    secrets = cluster.offprint("secrets", "--namespace=at-once", cluster.save([resource])).stdout
    documents = [resource, *filter(None, yaml.safe_load_all(secrets))]
    printed = cluster.offprint("render", "--namespace=at-once", "--skip=all", cluster.save(documents)).stdout
    objects = [it for it in yaml.safe_load_all(printed) if it]
    # Without the right to delete, the Job stops with the masters read-only.
    role = find(objects, "Role")
    cluster.create([it | {"rules": role["rules"][:1]} if it is role else it for it in objects])
    job = next(it for it in objects if it["kind"] == "Job" and "-cells-" in it["metadata"]["name"])["metadata"]["name"]
    advice = "kubectl -n at-once delete pod ms-0"
    until("the Job says what a person could do", lambda: advice in cluster.kubectl("logs", f"job/{job}"), 300)
    expect(get(cluster, "//sys/@provision_lock"), "the cluster stays locked meanwhile")
    expect(orchids(cluster, "cell_roles")["msc-0"] == {}, "the master cache has cached a directory with no roles")

    cluster.kubectl("delete", "job", job, "--cascade=foreground")
    cluster.create(objects)
    cluster.kubectl("wait", "jobs", "--all", "--for=condition=Complete", "--timeout=500s")
    expect_roles_came_first(cluster)
    cluster.kubectl("delete", "namespace", "at-once", "--wait=false")


SCENARIO = Scenario(
    images,
    short=[install, change],
    full=[scale_in, removed_group, stalled_drain, gate, upgrade, cells, cells_all_at_once],
)
