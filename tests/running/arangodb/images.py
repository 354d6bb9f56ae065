"""Builds the stand-in images: the server's, laid out like the official one on Alpine, and the operator's."""

import shutil
from pathlib import Path

from bed.images import cached, debian_files, image
from bed.programs import run

FILES = Path(__file__).parent / "image"
PACKAGES = ["curl", "python3"]
# From 3.12.5 there is only the enterprise build.
EDITIONS = {"3.11.14": "community", "3.12.3": "community", "3.12.4": "community", "3.12.5": "enterprise"}

LAUNCHER = """#!/usr/bin/python3 -IS
import sys
sys.path.append("/opt")
from stand_in.{name} import main
main()
"""


def install_quickjs(folder: Path) -> None:
    folder.rmdir()
    run("micromamba", "create", "--yes", "--prefix", folder, "--channel", "conda-forge", "quickjs")


def lay_out_like_alpine(root: Path) -> None:
    """Makes a layer in which busybox is `sh` and every common tool, and that hides bash and curl."""
    programs = root / "usr/bin"
    programs.mkdir(parents=True)
    shutil.copy(next(debian_files("busybox-static").glob("**/bin/busybox")), programs)
    shutil.copy(cached("quickjs", [], install_quickjs) / "bin/qjs", programs)
    for tool in set(run(programs / "busybox", "--list").stdout.split()) - {"busybox"}:
        (programs / tool).symlink_to("busybox")
    for hidden in ("bash", "dash", "curl"):
        (programs / f".wh.{hidden}").touch()
    for name, path in (("arangod", "usr/sbin"), ("arangosh", "usr/bin")):
        (root / path).mkdir(exist_ok=True)
        (root / path / name).write_text(LAUNCHER.format(name=name))
        (root / path / name).chmod(0o755)
    # As in the official image, root and its group may write here.
    for name in ("arangodb3", "arangodb3-apps"):
        (root / "var/lib" / name).mkdir(parents=True)
        (root / "var/lib" / name).chmod(0o775)


def images(_: Path) -> dict[str, Path]:
    alpine = cached("arangodb-alpine", [Path(__file__)], lay_out_like_alpine)
    layers = [(alpine, "/"), (FILES / "stand_in", "/opt/stand_in"), (FILES / "entrypoint.sh", "/entrypoint.sh")]
    built = {}
    for version, edition in EDITIONS.items():
        variables = [f"--env=ARANGO_VERSION={version}", f"--env=STAND_IN_EDITION={edition}"]
        flags = ["--entrypoint=/entrypoint.sh", "--cmd=arangod", *variables]
        built[f"arangodb/arangodb:{version}"] = image(f"arangodb-{version}", add=layers, packages=PACKAGES, flags=flags)
    program = "/usr/bin/arangodb_operator"
    built["arangodb/kube-arangodb"] = image(
        "arangodb-operator",
        add=[(FILES / "arangodb_operator.py", program)],
        packages=PACKAGES,
        flags=[f"--entrypoint={program}"],
    )
    return built
