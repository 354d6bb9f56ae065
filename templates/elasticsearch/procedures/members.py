"""Which nodes are wanted. A node is named as its workload is, CLUSTER-ROLES-UUID, so a StatefulSet's share one name."""

import os
import re
from typing import Dict

Pods = Dict[str, int]
DATA, MASTER = "d", "m"


def is_ours(name: str, role: str = "") -> bool:
    """Whether this cluster's resource makes, or once made, such a name."""
    found = re.fullmatch(re.escape(os.environ["CLUSTER_NAME"]) + r"-(c?d?m?)-[a-z0-9-]+", name)
    return found is not None and role in found.group(1)


def having(role: str, pods: Pods) -> Pods:
    return {name: count for name, count in pods.items() if count and is_ours(name, role)}


def beyond(pods: Pods, others: Pods) -> Pods:
    """Those of `pods` that `others` lacks."""
    return {name: count - others.get(name, 0) for name, count in pods.items() if count > others.get(name, 0)}


def listed(variable: str) -> Pods:
    """Reads `NAME=COUNT NAME=COUNT`. Under an autoscaler the spec's count stands in."""
    pairs = (word.split("=") for word in os.environ.get(variable, "").split())
    return {name: in_spec().get(name, 1) if count == "auto" else int(count) for name, count in pairs}


def in_spec() -> Pods:
    """The workloads before any patch. A group of data nodes has one for each node."""
    pods = {}
    for group, count in listed("NODE_GROUPS").items():
        numbered = {f"{group}-{number + 1}": 1 for number in range(count)}
        pods.update(numbered if is_ours(group, DATA) else {group: count})
    return pods


def majority(masters: Pods) -> int:
    return sum(masters.values()) // 2 + 1


def names(pods: Pods) -> str:
    return ", ".join(sorted(pods))
