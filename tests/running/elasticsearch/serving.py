"""One cluster from the starter, through its first days: each part takes it as the one before left it."""

import time

import yaml

from bed.checks import expect, say, until
from bed.cluster import Cluster, Json, find
from elasticsearch import nodes
from elasticsearch.client import Client, steady_writes, tls_of
from elasticsearch.nodes import admin

LOG_LEVEL = "elasticsearch.openshift.io/esloglevel"


def applied(cluster: Cluster) -> list[Json]:
    """The input of the last `apply`."""
    return list(yaml.safe_load_all(cluster.input.read_text()))


def run_cron_jobs(cluster: Cluster) -> list[str]:
    names = [cron_job["metadata"]["name"] for cron_job in cluster.all("cronjobs")]
    for name in names:
        job = f"{name}-{int(time.time())}"
        cluster.kubectl("create", "job", job, f"--from=cronjob/{name}")
        cluster.kubectl("wait", f"job/{job}", "--for=jsonpath={.status.conditions[0].type}", "--timeout=3m")
        log = cluster.kubectl("logs", f"job/{job}")
        expect(not cluster.get("job", job)["status"].get("failed"), f"a run of {name} succeeds", log)
    return names


def installs(cluster: Cluster) -> None:
    """`init` and `apply` give a cluster that takes a collector's writes."""
    cluster.apply([nodes.starter(cluster)])
    nodes.await_green(cluster, 3)
    (setup,) = cluster.all("jobs", "component=elasticsearch-setup")
    expect(setup["status"].get("succeeded") == 1 and not setup["status"].get("failed"), "the setup Job succeeded")
    client = Client(cluster)
    written = client.call("PUT", "/app-write/_doc/first?refresh", {"message": "hello"})
    expect(written["_shards"]["successful"] == 2, "a write to app-write reaches two copies", written)
    expect(client.count(["first"]) == 1, "a search of app finds it")
    expect(run_cron_jobs(cluster) == ["elasticsearch-im-app"], "the starter has its CronJob")


def guards_its_doors(cluster: Cluster) -> None:
    """The security plugin is on, and the proxy refuses what the real one refuses."""
    account = cluster.kubectl("create", "token", "elasticsearch").strip()
    nobody = Client(cluster, tls_of(cluster, "elasticsearch", "admin-ca"))
    as_admin = Client(cluster, tls_of(cluster, "elasticsearch", "admin-ca", "admin-cert", "admin-key"))
    forged = {"X-Forwarded-User": "CN=system.logging.fluentd,OU=OpenShift,O=Logging"}
    for who, (status, text), wanted, words in [
        ("a client with no name", nobody.send("GET", "/app/_count", **forged), 500, "Internal Error"),
        ("a made-up token", nobody.send("GET", "/", Authorization="Bearer none"), 401, "invalid bearer token"),
        ("a pod's token", nobody.send("GET", "/", Authorization=f"Bearer {account}"), 500, "projects.project"),
        ("the admin's certificate", as_admin.send("GET", "/"), 403, "not permitted to login via HTTP"),
        ("a collector that deletes an index", Client(cluster).send("DELETE", "/app-000001"), 403, "no permissions"),
    ]:
        expect(status == wanted and words in text, f"{who} gets {wanted}", (status, text))
    url = "https://elasticsearch-direct:9200/app/_count"
    curl = ["curl", "-sk", "-o/dev/null", "-w%{http_code}", "-H", "X-Forwarded-For: 127.0.0.1", url]
    status_text = cluster.exec(
        nodes.names(cluster)[0], "elasticsearch", *curl, *(f"-H{k}:{v}" for k, v in forged.items())
    )
    expect(status_text == "401", "past the proxy, a client with no certificate gets 401", status_text)


def manages_indices(cluster: Cluster) -> None:
    """The CronJobs prune, roll over and delete, and a changed policy restarts no node."""
    client, before, documents = Client(cluster), nodes.names(cluster), applied(cluster)
    (policy,) = find(documents, "Elasticsearch")["spec"]["indexManagement"]["policies"]
    for name in ("ci-1", "shop"):
        old = {"@timestamp": "2020-01-01T00:00:00Z", "kubernetes": {"namespace_name": name}}
        client.call("PUT", f"/app-write/_doc/{name}?refresh", old)
    policy["phases"]["hot"]["actions"]["rollover"]["maxAge"] = "1s"
    policy["phases"]["delete"] |= {"pruneNamespacesInterval": "30m", "namespaceSpec": [{"namespace": "ci-"}]}
    cluster.apply(documents, "--allow=elasticsearch-retention")
    expect(len(run_cron_jobs(cluster)) == 2, "pruning has a CronJob of its own")
    admin(cluster, "POST", "app/_refresh")
    expect((client.count(["ci-1"]), client.count(["shop"])) == (0, 1), "pruning took only the namespace that it names")
    expect("app-000002" in admin(cluster, "GET", "_alias/app-write"), "the alias has rolled over")

    policy["phases"]["delete"]["minAge"] = "1s"
    cluster.apply(documents, "--allow=elasticsearch-retention")
    run_cron_jobs(cluster)
    expect(list(admin(cluster, "GET", "_alias/app-write")) == ["app-000002"], "only the write index is left")
    cluster.apply([nodes.starter(cluster)])
    expect(nodes.names(cluster) == before, "no node restarted")


def with_another_log_level(documents: list[Json]) -> list[Json]:
    annotations = find(documents, "Elasticsearch")["metadata"]["annotations"]
    annotations[LOG_LEVEL] = "info" if annotations.get(LOG_LEVEL) == "warn" else "warn"
    return documents


def with_renewed_certificates(cluster: Cluster, documents: list[Json]) -> list[Json]:
    """As the manual says, for Secrets that `apply` minted."""
    resource, live = [find(documents, "Elasticsearch")], cluster.work / "live-secrets.yaml"
    live.write_text(cluster.kubectl("get", "secrets", "--output=yaml"))
    flags = ["--renew=elasticsearch", f"--decrypted={live}", f"--namespace={cluster.namespace}"]
    return [*resource, *yaml.safe_load_all(cluster.offprint("secrets", cluster.save(resource), *flags).stdout)]


def certificates_in_use(cluster: Cluster) -> set[str]:
    show = "openssl s_client -connect localhost:9200 </dev/null 2>/dev/null | openssl x509 -noout -fingerprint"
    return {cluster.exec(pod, "elasticsearch", "sh", "-c", show) for pod in nodes.names(cluster)}


def rolls_under_writes(cluster: Cluster, documents: list[Json], *flags: str) -> None:
    before = nodes.names(cluster)
    with steady_writes(cluster) as tally:
        cluster.apply(documents, *flags)
    written, refused = len(tally.acknowledged), len(tally.refused)
    say(f"{written} writes acknowledged, {refused} refused: {tally.refused[:30]}. Health: {dict(tally.health)}")
    expect(not set(before) & set(nodes.names(cluster)), "every node has restarted")
    expect(tally.health["yellow"] and not tally.health["red"], "the cluster was seen yellow, and never red")
    expect(refused * 100 < written + refused, "under 1% of the writes were refused")
    nodes.await_green(cluster, 3)
    admin(cluster, "POST", "app/_refresh")
    expect(Client(cluster).count(tally.acknowledged) == written, "every acknowledged write is there")


def renews(cluster: Cluster, documents: list[Json]) -> None:
    old = certificates_in_use(cluster)
    rolls_under_writes(cluster, with_renewed_certificates(cluster, documents), "--allow=secret-replaced")
    new = certificates_in_use(cluster)
    expect(len(new) == 1 and new != old, "every node serves the new certificate", (old, new))


def takes_a_setting_and_a_certificate(cluster: Cluster) -> None:
    """One rollout with both changes, under steady writes."""
    renews(cluster, with_another_log_level(applied(cluster)))
    logs = cluster.kubectl("logs", nodes.names(cluster)[0], "--container=elasticsearch")
    expect("[WARN ]" in logs and "[INFO ][o.e.n.Node" not in logs, "the new log level holds", logs)


def takes_a_setting(cluster: Cluster) -> None:
    """A changed log level alone, under steady writes."""
    rolls_under_writes(cluster, with_another_log_level(applied(cluster)))


def takes_a_certificate(cluster: Cluster) -> None:
    """A renewed certificate alone, under steady writes."""
    renews(cluster, applied(cluster))


def await_complaint(cluster: Cluster, pod: str, words: str) -> None:
    """Waits until the pod's probe fails for this reason, and sees that it goes on failing."""
    selector = f"--field-selector=involvedObject.name={pod},reason=Unhealthy"
    until(f"the probe says: {words}", lambda: words in cluster.kubectl("get", "events", selector), 300)
    time.sleep(45)
    expect(not nodes.is_ready(cluster.get("pod", pod)), "45 s later the node is still not ready")


def stops_while_disks_are_full(cluster: Cluster) -> None:
    """A restarted node gets no replicas back, so the rollout must not take the next one."""
    before, free = nodes.names(cluster), {"low": "1pb", "high": "200mb", "flood_stage": "100mb"}
    watermarks = {f"cluster.routing.allocation.disk.watermark.{name}": size for name, size in free.items()}
    admin(cluster, "PUT", "_cluster/settings", {"transient": watermarks})
    documents = with_another_log_level(applied(cluster))
    stopped = cluster.apply(documents, "--timeout=1m", check=False)
    expect(stopped.returncode == 1 and "not-ready" in stopped.stderr, "`apply` stops", stopped.stderr)
    await_complaint(cluster, nodes.names(cluster)[0], "lacks a copy that a node could hold")
    expect(nodes.names(cluster)[1:] == before[1:], "the other nodes have not restarted")
    expect(admin(cluster, "GET", "_cluster/health")["status"] == "yellow", "the cluster is yellow")
    admin(cluster, "PUT", "_cluster/settings", {"transient": dict.fromkeys(watermarks)})
    until("with room again, the node is ready", lambda: nodes.is_ready(nodes.pods(cluster)[0]))


def stays_out_while_red(cluster: Cluster) -> None:
    """A restarted node is not ready while a shard has no copy, and the others serve on."""
    nowhere = {"settings": {"number_of_shards": 1, "routing.allocation.require._name": "nowhere"}}
    admin(cluster, "PUT", "homeless?wait_for_active_shards=0", nowhere)
    cluster.kubectl("delete", "pod", nodes.names(cluster)[0])
    await_complaint(cluster, nodes.names(cluster)[0], "the cluster is red")
    expect(all(map(nodes.is_ready, nodes.pods(cluster)[1:])), "the other nodes are ready")
    admin(cluster, "DELETE", "homeless")
    until("without that index, the node is ready", lambda: nodes.is_ready(nodes.pods(cluster)[0]))


def refuses_a_scale_in_with_no_drain(cluster: Cluster) -> None:
    """`apply` removes no data node that nothing would empty."""
    documents, before = applied(cluster), nodes.names(cluster)
    smaller = applied(cluster)
    find(smaller, "Elasticsearch")["spec"]["nodes"][0]["nodeCount"] = 2
    find(smaller, "Elasticsearch")["metadata"]["annotations"]["offprint.dev/skip"] = "drain"
    refusal = cluster.apply(smaller, "--allow=elasticsearch-fewer-masters", check=False)
    cluster.save(documents)
    said = refusal.stdout + refusal.stderr
    expect(refusal.returncode == 1 and "elasticsearch-fewer-data-nodes" in said, "it names the danger", said)
    expect(nodes.names(cluster) == before, "every node is still there")
