"""Checks that print what held, and stop the scenario at the first that does not."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
START = time.monotonic()


class Failed(Exception):
    """A check did not hold, or a command failed."""


def say(text: str) -> None:
    print(f"[{time.monotonic() - START:4.0f} s] {text}", flush=True)


def expect(holds: object, claim: str, seen: object = None) -> None:
    if not holds:
        raise Failed(f"not true: {claim}" + ("" if seen is None else f"\nseen: {seen}"))
    say(f"ok: {claim}")


def until(claim: str, probe: Callable[[], T | None], seconds: float = 120) -> T:
    """Calls `probe` until it gives a true value. A failed command or connection counts as "not yet"."""
    deadline = time.monotonic() + seconds
    while True:
        last: object
        try:
            last = found = probe()
            if found:
                say(f"ok: {claim}")
                assert found is not None
                return found
        except (Failed, OSError) as error:
            last = error
        if time.monotonic() > deadline:
            raise Failed(f"not true after {seconds:.0f} s: {claim}\nlast seen: {last}")
        time.sleep(1)
