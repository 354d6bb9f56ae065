"""Drives offprint and kubectl against the throwaway cluster."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from bed.programs import run

Json = dict[str, Any]


def find(documents: Sequence[Json], kind: str) -> Json:
    """Gives the only document of a kind."""
    (document,) = (document for document in documents if document["kind"] == kind)
    return document


@dataclass(frozen=True)
class Cluster:
    """One namespace of the cluster. The set that `apply` makes there has the namespace's name."""

    program: Path
    kubeconfig: Path
    work: Path
    namespace: str = "default"

    def new_namespace(self, name: str) -> "Cluster":
        self.kubectl("create", "namespace", name)
        return replace(self, namespace=name)

    def kubectl(self, *arguments: str | Path, stdin: str = "", check: bool = True, seconds: float = 600) -> str:
        where = [f"--kubeconfig={self.kubeconfig}", f"--namespace={self.namespace}"]
        return run("kubectl", *where, *arguments, stdin=stdin, check=check, seconds=seconds).stdout

    def create(self, documents: Sequence[Json]) -> None:
        """Applies objects with kubectl, behind offprint's back."""
        self.kubectl("apply", "--filename=-", stdin=yaml.safe_dump_all(documents))

    def get(self, kind: str, name: str) -> Json:
        found: Json = json.loads(self.kubectl("get", kind, name, "--output=json"))
        return found

    def all(self, kind: str, selector: str = "") -> list[Json]:
        found: list[Json] = json.loads(self.kubectl("get", kind, f"--selector={selector}", "--output=json"))["items"]
        return found

    def exec(self, pod: str, container: str, *command: str, stdin: str = "") -> str:
        return self.kubectl("exec", "--stdin", pod, f"--container={container}", "--", *command, stdin=stdin)

    def offprint(self, *arguments: str | Path, check: bool = True) -> subprocess.CompletedProcess[str]:
        return run(self.program, *arguments, check=check, cwd=self.work)

    def starter(self, system: str) -> list[Json]:
        return [document for document in yaml.safe_load_all(self.offprint("init", system).stdout) if document]

    @property
    def input(self) -> Path:
        """The file with the documents that were last saved or applied."""
        return self.work / f"{self.namespace}.yaml"

    def save(self, documents: Sequence[Json]) -> Path:
        self.input.write_text(yaml.safe_dump_all(documents, sort_keys=False))
        return self.input

    def live(
        self, command: str, documents: Sequence[Json], *flags: str, check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        """Runs `apply` or `status` on the documents."""
        where = [f"--kubeconfig={self.kubeconfig}", f"--namespace={self.namespace}", f"--name={self.namespace}"]
        return self.offprint(command, self.save(documents), *where, *flags, check=check)

    def apply(self, documents: Sequence[Json], *flags: str, check: bool = True) -> subprocess.CompletedProcess[str]:
        return self.live("apply", documents, *flags, check=check)

    def print_events_and_logs(self) -> None:
        print(self.kubectl("get", "pods", "--all-namespaces", "--output=wide", check=False))
        print(self.kubectl("get", "events", "--all-namespaces", "--sort-by=.lastTimestamp", check=False)[-20000:])
        for pod in json.loads(self.kubectl("get", "pods", "--all-namespaces", "--output=json"))["items"]:
            name, home = pod["metadata"]["name"], replace(self, namespace=pod["metadata"]["namespace"])
            for container in [*pod["spec"].get("initContainers", []), *pod["spec"]["containers"]]:
                for title, flags in (("before its restart", ["--previous"]), ("now", [])):
                    if log := home.kubectl("logs", name, "-c", container["name"], "--tail=40", *flags, check=False):
                        print(f"--- {home.namespace}/{name}, container {container['name']}, {title}\n{log}")
