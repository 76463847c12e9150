"""`batch` on 100 and on 1,000 distinct small projects. Linux, with at least two cores."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks.timing import OURS, WORK, Command, Run, prepare, print_table
from fixtures.character import CAST, FACINGS, render_many, write_png_sequence
from fixtures.character.project import png_source, ring_document, write_document

_SIDE, _LENGTH = 96, 8


def studio(count: int) -> Path:
    """Eight-way rings of our character, each with its own colours."""
    folder = WORK / f"studio-{count}"
    if not (folder / str(count - 1) / "motion.json").exists():
        shots = [(facing, frame / _LENGTH) for facing in FACINGS.values() for frame in range(_LENGTH)]
        frames = np.array(list(render_many(CAST["walker"], _SIDE, _SIDE, shots)))
        for number in range(count):
            gains = [*(1 - 0.03 * (number // 10**digit % 10) for digit in range(3)), 1]
            written = write_png_sequence(
                iter((frames * gains).astype(np.uint8)), folder / str(number) / "frames"
            )
            write_document(
                folder / str(number), ring_document(png_source(written), _SIDE, _SIDE, _LENGTH, 15)
            )
    return folder


def run_batch(command: Command, cores: set[int]) -> Run:
    """The memory is the coordinator's own, without its workers'."""
    start, peak = time.perf_counter(), 0
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(
        command, stdout=quiet, stderr=quiet, preexec_fn=lambda: os.sched_setaffinity(0, cores)
    )
    watched = psutil.Process(process.pid)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess, subprocess.TimeoutExpired):
            peak = max(peak, watched.memory_info().rss)
            process.wait(0.02)
    if process.returncode:
        raise SystemExit(f"batch exited {process.returncode}")
    return Run(time.perf_counter() - start, peak / 2**20)


def main() -> None:
    prepare()
    two, rows = set(sorted(os.sched_getaffinity(0))[:2]), []
    for count in (100, 1000):
        with tempfile.TemporaryDirectory(dir=WORK) as scratch:
            cache = Path(scratch, "cache")
            command: Command = [
                *OURS,
                "batch",
                studio(count),
                "--out",
                Path(scratch, "out"),
                "--cache-dir",
                cache,
            ]
            one = run_batch([*command, "--jobs", "1"], {min(two)})
            shutil.rmtree(cache)
            first, again = (run_batch([*command, "--jobs", "2"], two) for _ in range(2))
        rows.append(
            [
                str(count),
                f"{first.seconds:.1f} s",
                f"{first.megabytes:.0f} MB",
                f"{one.seconds / first.seconds:.2f}×",
                f"{first.seconds / again.seconds:.1f}×",
            ]
        )
    header = [
        "Projects",
        "Two workers",
        "Coordinator's memory",
        "Faster than one core",
        "Unchanged rerun is faster",
    ]
    print_table(header, rows)


if __name__ == "__main__":
    main()
