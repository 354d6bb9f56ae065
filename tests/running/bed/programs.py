"""Finds the project's folders, and runs other programs."""

import os
import shlex
import subprocess
from pathlib import Path

from bed.checks import Failed

ROOT = Path(__file__).resolve().parents[3]
TOOLS = (ROOT / os.environ.get("REFERENCE", "../shared") / "tools").resolve()


def run(
    *command: str | Path, stdin: str = "", check: bool = True, seconds: float = 1800, cwd: Path | None = None
) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words, input=stdin, capture_output=True, text=True, errors="replace", timeout=seconds, cwd=cwd
        )
    except subprocess.TimeoutExpired:
        raise Failed(f"{shlex.join(words)} did not end within {seconds:.0f} s") from None
    if check and done.returncode:
        raise Failed(f"{shlex.join(words)} exited with {done.returncode}\n{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return done
