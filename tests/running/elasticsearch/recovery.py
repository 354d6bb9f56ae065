"""The manual's commands for a backup, a restore and a lost disk. Each part installs a cluster of its own."""

import yaml

from bed.checks import expect, until
from bed.cluster import Cluster
from bed.manual import blocks, function_in, paste
from elasticsearch import nodes
from elasticsearch.client import Client
from elasticsearch.nodes import admin
from elasticsearch.scaling import installed, sized

MODULE = "elasticsearch/recovery"


def write(cluster: Cluster, name: str) -> None:
    until(f"{name} is written", lambda: Client(cluster).call("PUT", f"/app-write/_doc/{name}?refresh", {"text": name}))


def restores_a_snapshot(cluster: Cluster) -> None:
    """A running cluster gets a repository. Its snapshot is restored after every node's disk has been lost."""
    claim, register, back_up, restore = blocks("guide/backup", MODULE)
    (resource,) = sized(cluster, 3)
    with installed(cluster, "snapshots", [resource]) as site:
        write(site, "first")
        admin(site, "POST", "app-write/_rollover")
        write(site, "second")

        resource["metadata"]["annotations"]["offprint.dev/snapshot-claim"] = "elasticsearch-snapshots"
        documents = [resource, yaml.safe_load(claim)]
        site.apply(documents)
        expect('"state":"SUCCESS"' in paste(site, register, back_up), "the snapshot succeeds")
        write(site, "late")

        nodes.remove_workloads(site)
        site.kubectl("delete", "pvc", "--selector=logging-cluster=elasticsearch")
        site.apply(documents)
        nodes.await_green(site, 3)
        expect(admin(site, "GET", "app/_count")["count"] == 0, "the new cluster is empty")

        expect("monday" in paste(site, register, "es _cat/snapshots/backups"), "it lists the snapshot")
        expect('"failed":0' in paste(site, function_in(register), restore), "no shard fails to restore")
        nodes.await_green(site, 3)
        client = Client(site)
        expect((client.count(["first", "second"]), client.count(["late"])) == (2, 0), "it has what the snapshot had")
        written = client.call("PUT", "/app-write/_doc/after", {"text": "after"})
        expect(written["_index"] == "app-000002", "a collector writes to the restored write index", written)


def replaces_a_lost_disk(cluster: Cluster) -> None:
    """A node starts again on a new claim, and gets its shards from the others."""
    (discard,) = blocks("guide/change", MODULE)
    documents, claim = sized(cluster, 3), "elasticsearch-elasticsearch-cdm-set1-2"
    with installed(cluster, "lost-disk", documents) as site:
        write(site, "first")
        nodes.await_green(site, 3)
        old = site.get("pvc", claim)["metadata"]["uid"]
        paste(site, discard)
        site.apply(documents)
        nodes.await_green(site, 3)
        expect(site.get("pvc", claim)["metadata"]["uid"] != old, "the node has a new claim")
        expect(Client(site).count(["first"]) == 1, "the document is still there")
