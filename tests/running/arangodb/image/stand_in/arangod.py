"""arangod: which runs exit, what a server waits for before it is ready, and who may call it."""

import base64
import json
import os
import signal
import threading
import time
import uuid

from .agency import Agency, Agent, Alone, Values
from .coordinator import Coordinator
from .disk import Disk
from .options import IS_ENTERPRISE, RELEASE, VERSION, Options, fatal, log
from .shards import Shards
from .supervision import store, supervise
from .wire import Answer, Request, call, is_superuser, listen

KNOWN = """
    agency.activate agency.disaster-recovery-id agency.endpoint agency.my-address agency.size agency.supervision
    cluster.agency-endpoint cluster.my-address cluster.my-advertised-endpoint cluster.my-role
    cluster.resign-leadership-on-shutdown cluster.upgrade database.auto-upgrade database.check-version
    database.directory foxx.queues log.level log.output server.authentication server.early-connections server.endpoint
    server.jwt-secret-keyfile server.statistics server.storage-engine ssl.ecdh-curve ssl.keyfile
""".split()
OF_ENTERPRISE = ["server.jwt-secret-folder", "rocksdb.encryption-keyfile", "ssl.server-name-indication"]

# When the licence ends that a new enterprise server has.
EVALUATION_ENDS = 4_000_000_000


class Server:
    def __init__(self, options: Options, disk: Disk, secret: bytes) -> None:
        self.options, self.secret, self.is_ready = options, secret, False
        self.role = "AGENT" if options.is_on("agency.activate") else options.get("cluster.my-role", "SINGLE")
        self.member_id = disk.member_id(options.get("agency.disaster-recovery-id") or uuid.uuid4().hex)
        self.data = disk.open(upgrades=False)
        self.agent = Agent(options, secret, self.member_id, disk.folder) if self.role == "AGENT" else None
        endpoints = options.all("cluster.agency-endpoint")
        self.agency = Agency(endpoints, secret) if endpoints else Alone(disk.folder)
        self.shards, self.coordinator = Shards(self.member_id, disk.folder, self.agency), Coordinator(self.agency)

    def start(self) -> None:
        """Only an agent, or a server with early connections, has its port open while it waits for the others."""
        is_early = self.agent is not None or self.options.is_on("server.early-connections")
        if is_early:
            self.listen()
        password = os.environ.get("ARANGODB_DEFAULT_ROOT_PASSWORD", "")
        if self.agent:
            self.agent.join()
            threading.Thread(target=supervise, args=[self.agent], daemon=True).start()
        elif self.role == "SINGLE":
            self.agency.transact({"RootPassword": password} if password else {})
        else:
            self.agency.transact({f"{self.role}/{self.member_id}": self.options.get("cluster.my-address")})
        if self.role == "COORDINATOR":
            self.bootstrap(password)
        if not is_early:
            self.listen()
        self.is_ready = True
        log(f"{self.member_id} is ready on {VERSION}")

    def listen(self) -> None:
        for endpoint in self.options.all("server.endpoint"):
            listen(endpoint, self.options.get("ssl.keyfile"), self.answer)

    def bootstrap(self, password: str) -> None:
        """The first coordinator creates root. A later one upgrades the cluster only if it is told to."""
        while not any(key.startswith("PRIMARY/") for key in self.agency.transact({})):
            log("waiting for a DB-Server")
            time.sleep(1)
        values = self.agency.transact({})
        if "RootPassword" not in values:
            self.agency.transact({"RootPassword": password, "ClusterUpgradeVersion": RELEASE})
        elif self.options.get("cluster.upgrade") in ("online", "force") and values["ClusterUpgradeVersion"] < RELEASE:
            self.agency.transact({"ClusterUpgradeVersion": RELEASE})

    def stop(self) -> None:
        if self.role == "PRIMARY" and self.is_ready and self.options.is_on("cluster.resign-leadership-on-shutdown"):
            resigning = threading.Thread(target=self.agency.transact, args=[{f"Resigned/{self.member_id}": VERSION}])
            resigning.start()
            resigning.join(120)
        os._exit(0)

    def may_call(self, authorization: str) -> bool:
        if not self.options.is_on("server.authentication", "true") or is_superuser(self.secret, authorization):
            return True
        if self.role in ("AGENT", "PRIMARY"):
            return False

        def is_right(values: Values) -> bool:
            login = f"root:{values.get('RootPassword', '')}"
            return authorization == f"Basic {base64.b64encode(login.encode()).decode()}"

        return (
            "RootPassword" in self.coordinator.known
            and is_right(self.coordinator.known)
            or is_right(self.agency.transact({}))
        )

    def answer(self, request: Request) -> Answer:
        if not self.may_call(request.authorization):
            return 401, "not authorized"
        match request.method, request.path:
            case "GET", "/_api/version":
                return 200, {"version": VERSION, "id": self.member_id, "data": self.data}
            case "GET", "/_admin/status":
                return 200, {"serverInfo": {"progress": {"phase": "in wait" if self.is_ready else "in start"}}}
            case "POST", "/_api/agency_priv/gossip" if self.agent:
                return 200, self.agent.hear(request.body)
            case "GET", "/_api/agency/config" if self.agent:
                return 200, self.agent.config()
            case _ if not self.is_ready:
                return 503, "still starting"
            case "GET", "/_admin/server/availability":
                return 200, {"mode": "default"}
            case "POST", "/_api/agency/transact" if self.agent:
                return self.agent.transact(request.body)
            case "POST", "/_api/agency/read" if self.agent:
                return (200, [store(self.agent.values())]) if self.agent.is_leading() else (307, None)
            case "POST", "/_stand-in/heartbeat":
                self.coordinator.known = request.body
                if self.role == "PRIMARY":
                    threading.Thread(target=self.shards.maintain, args=[request.body]).start()
                return 200, self.member_id
            case "POST", "/_stand-in/write":
                return self.shards.write(request.body["shard"], request.body["key"])
            case "POST", "/_stand-in/replicate" | "/_stand-in/copy":
                return self.shards.follow(request.body, is_whole=request.path.endswith("copy"))
            case "POST", "/_stand-in/keys":
                return 200, self.shards.keys(request.body["shard"])
            case _, "/_api/user/root" if self.role in ("COORDINATOR", "SINGLE"):
                return self.root(request)
            case "GET", "/_admin/cluster/health" if self.role == "COORDINATOR":
                return 200, self.health()
            case "GET", "/_admin/license" if IS_ENTERPRISE:
                return 200, {"features": {"expires": self.license_ends()}}
            case "PUT", "/_admin/license" if IS_ENTERPRISE:
                return self.set_license(request)
        return self.coordinator.answer(request) if self.role == "COORDINATOR" else (404, "unknown path")

    def root(self, request: Request) -> Answer:
        """`POST` checks a password, and `PATCH` replaces what it is given."""
        given = request.body if request.method == "PATCH" else {}
        keys = {"passwd": "RootPassword", "extra": "RootExtra"}
        values = self.agency.transact({key: given[field] for field, key in keys.items() if field in given})
        if request.method != "POST":
            return 200, {"user": "root", "active": True, "extra": values.get("RootExtra", {}), "error": False}
        is_right = request.body["passwd"] == values.get("RootPassword", "")
        return (200, {"error": False, "result": True}) if is_right else (404, "user not found")

    def health(self) -> Values:
        """Calls each member at the address that the agency has for it."""
        values, members = self.agency.transact({}), {}
        for key, address in values.items():
            kind, _, member_id = key.partition("/")
            if kind in ("Pool", "PRIMARY", "COORDINATOR"):
                status, reply = call(address, self.secret, "GET", "/_api/version")
                is_good = status == 200 and reply["id"] == member_id
                members[member_id] = {"Status": "FAILED"}
                if is_good:
                    members[member_id] = {"Status": "GOOD", "Version": reply["version"], "Data": reply["data"]}
        resigned = sorted(key.removeprefix("Resigned/") for key in values if key.startswith("Resigned/"))
        return {"Health": members, "Resigned": resigned, "ClusterUpgradeVersion": values["ClusterUpgradeVersion"]}

    def license_ends(self) -> int:
        return int(self.agency.transact({}).get("LicenseEnds", EVALUATION_ENDS))

    def set_license(self, request: Request) -> Answer:
        """Here a licence is the base64 of `{"expires": SECONDS}`."""
        try:
            ends = json.loads(base64.b64decode(request.body, validate=True))["expires"]
        except ValueError:
            return 400, "the licence is not base64 of JSON"
        if ends < self.license_ends() and request.query != "force=true":
            return 400, "this licence ends sooner than the one that is installed; it needs `force=true`"
        self.agency.transact({"LicenseEnds": ends})
        return 201, {"result": {"error": False}}


def main() -> None:
    options = Options(KNOWN + OF_ENTERPRISE * IS_ENTERPRISE)
    disk, secret = Disk(options), options.jwt_secret()
    is_in_cluster = options.is_on("agency.activate") or options.all("cluster.agency-endpoint")
    if is_in_cluster and options.is_on("server.authentication", "true") and not secret:
        fatal("a cluster with authentication needs a JWT secret")
    if options.is_on("database.check-version"):
        return disk.check_version()
    upgrades, mode = options.is_on("database.auto-upgrade"), options.get("cluster.upgrade", "auto")
    if upgrades and options.get("cluster.my-role") != "COORDINATOR":
        disk.open(upgrades=True)
        return

    server = Server(options, disk, secret)
    signal.signal(signal.SIGTERM, lambda *_: server.stop())
    server.start()
    # A coordinator exits after its upgrade, but never with `online`.
    if server.role == "COORDINATOR" and (mode == "force" or (mode == "auto" and upgrades)):
        return
    while True:
        signal.pause()
