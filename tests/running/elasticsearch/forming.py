"""Clusters that come about or grow. Each has a namespace of its own, and the machine to itself."""

import itertools
import json

import yaml

from bed.checks import expect, say
from bed.cluster import Cluster, Json
from elasticsearch import nodes
from elasticsearch.client import Client
from elasticsearch.nodes import PLAIN_KUBERNETES, admin

GROWTH_RUNS = 10
# With no pause between members, each starts sooner after the one before than it does for a user.
NO_PAUSE = "- {target: Deployment/*, patch: {spec: {minReadySeconds: 0}}}\n"
# A cluster that lacks nodes goes red at once, as it does after five minutes for a user.
NO_GRACE = """- target: KIND/*
  patch: {spec: {template: {spec: {containers: [{name: elasticsearch, env: [{name: RECOVER_AFTER_TIME, value: 1s}]}]}}}}
"""


def unreplicated(cluster: Cluster, patches: str) -> Json:
    resource = nodes.starter(cluster)
    resource["metadata"]["annotations"]["offprint.dev/patches"] = patches
    resource["spec"]["redundancyPolicy"] = "ZeroRedundancy"
    return resource


def grows_from_one_master_to_three(cluster: Cluster) -> None:
    """The new masters join the old one, and never elect one of their own."""
    nodes.remove_workloads(cluster)
    for number in range(1, GROWTH_RUNS + 1):
        say(f"run {number} of {GROWTH_RUNS}")
        site, resource = cluster.new_namespace(f"growth-{number}"), unreplicated(cluster, NO_PAUSE)
        resource["spec"]["nodes"][0]["nodeCount"] = 1
        site.apply([resource])
        Client(site).call("PUT", "/app-write/_doc/first?refresh", {"message": "hello"})
        state = "_cluster/state/master_node?local=true&filter_path=cluster_uuid,master_node"
        first = admin(site, "GET", state)

        resource["spec"]["nodes"][0]["nodeCount"] = 3
        site.apply([resource])
        views = [admin(site, "GET", state, pod=pod) for pod in nodes.names(site)]
        expect(len(first) == 2 and views == [first] * 3, "all three are in the first node's cluster", (first, views))
        logs = [site.kubectl("logs", pod, "--container=elasticsearch") for pod in nodes.names(site)]
        expect(["new_master" in log for log in logs] == [True, False, False], "no other node was ever elected")
        expect(Client(site).count(["first"]) == 1, "the first write is there")
        copies = admin(site, "GET", "_cat/shards/.security?format=json")
        expect(len(copies) == 2, "the security index has gained a replica", copies)
        nodes.remove_workloads(site)


def sync_in_waves(cluster: Cluster, documents: list[Json]) -> None:
    """Stands in for Argo CD and Flux, which create nothing of a wave until the one before is ready."""

    def wave(item: Json) -> int:
        return int(item["metadata"].get("annotations", {}).get("argocd.argoproj.io/sync-wave", 0))

    flags = ["--output=json", f"--namespace={cluster.namespace}", PLAIN_KUBERNETES]
    items = json.loads(cluster.offprint("render", cluster.save(documents), *flags).stdout)["items"]
    for _, group in itertools.groupby(sorted(items, key=wave), wave):
        cluster.create(objects := list(group))
        for title in (f"{item['kind']}/{item['metadata']['name']}" for item in objects):
            if title.startswith(("Deployment/", "StatefulSet/")):
                cluster.kubectl("rollout", "status", title, "--timeout=8m")
                say(f"{title} is ready")
            elif title.startswith("Job/"):
                cluster.kubectl("wait", title, "--for=condition=Complete", "--timeout=8m")


def with_secrets(cluster: Cluster, resource: Json) -> list[Json]:
    minted = cluster.offprint("secrets", cluster.save([resource]), f"--namespace={cluster.namespace}", PLAIN_KUBERNETES)
    return [resource, *yaml.safe_load_all(minted.stdout)]


def comes_back_in_waves(cluster: Cluster) -> None:
    """A cluster is made one node at a time, and made again over its claims, when it is red until the last node."""
    nodes.remove_workloads(cluster)
    site = cluster.new_namespace("waves")
    documents = with_secrets(site, unreplicated(site, NO_PAUSE + NO_GRACE.replace("KIND", "Deployment")))
    sync_in_waves(site, documents)
    ids = [f"entry-{number}" for number in range(20)]
    client = Client(site)
    for name in ids:
        client.call("PUT", f"/app-write/_doc/{name}", {"message": name})
    nodes.remove_workloads(site)
    sync_in_waves(site, documents)
    nodes.await_green(site, 3)
    expect(Client(site).count(ids) == len(ids), "every document is back")
    nodes.remove_workloads(site)


def starts_with_masters_that_hold_no_data(cluster: Cluster) -> None:
    """The masters' wave ends although the cluster is red until a data node comes."""
    nodes.remove_workloads(cluster)
    site = cluster.new_namespace("masters")
    resource = unreplicated(site, NO_PAUSE + NO_GRACE.replace("KIND", "StatefulSet"))
    resource["spec"]["nodes"] = [
        {"roles": ["master"], "nodeCount": 3, "genUUID": "a"},
        {"roles": ["client", "data"], "nodeCount": 1, "genUUID": "b", "storage": {"size": "1Gi"}},
    ]
    sync_in_waves(site, with_secrets(site, resource))
    Client(site).call("PUT", "/app-write/_doc/first?refresh", {"message": "hello"})
    expect(Client(site).count(["first"]) == 1, "it takes a write")
    nodes.remove_workloads(site)
