"""Installs the starter, and beside it a cluster whose root gets its password from a Job of the user's."""

import base64
import json
from pathlib import Path

import yaml

from bed.checks import expect
from bed.cluster import Cluster, Json, find
from bed.programs import ROOT
from bed.scenario import Scenario
from starrocks.database import Database
from starrocks.images import images
from starrocks.procedures import PARTS, TIMEOUT, small_starter

WITH_PASSWORD = ROOT / "fixtures/starrocks/first-password.yaml"
# It must stay text in the shell and in SQL.
PASSWORD = r"""it's "an" \example $only"""
# How many nodes of each role each cluster has.
SIZES = {"starrocks": {"fe": 3, "be": 3}, "shop": {"fe": 3, "be": 1, "cn": 1}}


def read(path: Path) -> list[Json]:
    return list(yaml.safe_load_all(path.read_text()))


def both(cluster: Cluster) -> list[Json]:
    shop = read(WITH_PASSWORD)
    find(shop, "Secret")["stringData"]["password"] = PASSWORD
    return [*small_starter(cluster), *shop]


def with_next_image(documents: list[Json]) -> list[Json]:
    changed: list[Json] = json.loads(json.dumps(documents).replace("-ubuntu:3.5.7", "-ubuntu:3.5.8"))
    return changed


def starters_database(cluster: Cluster) -> Database:
    minted = cluster.get("secret", "starrocks-root")["data"]["password"]
    return Database(cluster, "starrocks", base64.b64decode(minted).decode())


def expect_clusters(cluster: Cluster) -> None:
    for database in (starters_database(cluster), Database(cluster, "shop", PASSWORD)):
        for role, count in SIZES[database.name].items():
            database.expect_nodes(role, count)
        answer = Database(cluster, database.name).sql("SHOW FRONTENDS")
        expect("ERROR 1045" in answer, f"{database.name} refuses root with no password", answer)


def install(cluster: Cluster) -> None:
    """Both clusters form, and the Job that needs a backend runs after it."""
    cluster.apply(both(cluster), TIMEOUT)
    expect_clusters(cluster)
    log = cluster.kubectl("logs", "job/shop-report")
    expect("shop-be-0" in log, "the user's other Job saw the backend", log)
    conf = cluster.exec("starrocks-be-0", "be", "cat", "/opt/starrocks/be/conf/be.conf")
    expect("heartbeat_service_port = 9050" in conf, "the server has the ConfigMap's conf file", conf)


def image_change(cluster: Cluster) -> None:
    """A new image reaches each pod and the password's Job, with no danger to accept and no write lost."""
    before = cluster.get("job", "shop-first-password")["metadata"]["uid"]
    documents = with_next_image(both(cluster))
    database = starters_database(cluster)
    database.start_writing(copies=3)
    cluster.apply(documents, TIMEOUT)
    expect_clusters(cluster)
    database.expect_nothing_lost()
    cluster.kubectl("delete", "pod", "writer", "--grace-period=1", "--wait=false")
    job = cluster.get("job", "shop-first-password")
    expect(job["metadata"]["uid"] != before and job["status"].get("succeeded"), "the Job ran again, and did no harm")
    pods = cluster.all("pods", "app.starrocks.ownerreference/name")
    tags = [pod["spec"]["containers"][0]["image"].split(":")[1] for pod in pods]
    expect(tags == ["3.5.8"] * 11, "all 11 servers have the new image", tags)
    for pod, role, folder, user in [
        ("starrocks-fe-0", "fe", "meta", 0),
        ("starrocks-be-2", "be", "storage", 0),
        ("shop-fe-1", "fe", "meta", 1000),
        ("shop-be-0", "be", "storage", 1000),
    ]:
        history = cluster.exec(pod, role, "cat", f"/opt/starrocks/{role}/{folder}/history").splitlines()
        wanted = [f"started as {user}", "stopped", f"started as {user}"]
        expect(history == wanted, f"{pod} runs as {user}, kept its volume, and was stopped by its hook", history)
    expect(cluster.live("status", documents, check=False).returncode == 0, "`status` finds all ready")


def job_that_cannot_run_twice(default: Cluster) -> None:
    """A Job that would fail once root has a password is not run again for a new image."""
    cluster = default.new_namespace("once")
    documents = [document for document in read(WITH_PASSWORD) if document["metadata"]["name"] != "shop-report"]
    statement = "SET PASSWORD = PASSWORD('$NEW_PASSWORD')"
    script = f'mysql -h shop-fe-0.shop-fe-search -P 9030 -u root -e "{statement}"'
    find(documents, "ConfigMap")["data"]["first-password.sh"] = script
    cluster.apply(documents, TIMEOUT)
    before = cluster.get("job", "shop-first-password")["metadata"]["uid"]
    cluster.apply(with_next_image(documents), TIMEOUT)
    expect(cluster.get("job", "shop-first-password")["metadata"]["uid"] == before, "the Job did not run again")
    expect(cluster.get("pod", "shop-be-0")["spec"]["containers"][0]["image"].endswith("3.5.8"), "BE has the new image")
    Database(cluster, "shop", find(documents, "Secret")["stringData"]["password"]).expect_nodes("be", 1)


SCENARIO = Scenario(images, short=[install, image_change], full=[job_that_cannot_run_twice, *PARTS])
