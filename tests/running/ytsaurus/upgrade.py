"""Upgrades the starter with the script that `diff` prints."""

import json
import shlex
import shutil
from pathlib import Path

from bed.checks import expect, until
from bed.cluster import Cluster, Json
from bed.programs import run
from ytsaurus.images import NEXT_IMAGE
from ytsaurus.servers import all_say, expect_archive, expect_online, get, starter, uids

MASTERS = "app.kubernetes.io/name=yt-master"
# It runs the real kubectl, and kills the script right after the first call that has the words in STOP_AFTER.
KUBECTL = """#!/bin/bash
{real} "$@" || exit
if [[ -n $STOP_AFTER && $* == *"$STOP_AFTER"* ]]; then kill -KILL "$SCRIPT"; fi
"""


def script_for(cluster: Cluster, resource: Json) -> Path:
    old = shutil.copy(cluster.input, cluster.work / "old.yaml")
    report = json.loads(cluster.offprint("diff", old, cluster.save([resource]), "--format=json").stdout)
    (text,) = (it["script"] for owner in report["clusters"] for it in owner["dangers"] if it.get("script"))
    file = cluster.work / "restart.sh"
    file.write_text(text)
    return file


def restart(cluster: Cluster, script: Path, stop_after: str = "") -> str:
    wrapper = cluster.work / "bin/kubectl"
    wrapper.parent.mkdir(exist_ok=True)
    wrapper.write_text(KUBECTL.format(real=shlex.quote(str(shutil.which("kubectl")))))
    wrapper.chmod(0o755)
    variables = [f"KUBECONFIG={cluster.kubeconfig}", f"STOP_AFTER={stop_after}"]
    start = 'SCRIPT=$$ PATH=$1:$PATH exec bash "$2"'
    done = run("env", *variables, "bash", "-c", start, "-", wrapper.parent, script, check=False, seconds=600)
    claim = f"the script is killed after `{stop_after}`" if stop_after else "the script succeeds"
    expect(done.returncode == (-9 if stop_after else 0), claim, done)
    return done.stderr


def expect_restored(cluster: Cluster) -> None:
    system = get(cluster, "//sys")
    cells = sorted(cell["@tablet_cell_bundle"] for cell in system["tablet_cells"].values())
    expect(cells == ["default", "sys"], "each bundle has its one cell again", cells)
    expect(system["@config"]["enable_safe_mode"] is False, "safe mode is off again")
    flags = ["@hydra_read_only", "@disable_bundle_controller", "@offprint_restart"]
    expect(not any(map(system.get, flags)), "the cluster is back in service")


def upgrade(cluster: Cluster) -> None:
    """The two changes of an upgrade. The script is killed at four places, and goes on from each."""
    resource = starter(cluster)
    cluster.apply([resource])
    spec = resource["spec"]
    spec["primaryMasters"]["image"] = NEXT_IMAGE
    script = script_for(cluster, resource)
    refusal = cluster.apply([resource], check=False)
    is_refused = refusal.returncode and "ytsaurus-master-image" in refusal.stdout + refusal.stderr
    expect(is_refused, "the masters' new image is refused until it is accepted", refusal)

    before = uids(cluster, MASTERS)
    cluster.apply([resource], "--allow=ytsaurus-master-image,ytsaurus-master-update")
    expect(uids(cluster, MASTERS) == before, "the masters wait to be deleted")
    for words in ["remove --path=//sys/tablet_cells/", "build_master_snapshots", "snapshot-built=true"]:
        restart(cluster, script, words)
    # As if it had been killed between two masters.
    cluster.kubectl("delete", "pods", "ms-0", "ms-1")
    restart(cluster, script, "create tablet_cell")
    restart(cluster, script)
    until("the masters run the new version", lambda: all_say(cluster, "version", "25.3", MASTERS))
    expect_restored(cluster)

    before = uids(cluster, MASTERS)
    spec["coreImage"] = spec["primaryMasters"].pop("image")
    script = script_for(cluster, resource)
    cluster.apply([resource], "--allow=ytsaurus-tablet-update,ytsaurus-running-jobs")
    restart(cluster, script)
    expect_restored(cluster)
    events = get(cluster, "//sys/@stand_in_events")
    restart(cluster, script)
    expect(get(cluster, "//sys/@stand_in_events") == events, "a second run writes nothing")
    expect(uids(cluster, MASTERS) == before, "the new `coreImage` left the masters alone")
    until("every server runs the new version", lambda: all_say(cluster, "version", "25.3"))
    expect_online(cluster)
    expect_archive(cluster, "25.3")
