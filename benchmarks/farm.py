"""`batch` on distinct small projects, with two workers. Linux, with at least two cores."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.timing import OURS, ROOT, WORK, Run, prepare, print_table
from fixtures.character import CAST, FACINGS, render_many, write_png_sequence
from fixtures.character.project import png_source, ring_document, write_document

_SIDE, _LENGTH = 96, 8
_MOST = 1000  # projects, whose numbers' three digits give their colours
_WORKERS = 2


def studio(count: int) -> list[Path]:
    """Eight-way rings of our character, each with its own colours. Those of an earlier run are kept."""
    folders = [WORK / "studio" / str(number) for number in range(count)]
    if lacking := [folder for folder in folders if not (folder / "motion.json").exists()]:
        shots = [(facing, frame / _LENGTH) for facing in FACINGS.values() for frame in range(_LENGTH)]
        frames = np.array(list(render_many(CAST["walker"], _SIDE, _SIDE, shots)))

        def write(folder: Path) -> None:
            gains = [*(1 - 0.03 * (int(folder.name) // 10**digit % 10) for digit in range(3)), 1]
            written = write_png_sequence(iter((frames * gains).astype(np.uint8)), folder / "frames")
            write_document(folder, ring_document(png_source(written), _SIDE, _SIDE, _LENGTH, 15))

        with ThreadPoolExecutor(_WORKERS) as pool:
            list(pool.map(write, lacking))
    return folders


def run_batch(projects: Sequence[Path], scratch: str, options: Sequence[str], checkout: Path = ROOT) -> Run:
    """Its reports and its cache go in `scratch`. The memory is the coordinator's, without its workers'."""
    roots = os.pathsep.join(str(root.resolve()) for root in (checkout, checkout / "kernels"))
    start, peak = time.perf_counter(), 0
    process = subprocess.Popen(
        [*OURS, "batch", *projects, "--out", "out", "--cache-dir", "cache", *options],
        cwd=scratch,
        env=os.environ | {"PYTHONPATH": roots},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    watched = psutil.Process(process.pid)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess, subprocess.TimeoutExpired):
            peak = max(peak, watched.memory_info().rss)
            process.wait(0.02)
    seconds = time.perf_counter() - start
    if process.returncode:
        raise SystemExit(f"batch exited {process.returncode}")
    assert len(json.loads(Path(scratch, "out", "batch.json").read_bytes())["projects"]) == len(projects)
    return Run(seconds, peak / 2**20)


@contextmanager
def dask_cluster() -> Iterator[str]:
    """The address of one on this machine, whose workers have a thread each."""
    import distributed

    dask: Any = distributed
    with dask.LocalCluster(
        n_workers=_WORKERS, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        yield cluster.scheduler_address


def afresh(projects: Sequence[Path], options: Sequence[str], checkout: Path = ROOT) -> Run:
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        return run_batch(projects, scratch, options, checkout)


def executors(projects: Sequence[Path]) -> None:
    options = ["--jobs", str(_WORKERS)]
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        runs = {name: run_batch(projects, scratch, options) for name in ("Here", "Again, unchanged")}
    with dask_cluster() as address:
        runs["On Dask"] = afresh(projects, ["--scheduler", address])
    rows = [
        [name, f"{run.seconds:.1f} s", f"{len(projects) / run.seconds:.1f}", f"{run.megabytes:.0f} MB"]
        for name, run in runs.items()
    ]
    print_table([f"{len(projects):,} projects", "Time", "A second", "Coordinator's memory"], rows)


def against(projects: Sequence[Path], other: Path, rounds: int) -> None:
    """The best of each, taken in turns so that a busy moment touches both alike."""
    options = ["--jobs", str(_WORKERS)]
    turns = [[afresh(projects, options, each).seconds for each in (ROOT, other)] for _ in range(rounds)]
    ours, theirs = map(min, zip(*turns, strict=True))
    row = [f"{len(projects):,}", f"{ours:.1f} s", f"{theirs:.1f} s", f"{theirs / ours:.2f}"]
    print_table(["Projects", "This checkout", "The other", "Times as fast"], [row])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", type=int, default=100, help=f"from {_WORKERS} to {_MOST}")
    parser.add_argument("--checkout", type=Path, help="of another release to race, in place of Dask")
    parser.add_argument("--rounds", type=int, default=2, help="of that race")
    options = parser.parse_args()
    if not _WORKERS <= options.projects <= _MOST or options.rounds < 1:
        parser.error(f"give from {_WORKERS} to {_MOST} projects, and at least one round")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:_WORKERS])
    projects = studio(options.projects)
    for checkout in filter(None, [ROOT, options.checkout]):
        prepare(checkout)
        afresh(projects[:1], [], checkout)  # which compiles its kernels
    if options.checkout:
        against(projects, options.checkout, options.rounds)
    else:
        executors(projects)


if __name__ == "__main__":
    main()
