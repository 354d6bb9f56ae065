"""Installs, changes and upgrades the starter, and installs a cluster of several cells."""

import copy
import json
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import yaml

from bed.checks import expect, until
from bed.cluster import Cluster, Json, find
from bed.scenario import Scenario
from ytsaurus.images import NEXT_IMAGE, images

MASTERS = "app.kubernetes.io/name=yt-master"
TABLET_NODES = "app.kubernetes.io/name=yt-tablet-node"
SERVERS = "statefulset.kubernetes.io/pod-name"
ARCHIVE = "//sys/operations_archive"
ROLES = {
    "1": {"roles": ["cypress_node_host", "transaction_coordinator"]},
    "2": {"roles": ["chunk_host"]},
}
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


def yt(cluster: Cluster, *arguments: str) -> str:
    """Runs the client in a master's pod, as the docs do."""
    return cluster.exec("ms-0", "ytserver", "yt", *arguments)


def get(cluster: Cluster, path: str) -> Any:
    return json.loads(yt(cluster, "get", "--format=json", path))


def fetch(url: str) -> Json:
    found: Json = json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=30))
    return found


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
    printed = cluster.offprint("render", "--namespace=at-once", cluster.save(documents)).stdout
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


def upgrade(cluster: Cluster) -> None:
    """The upgrade of docs/ytsaurus.md, step by step. `apply` waits while the steps after it are taken."""
    resource = starter(cluster)
    cluster.apply([resource])
    spec = resource["spec"]
    spec["primaryMasters"]["image"] = NEXT_IMAGE
    refusal = cluster.apply([resource], check=False)
    is_refused = refusal.returncode and "ytsaurus-master-image" in refusal.stdout + refusal.stderr
    expect(is_refused, "the masters' new image is refused until it is accepted", refusal)

    def has_next_image(name: str) -> bool:
        image: str = cluster.get("statefulset", name)["spec"]["template"]["spec"]["containers"][0]["image"]
        return image == NEXT_IMAGE

    def restart(selector: str) -> None:
        cluster.kubectl("delete", "pods", f"--selector={selector}")
        until(f"the pods of {selector} run the new version", lambda: all_say(cluster, "version", "25.3", selector))

    yt(cluster, "set", "//sys/@enable_safe_mode", "%true")
    tablet_cells = get(cluster, "//sys/tablet_cells")
    for cell in tablet_cells:
        yt(cluster, "remove", f"//sys/tablet_cells/{cell}")
    yt(cluster, "execute", "build_master_snapshots", "{set_read_only=%true; wait_for_snapshot_completion=%true}")
    with ThreadPoolExecutor() as background:
        before = uids(cluster, MASTERS)
        applying = background.submit(cluster.apply, [resource], "--allow=ytsaurus-master-image,ytsaurus-master-update")
        until("the masters' StatefulSet has the new image", lambda: has_next_image("ms"))
        expect(uids(cluster, MASTERS) == before, "the masters wait to be deleted")
        restart(MASTERS)
        yt(cluster, "execute", "master_exit_read_only", "{}")
        applying.result()

        before = uids(cluster, MASTERS)
        spec["coreImage"] = spec["primaryMasters"].pop("image")
        applying = background.submit(cluster.apply, [resource], "--allow=ytsaurus-tablet-update,ytsaurus-running-jobs")
        until("the tablet nodes' StatefulSet has the new image", lambda: has_next_image("tnd"), 300)
        restart(TABLET_NODES)
        expect(get(cluster, "//sys/tablet_cells") == {}, "no Job has brought the tablet cells back")
        for cell in tablet_cells.values():
            yt(
                cluster,
                "create",
                "tablet_cell",
                "--attributes",
                f"{{tablet_cell_bundle={cell['@tablet_cell_bundle']}}}",
            )
        applying.result()
    yt(cluster, "set", "//sys/@enable_safe_mode", "%false")
    expect(uids(cluster, MASTERS) == before, "the new `coreImage` left the masters alone")
    expect(all_say(cluster, "version", "25.3"), "every server runs the new version")
    expect_online(cluster)
    expect_archive(cluster, "25.3")


SCENARIO = Scenario(images, short=[install, change], full=[upgrade, cells, cells_all_at_once])
