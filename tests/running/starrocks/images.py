"""Lays out the stand-ins as StarRocks' own images are laid out, beside Debian's `mysql` client."""

import os
import shutil
from pathlib import Path

from bed.images import cached, image

FILES = Path(__file__).with_name("image")
# The `starrocks` user owns the files, though the images run as root.
OWNER = 1000


def lay_out(root: Path, roles: list[str]) -> None:
    home = root / roles[0]
    for folder in ("bin", "conf", "lib", "log", "meta" if roles[0] == "fe" else "storage"):
        (home / folder).mkdir(parents=True)
    shutil.copytree(FILES / "stand_in", home / "lib/stand_in")
    for role in roles:
        shutil.copy(FILES / "entrypoint.sh", root / f"{role}_entrypoint.sh")
        shutil.copy(FILES / "start.sh", home / f"bin/start_{role}.sh")
        shutil.copy(FILES / "stop.sh", home / f"bin/stop_{role}.sh")
        (home / f"conf/{role}.conf").touch()
    for role in roles[1:]:
        (root / role).symlink_to(home.name)
    for path in [root, *root.rglob("*")]:
        os.lchown(path, OWNER, OWNER)


def server_image(*roles: str) -> Path:
    name = f"starrocks-{roles[0]}"
    root = cached(name, [FILES, Path(__file__)], lambda folder: lay_out(folder, list(roles)))
    packages = ["mariadb-client-core", "python3"]
    return image(name, add=[(root, "/opt/starrocks")], packages=packages, flags=["--workdir=/opt/starrocks"])


def images(_program: Path) -> dict[str, Path]:
    return {
        "starrocks/fe-ubuntu": server_image("fe"),
        "starrocks/be-ubuntu,starrocks/cn-ubuntu": server_image("be", "cn"),
    }
