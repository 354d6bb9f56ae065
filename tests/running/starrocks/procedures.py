"""Changes running clusters while a client writes. Each part has a namespace of its own."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

from bed.checks import expect, until
from bed.cluster import Cluster, Json, find
from starrocks.database import Database

TIMEOUT = "--timeout=5m"
PASSWORD = "first"
SPECS = {"fe": "starRocksFeSpec", "be": "starRocksBeSpec", "cn": "starRocksCnSpec"}


def small_starter(cluster: Cluster) -> list[Json]:
    documents = cluster.starter("starrocks")
    for server in find(documents, "StarRocksCluster")["spec"].values():
        server.update(requests={"cpu": "100m", "memory": "128Mi"}, limits={"memory": "256Mi"})
    return documents


class Site:
    """The starter, with its password in the input."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.database = Database(cluster, "starrocks", PASSWORD)
        self.secret: Json = {"password": PASSWORD}
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "starrocks-root"}}
        self.documents = [*small_starter(cluster), {**secret, "stringData": self.secret}]
        self.spec: Json = find(self.documents, "StarRocksCluster")["spec"]
        self.annotations: Json = {}
        find(self.documents, "StarRocksCluster")["metadata"]["annotations"] = self.annotations

    def resize(self, **counts: int) -> None:
        for role, count in counts.items():
            self.spec[SPECS[role]]["replicas"] = count

    def apply(self, **counts: int) -> None:
        self.resize(**counts)
        self.cluster.apply(self.documents, TIMEOUT)
        for role, count in counts.items():
            self.database.expect_nodes(role, count)

    def expect_stop(self, reason: str, **counts: int) -> None:
        self.resize(**counts)
        # After a Job has failed beside FE, `apply` still waits for FE.
        done = self.cluster.apply(self.documents, "--timeout=100s", check=False)
        said = done.stderr
        if job := re.search(r"logs (job/[\w-]+)", said):
            said += self.cluster.kubectl("logs", job[1])
        expect(done.returncode and reason in said, f"`apply` stops with: {reason}", said)

    def give_job(self, job: str, container: str, variable: str, value: str) -> None:
        pod = {"containers": [{"name": container, "env": [{"name": variable, "value": value}]}]}
        patch = {"target": f"Job/starrocks-{job}", "patch": {"spec": {"template": {"spec": pod}}}}
        self.annotations["offprint.dev/patches"] = json.dumps([patch])

    def pods(self, role: str) -> dict[str, str]:
        pods = self.cluster.all("pods", f"app.kubernetes.io/component={role}")
        return {pod["metadata"]["name"]: pod["metadata"]["uid"] for pod in pods}


@contextmanager
def new_site(default: Cluster, namespace: str) -> Iterator[Site]:
    """A site that fails stays, for its logs."""
    yield Site(default.new_namespace(namespace))
    default.kubectl("delete", "namespace", namespace, "--wait=false")


def fewer_backends(default: Cluster) -> None:
    """Backends leave and return with no write lost. With the drain skipped, the same change loses some."""
    with new_site(default, "backends") as site:
        database = site.database
        site.apply(fe=1, be=4)
        database.start_writing(copies=2)
        site.apply(be=3)
        site.apply(be=2)
        database.expect_nothing_lost()
        site.expect_stop("the table db.t requires 2 replicas", be=1)
        expect(len(site.pods("be")) == 2, "both backends still run")
        site.apply(be=4)

        # What an abandoned drain leaves: one backend is marked, and FE has forgotten another.
        database.sql(f'ALTER SYSTEM DECOMMISSION BACKEND "{database.host("be", 0)}:9050"')
        database.sql(f'ALTER SYSTEM DECOMMISSION BACKEND "{database.host("be", 1)}:9050"')
        until("two backends are empty", lambda: [it["TabletNum"] for it in database.nodes("be")[:2]] == ["0", "0"])
        database.sql(f'ALTER SYSTEM DROP BACKEND "{database.host("be", 1)}:9050"')
        site.cluster.kubectl("delete", "job", "starrocks-drain", "--ignore-not-found")
        site.apply(be=4)
        expect(all(it["SystemDecommissioned"] == "false" for it in database.nodes("be")), "all take tablets again")
        database.expect_nothing_lost()

        site.annotations["offprint.dev/skip"] = "drain"
        site.expect_stop("starrocks-fewer-be", be=2)
        site.annotations["offprint.dev/allow"] = "starrocks-fewer-be"
        site.apply()
        until("two backends are gone", lambda: len(site.pods("be")) == 2)
        lost, acknowledged = database.lost()
        expect(lost, f"with no drain, {lost} of {acknowledged} acknowledged writes are lost")


def fewer_frontends(default: Cluster) -> None:
    """Three frontends become one, though one that leaves leads. They return once their claims are deleted."""
    with new_site(default, "frontends") as site:
        database = site.database
        site.give_job("rejoin", "deregister", "JOIN_SECONDS", "45")
        site.apply(fe=3, be=1)
        database.start_writing(copies=1)
        database.sql(f'ALTER SYSTEM TRANSFER LEADER TO "{database.host("fe", 2)}:9010"')
        site.apply(fe=1)
        database.expect_nothing_lost()

        command = "delete --ignore-not-found --wait=false pvc/fe-meta-starrocks-fe-1 pod/starrocks-fe-1"
        site.expect_stop(f"kubectl -n frontends {command}", fe=2)
        site.cluster.kubectl(*command.split())
        site.apply(fe=2)
        database.expect_nothing_lost()

        site.annotations.clear()
        site.annotations.update({"offprint.dev/skip": "drain", "offprint.dev/allow": "starrocks-fewer-fe"})
        site.resize(fe=1)
        site.apply()
        refusal = "no majority of the frontends"
        until("with no drain, no write is taken", lambda: refusal in database.sql("INSERT INTO t VALUES (0)"), 60)


def restart_with_one_down(default: Cluster) -> None:
    """No backend restarts while a lower one is down, though Kubernetes takes that one to be ready."""
    with new_site(default, "gate") as site:
        site.give_job("gate-be", "gate", "PATIENCE_SECONDS", "10")
        site.spec[SPECS["be"]].update(livenessProbeFailureSeconds=0, readinessProbeFailureSeconds=0)
        site.apply(fe=1, be=3)
        site.database.start_writing(copies=3)
        signal = ["starrocks-be-0", "be", "bash", "-c", 'kill "$0" "$(< /opt/starrocks/be/bin/be.pid)"']
        site.cluster.exec(*signal, "-STOP")
        until("FE has missed it", lambda: site.database.nodes("be")[0]["Alive"] == "false")
        before = site.pods("be")
        site.spec[SPECS["be"]]["image"] = "starrocks/be-ubuntu:3.5.8"
        site.expect_stop("down: starrocks-be-0")
        expect(site.pods("be") == before, "no backend has restarted")
        site.database.expect_nothing_lost()

        site.cluster.exec(*signal, "-CONT")
        site.annotations.clear()
        site.apply(be=3)
        expect(not set(site.pods("be").values()) & set(before.values()), "once it is back, all restart")
        site.database.expect_nothing_lost()


def password_change(default: Cluster) -> None:
    """An edit of the Secret reaches the database. Once the copies are gone, it takes the old value in the Secret."""
    with new_site(default, "password") as site:
        database = site.database
        site.apply(fe=1, be=1)
        database.start_writing(copies=1)
        site.secret["password"] = """it's "an" \\example $(only) é\n."""
        site.apply()
        expect("ERROR 1045" in database.sql("SHOW FRONTENDS"), "the old password is refused")
        database.password = site.secret["password"]
        database.expect_nodes("be", 1)

        site.cluster.kubectl("delete", "secrets", "--selector=offprint.dev/procedure=password")
        before = site.pods("fe")
        site.secret["password"] = "third"
        site.annotations["offprint.dev/allow"] = "starrocks-root-password"
        site.expect_stop("to the Secret starrocks-root as previous-password")
        expect(site.pods("fe") == before, "no frontend has restarted")
        site.secret["previous-password"] = database.password
        site.apply()
        database.use_password("third")
        database.expect_nothing_lost()


def fewer_compute_nodes(default: Cluster) -> None:
    """A shared-data cluster with no BE forgets the compute nodes that a commit or an autoscaler removes."""
    with new_site(default, "lake") as site:
        conf = next(it for it in site.documents if it["metadata"]["name"] == "starrocks-fe-conf")
        conf["data"]["fe.conf"] += "run_mode = shared_data\n"
        login = site.spec.pop(SPECS["be"])["beEnvVars"]
        site.spec[SPECS["cn"]] = {"image": "starrocks/cn-ubuntu:3.5.7", "cnEnvVars": login, "requests": {"cpu": "100m"}}
        site.apply(fe=1, cn=3)
        site.apply(cn=1)
        site.apply(cn=3)

        del site.spec[SPECS["cn"]]["replicas"]
        site.spec[SPECS["cn"]]["autoScalingPolicy"] = {"minReplicas": 1, "maxReplicas": 3}
        site.apply()
        # With no metrics the autoscaler leaves the count alone.
        site.cluster.kubectl("scale", "statefulset", "starrocks-cn", "--replicas=2")
        site.cluster.kubectl("patch", "cronjob", "starrocks-deregister-cn", '-p={"spec": {"schedule": "* * * * *"}}')
        until("the CronJob has dropped the third", lambda: len(site.database.nodes("cn")) == 2, 180)
        site.database.expect_nodes("cn", 2)


PARTS = [fewer_backends, fewer_frontends, restart_with_one_down, password_change, fewer_compute_nodes]
