"""Time whole processes."""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

Command = Sequence[str | Path]

ROOT = Path(__file__).parent.parent
WORK = Path(tempfile.gettempdir()) / "avl-continuity-benchmarks"
OURS: Command = [sys.executable, "-m", "aval_continuity"]


class Run(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory


def prepare(checkout: Path = ROOT) -> None:
    """An installed package has its bytecode; a checkout may not."""
    WORK.mkdir(exist_ok=True)
    for package in ("aval_continuity", "kernels", "benchmarks"):
        compileall.compile_dir(checkout / package, quiet=1)


def run_once(command: Command, cores: set[int] | None = None) -> Run:
    # A child inherits the peak of the process that forked it, so a small interpreter stands between.
    launcher = (
        "import os, resource, subprocess, sys, time\n"
        f"os.sched_setaffinity(0, {cores or os.sched_getaffinity(0)})\n"
        "start = time.perf_counter(); subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)\n"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    done = subprocess.run([sys.executable, "-c", launcher, *command], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return Run(*map(float, done.stdout.split()))


def race(commands: Mapping[str, Command], rounds: int = 5) -> dict[str, Run]:
    """The median of each command, taken in turns so that a busy moment touches all alike."""
    runs = [{name: run_once(command) for name, command in commands.items()} for _ in range(rounds + 1)][1:]
    return {
        name: Run(statistics.median(r[name].seconds for r in runs), max(r[name].megabytes for r in runs))
        for name in commands
    }


def best_seconds(work: Callable[[], object], rounds: int = 20) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(rounds))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)
