"""What a system's folder gives the test bed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bed.cluster import Cluster

Part = Callable[[Cluster], None]


@dataclass(frozen=True)
class Scenario:
    # Given offprint's binary, builds the images. Each key is an image's name, or several with commas.
    images: Callable[[Path], dict[str, Path]]
    # The parts that CI runs, in order.
    short: Sequence[Part]
    # The parts that `--full` runs after those.
    full: Sequence[Part] = ()
    # Whether the cluster must serve pod metrics.
    metrics: bool = False
