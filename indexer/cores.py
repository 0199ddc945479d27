"""How many processor cores this process may use."""

import os
import sys


def usable_cores() -> int:
    """On Linux, `taskset` or a container may allow fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
