"""Applies a project with `harden` in a namespace that enforces `restricted`, and judges what its pods then do."""

import contextlib
import ipaddress
import json
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from bed.checks import expect, say
from bed.cluster import Cluster, Json
from bed.programs import run

# The address that called, and the address and port that were called.
Connection = tuple[str, str, int]
LISTENING = "0A"


def restricted(cluster: Cluster, namespace: str) -> Cluster:
    site = cluster.new_namespace(namespace)
    site.kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
    prod = {"harden": ["pod-security", "disruption-budgets", "network-policies"]}
    project = {"apiVersion": "offprint.dev/v1", "kind": "Project", "environments": {"prod": prod}}
    (site.work / "offprint.yaml").write_text(yaml.safe_dump(project))
    return site


def expect_one_eviction(site: Cluster, first: str, second: str) -> None:
    def evict(pod: str, query: str = "") -> str:
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
        path = f"/api/v1/namespaces/{site.namespace}/pods/{pod}/eviction{query}"
        command = ["kubectl", f"--kubeconfig={site.kubeconfig}", "create", "--raw", path, "--filename=-"]
        return run(*command, stdin=json.dumps(eviction), check=False).stderr

    expect(not (said := evict(first)), f"{first} may be evicted", said)
    expect("disruption budget" in (said := evict(second, "?dryRun=All")), f"the budget then keeps {second}", said)


def endpoint(text: str) -> tuple[str, int]:
    """Reads `ADDRESS:PORT` as the kernel writes it. IPv4 is the last word of an IPv6 address."""
    address, port = text.split(":")
    return str(ipaddress.IPv4Address(bytes.fromhex(address[-8:])[::-1])), int(port, 16)


def incoming() -> set[Connection]:
    """Reads each pod's sockets. One that has closed stays listed for a minute at the end that closed first."""
    found = set()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "comm").read_text() == "pause\n":
                rows = [
                    line.split()
                    for table in ("tcp", "tcp6")
                    for line in (process / "net" / table).read_text().splitlines()[1:]
                ]
                ports = {endpoint(row[1])[1] for row in rows if row[3] == LISTENING}
                for own, other in ((endpoint(row[1]), endpoint(row[2])) for row in rows if row[3] != LISTENING):
                    found.add((other[0], *own) if own[1] in ports else (own[0], *other))
    return found


def selects(selector: Json, labels: Json) -> bool:
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        it["key"] in labels and labels[it["key"]] in it.get("values", [labels[it["key"]]])
        for it in selector.get("matchExpressions", [])
    )


def allows(policies: Sequence[Json], caller: Json, port: int) -> bool:
    return any(
        ("from" not in rule or any(selects(peer["podSelector"], caller) for peer in rule["from"]))
        and ("ports" not in rule or any(it["port"] == port for it in rule["ports"]))
        for policy in policies
        for rule in policy["spec"]["ingress"]
    )


@contextlib.contextmanager
def only_allowed_connections(site: Cluster, closed_port: int) -> Iterator[None]:
    """The node enforces no NetworkPolicy, so each connection that is seen is held against them here.

    The kubelet's probes come from the node, which Kubernetes always lets in. The test's own client does too.
    """
    seen: set[Connection] = set()
    labels: dict[str, Json] = {}
    done = threading.Event()

    def watch() -> None:
        while not done.wait(1):
            seen.update(incoming())
            for pod in site.all("pods"):
                labels[pod["status"].get("podIP", "")] = pod["metadata"].get("labels", {})

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
    policies = site.all("networkpolicies")
    judged = set()
    for caller, called, port in seen:
        guards = [it for it in policies if called in labels and selects(it["spec"]["podSelector"], labels[called])]
        if guards and caller in labels and caller != called:
            name = next(labels[caller][key] for key in ("job-name", "app", "component") if key in labels[caller])
            judged.add((name, guards[0]["metadata"]["name"], port, allows(guards, labels[caller], port)))
    say(f"connections between pods: {sorted(judged)}")
    expect(judged and all(allowed for *_, allowed in judged), "the policies allow every connection that was seen")
    expect(not allows(policies, {}, closed_port), f"they would keep a stranger from port {closed_port}")
