"""Rolls over, deletes and prunes each series of indices behind an alias POLICY_MAPPING*-write.

It deletes only once every answer that the choice rests on has been read and understood, and it never
deletes an index that any alias writes to.
"""

import base64
import json
import os
import re
import sys
import time
from typing import Any, Callable, Dict, List, Optional, Set

from client import Client, Failure, as_map, field, named, number

Members = Dict[str, Optional[bool]]
DEFAULT_PRUNE_AGE = "7d"


def managed(aliases: Dict[str, Members]) -> Dict[str, Members]:
    prefix = os.environ["POLICY_MAPPING"]
    if not prefix:
        raise Failure("POLICY_MAPPING is empty")
    names = sorted(name for name in aliases if name.endswith("-write") and name[: -len("-write")].startswith(prefix))
    if not names:
        raise Failure(f"there is no alias {prefix}*-write: has the setup Job run?")
    return {name: aliases[name] for name in names}


def write_indices(alias: str, members: Members) -> List[str]:
    """An alias with one index writes to it, unless it is told not to."""
    implied = alias.endswith("-write") and len(members) == 1
    return [index for index, flag in members.items() if flag or (implied and flag is None)]


def write_index(alias: str, members: Members) -> str:
    found = write_indices(alias, members)
    if len(found) != 1:
        raise Failure(f"{alias} has {len(found)} write indices: give it exactly one")
    return found[0]


def too_old(client: Client, alias: str, members: Members, created_before: int) -> Set[str]:
    settings = client.get(f"{named(alias)}/_settings/index.creation_date")
    return {it for it in members if number(field(settings, it, "settings", "index", "creation_date")) < created_before}


def beyond_threshold(client: Client, percent: int) -> Set[str]:
    """The indices of the whole cluster that no longer fit in `percent` of its disks, newest first."""
    nodes = client.rows("/_cat/allocation?format=json&bytes=b&h=node,disk.total")
    if any(field(row, "node") == "UNASSIGNED" for row in nodes):
        # A node may be away, and its disk with it: the others would seem fuller than they are.
        print("some shards are unassigned, so nothing is deleted for lack of room", flush=True)
        return set()
    disks = [number(field(row, "disk.total")) for row in nodes]
    if not disks or 0 in disks:
        raise Failure("the sizes of the disks are not known")
    indices = client.rows("/_cat/indices?format=json&bytes=b&h=index,creation.date,store.size")
    indices.sort(key=lambda row: number(field(row, "creation.date")), reverse=True)
    used, beyond = 0, set()
    for row in indices:
        size = field(row, "store.size")
        with_it = used + (0 if size is None else number(size))  # A closed index has none.
        if with_it * 100 < sum(disks) * percent:
            used = with_it
        else:
            beyond.add(str(field(row, "index")))
    return beyond


def delete(client: Client) -> bool:
    created_before = int(time.time() * 1000) - number(os.environ["MIN_AGE"])
    percent = number(os.environ["DISK_THRESHOLD"])
    aliases = client.aliases()
    written = {index for alias, members in aliases.items() for index in write_indices(alias, members)}
    crowded = beyond_threshold(client, percent) if percent else set()
    doomed: Set[str] = set()
    unclear: Set[str] = set()
    for alias, members in managed(aliases).items():
        if len(write_indices(alias, members)) == 1:
            doomed |= too_old(client, alias, members, created_before) | (crowded & set(members))
        else:
            print(f"{alias} does not have exactly one write index, so none of its indices is deleted")
            unclear |= set(members)
    paths = [named(index) for index in sorted(doomed - written - unclear)]
    for path in paths:
        client.change("DELETE", path)
        print(f"deleted {path[1:]}")
    print(f"indices deleted: {len(paths)}")
    return not unclear


def is_empty(client: Client, index: str) -> bool:
    answer = client.get(f"{named(index)}/_count")
    count = number(field(answer, "count"))
    if count == 0 and field(answer, "_shards", "successful") != field(answer, "_shards", "total"):
        raise Failure(f"not every shard of {index} could be counted")
    return count == 0


def finish_rollover(client: Client, alias: str, current: str) -> None:
    """A rollover creates the next index and then moves the alias. One that broke off between them blocks all others."""
    stem, _, generation = current.rpartition("-")
    following = f"{stem}-{number(generation) + 1:06}"
    if not is_empty(client, following):
        raise Failure(f"{following} is in the way of {alias}, and holds documents")
    adds = [{"add": {"index": it, "alias": alias, "is_write_index": it == following}} for it in (current, following)]
    client.change("POST", "/_aliases", {"actions": adds})
    print(f"{alias} now writes to {following}, which an earlier rollover left behind")


def roll_over_one(client: Client, alias: str, members: Members, payload: Any) -> None:
    current = write_index(alias, members)
    if is_empty(client, current):
        print(f"{alias} stays on {current}, which is empty")
        return
    try:
        answer = client.call("POST", f"{named(alias)}/_rollover", payload)
    except Failure as failure:
        if failure.kind != "resource_already_exists_exception":
            raise
        finish_rollover(client, alias, current)
        return
    if field(answer, "rolled_over") is True:
        print(f"{alias} now writes to {field(answer, 'new_index')}")
    elif any(as_map(field(answer, "conditions")).values()):
        raise Failure(f"{alias} is due, and was not rolled over")
    else:
        print(f"{alias} stays on {current}")


def rollover(client: Client) -> bool:
    payload = json.loads(base64.b64decode(os.environ["PAYLOAD"]))
    conditions = field(payload, "conditions")
    age = field(conditions, "max_age")
    if age.endswith("w"):  # The rollover API has no weeks.
        conditions["max_age"] = f"{number(age[:-1]) * 7}d"
    series = managed(client.aliases()).items()
    outcomes = [attempt(roll_over_one, client, alias, members, payload) for alias, members in series]
    return all(outcomes)


def prune_namespaces(client: Client) -> bool:
    queries = {}
    for prefix, given in as_map(json.loads(os.environ["NAMESPACE_SPECS"])).items():
        age = given or DEFAULT_PRUNE_AGE
        if not prefix or not re.fullmatch(r"[0-9]+[smhHdw]", age):
            raise Failure(f"cannot prune {prefix!r} after {age!r}")
        tests = [{"prefix": {"kubernetes.namespace_name": prefix}}, {"range": {"@timestamp": {"lt": f"now-{age}"}}}]
        queries[prefix] = {"query": {"bool": {"filter": tests}}}
    for alias in managed(client.aliases()):
        for prefix, query in queries.items():
            # A closed index is unavailable, and must not keep the others from being pruned.
            path = f"{named(alias)}/_delete_by_query?conflicts=proceed&ignore_unavailable=true"
            answer = client.call("POST", path, query, seconds=3600)
            if field(answer, "timed_out") is not False or field(answer, "failures") != []:
                raise Failure(f"pruning {prefix}* from {alias} broke off: {answer!r:.500}")
            print(f"documents of {prefix}* deleted from {alias}: {number(field(answer, 'deleted'))}")
    return True


def attempt(action: Callable[..., Optional[bool]], *arguments: Any) -> bool:
    try:
        return action(*arguments) is not False
    except Failure as failure:
        print(f"stopped: {failure}")
        return False


COMMANDS = {
    "delete": [delete],
    "rollover": [rollover],
    "delete-then-rollover": [delete, rollover],
    "prune-namespaces": [prune_namespaces],
}

if __name__ == "__main__":
    # A failure to delete must not stop the rollover, or the write index would grow without end.
    results = [attempt(action, Client()) for action in COMMANDS[sys.argv[1]]]
    sys.exit(0 if all(results) else 1)
