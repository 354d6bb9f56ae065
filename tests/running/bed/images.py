"""Builds test images from registry packages and our own files, and keeps them between runs."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from bed.checks import say
from bed.programs import TOOLS, run

CACHE = Path(os.environ.get("OFFPRINT_TEST_CACHE", "/var/cache/offprint/running"))

# Some packages name other repositories, which this keeps Maven from asking.
CENTRAL_ONLY = """<settings><mirrors><mirror>
  <id>others</id><mirrorOf>*,!central</mirrorOf><url>file:///nonexistent</url><blocked>true</blocked>
</mirror></mirrors></settings>"""


def fingerprint(inputs: Sequence[str | Path]) -> str:
    """Hashes each text, and the names, modes and bytes of each file or folder."""
    digest = hashlib.sha256()
    for entry in inputs:
        digest.update(f"{entry.name if isinstance(entry, Path) else entry}\0".encode())
        if isinstance(entry, Path):
            for file in sorted(path for path in [entry, *entry.rglob("*")] if path.is_file()):
                digest.update(f"{file.relative_to(entry)} {file.stat().st_mode & 0o100}\0".encode())
                digest.update(file.read_bytes())
    return digest.hexdigest()


def cached(name: str, inputs: Sequence[str | Path], build: Callable[[Path], object]) -> Path:
    """Gives the cache's folder `name`. `build` makes it afresh whenever the inputs have changed."""
    folder, stamp = CACHE / name, CACHE / f"{name}.inputs"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        wanted = fingerprint(inputs)
        if not stamp.exists() or stamp.read_text() != wanted:
            say(f"building {name}")
            stamp.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            stamp.write_text(wanted)
    return folder


def image(
    name: str,
    *,
    add: Sequence[tuple[Path, str]] = (),
    packages: Sequence[str] = (),
    setup: str = "true",
    flags: Sequence[str] = (),
) -> Path:
    """Gives an OCI layout. Images with the same `packages` and `setup` share a base, which takes a minute to make."""
    words = ["--setup", setup, *flags, *(["--packages", ",".join(packages)] if packages else [])]
    layers = [f"--add={source}:{destination}" for source, destination in add]

    def version(source: Path) -> str | Path:
        # A folder of the cache is large, and has a fingerprint already.
        stamps = (Path(f"{folder}.inputs") for folder in [source, *source.parents] if folder.name)
        return next((stamp.read_text() for stamp in stamps if stamp.parent == CACHE), source)

    inputs = [*words, *(part for source, destination in add for part in (destination, version(source)))]
    return cached(f"image-{name}", inputs, lambda folder: run(TOOLS / "image", folder, *words, *layers))


def jdk(version: int) -> Path:
    """Gives the home folder of conda-forge's OpenJDK. Its parents hold the libraries that it links."""

    def install(folder: Path) -> None:
        folder.rmdir()
        run("micromamba", "create", "--yes", "--prefix", folder, "--channel", "conda-forge", f"openjdk={version}")

    return cached(f"jdk-{version}", [], install)


def debian_files(*packages: str) -> Path:
    """Gives a folder with the files of these Debian packages, and of none that they depend on."""

    def unpack(folder: Path) -> None:
        run("apt-get", "update")
        run("apt-get", "download", *packages, cwd=folder)
        for package in folder.glob("*.deb"):
            run("dpkg-deb", "--extract", package, folder)

    return cached(f"debian-{packages[0]}", packages, unpack)


def maven(pom: Path, into: Path, *flags: str) -> None:
    """Copies the dependencies of `pom` from Maven Central."""
    settings = CACHE / "maven-settings.xml"
    settings.write_text(CENTRAL_ONLY)
    goal = ["dependency:copy-dependencies", f"-DoutputDirectory={into}", *flags]
    run("mvn", "--batch-mode", "--quiet", "--global-settings", settings, "--file", pom, *goal)
