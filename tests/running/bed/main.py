"""Builds the images, starts the node, and runs a scenario's parts inside it."""

import argparse
import importlib
import os
import shutil
import signal
import sys
import tempfile
import traceback
from pathlib import Path

from bed.checks import Failed, say
from bed.cluster import Cluster
from bed.programs import ROOT, TOOLS, run
from bed.scenario import Part, Scenario

SYSTEMS = sorted(path.parent.name for path in Path(__file__).parents[1].glob("*/parts.py"))


def arguments(usage: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=usage, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("system", choices=SYSTEMS)
    parser.add_argument("--full", action="store_true", help="also run the long parts")
    parser.add_argument("--only", action="append", metavar="PART", help="run just this part; may be repeated")
    parser.add_argument("--keep", action="store_true", help="leave the cluster up afterwards, until interrupted")
    parser.add_argument("--bin", type=Path, metavar="PROGRAM", help="offprint's binary; by default, cargo builds it")
    parser.add_argument("--image", action="append", default=[], metavar="NAME=LAYOUT", help="replace a test image")
    parser.add_argument("--images-only", action="store_true", help="build the images, and stop")
    parser.add_argument("--inside", type=Path, metavar="FOLDER", help=argparse.SUPPRESS)
    return parser.parse_args()


def chosen_parts(scenario: Scenario, args: argparse.Namespace) -> list[Part]:
    if not args.only:
        return [*scenario.short, *(scenario.full if args.full else ())]
    known = {part.__name__: part for part in [*scenario.short, *scenario.full]}
    if unknown := set(args.only) - set(known):
        sys.exit(f"no such part: {', '.join(sorted(unknown))}. There are: {', '.join(known)}")
    return [known[name] for name in args.only]


def start_node(scenario: Scenario, args: argparse.Namespace) -> int:
    if not args.bin:
        run("cargo", "build", "--locked", cwd=ROOT)
    with tempfile.TemporaryDirectory(prefix=f"running-{args.system}-") as folder:
        # A copy, so that a build in another terminal changes nothing halfway.
        program = Path(shutil.copy(args.bin or ROOT / "target/debug/offprint", Path(folder, "offprint")))
        images = [f"{names}={layout}" for names, layout in scenario.images(program).items()]
        if args.images_only:
            return 0
        flags = [f"--image={image}" for image in [*images, *args.image]] + ["--metrics"] * scenario.metrics
        inside = [sys.executable, sys.argv[0], *sys.argv[1:], f"--inside={folder}"]
        node = os.spawnv(os.P_NOWAIT, TOOLS / "node", ["node", *flags, f"--logs={folder}/logs", "--", *inside])
        for stop in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop, lambda number, _: os.kill(node, number))
        return os.waitstatus_to_exitcode(os.waitpid(node, 0)[1])


def run_parts(parts: list[Part], args: argparse.Namespace) -> int:
    # The node's own kubeconfig: `--inside` is given only by `start_node`.
    cluster = Cluster(args.inside / "offprint", Path(os.environ["KUBECONFIG"]), args.inside)
    passed = 0
    try:
        for part in parts:
            say(f"== {part.__name__}: {(part.__doc__ or '').strip()}")
            part(cluster)
            passed += 1
    except Exception:
        cluster.print_events_and_logs()
        traceback.print_exc(file=sys.stdout)
    failed = int(passed < len(parts))
    print(f"{args.system}: {passed} passed, {failed} failed, {len(parts) - passed - failed} skipped", flush=True)
    if args.keep:
        say(f"the cluster is still up. Try: {args.inside}/logs/enter kubectl get pods --all-namespaces")
        signal.pause()
    return failed


def main(usage: str | None) -> int:
    args = arguments(usage)
    scenario: Scenario = importlib.import_module(f"{args.system}.parts").SCENARIO
    parts = chosen_parts(scenario, args)
    try:
        return run_parts(parts, args) if args.inside else start_node(scenario, args)
    except Failed as error:
        print(error, file=sys.stderr)
        return 1
