"""The one image of this scenario: Debian's static BusyBox, and nothing else."""

import shutil
from pathlib import Path

from bed.images import cached, debian_files, image

IMAGE = "busybox:1"


def lay_out(folder: Path) -> None:
    programs = folder / "bin"
    programs.mkdir()
    shutil.copy(next(debian_files("busybox-static").rglob("bin/busybox")), programs)
    for name in ("sh", "sleep", "tail", "httpd", "false"):
        (programs / name).symlink_to("busybox")


def images(_: Path) -> dict[str, Path]:
    programs = cached("busybox", [Path(__file__)], lay_out) / "bin"
    return {IMAGE: image("busybox", add=[(programs, "/bin")], flags=["--scratch"])}
