"""Changes a cluster while a client writes to it: fewer and more members, restarts, and a new password."""

import json
from itertools import groupby

import yaml

from arangodb.client import Client
from arangodb.common import MEMBER, PATIENCE, SHORT_WAITS, annotate, expect_refusal, members, remove, small
from bed.checks import Failed, expect, say, until
from bed.cluster import Cluster, Json


def set_patience(graph: Json, procedure: str, seconds: int, **more: str) -> None:
    variables = [{"name": name, "value": value} for name, value in ({"PATIENCE_SECONDS": str(seconds)} | more).items()]
    pod = {"containers": [{"name": procedure, "env": variables}]}
    patch = {"target": f"Job/*-{procedure}", "patch": {"spec": {"template": {"spec": pod}}}}
    annotate(graph, "patches", json.dumps([SHORT_WAITS, patch]))


def resize(graph: Json, **counts: int) -> list[Json]:
    for group, count in counts.items():
        graph["spec"][group]["count"] = count
    return [graph]


def servers_in(client: Client, kind: str) -> set[str]:
    """Gives the DB-Servers that the keys under `kind` name."""
    values = client.get("/_stand-in/values")
    return {server for key, servers in values.items() if key.startswith(kind) for server in servers}


def sync(cluster: Cluster, graph: Json) -> str:
    """Applies wave by wave as Argo CD does, and prunes nothing. Gives the log of the Job that stops it, if any."""
    text = cluster.offprint("render", cluster.save([graph]), f"--namespace={cluster.namespace}").stdout

    def wave(document: Json) -> int:
        return int(document["metadata"].get("annotations", {}).get("argocd.argoproj.io/sync-wave", 0))

    for _, of_wave in groupby(sorted(filter(None, yaml.safe_load_all(text)), key=wave), wave):
        documents = list(of_wave)
        jobs = [it["metadata"]["name"] for it in documents if it["kind"] == "Job"]
        if jobs:
            cluster.kubectl("delete", "job", "--ignore-not-found", *jobs)
        cluster.create(documents)
        for name in (it["metadata"]["name"] for it in documents if it["kind"] == "Deployment"):
            cluster.kubectl("rollout", "status", f"deployment/{name}", PATIENCE)
        for name in jobs:
            if not has_passed(cluster, name):
                return cluster.kubectl("logs", f"job/{name}")
    return ""


def install_in_waves(cluster: Cluster, graph: Json) -> None:
    secrets = cluster.offprint("secrets", cluster.save([graph]), f"--namespace={cluster.namespace}").stdout
    cluster.kubectl("apply", "--filename=-", stdin=secrets)
    log = sync(cluster, graph)
    expect(not log, "no Job holds up the install", log)


def has_passed(cluster: Cluster, job: str) -> bool:
    def outcome() -> list[str]:
        return [key for key in ("succeeded", "failed") if cluster.get("job", job)["status"].get(key)]

    return until(f"{job} has ended", outcome, seconds=180) == ["succeeded"]


def scale_in_and_out(cluster: Cluster) -> None:
    """A DB-Server and a coordinator leave, and nothing is lost. The DB-Server's ID returns, and gets shards."""
    cluster = cluster.new_namespace("scale")
    graph = small(cluster)
    cluster.apply(resize(graph, dbservers=3, coordinators=2), PATIENCE)
    client = Client(cluster)
    client.await_good(6)
    with client.writing():
        cluster.apply(resize(graph, dbservers=2, coordinators=1), PATIENCE)
        health = client.get("/_admin/cluster/health")["Health"]
        expect(len(health) == 4, "the agency has forgotten both members", health)
        client.expect_no_loss()
        expect(servers_in(client, "Cleaned") == {"PRMR-00000002"}, "the ID is still listed as cleaned")
        cluster.apply(resize(graph, dbservers=3), PATIENCE)
    client.create("shop", "thrice", 3)
    until("the ID that returned has shards", lambda: "PRMR-00000002" in servers_in(client, "Current/shop/thrice"))
    client.expect_no_loss()
    remove(cluster)


def drain_that_cannot_finish(cluster: Cluster) -> None:
    """With no TLS or login: a drain that stalls, its revert, two servers at once, and the loss with no drain."""
    cluster = cluster.new_namespace("stalled")
    graph = small(cluster)
    del graph["spec"]["bootstrap"]
    graph["spec"] |= {"auth": {"jwtSecretName": "None"}, "tls": {"caSecretName": "None"}}
    set_patience(graph, "drain", 15)
    cluster.apply(resize(graph, dbservers=4), "--allow=arangodb-empty-password", PATIENCE)
    client = Client(cluster, is_secured=False)
    client.await_good(6)

    def expect_stop(count: int, reason: str) -> None:
        before = len(members(cluster))
        run = cluster.apply(resize(graph, dbservers=count), PATIENCE, check=False)
        expect(run.returncode == 1 and reason in run.stderr, f"`apply` stops with: {reason}", run.stderr)
        expect(len(members(cluster)) == before, "no member was deleted")

    def jobs() -> list[str]:
        return [it["status"] for key, it in client.get("/_stand-in/values").items() if key.startswith("Job/")]

    with client.writing():
        client.send("PUT", "/_stand-in/stalled", True)
        expect_stop(3, "nothing has moved for 15 seconds")
        expect(jobs() == ["Pending"], "the supervision is still at it", jobs())
        cluster.apply(resize(graph, dbservers=4), PATIENCE)
        expect(jobs() == ["Failed"], "the revert has cancelled that job", jobs())
        client.send("PUT", "/_stand-in/stalled", False)

        cluster.apply(resize(graph, dbservers=2), PATIENCE)
        expect(servers_in(client, "Plan/") == {"PRMR-00000000", "PRMR-00000001"}, "two servers have left at once")
        client.expect_no_loss()

        cluster.apply(resize(graph, dbservers=4), PATIENCE)
        client.create("shop", "thrice", 3)
        expect_stop(2, "cannot hold the copies of shop/thrice (3)")
    client.expect_no_loss()

    annotate(graph, "skip", "drain")
    annotate(graph, "patches", json.dumps([SHORT_WAITS]))
    annotate(graph, "member-ids", "PRMR-00000002,PRMR-00000003")
    expect_refusal(cluster, graph, "arangodb-drain-first")
    cluster.apply([graph], "--allow=arangodb-drain-first", PATIENCE)
    until("with the drain skipped, writes are lost", lambda: all(client.lost().values()))
    say(f"lost, by replication factor: {client.lost()} of { {n: len(it) for n, it in client.acknowledged.items()} }")
    remove(cluster)


def gate_holds_a_restart(cluster: Cluster) -> None:
    """As under Argo CD: no member restarts while a later agent is down, or while a shard is out of sync."""
    cluster = cluster.new_namespace("gate")
    graph = small(cluster, agents=3)
    set_patience(graph, "gate", 20, SETTLE_SECONDS="3")
    install_in_waves(cluster, graph)
    client = Client(cluster)
    client.await_good(6)

    def pods() -> set[str]:
        return {pod["metadata"]["uid"] for pod in members(cluster)}

    def expect_stop(reason: str) -> None:
        before, log = pods(), sync(cluster, graph)
        expect(reason in log.strip().rpartition("\n")[2], f"the first gate stops the change with: {reason}", log)
        expect(before <= pods(), "no member has restarted")

    with client.writing():
        cluster.kubectl("scale", "deployment/graph-agent-00000002", "--replicas=0")
        until("the last agent is down", lambda: len(members(cluster)) == 5)
        graph["spec"]["annotations"] = {"example.com/restart": "1"}
        expect_stop("graph-agent-00000002.graph-int.gate.svc:8529 does not answer")
        cluster.kubectl("scale", "deployment/graph-agent-00000002", "--replicas=1")

        client.send("PUT", "/_stand-in/stalled", True)
        cluster.kubectl("delete", "pod", f"--selector={MEMBER}=PRMR-00000001")
        client.await_good(6)
        expect_stop("not in sync: shop/twice/")
        client.send("PUT", "/_stand-in/stalled", False)

        before = pods()
        set_patience(graph, "gate", 120, SETTLE_SECONDS="3")
        log = sync(cluster, graph)
        expect(not log and not before & pods(), "once all is well, every member restarts", log)
    client.expect_no_loss()
    remove(cluster)


def new_password(cluster: Cluster) -> None:
    """A changed Secret reaches the database, and a password that a person has set stays until then."""
    for mode in ("Cluster", "Single"):
        home = cluster.new_namespace(f"password-{mode.lower()}")
        graph = small(home)
        if mode == "Single":
            graph["spec"] = {key: graph["spec"][key] for key in ("bootstrap", "externalAccess", "image")} | {
                "mode": mode
            }
        change_password(home, graph)
        remove(home)


def change_password(cluster: Cluster, graph: Json) -> None:
    def apply(password: str) -> None:
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "graph-root-password"}}
        cluster.apply([graph, secret | {"stringData": {"password": password}}], PATIENCE)

    def expect_only(password: str) -> None:
        def works() -> bool:
            if (found := [it for it in known if client.request("/_api/version", it)[0] == 200]) != [password]:
                raise Failed(str(found))
            return True

        until(f"root logs in with {password!r} alone", works, seconds=15)

    known = ["", "first", "by hand", "$(HOME) 'second' \"é\""]
    apply(known[1])
    client = Client(cluster)
    expect_only(known[1])
    client.send("PATCH", "/_api/user/root", {"passwd": known[2]})
    expect(not sync_job(cluster, "graph-password-check"), "the Job passes when it runs again")
    expect_only(known[2])
    apply(known[3])
    expect_only(known[3])


def sync_job(cluster: Cluster, name: str) -> str:
    """Runs one Job of the last input again, as each sync of Argo CD does. Gives its log if it fails."""
    text = cluster.offprint("render", cluster.input, f"--namespace={cluster.namespace}").stdout
    (job,) = (it for it in yaml.safe_load_all(text) if it and (it["kind"], it["metadata"]["name"]) == ("Job", name))
    cluster.create([job | {"metadata": {"name": "again"}}])
    return "" if has_passed(cluster, "again") else cluster.kubectl("logs", "job/again")
