"""What this process may use of the machine."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from aval_continuity.errors import UsageError


def usable_cores() -> int:
    """Counting affinity and cgroup quotas."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([allowed, *cgroup_core_limits()])


def threads_for(jobs: int | None) -> int:
    """As many as were asked for, or else one for each core. Raises `UsageError`."""
    if jobs is not None and jobs < 1:
        raise UsageError(f"jobs must be at least 1, not {jobs}")
    return jobs or usable_cores()


def keep_freed_memory(most: int) -> None:
    """Up to `most` bytes. glibc would give each frame's pages back, and fault new ones in for the next."""
    import ctypes
    import platform

    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        mallopt, trim_above, map_above, heaps = ctypes.CDLL(None).mallopt, -1, -3, -8
        mallopt(heaps, 1)  # or what one thread has freed would be of no use to another
        mallopt(trim_above, most)
        mallopt(map_above, 32 << 20)


def cgroup_memory_limits(root: Path = Path("/")) -> Iterator[int]:
    for (limit,) in _settings(root, "memory", ["memory.max"], ["memory.limit_in_bytes"]):
        yield limit


def cgroup_core_limits(root: Path = Path("/")) -> Iterator[int]:
    for quota, period in _settings(root, "cpu", ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        if quota > 0:  # version 1 writes -1 for no limit
            yield math.ceil(quota / period)


def _settings(root: Path, controller: str, version_2: list[str], version_1: list[str]) -> Iterator[list[int]]:
    """The numbers in these files, for this process's control group and each one above it."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if controllers and controller not in controllers.split(","):
                continue
            mount, names = (controller, version_1) if controllers else ("", version_2)
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                files = [root / "sys/fs/cgroup" / mount / folder / name for name in names]
                with suppress(OSError, ValueError):  # no such file, or "max"
                    yield [int(word) for file in files for word in file.read_text().split()]
