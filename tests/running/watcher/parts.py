"""Installs deploy/watcher as docs/guide/apply.md says, and has it look after the StarRocks starter, on stand-ins."""

import json
import shutil
import time
from dataclasses import replace

import yaml

from bed.checks import expect, until
from bed.cluster import Cluster, Json, find
from bed.programs import ROOT, run
from bed.scenario import Scenario
from watcher.images import NAME, images

NAMESPACE = "olap"
WATCHERS = "app.kubernetes.io/name=offprint"


def home(cluster: Cluster) -> Cluster:
    return replace(cluster, namespace=NAMESPACE)


def give_input(site: Cluster, backends: int, image: str = "") -> None:
    documents = site.starter("starrocks")
    spec = find(documents, "StarRocksCluster")["spec"]
    for server in spec.values():
        server.update(requests={"cpu": "100m", "memory": "128Mi"}, limits={"memory": "256Mi"})
    spec["starRocksBeSpec"]["replicas"] = backends
    spec["starRocksBeSpec"]["image"] = image or spec["starRocksBeSpec"]["image"]
    specs = ["configmap", "offprint-specs", f"--from-file={site.save(documents)}"]
    site.create([json.loads(site.kubectl("create", *specs, "--dry-run=client", "--output=json"))])
    # The kubelet would take up to a minute to update the mount. A change to the pod has it do so at once.
    if watchers(site):
        site.kubectl("annotate", "pods", f"--selector={WATCHERS}", "--overwrite", f"example.com/edited={time.time()}")


def watchers(site: Cluster) -> list[str]:
    return [pod["metadata"]["name"] for pod in site.all("pods", WATCHERS)]


def leader(site: Cluster) -> str:
    holder: str = site.get("lease", "offprint-databases")["spec"].get("holderIdentity", "")
    return holder.split("_")[0]


def log(site: Cluster, pod: str) -> list[Json]:
    return [json.loads(line) for line in site.kubectl("logs", pod).splitlines()]


def ready_pods(site: Cluster, name: str) -> int:
    count: int = site.get("statefulset", name)["status"].get("readyReplicas", 0)
    return count


def await_synced(site: Cluster) -> None:
    def is_synced() -> bool:
        metrics = site.exec(leader(site), "offprint", "curl", "--silent", "--fail", "http://127.0.0.1:8080/metrics")
        return 'offprint_synced{set="databases"} 1' in metrics

    until("the leader's metrics say that the set is synced", is_synced, 240)


def install(cluster: Cluster) -> None:
    """The shipped Deployment runs confined, gets ready, and installs the cluster."""
    site = cluster.new_namespace(NAMESPACE)
    give_input(site, backends=3)
    folder = shutil.copytree(ROOT / "deploy/watcher", site.work / "watcher")
    kustomization = yaml.safe_load((folder / "kustomization.yaml").read_text())
    kustomization.update(namespace=NAMESPACE, images=[{"name": "registry.example.com/offprint", "newName": NAME}])
    (folder / "kustomization.yaml").write_text(yaml.safe_dump(kustomization))
    site.kubectl("apply", "--filename=-", stdin=run("kustomize", "build", folder).stdout)

    until("both watchers are ready", lambda: site.get("deployment", "offprint")["status"].get("readyReplicas") == 2)
    pod = until("one of them holds the Lease", lambda: leader(site) if leader(site) in watchers(site) else None)
    process = dict(line.split(":", 1) for line in site.exec(pod, "offprint", "cat", "/proc/1/status").splitlines())
    # The Deployment names no user, so the kubelet takes the image's, and leaves the group to the runtime.
    seen = [process[key].split() for key in ("Name", "Uid", "CapEff")]
    wanted = [["offprint"], ["999"] * 4, ["0" * 16]]
    expect(seen == wanted, "process 1 is offprint, as user 999, with no capability", seen)
    answer = site.exec(pod, "offprint", "sh", "-c", "touch /tmp/file 2>&1 || true")
    expect("Read-only file system" in answer, "not even /tmp can be written", answer)

    await_synced(site)
    counts = [ready_pods(site, name) for name in ("starrocks-fe", "starrocks-be")]
    expect(counts == [3, 3], "it has installed three frontends and three backends", counts)


def edit(cluster: Cluster) -> None:
    """An edit of the ConfigMap reaches the cluster."""
    site = home(cluster)
    give_input(site, backends=4)
    until("a fourth backend is ready", lambda: ready_pods(site, "starrocks-be") == 4, 180)
    await_synced(site)


def drift(cluster: Cluster) -> None:
    """What someone deletes or scales down comes back."""
    site = home(cluster)
    before = site.get("service", "starrocks-fe-service")["metadata"]["uid"]
    site.kubectl("delete", "service", "starrocks-fe-service")
    until("the Service is back", lambda: site.get("service", "starrocks-fe-service")["metadata"]["uid"] != before)

    site.kubectl("scale", "statefulset/starrocks-be", "--replicas=0")
    until("the count is back", lambda: site.get("statefulset", "starrocks-be")["spec"]["replicas"] == 4)
    await_synced(site)
    until("four backends are ready", lambda: ready_pods(site, "starrocks-be") == 4, 180)
    repaired = {line.get("object") for line in log(site, leader(site)) if line["message"] == "repaired"}
    expect("StatefulSet/starrocks-be" in repaired, "the log says that the StatefulSet was repaired", repaired)
    complaints = [line for pod in watchers(site) for line in log(site, pod) if "forbidden" in json.dumps(line)]
    expect(not complaints, "the shipped Role forbade nothing", complaints)
    restarts = [pod["status"]["containerStatuses"][0]["restartCount"] for pod in site.all("pods", WATCHERS)]
    expect(restarts == [0, 0], "neither watcher has restarted", restarts)


def bad_image(cluster: Cluster) -> None:
    """The log names the container that cannot be pulled, and a revert mends it."""
    site = home(cluster)
    give_input(site, backends=4, image="registry.invalid/absent:3.5.7")

    def blames_container() -> bool:
        reasons = [line["why"] for line in log(site, leader(site)) if line["message"] == "waiting"]
        return any(
            "pod `starrocks-be-3` is Pending: container `be` is in" in why and "absent" in why for why in reasons
        )

    until("the log names the pod, the container and the image", blames_container, 180)
    give_input(site, backends=4)
    until("the backend is back", lambda: ready_pods(site, "starrocks-be") == 4, 180)
    await_synced(site)


def takeover(cluster: Cluster) -> None:
    """When the leader's pod is deleted, another watcher goes on."""
    site = home(cluster)
    first = leader(site)
    site.kubectl("delete", "pod", first)
    until("another watcher holds the Lease", lambda: leader(site) in set(watchers(site)) - {first})
    site.kubectl("delete", "service", "starrocks-be-service")
    until("it repairs drift", lambda: site.get("service", "starrocks-be-service"))


SCENARIO = Scenario(images, short=[install, edit, drift], full=[bad_image, takeover])
