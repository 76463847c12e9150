"""What this machine can really carry, and what a check takes."""

import psutil

from aval_continuity.machine import cgroup_memory_limits, usable_cores

IDLE_WORKER_BYTES = 300 << 20

# Room for a check with a page, on one thread: 1 GB at 1080p, and 2.1 GB at 8K.
_CHECK_BYTES = 944 << 20
_CHECK_BYTES_A_PIXEL = 39
_THREAD_BYTES_A_PIXEL = 16  # each further thread decodes a frame of its own


def check_bytes(pixels: int, threads: int) -> int:
    """The most memory that a worker should need for a project with this many pixels in its canvas."""
    return _CHECK_BYTES + (_CHECK_BYTES_A_PIXEL + _THREAD_BYTES_A_PIXEL * (threads - 1)) * pixels


def memory() -> int:
    """The bytes that are free, counting cgroup limits."""
    return int(min([psutil.virtual_memory().available, *cgroup_memory_limits()]))


def default_workers() -> int:
    """As many as the smallest projects can use. Fewer run at once while larger ones are being checked."""
    return max(min(usable_cores(), memory() // _CHECK_BYTES), 1)
