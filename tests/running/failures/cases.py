"""Workloads that each fail in one way, with the words that must explain it."""

from collections.abc import Sequence
from dataclasses import dataclass

from bed.cluster import Json
from failures.images import IMAGE

# Programs, probes and admission all print it, and offprint never may.
PASSWORD = "hunter2-is-no-password"
NEVER_READY: Json = {"exec": {"command": ["sh", "-c", "echo cannot log in with $LOGIN; false"]}, "periodSeconds": 20}
# It is in no input, so offprint cannot hide it by searching for it.
LOGIN_SECRET: Json = {
    "apiVersion": "v1",
    "kind": "Secret",
    "metadata": {"name": "login"},
    "stringData": {"value": PASSWORD},
}


def from_secret(name: str, key: str) -> list[Json]:
    return [{"name": "LOGIN", "valueFrom": {"secretKeyRef": {"name": name, "key": key}}}]


def healthy(name: str, **fields: object) -> Json:
    return {"name": name, "image": IMAGE, "command": ["sleep", "9999"], "env": from_secret("login", "value"), **fields}


def unready(name: str, **fields: object) -> Json:
    return healthy(name, **{"readinessProbe": NEVER_READY, **fields})


def exits(code: int) -> list[str]:
    return ["sh", "-c", f"echo $LOGIN; echo $LOGIN >/dev/termination-log; exit {code}"]


def workload(kind: str, name: str, containers: Sequence[Json], spec: Json | None = None, **pod: object) -> Json:
    labels = {"case": name}
    pod = {"containers": containers, "terminationGracePeriodSeconds": 1, "automountServiceAccountToken": False, **pod}
    if kind == "Pod":
        return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, "spec": pod}
    selector = {} if kind == "Job" else {"selector": {"matchLabels": labels}}
    return {
        "apiVersion": "batch/v1" if kind == "Job" else "apps/v1",
        "kind": kind,
        "metadata": {"name": name},
        "spec": {**selector, "template": {"metadata": {"labels": labels}, "spec": pod}, **(spec or {})},
    }


@dataclass(frozen=True)
class Case:
    workload: Json
    # A regular expression. A container named `bystander` must be mentioned nowhere.
    words: str

    @property
    def title(self) -> str:
        return f"{self.workload['kind']}/{self.workload['metadata']['name']}"


# The namespace refuses a pod that asks for this resource, has `hostPID`, or has the variable below.
WIDGET: Json = {"limits": {"example.com/widget": 1}}
PLAIN_PASSWORD = [{"name": "DB_PASSWORD", "value": PASSWORD}]
CLAIM: Json = {
    "metadata": {"name": "data"},
    "spec": {"accessModes": ["ReadWriteOnce"], "storageClassName": "", "resources": {"requests": {"storage": "1Mi"}}},
}
# The shell waits, since the runtime may otherwise see the exit before it sees why.
GREEDY = ["sh", "-c", "tail /dev/zero; code=$?; sleep 2; exit $code"]

CASES = [
    Case(
        workload(
            "StatefulSet", "root", [unready("bystander"), healthy("proxy", securityContext={"runAsNonRoot": True})]
        ),
        "pod `root-0` is Pending: container `proxy` is in CreateContainerConfigError: .*image will run as root",
    ),
    Case(
        workload("Deployment", "crash", [unready("bystander"), unready("db", command=exits(3))]),
        r"container `db` is in CrashLoopBackOff, and last exited with 3 \(Error\)",
    ),
    Case(
        workload("Deployment", "init", [healthy("bystander")], initContainers=[healthy("setup", command=exits(4))]),
        r"init container `setup` is in CrashLoopBackOff, and last exited with 4 \(Error\)",
    ),
    Case(
        workload(
            "Deployment",
            "sidecar",
            [healthy("bystander")],
            initContainers=[healthy("agent", command=exits(0), restartPolicy="Always", startupProbe=NEVER_READY)],
        ),
        r": container `agent` is in CrashLoopBackOff, and last exited with 0 \(Completed\)",
    ),
    Case(
        workload(
            "StatefulSet",
            "memory",
            [unready("db", command=GREEDY, resources={"limits": {"memory": "32Mi"}})],
        ),
        r"container `db` .*exited with 137 \(OOMKilled\)",
    ),
    Case(
        workload("Pod", "command", [unready("db", command=["$(LOGIN)"])]),
        r"container `db` .*executable file not found",
    ),
    Case(
        workload("Deployment", "no-secret", [healthy("db", env=from_secret("absent", "value"))]),
        'container `db` is in CreateContainerConfigError: secret "absent" not found',
    ),
    Case(
        workload("Deployment", "no-key", [healthy("db", env=from_secret("login", "absent"))]),
        "container `db` is in CreateContainerConfigError: couldn't find key absent in Secret",
    ),
    Case(
        workload("DaemonSet", "pull", [unready("bystander"), healthy("db", image="registry.invalid/absent:1")]),
        "container `db` is in (ErrImagePull|ImagePullBackOff): .*failed to resolve .*absent:1",
    ),
    Case(
        workload("Deployment", "probe", [healthy("bystander"), unready("db")]),
        "container `db` has not passed its readiness probe",
    ),
    Case(
        workload(
            "Deployment",
            "http",
            [
                healthy(
                    "db",
                    command=["httpd", "-f"],
                    readinessProbe={"httpGet": {"port": 80, "path": "/absent"}, "timeoutSeconds": 10},
                )
            ],
        ),
        r"container `db` has not passed its readiness probe \(HTTP 404\)",
    ),
    Case(
        workload(
            "Deployment",
            "liveness",
            [unready("db", livenessProbe={**NEVER_READY, "periodSeconds": 3, "timeoutSeconds": 9})],
        ),
        r"container `db` .*exited with 137 \(Error\) after it failed its liveness probe",
    ),
    Case(
        workload("Deployment", "no-node", [healthy("bystander")], nodeSelector={"disk": "absent"}),
        "is Pending: Unschedulable: .*didn't match Pod's node affinity/selector",
    ),
    Case(
        workload("StatefulSet", "claim", [healthy("bystander")], {"volumeClaimTemplates": [CLAIM]}),
        "pod `claim-0` is Pending: claim `data-claim-0` is not bound: FailedBinding: no persistent volumes",
    ),
    Case(
        workload(
            "StatefulSet",
            "mount",
            [healthy("bystander", volumeMounts=[{"name": "tls", "mountPath": "/tls"}])],
            volumes=[{"name": "tls", "secret": {"secretName": "absent"}}],
        ),
        'pod `mount-0` is Pending: FailedMount: .*volume "tls" : secret "absent" not found',
    ),
    Case(
        workload("StatefulSet", "security", [healthy("bystander")], hostPID=True),
        'FailedCreate: .*"security-0" is forbidden: violates PodSecurity "baseline:latest"',
    ),
    Case(
        workload("Deployment", "quota", [healthy("bystander", resources=WIDGET)]),
        "FailedCreate: .*exceeded quota: widgets",
    ),
    Case(
        workload("DaemonSet", "policy", [healthy("bystander", env=PLAIN_PASSWORD)]),
        r"FailedCreate: .*denied request: too weak: \(hidden\)",
    ),
    Case(
        workload("Job", "account", [healthy("bystander")], restartPolicy="Never", serviceAccountName="absent"),
        'FailedCreate: .*serviceaccount "absent" not found',
    ),
    Case(
        workload(
            "Job",
            "job",
            [healthy("work", command=exits(5))],
            {"backoffLimit": 0},
            restartPolicy="Never",
            initContainers=[healthy("bystander", restartPolicy="Always")],
        ),
        r"BackoffLimitExceeded: .* is Failed: container `work` exited with 5 \(Error\)",
    ),
]
