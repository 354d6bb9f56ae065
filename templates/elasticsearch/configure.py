"""Brings a running cluster in line with plan.json. Running it again changes nothing."""

import json
import os
import sys
import time
from typing import Any, Dict, List

from client import Client, Failure, as_map, field, named

SERIES_TEMPLATE = "ocp-gen-"
REPLICAS = "index.number_of_replicas"
AUTO_REPLICAS = "index.auto_expand_replicas"
ALLOCATION = "cluster.routing.allocation.enable"
# A new cluster may wait five minutes for more nodes before it takes any change.
PATIENCE_SECONDS = int(os.environ.get("PATIENCE_SECONDS", "600"))


def set_templates(client: Client, plan: Dict[str, Any], counts: Dict[str, str]) -> None:
    series = plan["series"]
    live = client.get("/_template?flat_settings=true")
    wanted = {}
    for name, template in live.items():
        if name.startswith(SERIES_TEMPLATE) and series is not None and name[len(SERIES_TEMPLATE) :] not in series:
            client.change("DELETE", f"/_template{named(name)}")
            print(f"removed the template {name}")
        elif name.startswith((SERIES_TEMPLATE, "common.")):
            wanted[name] = {**as_map(template), "settings": {**as_map(field(template, "settings")), **counts}}
    for name, aliases in (series or {}).items():
        template = wanted.setdefault(SERIES_TEMPLATE + name, {"settings": counts})
        template.update(index_patterns=[f"{name}*"], aliases={alias: {} for alias in aliases})
    for name, template in wanted.items():
        if template != live.get(name):
            client.change("PUT", f"/_template{named(name)}", template)
            print(f"wrote the template {name}")


def start_series(client: Client, series: Dict[str, List[str]], counts: Dict[str, str]) -> None:
    existing = client.aliases()
    for name, aliases in series.items():
        if f"{name}-write" not in existing:
            options: Dict[str, Any] = {alias: {} for alias in aliases}
            options[f"{name}-write"] = {"is_write_index": True}
            client.change("PUT", named(f"{name}-000001"), {"settings": counts, "aliases": options})
            print(f"created {name}-000001")


def set_replicas(client: Client, count: str) -> None:
    path = f"/app-*,infra-*,audit-*/_settings/{REPLICAS}?flat_settings=true&expand_wildcards=open"
    for index, entry in client.get(path).items():
        if field(entry, "settings", REPLICAS) != count:
            client.change("PUT", f"{named(index)}/_settings", {REPLICAS: count})
            print(f"set the replicas of {index} to {count}")


def copy_security_index(client: Client) -> None:
    """The image gives it no replica if the node that makes it counts no other. Its node's restart is then an outage."""
    for index, entry in client.get("/.security/_settings?flat_settings=true&ignore_unavailable=true").items():
        settings = as_map(field(entry, "settings"))
        if field(settings, REPLICAS) == "0" and settings.get(AUTO_REPLICAS, "false") == "false":
            client.change("PUT", f"{named(index)}/_settings", {AUTO_REPLICAS: "0-1"})
            print(f"{index} now has a replica whenever there is a second data node")


def configure(client: Client, plan: Dict[str, Any]) -> None:
    persistent = {"discovery.zen.minimum_master_nodes": plan["minimum_master_nodes"], ALLOCATION: "all"}
    client.change("PUT", "/_cluster/settings", {"persistent": persistent, "transient": {ALLOCATION: None}})
    counts = {"index.number_of_shards": str(plan["shards"]), REPLICAS: str(plan["replicas"])}
    set_templates(client, plan, counts)
    start_series(client, plan["series"] or {}, counts)
    set_replicas(client, counts[REPLICAS])
    copy_security_index(client)


def main() -> int:
    with open("plan.json", encoding="utf-8") as file:
        plan = json.load(file)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            configure(Client(), plan)
        except Failure as failure:
            print(f"not done: {failure}", flush=True)
            if time.monotonic() >= deadline:
                return 1
            time.sleep(5)
        else:
            print("the cluster is as planned")
            return 0


if __name__ == "__main__":
    sys.exit(main())
