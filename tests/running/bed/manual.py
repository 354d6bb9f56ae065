"""Reads the blocks that the manual leaves to a scenario, and runs them as a reader would."""

import re
import shutil
import textwrap

from bed.checks import say
from bed.cluster import Cluster
from bed.programs import ROOT, run


def blocks(page: str, module: str) -> list[str]:
    """Gives the blocks of docs/PAGE.md that are marked as run by tests/running/MODULE.py, in order."""
    text = (ROOT / f"docs/{page}.md").read_text()
    mark = re.escape(f"<!-- run by: tests/running/{module}.py -->")
    return [textwrap.dedent(block) for block in re.findall(rf"{mark}\s*```\w+\n(.*?) *```", text, re.DOTALL)]


def paste(cluster: Cluster, *commands: str) -> str:
    """Runs the commands in one shell, with the cluster's namespace as kubectl's current one. Gives their output."""
    kubeconfig = shutil.copy(cluster.kubeconfig, cluster.work / "reader.kubeconfig")
    run("kubectl", f"--kubeconfig={kubeconfig}", "config", "set-context", "--current", "--namespace", cluster.namespace)
    script = "\n".join(["set -euo pipefail", *commands])
    printed = run("env", f"KUBECONFIG={kubeconfig}", "bash", "-c", script, cwd=cluster.work).stdout
    say(f"the manual's commands printed: {printed.strip() or 'nothing'}")
    return printed


def function_in(block: str) -> str:
    """Gives the block's first line, which defines the function that later blocks call."""
    return block.splitlines()[0]
