"""A DB-Server's shards. Each is a file of keys on its claim, and a write goes to every follower that is in sync."""

import threading
from pathlib import Path

from .agency import Agency, Values, under
from .wire import Answer, call


class Shards:
    def __init__(self, member_id: str, folder: Path, agency: Agency) -> None:
        self.member_id, self.folder, self.agency = member_id, folder, agency
        # One lock for what it leads, and one for what it follows, so that two leaders cannot wait for each other.
        self.leading, self.following, self.maintaining = threading.Lock(), threading.Lock(), threading.Lock()
        # Both are lost in a restart, after which every copy is made afresh.
        self.followers: dict[str, list[str]] = {}
        self.leaders: dict[str, str] = {}
        self.addresses: Values = {}

    def file(self, shard: str) -> Path:
        return self.folder / f"shard-{shard.replace('/', '.')}"

    def keys(self, shard: str) -> list[str]:
        return self.file(shard).read_text().split() if self.file(shard).exists() else []

    def append(self, shard: str, keys: list[str], mode: str = "a") -> None:
        with self.file(shard).open(mode) as file:
            file.writelines(f"{key}\n" for key in keys)

    def send(self, follower: str, action: str, shard: str, keys: list[str]) -> int:
        body = {"shard": shard, "leader": self.member_id, "keys": keys}
        return call(
            self.addresses.get(follower, "tcp://"), self.agency.secret, "POST", f"/_stand-in/{action}", body, 3
        )[0]

    def report(self, shard: str, followers: list[str]) -> None:
        self.agency.transact({f"Current/{shard}": [self.member_id, *followers]})
        self.followers[shard] = followers

    def write(self, shard: str, key: str) -> Answer:
        with self.leading:
            if self.leaders.get(shard) != self.member_id:
                return 421, "not the leader"
            self.append(shard, [key])
            answers = {it: self.send(it, "replicate", shard, [key]) for it in self.followers[shard]}
            if 409 in answers.values():
                return 421, "no longer the leader"
            if set(answers.values()) - {200}:
                self.report(shard, [it for it, status in answers.items() if status == 200])
        return 201, {"_key": key}

    def follow(self, body: Values, is_whole: bool) -> Answer:
        shard = body["shard"]
        with self.following:
            if is_whole:
                self.leaders[shard] = body["leader"]
            if self.leaders.get(shard) != body["leader"]:
                return (409, "another server leads") if shard in self.leaders else (410, "not in sync")
            self.append(shard, body["keys"], "w" if is_whole else "a")
        return 200, {}

    def maintain(self, values: Values) -> None:
        """Does what the plan says. While a test has set `Stalled`, no copy is made."""
        if not self.maintaining.acquire(blocking=False):
            return
        try:
            self.addresses = under(values, "PRIMARY")
            for shard, plan in under(values, "Plan").items():
                current = values.get(f"Current/{shard}", [])
                if plan[0] == self.member_id:
                    self.lead(shard, plan[1:], may_copy=not values.get("Stalled"))
                elif self.member_id not in plan + current:
                    self.leaders.pop(shard, None)
                    self.file(shard).unlink(missing_ok=True)
        finally:
            self.maintaining.release()

    def lead(self, shard: str, planned: list[str], may_copy: bool) -> None:
        with self.leading:
            if self.leaders.get(shard) != self.member_id:
                with self.following:
                    self.leaders[shard] = self.member_id
                self.report(shard, [])
            known = self.followers[shard]
            kept = [
                it
                for it in planned
                if it in known or may_copy and self.send(it, "copy", shard, self.keys(shard)) == 200
            ]
            if kept != known:
                self.report(shard, kept)
