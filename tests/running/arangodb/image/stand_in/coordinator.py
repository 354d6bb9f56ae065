"""What only a coordinator answers: collections, documents, and the calls that take a server out of the cluster."""

import time
import zlib

from .agency import Agency, Values, under
from .supervision import available, status
from .wire import Answer, Request, call

OK = {"error": False, "code": 200}


class Coordinator:
    def __init__(self, agency: Agency) -> None:
        self.agency = agency
        # As of the last heartbeat.
        self.known: Values = {}

    def answer(self, request: Request) -> Answer:
        match request.method, request.path.strip("/").split("/"):
            case method, ["_admin", "cluster", command]:
                return self.administer(method, command, request)
            case "POST", ["_db", database, "_api", "collection"]:
                return self.create(f"{database}/{request.body['name']}", request.body)
            case "POST", ["_db", database, "_api", "document", name]:
                return self.insert(f"{database}/{name}", request.body["_key"])
            case "GET", ["_db", database, "_stand-in", "keys", name]:
                return 200, self.keys(f"{database}/{name}")
            case "GET", ["_stand-in", "values"]:
                return 200, self.agency.transact({})
            case "PUT", ["_stand-in", "stalled"]:
                return 200, self.agency.transact({"Stalled": request.body})
        return 404, "unknown path"

    def create(self, collection: str, body: Values) -> Answer:
        servers, factor = available(self.agency.transact({})), body["replicationFactor"]
        if factor > len(servers):
            return 500, "not enough DB-Servers"
        plans = {f"Plan/{collection}/s{n}": (servers * 9)[n : n + factor] for n in range(body["numberOfShards"])}
        self.known = self.agency.transact({f"Factor/{collection}": factor} | plans)
        return 200, OK

    def ask_leader(self, shard: str, action: str, key: str = "") -> Answer:
        address = self.known.get(f"PRIMARY/{self.known[f'Plan/{shard}'][0]}", "tcp://")
        return call(address, self.agency.secret, "POST", f"/_stand-in/{action}", {"shard": shard, "key": key}, 5)

    def shards(self, collection: str) -> list[str]:
        return sorted(f"{collection}/{name}" for name in under(self.known, f"Plan/{collection}"))

    def insert(self, collection: str, key: str) -> Answer:
        if not (shards := self.shards(collection)):
            return 404, "collection or view not found"
        code, reply = self.ask_leader(shards[zlib.crc32(key.encode()) % len(shards)], "write", key)
        return (201, reply) if code == 201 else (503, "the shard has no leader")

    def keys(self, collection: str) -> list[str]:
        """Leaves out a shard whose leader does not answer."""
        self.known = self.agency.transact({})
        answers = [self.ask_leader(shard, "keys") for shard in self.shards(collection)]
        return [key for code, keys in answers if code == 200 for key in keys]

    def administer(self, method: str, command: str, request: Request) -> Answer:
        values, body = self.agency.transact({}), request.body
        match method, command:
            case "POST", "cleanOutServer":
                key, job = str(time.time_ns()), {"type": command, "server": body["server"], "status": "ToDo"}
                self.agency.transact({f"Job/{key}": job})
                return 202, OK | {"code": 202, "id": key}
            case "GET", "queryAgencyJob" if job := values.get(f"Job/{request.query.removeprefix('id=')}", {}):
                return 200, OK | job
            case "POST", "cancelAgencyJob" if job := values.get(f"Job/{body['id']}", {}):
                if job["status"] not in ("ToDo", "Pending"):
                    return 400, f"{job['status']} jobs can no longer be cancelled."
                self.agency.transact({f"Job/{body['id']}": job | {"abort": True}})
                return 200, {"job": body["id"], "status": "aborted", "error": False}
            case "PUT", "numberOfServers":
                self.agency.transact({"Cleaned": body["cleanedServers"]} if "cleanedServers" in body else {})
                return 200, OK
            case "POST", "removeServer" if f"Health/{body['server']}" in values:
                return self.remove(values, body["server"])
        return 404, "not found"

    def remove(self, values: Values, server: str) -> Answer:
        """As the real one does, it leaves the ID among the cleaned servers, and replies with no body."""
        copies = [*under(values, "Plan").values(), *under(values, "Current").values()]
        if status(values, server) != "FAILED" or any(server in servers for servers in copies):
            return 412, "server may not be deleted"
        self.agency.transact({f"{kind}/{server}": None for kind in ("Health", "PRIMARY", "COORDINATOR")})
        return 200, None
