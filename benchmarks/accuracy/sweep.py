"""Move each threshold down and up, and print what that does on the tuning art.

python -m benchmarks.accuracy.sweep --list
python -m benchmarks.accuracy.sweep 'rests|skip' --subjects 12
"""

import argparse
import importlib
import pkgutil
import re
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import aval_continuity.verdict
from aval_continuity.thresholds import Threshold
from benchmarks.accuracy.cases import Case, write_cases
from benchmarks.accuracy.scoring import rates, score_cases
from benchmarks.accuracy.shapes import SHAPES
from benchmarks.accuracy.subjects import all_subjects
from benchmarks.timing import print_table

_FACTORS = 0.8, 1.25


def thresholds() -> Iterator[tuple[str, dict[str, Any], str]]:
    """Each one's name, and the table and key under which it is kept.

    One that is imported comes more than once.
    """
    package = aval_continuity.verdict
    for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        module, values = found.name.rpartition(".")[2], vars(importlib.import_module(found.name))
        for name, value in values.items():
            if isinstance(value, Threshold):
                yield f"{module}.{name}", values, name
            elif isinstance(value, dict) and name.isupper():
                yield from (
                    (f"{module}.{name}[{k}]", value, k) for k, v in value.items() if isinstance(v, Threshold)
                )


def _trial(cases: Sequence[Case], change: tuple[str, float]) -> list[str]:
    name, factor = change
    places = list(thresholds())
    old = next((table[key] for found, table, key in places if found == name), None)
    holders = [(table, key) for _, table, key in places if table[key] is old]
    for table, key in holders:
        table[key] = Threshold(table[key] * factor, table[key].unit)
    try:
        return [name, f"{old * factor:.3g}" if old else "", *rates(list(score_cases(cases)))]
    finally:
        for table, key in holders:
            table[key] = old


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "pattern", nargs="?", default="", help="a regular expression for the thresholds' names"
    )
    parser.add_argument("--list", action="store_true", help="only print them, with their units and origins")
    parser.add_argument("--subjects", type=int, default=8, help="how many to try each on")
    parser.add_argument("--setting", choices=["loop", "edge", "ring"], help="only projects of this kind")
    options = parser.parse_args()
    named = {id(table[key]): (name, table[key]) for name, table, key in thresholds()}.values()
    chosen = {name: value for name, value in named if re.search(options.pattern, name)}
    if options.list:
        rows = [[name, f"{value:g}", value.unit, value.origin] for name, value in chosen.items()]
        print_table(["Threshold", "Value", "Unit", "Origin"], rows)
        return
    subjects = [subject for subject in all_subjects() if subject.tuning]
    shapes = [name for name, shape in SHAPES.items() if options.setting in (None, shape.setting)]
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor() as pool:
        cases: list[Case] = []
        for subject in subjects[:: max(len(subjects) // options.subjects, 1)][: options.subjects]:
            clips = subject.load()
            cases += [
                c
                for shape in shapes
                for c in write_cases(Path(folder, subject.name), subject.name, clips, shape)
            ]
        changes = [("as they are", 1.0), *((name, factor) for name in chosen for factor in _FACTORS)]
        headings = ["Threshold", "Value", "Faults", "Noticed", "Named", "Wrong", "Sound seams", "In review"]
        print_table(headings, list(pool.map(partial(_trial, cases), changes)))


if __name__ == "__main__":
    main()
