"""The leading agent's work: it notices failed servers, fails their shards over, and runs `cleanOutServer` jobs.

It writes `Plan/SHARD`, and each shard's leader writes `Current/SHARD`. `SHARD` is `DATABASE/COLLECTION/NAME`.
"""

import time
from concurrent.futures import ThreadPoolExecutor

from .agency import Agent, Values, under
from .wire import call

GRACE_SECONDS = 5


def addresses(values: Values) -> Values:
    return under(values, "PRIMARY") | under(values, "COORDINATOR")


def status(values: Values, server: str) -> str:
    return str(values.get(f"Health/{server}"))


def factor(values: Values, shard: str) -> int:
    return int(values[f"Factor/{shard.rpartition('/')[0]}"])


def open_jobs(values: Values) -> Values:
    return {key: job for key, job in under(values, "Job").items() if job["status"] in ("ToDo", "Pending")}


def available(values: Values) -> list[str]:
    """Gives the DB-Servers that may get a shard."""
    closed = [
        *values.get("Cleaned", []),
        *(it["server"] for it in open_jobs(values).values() if it["status"] != "ToDo"),
    ]
    return sorted(it for it in under(values, "PRIMARY") if it not in closed and status(values, it) != "FAILED")


def next_plan(values: Values, shard: str) -> list[str]:
    """Takes one step to get the shard off servers that have failed or are being cleaned out."""
    plan: list[str] = values[f"Plan/{shard}"]
    current, wanted = values.get(f"Current/{shard}", []), factor(values, shard)
    cleaning = [job["server"] for job in open_jobs(values).values() if job["status"] == "Pending"]
    leaving = [it for it in plan if it in cleaning or status(values, it) == "FAILED"]
    staying = [it for it in plan if it not in leaving]
    in_sync = [it for it in staying if it in current]
    spare = [it for it in available(values) if it not in plan and status(values, it) == "GOOD"]
    if current[:1] != plan[:1] and status(values, plan[0]) != "FAILED":
        return plan
    if plan[0] in leaving and in_sync:
        return [in_sync[0], *(it for it in plan if it != in_sync[0])]
    if leaving and len(staying) < wanted and spare and status(values, plan[0]) != "FAILED":
        return [*plan, spare[-1]]
    if plan[0] in staying and len(plan) > wanted and len(in_sync) >= wanted:
        return in_sync[:wanted]
    return plan


def next_job(values: Values, job: Values) -> Values:
    server, plans = job["server"], under(values, "Plan")
    if job.get("abort"):
        return job | {"status": "Failed", "reason": "job aborted"}
    if job["status"] == "Pending":
        holds = any(server in plan or server in values.get(f"Current/{shard}", []) for shard, plan in plans.items())
        return job if holds else job | {"status": "Finished"}
    if server not in under(values, "PRIMARY"):
        return job | {"status": "Failed", "reason": "server does not exist as DBServer in Plan"}
    if status(values, server) != "GOOD":
        return job
    if server in values.get("Cleaned", []):
        return job | {"status": "Failed", "reason": "server must not be in `Target/CleanedServers`"}
    if max([1, *under(values, "Factor").values()]) >= len(available(values)):
        return job | {"status": "Failed", "reason": f"server {server} cannot be cleaned out"}
    return job | {"status": "Pending"}


def supervise(agent: Agent) -> None:
    """Never returns. A heartbeat also brings a DB-Server the plan."""
    heard: dict[str, float] = {}

    def health(server: str, address: str, values: Values) -> str:
        code, reply = call(address, agent.secret, "POST", "/_stand-in/heartbeat", values, seconds=2)
        if code == 200 and reply == server:
            heard[server] = time.time()
            return "GOOD"
        is_over = time.time() - heard.setdefault(server, time.time()) > GRACE_SECONDS
        return "FAILED" if is_over or status(values, server) == "FAILED" else "BAD"

    with ThreadPoolExecutor(16) as threads:
        while True:
            time.sleep(1)
            if not agent.is_leading():
                heard.clear()
                continue
            values = agent.values()
            asked = {it: threads.submit(health, it, address, values) for it, address in addresses(values).items()}
            found = {server: answer.result() for server, answer in asked.items()}
            values = agent.values()
            writes: Values = {f"Health/{server}": found[server] for server in addresses(values) if server in found}
            writes |= {f"Plan/{shard}": next_plan(values, shard) for shard in under(values, "Plan")}
            for key, job in open_jobs(values).items():
                writes[f"Job/{key}"] = next_job(values, job)
                if writes[f"Job/{key}"]["status"] == "Finished":
                    writes["Cleaned"] = [*values.get("Cleaned", []), job["server"]]
            if changed := {key: value for key, value in writes.items() if values.get(key) != value}:
                agent.transact(changed)


def store(values: Values) -> Values:
    """Gives the values in the shape of the real agency's tree."""
    if not addresses(values):
        return {}
    plan: Values = {"_system": {}}
    current: Values = {}
    for shard, servers in under(values, "Plan").items():
        database, name, part = shard.split("/")
        collection = {"name": name, "replicationFactor": factor(values, shard), "shards": {}}
        plan.setdefault(database, {}).setdefault(name, collection)["shards"][part] = servers
        if reported := values.get(f"Current/{shard}"):
            current.setdefault(database, {}).setdefault(name, {})[part] = {"servers": reported}
    health = {it: {"Status": now, "Endpoint": addresses(values).get(it)} for it, now in under(values, "Health").items()}
    jobs = {
        it: {k: job for k, job in under(values, "Job").items() if job["status"] == it} for it in ("ToDo", "Pending")
    }
    tree = {
        "Plan": {"Collections": plan, "DBServers": dict.fromkeys(under(values, "PRIMARY"), "none")},
        "Current": {"Collections": current},
        "Supervision": {"Health": health, "State": {"Mode": "Normal"}},
        "Target": {"CleanedServers": values.get("Cleaned", []), "NumberOfDBServers": None} | jobs,
    }
    return {"arango": tree}
