"""Checks what `apply` and `status` say of pods that do not come up, and of workloads that someone scaled down."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import yaml

from bed.checks import Failed, expect, until
from bed.cluster import Cluster, Json
from bed.scenario import Scenario
from failures.cases import CASES, LOGIN_SECRET, PASSWORD, exits, healthy, workload
from failures.images import images

RULES = """
apiVersion: v1
kind: ResourceQuota
metadata: {name: widgets}
spec:
  hard: {requests.example.com/widget: 0}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: passwords}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  validations:
  - expression: "!has(object.spec.containers[0].env) || object.spec.containers[0].env[0].name != 'DB_PASSWORD'"
    messageExpression: "'too weak: ' + object.spec.containers[0].env[0].value"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: passwords}
spec: {policyName: passwords, validationActions: [Deny]}
"""
WORKLOADS = [case.workload for case in CASES]


def prepared(cluster: Cluster, namespace: str) -> Cluster:
    site = cluster.new_namespace(namespace)
    site.create([LOGIN_SECRET])
    until(f"the namespace {namespace} has its account", lambda: site.get("serviceaccount", "default"))
    return site


def components(site: Cluster, documents: list[Json]) -> dict[str, Json]:
    report = json.loads(site.live("status", documents, "--format=json").stdout)
    return {component["object"]: component for component in report["components"]}


def unexplained(text: str, line: str) -> list[str]:
    """Gives the cases that have no line with their words. `line` is a regular expression for how that begins."""
    return [case.title for case in CASES if not re.search(f"{line.format(case.title)}.*{case.words}", text)]


def expect_discreet(text: str, source: str) -> None:
    expect(PASSWORD not in text, f"{source} shows no password", text)
    expect("`bystander`" not in text, f"{source} blames no container that only waits", text)


def faults(cluster: Cluster) -> None:
    """Each way to fail, side by side."""
    cluster.create(list(yaml.safe_load_all(RULES))[1:])
    site = prepared(cluster, "faults")
    site.create(list(yaml.safe_load_all(RULES))[:1])
    until("the quota is in force", lambda: site.get("resourcequota", "widgets")["status"].get("used"))

    # Kubernetes deletes the pod of such a Job when it gives up, and with it the exit code.
    retried = [workload("Job", "retried", [healthy("work", command=exits(6))], {"backoffLimit": 3})]
    retried[0]["spec"]["template"]["spec"]["restartPolicy"] = "OnFailure"
    job_site = prepared(cluster, "retries")
    with ThreadPoolExecutor() as pool:
        job_run = pool.submit(job_site.apply, retried, "--timeout=5m", check=False)
        first = site.apply(WORKLOADS, "--timeout=1s", check=False)
        expect(f"Failed: {len(CASES)} created." in first.stderr, "apply creates them all, and fails", first.stderr)
        # With this label, `apply` would have written nothing.
        site.kubectl("label", "namespace", site.namespace, "pod-security.kubernetes.io/enforce=baseline")
        site.kubectl("delete", "pod", "security-0", "--grace-period=1", "--ignore-not-found")
        check_status(site)
        check_apply(site)
        check_without_events(site)
        told = job_run.result().stderr
    words = r"Job/retried in retries has failed: BackoffLimitExceeded.*container `work` .*exited with 6 \(Error\)"
    expect(re.search(words, told), "apply keeps the exit code of a Job whose pod was deleted", told)

    def names_container() -> bool:
        detail = components(job_site, retried)["Job/retried"]["detail"]
        return "was deleted: container `work` was in CrashLoopBackOff" in detail

    until("status finds that Job's container in the events", names_container)
    site.kubectl("delete", "statefulsets,deployments,daemonsets,jobs,pods", "--all", "--wait=false")


def check_status(site: Cluster) -> None:
    def explains_all() -> bool:
        table = site.live("status", WORKLOADS).stdout
        if PASSWORD in table or "`bystander` is" in table:
            raise AssertionError(f"status shows the password, or blames a container that only waits:\n{table}")
        if left := unexplained(table, " {} "):
            raise Failed(f"{left}\n{table}")
        print(table)
        return True

    until(f"the table of status explains all {len(CASES)} workloads", explains_all, seconds=300)
    found = components(site, WORKLOADS)
    text = "\n".join(f"{title} {component['detail']}" for title, component in found.items())
    expect(not unexplained(text, "{} "), "so does its JSON", f"{unexplained(text, '{} ')}\n{text}")
    expect_discreet(text, "status")
    cause = found["Deployment/crash"]["cause"]
    expected = {"pod": site.all("pods", "case=crash")[0]["metadata"]["name"], "container": "db"}
    expect(cause == {**expected, "reason": "CrashLoopBackOff", "exitCode": 3}, "the JSON has the cause as data", cause)


def check_apply(site: Cluster) -> None:
    run = site.apply(WORKLOADS, "--timeout=8s", check=False)
    left = unexplained(run.stderr, r"error\[not-ready\]: {} in faults ")
    expect(run.returncode == 1 and not left, "each error of apply explains its workload", f"{left}\n{run.stderr}")
    # A Job that has failed is not waited for.
    left = unexplained(run.stderr, "{} in faults: waiting: ")
    expect(left == ["Job/job"], "its progress does so before the time is up", f"{left}\n{run.stderr}")
    expect_discreet(run.stdout + run.stderr, "apply")


def check_without_events(site: Cluster) -> None:
    kinds = "configmaps,secrets,pods,persistentvolumeclaims,statefulsets,deployments,daemonsets,jobs"
    site.kubectl("create", "role", "reader", "--verb=get,list", f"--resource={kinds}")
    site.kubectl("create", "rolebinding", "reader", "--role=reader", f"--serviceaccount={site.namespace}:default")
    config = yaml.safe_load(site.kubeconfig.read_text())
    config["users"][0]["user"] = {"token": site.kubectl("create", "token", "default").strip()}
    reader = replace(site, kubeconfig=site.work / "reader.kubeconfig")
    reader.kubeconfig.write_text(yaml.safe_dump(config))
    found = until("status works with no right to events", lambda: components(reader, WORKLOADS))
    for title, words in {
        "StatefulSet/root": "image will run as root",
        "Deployment/quota": "exceeded quota",
        "StatefulSet/claim": "claim `data-claim-0` is not bound$",
        "StatefulSet/security": "pod `security-0` has not been created$",
    }.items():
        expect(re.search(words, found[title]["detail"]), f"it still says of {title}: {words}", found[title])


def scaled_down(cluster: Cluster) -> None:
    """A workload that someone else scales down is not ready."""
    site, containers = prepared(cluster, "scaled"), [healthy("db")]
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "automatic"}
    documents = [
        workload("StatefulSet", "counted", containers, {"replicas": 2, "podManagementPolicy": "Parallel"}),
        workload("Deployment", "parked", containers, {"replicas": 0}),
        workload("Deployment", "automatic", containers),
        {
            "apiVersion": "autoscaling/v2",
            "kind": "HorizontalPodAutoscaler",
            "metadata": {"name": "automatic"},
            "spec": {"scaleTargetRef": target, "maxReplicas": 3},
        },
    ]
    site.apply(documents)
    states = {component["state"] for component in components(site, documents).values()}
    expect(states == {"ready"}, "the input's own 0 is ready, and so is an autoscaler's count", states)

    site.kubectl("scale", "deployment/automatic", "--replicas=0")
    run = site.apply(documents, "--timeout=1s", check=False)
    words = "Deployment/automatic in scaled .* is not ready after 1s: it is scaled to 0"
    expect(run.returncode == 1 and re.search(words, run.stderr), "apply fails on a workload at 0", run.stderr)
    site.kubectl("scale", "statefulset/counted", "--replicas=1")
    found = components(site, documents)
    automatic, counted = found["Deployment/automatic"], found["StatefulSet/counted"]
    expect(automatic["state"] == "unready" and "scaled to 0" in automatic["detail"], "status calls it unready", found)
    words = "it is scaled to 1, and the input asks for 2"
    expect(counted["state"] == "drifted" and words in counted["detail"], "it reports a count below the input's", found)


SCENARIO = Scenario(images, short=[scaled_down, faults])
