"""How many cores this process may use, and how its threads share them with other processes."""

import math
import os
from collections.abc import Iterator, MutableMapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

SPINS = 300
"""How often an idle thread of GNU OpenMP looks for work before it sleeps. Its own default is 300,000."""


def available_cores() -> int:
    """Returns the number of cores that this process may run on, or its CPU limit if that is lower."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, cpu_limit() or cores)


def cpu_limit(root: Path = Path("/")) -> int | None:
    """Returns the lowest CPU quota of this process's control groups, rounded up to cores, if any has one."""
    limits = []
    for group in _control_groups(root):
        # These are the files of cgroup v2 and of v1. Without a limit, the quota is "max" or −1.
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):
                quota, period = (int(word) for name in names for word in (group / name).read_text().split())
                if quota > 0 and period > 0:
                    limits.append(math.ceil(quota / period))
    return min(limits, default=None)


def _control_groups(root: Path) -> Iterator[Path]:
    """Yields the folder of this process's CPU group, and that of each group above it.

    A container may be told its group's full path and yet have only that group mounted. The folders then
    start further down the path, so each ending of the path is tried.
    """
    with suppress(OSError, ValueError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                mount = root / "sys/fs/cgroup" / ("cpu" if controllers else "")
                parts = PurePosixPath(path).parts[1:]
                own = next(
                    (parts[at:] for at in range(len(parts)) if mount.joinpath(*parts[at:]).is_dir()), ()
                )
                yield from (mount.joinpath(*own[:depth]) for depth in range(len(own) + 1))


def let_idle_threads_sleep(environment: MutableMapping[str, str] = os.environ) -> None:
    """Tells OpenMP, which PyTorch and LightGBM use, not to spin for long. A user's own choice is kept.

    A spinning thread holds the core that the thread it waits for needs, whenever cores are shared. OpenMP
    reads these variables once, when it is loaded.
    """
    if not {"OMP_WAIT_POLICY", "GOMP_SPINCOUNT", "KMP_BLOCKTIME", "KMP_LIBRARY"} & environment.keys():
        environment.update(OMP_WAIT_POLICY="PASSIVE", GOMP_SPINCOUNT=str(SPINS))
