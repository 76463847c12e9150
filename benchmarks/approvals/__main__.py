"""python -m benchmarks.approvals [FILM]... [--sheets FOLDER] [--part training] [--every N]"""

import argparse
from collections import Counter
from itertools import chain
from pathlib import Path
from typing import get_args

from aval_continuity.results.resemblance import visible_change
from benchmarks.approvals.cases import art_cases, film_cases
from training.art.library import Part


def main() -> None:
    parser = argparse.ArgumentParser(description="How often approvals hold and lapse as they should.")
    parser.add_argument("--sheets", type=Path, help="A folder of art, as `training.art.library` reads it")
    parser.add_argument("films", type=Path, nargs="*")
    parser.add_argument("--part", choices=get_args(Part), default="training")
    parser.add_argument("--every", type=int, default=1, help="Take one seam in so many")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    tried, right = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for case in chain(
        art_cases(given.sheets, given.part, given.every, given.seed) if given.sheets else (),
        film_cases(given.films, given.every, given.seed),
    ):
        outcome = f"{'faint, ' * case.faint}lapses {case.render}" if case.render else "holds"
        has_lapsed = visible_change(case.approved, case.now) is not None
        for row in (outcome, " all"), (outcome, f" all {case.footage}"), (outcome, case.change):
            tried[row] += 1
            right[row] += has_lapsed == bool(case.render)
    for row, number in sorted(tried.items()):
        print(f"{row[0]:32} {row[1].strip():21} {right[row]:5} of {number:5}  {right[row] / number:7.2%}")


if __name__ == "__main__":
    main()
