"""Runs a procedure's attempts until one succeeds, or there is no point in another."""

import os
import signal
import sys
import time
from typing import Callable

from client import Failure

PATIENCE_SECONDS = float(os.environ.get("PATIENCE_SECONDS", "600"))
PAUSE_SECONDS = 2


class Refusal(Exception):
    """Waiting will not help."""


class Clock:
    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self.start = time.monotonic()

    def has_run(self, seconds: float = PATIENCE_SECONDS) -> bool:
        return time.monotonic() - self.start >= min(seconds, PATIENCE_SECONDS)


def persist(attempt: Callable[[], str], clock: Clock) -> int:
    """`attempt` gives its last words, or raises. It may restart `clock`. Returns the exit status."""
    # A container's first process ignores the signal otherwise, and would work against the Job that replaces it.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    said = ""
    while True:
        try:
            print(attempt())
            return 0
        except Refusal as refusal:
            print(f"stopped: {refusal}")
            return 1
        except Failure as failure:
            if clock.has_run():
                print(f"stopped after {PATIENCE_SECONDS:.0f} s with no progress: {failure}")
                return 1
            if said != str(failure):
                said = str(failure)
                print(f"waiting: {said}")
        time.sleep(PAUSE_SECONDS)
