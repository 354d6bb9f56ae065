"""Puts offprint's binary in an image that is laid out as the Dockerfile's, beside the StarRocks stand-ins.

The Dockerfile builds a static binary on Alpine. This is the binary under test, on Debian.
"""

import json
import re
from pathlib import Path

from bed.checks import Failed
from bed.images import cached, image
from bed.programs import ROOT, run
from starrocks.images import images as starrocks_images

NAME = "example.com/team/offprint"


def instruction(pattern: str) -> str:
    """Reads a value from the Dockerfile, so that the two images cannot drift apart."""
    found = re.search(f"^{pattern}$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    if not found:
        raise Failed(f"the Dockerfile has no line like {pattern}")
    return found[1]


def images(program: Path) -> dict[str, Path]:
    stripped = cached("offprint", [program], lambda folder: run("strip", "-o", folder / "offprint", program))
    path = instruction(r"COPY --from=build \S+ (\S+/offprint)")
    entrypoint = " ".join(json.loads(instruction("ENTRYPOINT (.*)")))
    flags = [f"--user={instruction('USER (.*)')}", f"--entrypoint={entrypoint}"]
    ours = image("offprint", add=[(stripped / "offprint", path)], packages=["curl", "python3"], flags=flags)
    return {NAME: ours, **starrocks_images(program)}
