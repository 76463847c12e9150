"""What this machine can really carry, and what a check takes."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

IDLE_WORKER_BYTES = 300 << 20

# Room for a check with a page, on one thread: 900 MB at 1080p, and 2 GB at 8K.
_CHECK_BYTES = 824 << 20
_CHECK_BYTES_A_PIXEL = 39
_THREAD_BYTES_A_PIXEL = 16  # each further thread decodes a frame of its own


def check_bytes(pixels: int, threads: int) -> int:
    """The most memory that a worker should need for a project with this many pixels in its canvas."""
    return _CHECK_BYTES + (_CHECK_BYTES_A_PIXEL + _THREAD_BYTES_A_PIXEL * (threads - 1)) * pixels


def memory() -> int:
    """The bytes that are free, counting cgroup limits."""
    return int(min([psutil.virtual_memory().available, *cgroup_memory_limits()]))


def cores() -> int:
    """Counting affinity and cgroup quotas."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([allowed, *cgroup_core_limits()])


def default_workers() -> int:
    """As many as the smallest projects can use. Fewer run at once while larger ones are being checked."""
    return max(min(cores(), memory() // _CHECK_BYTES), 1)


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
