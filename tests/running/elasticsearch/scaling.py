"""Clusters that lose nodes, under steady writes. The first two parts take the starter, and the others their own."""

import contextlib
import json
import subprocess
from collections.abc import Iterator

import yaml

from bed.checks import expect, say, until
from bed.cluster import Cluster, Json, find
from bed.hardening import expect_one_eviction, only_allowed_connections, restricted
from elasticsearch import nodes
from elasticsearch.client import Client, steady_writes
from elasticsearch.nodes import PLAIN_KUBERNETES, admin
from elasticsearch.serving import applied, run_cron_jobs, with_another_log_level

POLICIES = ["FullRedundancy", "MultipleRedundancy", "SingleRedundancy", "ZeroRedundancy"]
EXCLUDED = "cluster.routing.allocation.exclude._name"
QUORUM = "discovery.zen.minimum_master_nodes"
TAINT = "offprint.test/closed"


def with_variable(target: str, container: str, name: str, value: str) -> Json:
    pod = {"containers": [{"name": container, "env": [{"name": name, "value": value}]}]}
    return {"target": target, "patch": {"spec": {"template": {"spec": pod}}}}


QUICK = [
    {"target": "Deployment/*", "patch": {"spec": {"minReadySeconds": 0}}},
    with_variable("Deployment/*", "elasticsearch", "INSTANCE_RAM", "384Mi"),
    with_variable("Job/*-drain", "drain", "PATIENCE_SECONDS", "45"),
    with_variable("Job/*-gate", "gate", "PATIENCE_SECONDS", "20"),
    {
        "target": "Job/*-gate",
        "patch": {"spec": {"template": {"spec": {"tolerations": [{"key": TAINT, "operator": "Exists"}]}}}},
    },
]


def sized(cluster: Cluster, count: int, policy: str = "SingleRedundancy") -> list[Json]:
    """At most three nodes may be masters, so the others are a second group."""
    resource = nodes.starter(cluster)
    resource["metadata"]["annotations"]["offprint.dev/patches"] = yaml.safe_dump(QUICK)
    (masters,) = groups = resource["spec"]["nodes"]
    masters["nodeCount"] = min(count, 3)
    if count > 3:
        groups.append({**masters, "roles": ["client", "data"], "nodeCount": count - 3})
    resource["spec"]["redundancyPolicy"] = policy
    return [resource]


@contextlib.contextmanager
def installed(cluster: Cluster, namespace: str, documents: list[Json]) -> Iterator[Cluster]:
    nodes.remove_workloads(cluster)
    site = cluster.new_namespace(namespace)
    site.apply(documents)
    say("installed")
    yield site
    nodes.remove_workloads(site)


@contextlib.contextmanager
def losing_nothing(cluster: Cluster, may_be_red: bool = False) -> Iterator[None]:
    with steady_writes(cluster) as tally:
        yield
    written = len(tally.acknowledged)
    say(f"{written} writes acknowledged, {len(tally.refused)} refused: {tally.refused[:5]}. {dict(tally.health)}")
    if not may_be_red:
        expect(tally.health["green"] + tally.health["yellow"] and not tally.health["red"], "it was never seen red")
    admin(cluster, "POST", "app/_refresh")
    expect(written and Client(cluster).count(tally.acknowledged) == written, "every acknowledged write is there")


def setting(cluster: Cluster, key: str) -> str | None:
    value: str | None = admin(cluster, "GET", "_cluster/settings?flat_settings")["persistent"].get(key)
    return value


def set_for_now(cluster: Cluster, settings: Json) -> None:
    admin(cluster, "PUT", "_cluster/settings", {"transient": settings})


def is_settled(cluster: Cluster, count: int, quorum: int = 2) -> None:
    until(f"{count} pods are left", lambda: len(nodes.pods(cluster)) == count)
    nodes.await_green(cluster, count)
    found = setting(cluster, EXCLUDED), setting(cluster, QUORUM)
    expect(found == (None, str(quorum)), f"no node is excluded, and the quorum is {quorum}", found)


def is_stopped(cluster: Cluster, documents: list[Json], job: str, reason: str) -> None:
    stopped = cluster.apply(documents, check=False)
    expect(stopped.returncode == 1 and f"logs job/{job}" in stopped.stderr, f"{job} stops `apply`", stopped.stderr)
    log = cluster.kubectl("logs", f"job/{job}")
    expect(reason in log, f"it says: {reason}", log)


def scales_in(cluster: Cluster) -> None:
    """The starter goes from three nodes to two, and no person accepts anything."""
    documents = applied(cluster)
    find(documents, "Elasticsearch")["spec"]["nodes"][0]["nodeCount"] = 2
    with losing_nothing(cluster):
        said = cluster.apply(documents).stdout
        expect("moves the shards off" in said, "`apply` says what the drain does", said)
        is_settled(cluster, 2)


def takes_the_node_back(cluster: Cluster) -> None:
    """The name that was drained returns, on its old claim, and gets shards."""
    documents = applied(cluster)
    find(documents, "Elasticsearch")["spec"]["nodes"][0]["nodeCount"] = 3
    with losing_nothing(cluster):
        cluster.apply(documents)
        is_settled(cluster, 3)
    until("it has shards", lambda: "cdm-set1-3" in str(admin(cluster, "GET", "_cat/shards?format=json")))


def shrinks_twice_under_each_policy(cluster: Cluster) -> None:
    """Five data nodes go to three and at once to two, and come back for the next policy. At last one is left."""
    # Each node of a new cluster starts a second Java to fill the security index, and five of those starve each other.
    with installed(cluster, "policies", sized(cluster, 2, POLICIES[0])) as site:
        # As OpenShift's image has it.
        admin(site, "PUT", ".security/_settings", {"auto_expand_replicas": "0-all"})
        for policy in POLICIES:
            with losing_nothing(site):
                site.apply(sized(site, 5, policy))
                is_settled(site, 5)
                for count in (3, 2):
                    site.apply(sized(site, count, policy))
                    say(f"{policy}: {count} nodes")
                is_settled(site, 2)
        with losing_nothing(site):
            site.apply(sized(site, 1, "ZeroRedundancy"))
            is_settled(site, 1, quorum=1)


def survives_drains_that_stop_halfway(cluster: Cluster) -> None:
    """A drain that cannot finish is reverted, and an `apply` that was killed in one is run again."""
    with installed(cluster, "halfway", sized(cluster, 3)) as site:
        for trial in (reverts_a_stuck_drain, resumes_a_drain):
            with losing_nothing(site):
                trial(site)


def waits_for_a_node_and_is_suspended(cluster: Cluster) -> None:
    """No node restarts while a copy is missing or another node is down. Then all stop, and come back."""
    with installed(cluster, "restarts", sized(cluster, 3)) as site:
        with losing_nothing(site):
            holds_a_restart(site)
        with losing_nothing(site, may_be_red=True):
            suspends(site)


def reverts_a_stuck_drain(site: Cluster) -> None:
    before, free = nodes.names(site), {"low": "1pb", "high": "200mb", "flood_stage": "100mb"}
    watermarks = {f"cluster.routing.allocation.disk.watermark.{name}": size for name, size in free.items()}
    set_for_now(site, watermarks)
    is_stopped(site, sized(site, 2), "elasticsearch-drain", "above the low watermark")
    expect(nodes.names(site) == before and setting(site, EXCLUDED), "the node is excluded, and still there")
    site.apply(sized(site, 3))
    is_settled(site, 3)
    expect(nodes.names(site) == before, "the revert restarted no node")
    set_for_now(site, dict.fromkeys(watermarks))


def resumes_a_drain(site: Cluster) -> None:
    before, speed = nodes.names(site), "indices.recovery.max_bytes_per_sec"
    admin(site, "POST", "app/_flush")
    set_for_now(site, {speed: "1kb"})
    where = [f"--kubeconfig={site.kubeconfig}", f"--namespace={site.namespace}", f"--name={site.namespace}"]
    command = [str(site.program), "apply", str(site.save(sized(site, 2))), *where]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        try:
            until(
                "shards are leaving",
                lambda: setting(site, EXCLUDED) and admin(site, "GET", "_cluster/health")["relocating_shards"],
            )
        finally:
            run.kill()
    expect(run.returncode < 0 and nodes.names(site) == before, "`apply` is killed, and every node is still there")
    set_for_now(site, {speed: None})
    site.apply(sized(site, 2))
    is_settled(site, 2)
    site.apply(sized(site, 3))
    is_settled(site, 3)


def verdict_of_first_gate(site: Cluster, documents: list[Json]) -> str:
    """Runs it as Argo CD and Flux do, which look at no other node."""
    flags = ["--output=json", f"--namespace={site.namespace}", PLAIN_KUBERNETES]
    items = json.loads(site.offprint("render", site.save(documents), *flags).stdout)["items"]
    gate = next(it for it in items if it["kind"] == "Job" and it["metadata"]["name"].endswith("-1-gate"))
    gate["metadata"]["name"] = "by-hand"
    site.create([gate])
    site.kubectl("wait", "job/by-hand", "--for=condition=Failed", "--timeout=2m")
    return site.kubectl("logs", "job/by-hand")


def holds_a_restart(site: Cluster) -> None:
    before, changed = nodes.names(site), with_another_log_level(sized(site, 3))
    # Every pod is ready, so only the gate can know.
    lacking = {"number_of_shards": 1, "routing.allocation.require._name": "*-1"}
    admin(site, "PUT", "single", {"settings": lacking})
    is_stopped(site, changed, "elasticsearch-cdm-set1-1-gate", "1 of its 2 copies")
    expect(nodes.names(site) == before, "no node has restarted")
    admin(site, "DELETE", "single")

    site.kubectl("taint", "nodes", "--all", f"{TAINT}:NoSchedule")
    site.kubectl("delete", "pod", before[2])
    verdict = verdict_of_first_gate(site, changed)
    expect("lacks elasticsearch-cdm-set1-3" in verdict, "the first gate names the node that is down", verdict)
    stopped = site.apply(changed, "--timeout=40s", check=False)
    expect(stopped.returncode == 1 and nodes.names(site)[:2] == before[:2], "`apply` spares the two", stopped.stderr)
    site.kubectl("taint", "nodes", "--all", f"{TAINT}-")
    site.apply(changed)
    is_settled(site, 3)
    expect(not set(before) & set(nodes.names(site)), "with that node back, all have restarted")


def suspends(site: Cluster) -> None:
    documents, suspended = applied(site), applied(site)
    suspended[0]["metadata"]["annotations"]["offprint.dev/suspend"] = "true"
    site.apply(suspended)
    until("no node has a pod", lambda: not nodes.pods(site))
    expect(len(site.all("persistentvolumeclaims")) == 3, "the claims stay")
    site.apply(documents)
    is_settled(site, 3)


def shrinks_masters_that_hold_no_data(cluster: Cluster) -> None:
    """A StatefulSet of three masters goes to one, which a quorum of two would never elect."""

    def with_masters(count: int) -> list[Json]:
        documents = sized(cluster, 1, "ZeroRedundancy")
        documents[0]["spec"]["nodes"] = [
            {"roles": ["master"], "nodeCount": count, "genUUID": "a"},
            {"roles": ["client", "data"], "nodeCount": 1, "genUUID": "b", "storage": {"size": "1Gi"}},
        ]
        no_pause = {"target": "StatefulSet/*", "patch": {"spec": {"minReadySeconds": 0}}}
        documents[0]["metadata"]["annotations"]["offprint.dev/patches"] = yaml.safe_dump([*QUICK, no_pause])
        return documents

    with installed(cluster, "quorum", with_masters(3)) as site, losing_nothing(site):
        site.apply(with_masters(1))
        is_settled(site, 2, quorum=1)


def works_when_hardened(cluster: Cluster) -> None:
    """Under `restricted` it is installed, keeps its writes through an eviction, and loses a node."""
    nodes.remove_workloads(cluster)
    site = restricted(cluster, "hardened")
    with only_allowed_connections(site, closed_port=9200):
        site.apply(sized(site, 3), "--env=prod")
        nodes.await_green(site, 3)
        run_cron_jobs(site)
        with losing_nothing(site):
            expect_one_eviction(site, *nodes.names(site)[1:])
            site.apply(sized(site, 2), "--env=prod")
            is_settled(site, 2)
    nodes.remove_workloads(site)
