"""Move each threshold down and up, and print what that does. It refuses the test teams.

python -m benchmarks.accuracy.sweep SHEETS --list
python -m benchmarks.accuracy.sweep SHEETS --only 'rests|skip' --every 8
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
from aval_continuity import check
from aval_continuity.thresholds import Threshold
from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.runs import add_art_options, all_cases
from benchmarks.accuracy.scoring import scored, share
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


def _rates(cases: Sequence[Case]) -> list[str]:
    reports = {case.path: check(case.path, jobs=1) for case in cases}
    scores = [scored(case, reports) for case in cases]
    faults = [(score.noticed, score.named, score.wrong) for score in scores if score.case.truth]
    accused = [score.review > 0 for score in scores if not score.case.truth]
    return [share(column) for column in (*zip(*faults, strict=True), accused)]


def _trial(cases: Sequence[Case], change: tuple[str, float]) -> list[str]:
    name, factor = change
    places = list(thresholds())
    old = next((table[key] for found, table, key in places if found == name), None)
    holders = [(table, key) for _, table, key in places if table[key] is old]
    for table, key in holders:
        table[key] = Threshold(table[key] * factor, table[key].unit)
    try:
        return [name, f"{old * factor:.3g}" if old else "", *_rates(cases)]
    finally:
        for table, key in holders:
            table[key] = old


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_art_options(parser)
    parser.add_argument("--only", default="", help="a regular expression for the thresholds' names")
    parser.add_argument("--list", action="store_true", help="only print them, with their units and origins")
    options = parser.parse_args()
    if options.part == "test":
        parser.error("the test teams are not for tuning")
    named = {id(table[key]): (name, table[key]) for name, table, key in thresholds()}.values()
    chosen = {name: value for name, value in named if re.search(options.only, name)}
    if options.list:
        rows = [[name, f"{value:g}", value.unit, value.origin] for name, value in chosen.items()]
        print_table(["Threshold", "Value", "Unit", "Origin"], rows)
        return
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor() as pool:
        cases = all_cases(Path(folder), options)
        changes = [("as they are", 1.0), *((name, factor) for name in chosen for factor in _FACTORS)]
        headings = ["Threshold", "Value", "Noticed", "Named", "Wrong", "Sound projects in review"]
        print_table(headings, list(pool.map(partial(_trial, cases), changes)))


if __name__ == "__main__":
    main()
