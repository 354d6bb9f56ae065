"""The one image of this scenario: Debian's static BusyBox, and nothing else."""

from pathlib import Path

from bed.images import cached, image
from bed.programs import run

IMAGE = "busybox:1"


def unpack(folder: Path) -> None:
    run("apt-get", "download", "busybox-static", cwd=folder)
    (package,) = folder.glob("*.deb")
    run("dpkg-deb", "--extract", package, folder / "package")
    programs = folder / "bin"
    programs.mkdir()
    next((folder / "package").rglob("bin/busybox")).rename(programs / "busybox")
    for name in ("sh", "sleep", "tail", "httpd", "false"):
        (programs / name).symlink_to("busybox")


def images(_: Path) -> dict[str, Path]:
    programs = cached("busybox", [Path(__file__)], unpack) / "bin"
    return {IMAGE: image("busybox", add=[(programs, "/bin")], flags=["--scratch"])}
