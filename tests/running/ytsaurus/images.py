"""Stand-ins for YTsaurus's images. The client, containerd, tini and jq in them are real, and the servers are not."""

import shutil
import sys
from pathlib import Path

from bed.images import cached, debian_files, image
from bed.programs import ROOT, run

OWN = Path(__file__).parent / "image"
PYTHON = "/usr/lib/python3/dist-packages"
CLIENT = "ytsaurus-client==0.13.55"
DEBS = ["containerd", "jq", "libjq1", "libonig5", "tini"]
SERVERS = "master master-cache cypress-proxy discovery node proxy http-proxy scheduler controller-agent".split()

# The same stand-ins, which here claim a later version.
NEXT_IMAGE = "ghcr.io/ytsaurus/ytsaurus-next:stable-25.3.0"


def install_programs(folder: Path) -> None:
    shutil.copytree(debian_files(*DEBS) / "usr", folder / "usr", symlinks=True)
    for server in SERVERS:
        (folder / f"usr/bin/ytserver-{server}").symlink_to("ytserver-all")
    run(sys.executable, "-m", "pip", "install", "--quiet", "--target", f"{folder}{PYTHON}", CLIENT)


def images(_: Path) -> dict[str, Path]:
    programs = cached("ytsaurus-programs", [CLIENT, *DEBS, *SERVERS], install_programs)
    layers = [
        (programs / "usr/bin", "/usr/bin"),
        (programs / "usr/lib", "/usr/lib"),
        (OWN / "bin", "/usr/bin"),
        (OWN / "dist-packages", PYTHON),
        (ROOT / "tests/ytsaurus/jobs/warm_yt.py", "/usr/lib/warm_yt.py"),
    ]
    base = ["curl", "python3"]

    def core(name: str, version: str) -> Path:
        return image(name, packages=base, add=layers, flags=[f"--env=STAND_IN_VERSION={version}"])

    ui = [(OWN / "ui.py", "/usr/bin/supervisord")]
    return {
        "ghcr.io/ytsaurus/ytsaurus": core("ytsaurus", "25.2"),
        NEXT_IMAGE: core("ytsaurus-next", "25.3"),
        "ghcr.io/ytsaurus/ui": image("ytsaurus-ui", packages=base, add=ui, flags=["--workdir=/opt/app"]),
    }
