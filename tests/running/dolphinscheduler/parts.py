"""Runs docs/systems/dolphinscheduler.md on real servers, through the HTTP API. Each part needs `install`.

To run another release, set DOLPHINSCHEDULER_VERSION and give its five images with `--image`.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import yaml

from bed.checks import Failed, expect, until
from bed.cluster import Cluster, Json, find
from bed.hardening import expect_one_eviction, only_allowed_connections, restricted
from bed.manual import blocks, function_in, paste
from bed.programs import ROOT
from bed.scenario import Scenario
from dolphinscheduler import images
from dolphinscheduler.client import Client, Workflow, unique

VERSION = os.environ.get("DOLPHINSCHEDULER_VERSION", images.VERSION)
SERVERS = "app in (ds-master, ds-worker, ds-api, ds-alert)"

# Long enough for a Java server to start on a busy machine.
START = 420

# A pod that is deleted with this grace period goes in time only if its server stops by itself.
NEVER_KILLED = "--grace-period=3600"


def first_block(language: str) -> str:
    page = (ROOT / "docs/systems/dolphinscheduler.md").read_text()
    return page.split(f"```{language}\n")[1].split("```")[0]


def example(cluster: Cluster) -> list[Json]:
    """The page's database and ZooKeeper, and the starter with a smaller CPU request."""
    documents = [*yaml.safe_load_all(first_block("yaml")), *cluster.starter("dolphinscheduler")]
    for kind in ("DSMaster", "DSWorker", "DSApi", "DSAlert"):
        find(documents, kind)["spec"]["version"] = VERSION
    find(documents, "DSWorker")["spec"]["pod"]["resources"]["requests"]["cpu"] = "300m"
    return documents


def node_address(cluster: Cluster) -> str:
    (node,) = cluster.all("nodes")
    return str(next(it["address"] for it in node["status"]["addresses"] if it["type"] == "InternalIP"))


def connect(cluster: Cluster) -> Client:
    address = f"{node_address(cluster)}:{find(example(cluster), 'DSApi')['spec']['node_port']}"
    return until("the API answers on its node port", lambda: Client(address, VERSION), START)


def succeeded(client: Client, workflow: Workflow, count: int = 1) -> list[Json]:
    def done() -> list[Json]:
        tasks = client.tasks(workflow)
        good = [task for task in tasks if task["state"] == "SUCCESS"]
        if len(good) < count:
            raise Failed(f"the attempts are {[(task['state'], task['host']) for task in tasks]}")
        return good

    return until(f"{count} of {workflow.name} succeeded", done, 180)


def await_log(client: Client, task: Json, text: str) -> str:
    """Gives the task's log once it has `text`. A worker writes what a task printed after it reports the success."""

    def written() -> str:
        log = client.log(task)
        if text not in log:
            raise Failed(f"the log is {log}")
        return log

    return until(f"the task's log has {text}", written, 60)


def expect_output(client: Client, workflow: Workflow, text: str) -> None:
    client.start(workflow)
    (task,) = succeeded(client, workflow)
    await_log(client, task, text)


def pod_of(task: Json) -> str:
    return str(task["host"]).split(".")[0]


def delete(cluster: Cluster, selector: str) -> set[str]:
    """Starts to delete pods, and gives their UIDs."""
    uids = {pod["metadata"]["uid"] for pod in cluster.all("pods", selector)}
    cluster.kubectl("delete", "pods", f"--selector={selector}", NEVER_KILLED, "--wait=false")
    return uids


def are_gone(cluster: Cluster, uids: set[str]) -> bool:
    return not uids & {pod["metadata"]["uid"] for pod in cluster.all("pods")}


def wait_for_workers(cluster: Cluster, client: Client) -> None:
    def all_there() -> bool:
        count = cluster.get("statefulset", "ds-worker")["spec"]["replicas"]
        pods = [pod for pod in cluster.all("pods", "app=ds-worker") if "deletionTimestamp" not in pod["metadata"]]
        ready = [pod for pod in pods if any(it["ready"] for it in pod["status"].get("containerStatuses", []))]
        return bool(2 <= count == len(ready) == len(client.workers()))

    until("two or more workers are ready, and all are in the registry", all_there, START)


def expect_no_refusal(cluster: Cluster) -> None:
    logs = cluster.kubectl("logs", f"--selector={SERVERS}", "--tail=-1").splitlines()
    expect(any("Started " in line for line in logs), "the servers' logs can be read")
    refusals = [line for line in logs if "is forbidden" in line]
    expect(not refusals, "Kubernetes has refused the servers nothing", refusals[:1])


@contextmanager
def listener(cluster: Cluster) -> Iterator[tuple[str, list[str]]]:
    """Gives a URL on the node, and the bodies that have been posted to it."""
    bodies: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(200)
            self.end_headers()

    address = node_address(cluster)
    with ThreadingHTTPServer((address, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{address}:{server.server_port}/", bodies
        finally:
            server.shutdown()


def install(cluster: Cluster) -> None:
    """`apply` brings up the example, and the autoscaler its second worker."""
    cluster.apply(example(cluster), f"--timeout={2 * START}s")
    wait_for_workers(cluster, connect(cluster))
    expect_no_refusal(cluster)


def shell_workflow(cluster: Cluster) -> None:
    """A shell task runs, and the API reads its log from the worker."""
    client = connect(cluster)
    # The log quotes the script too, so the script must not hold the answer.
    expect_output(client, client.shell("echo answer-$((6 * 7))"), "answer-42")


def alert(cluster: Cluster) -> None:
    """Alerts arrive, both those that go through the database and those that a server sends directly."""
    client = connect(cluster)
    with listener(cluster) as (url, bodies):
        target = client.http_alert(url)
        group = client.alert_group(target)
        if VERSION == "3.2.2":
            # This release cannot read the alert instances that it saves. The page has the repair.
            psql = ["psql", "--host=/tmp", "--username=dolphinscheduler", "--set=ON_ERROR_STOP=1"]
            cluster.exec("postgres-0", "postgres", *psql, stdin=first_block("sql"))
        workflow = client.shell("true")
        client.start(workflow, group)
        until("the workflow's alert arrives", lambda: any(workflow.name in body for body in bodies), 180)

        if client.is_3_1:
            password = find(example(cluster), "Secret")["stringData"]["password"]
            query = client.query("SELECT 'rows-' || 6 * 7 AS answer", client.datasource(password), group)
            client.start(query)
            until("a worker's alert arrives", lambda: any("rows-42" in body for body in bodies), 180)
        else:
            client.post("alert-plugin-instances/test-send", **target)
            expect(any("test alert" in body for body in bodies), "the API's test alert arrives", bodies)


def uploaded_file(cluster: Cluster) -> None:
    """A task reads an uploaded file, before and after the API server's pod is replaced."""
    client, name, text = connect(cluster), f"{unique('file')}.txt", unique("text")
    client.upload(name, text)
    expect_output(client, client.shell(f"cat {name}; echo", [name]), text)

    old = delete(cluster, "app=ds-api")
    until("the API server stops by itself", lambda: are_gone(cluster, old))
    client = connect(cluster)
    expect(client.download(name) == text, "the new API server has the file")
    expect_output(client, client.shell(f"cat {name}; echo", [name]), text)


def deleted_worker(cluster: Cluster) -> None:
    """A deleted worker takes no new task, and its running task starts again on another."""
    client = connect(cluster)
    wait_for_workers(cluster, client)
    long = client.shell("sleep 3000")
    client.start(long)
    (first,) = until("a long task runs", lambda: client.tasks(long, "RUNNING_EXECUTION"), 180)
    pod = pod_of(first)
    address, started = cluster.get("pod", pod)["status"]["podIP"], client.workers()[pod]
    short = client.shell("echo ran-at-$(hostname -i)-")

    old = delete(cluster, f"statefulset.kubernetes.io/pod-name={pod}")
    until(f"{pod} leaves the registry", lambda: client.workers().get(pod) != started, 90)
    for _ in range(6):
        client.start(short)
    logs = [await_log(client, task, "ran-at-10.") for task in succeeded(client, short, 6)]
    expect(not any(f"ran-at-{address}-" in log for log in logs), "none of them ran in the deleted pod")
    until("the pod goes without being killed", lambda: are_gone(cluster, old))
    until(
        "the long task starts again, although it has no retries",
        lambda: any(task["id"] != first["id"] for task in client.tasks(long, "RUNNING_EXECUTION")),
        180,
    )


def autoscaler(cluster: Cluster) -> None:
    """Tasks that use CPU make the autoscaler add a worker."""
    client = connect(cluster)
    wait_for_workers(cluster, client)

    def count() -> int:
        return int(cluster.get("statefulset", "ds-worker")["spec"]["replicas"])

    before, flag = count(), f"/tmp/{unique('enough')}"
    busy = client.shell(f"until [ -e {flag} ]; do :; done")
    for _ in range(before):
        client.start(busy)
    until(f"the autoscaler asks for more than {before} workers", lambda: count() > before, 300)
    for ordinal in range(before):
        cluster.exec(f"ds-worker-{ordinal}", "ds-worker", "touch", flag)
    reasons = cluster.kubectl("get", "events", "--field-selector=reason=SuccessfulRescale")
    expect("cpu resource utilization" in reasons, "its reason is the use of CPU", reasons)
    until("the new worker joins the registry", lambda: f"ds-worker-{before}" in client.workers(), START)


def own_account(cluster: Cluster) -> None:
    """With an account of the user's own, a restarted worker may still read ConfigMaps."""
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "ds-service-account"}}
    cluster.apply([*example(cluster), account], f"--timeout={START}s")
    old = delete(cluster, "statefulset.kubernetes.io/pod-name=ds-worker-0")
    until("the worker stops by itself", lambda: are_gone(cluster, old))
    wait_for_workers(cluster, connect(cluster))
    expect_no_refusal(cluster)


def every_server_restarts(cluster: Cluster) -> None:
    """All four kinds stop by themselves, and afterwards a task reads a file from before."""
    client, name, text = connect(cluster), f"{unique('file')}.txt", unique("text")
    client.upload(name, text)
    # Up to 3.1 the alert server is in no registry, and keeps the operator's pod.
    old = delete(cluster, f"{SERVERS}, app!=ds-alert" if client.is_3_1 else SERVERS)
    until("the servers stop by themselves", lambda: are_gone(cluster, old), 180)
    cluster.apply(example(cluster), f"--timeout={START}s")
    client = connect(cluster)
    wait_for_workers(cluster, client)
    expect_output(client, client.shell(f"cat {name}; echo", [name]), text)


def restored_backup(cluster: Cluster) -> None:
    """The manual's commands bring back a workflow and its uploaded file, after the tables and files were deleted."""
    back_up, restore_files, restore_database = blocks("guide/backup", "dolphinscheduler/parts")
    client, name, text = connect(cluster), f"{unique('file')}.txt", unique("text")
    client.upload(name, text)
    workflow = client.shell(f"cat {name}; echo", [name])
    paste(cluster, back_up)

    api = "kubectl exec deploy/ds-api-deployment --"
    expect(name in paste(cluster, f"{api} find /dolphinscheduler -mindepth 1 -print -delete"), "the file is deleted")
    paste(cluster, function_in(back_up), "pg psql -c 'DROP SCHEMA public CASCADE' dolphinscheduler")

    paste(cluster, restore_files)
    suspended = example(cluster)
    for kind in ("DSMaster", "DSWorker", "DSApi", "DSAlert"):
        find(suspended, kind)["metadata"]["annotations"]["offprint.dev/suspend"] = "true"
    cluster.apply(suspended, "--allow=dolphinscheduler-task-logs")
    until("the servers have stopped", lambda: not cluster.all("pods", SERVERS), 180)
    paste(cluster, function_in(back_up), restore_database)
    cluster.apply(example(cluster), f"--timeout={2 * START}s")

    client = connect(cluster)
    wait_for_workers(cluster, client)
    expect_output(client, workflow, text)


def hardened(cluster: Cluster) -> None:
    """Under `restricted` the servers run a task, as `nobody`. The database and ZooKeeper are in another namespace."""
    documents = example(cluster)
    servers = [it for it in documents if it["kind"].startswith(("DS", "Secret", "PersistentVolumeClaim"))]
    cluster.kubectl("delete", "deployments,statefulsets,horizontalpodautoscalers,services", "--all")
    cluster.new_namespace("stores").apply([it for it in documents if not it["kind"].startswith("DS")])
    for name in ("postgres", "zookeeper"):
        alias = {"type": "ExternalName", "externalName": f"{name}.stores.svc.cluster.local"}
        servers.append({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": alias})
    site = restricted(cluster, "hardened")
    with only_allowed_connections(site, closed_port=1234):
        site.apply(servers, "--env=prod", f"--timeout={2 * START}s")
        address = f"{node_address(site)}:{find(servers, 'DSApi')['spec']['node_port']}"
        client = until("the API answers", lambda: Client(address, VERSION, "nobody"), START)
        expect_output(client, client.shell("echo user-$(id -u)"), "user-65534")
        expect_one_eviction(site, "ds-master-0", "ds-master-1")


SCENARIO = Scenario(
    images=images.images,
    short=[install, shell_workflow, alert, uploaded_file, deleted_worker, autoscaler],
    full=[own_account, every_server_restarts, restored_backup, hardened],
    metrics=True,
)
