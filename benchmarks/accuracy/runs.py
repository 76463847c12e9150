"""Write all the cases, and check them, on every core."""

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from aval_continuity import Report
from aval_continuity.machine import usable_cores
from benchmarks.accuracy.cases import Case, write_cases
from training.art import library


def add_art_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders", nargs="+", type=Path, help="each with a folder of sheets or films for each team"
    )
    parser.add_argument("--part", choices=["training", "validation", "test"], default="validation")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take one piece of art in N")
    parser.add_argument("--flawed", action="store_true", help="count art that is known to be flawed as sound")
    parser.add_argument("--seed", type=int, default=0)


def all_cases(folder: Path, options: argparse.Namespace) -> list[Case]:
    art = library.load(options.folders, options.part)
    strangers = [artwork.takes[0][0] for artwork in art]

    def cases(number: int) -> list[Case]:
        return list(write_cases(folder / str(number), art[number], strangers, options.seed))

    chosen = [
        n for n in range(0, len(art), options.every) if options.flawed or art[n].name not in library.FLAWED
    ]
    with ThreadPoolExecutor(usable_cores()) as pool:
        return [case for some in pool.map(cases, chosen) for case in some]


def reports_of(cases: Sequence[Case], checkout: Path) -> dict[Path, Report]:
    """By the code in `checkout`."""
    paths, cores = [case.path for case in cases], usable_cores()
    roots = os.pathsep.join(str(root.resolve()) for root in (checkout, checkout / "kernels"))

    def checked(some: Sequence[Path]) -> dict[Path, Report]:
        printed = subprocess.check_output(
            [sys.executable, Path(__file__).with_name("checker.py")],
            input="".join(f"{path}\n" for path in some),
            env=os.environ | {"PYTHONPATH": roots, "PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1"},
            encoding="utf-8",
        )
        return dict(
            zip(some, (msgspec.json.decode(line, type=Report) for line in printed.splitlines()), strict=True)
        )

    with ThreadPoolExecutor(cores) as pool:
        parts = pool.map(checked, [paths[first::cores] for first in range(cores)])
        return {path: report for part in parts for path, report in part.items()}
