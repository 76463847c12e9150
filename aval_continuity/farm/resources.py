"""How many workers this machine can really carry."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import loky
import psutil

_WORKER_BYTES = 900 << 20  # the peak of one check of 1080p footage, with its page


def cores() -> int:
    """Counting affinity and cgroup quotas."""
    return int(loky.cpu_count())


def default_workers() -> int:
    memory = min([psutil.virtual_memory().available, *cgroup_memory_limits()])
    return max(min(cores(), int(memory) // _WORKER_BYTES), 1)


def cgroup_memory_limits(root: Path = Path("/")) -> Iterator[int]:
    """Of this process's control group and each one above it, under both versions."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if controllers and "memory" not in controllers.split(","):
                continue
            mount, name = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                with suppress(OSError, ValueError):  # no such file, or "max"
                    yield int((root / "sys/fs/cgroup" / mount / folder / name).read_text())
