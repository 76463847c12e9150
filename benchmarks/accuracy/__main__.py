"""Print the accuracy tables for folders of sound art. docs/accuracy.md gives the method."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.accuracy.cases import Case, Truth
from benchmarks.accuracy.runs import add_art_options, all_cases, reports_of
from benchmarks.accuracy.scoring import Score, fault_row, scored, share
from benchmarks.timing import print_table


def _groups(scores: Sequence[Score], names: Callable[[Case], Sequence[str]]) -> list[tuple[str, list[Score]]]:
    groups = defaultdict(list)
    for score in scores:
        for name in names(score.case):
            groups[name].append(score)
    return sorted(groups.items())


def _of_faults(title: str, scores: Sequence[Score], names: Callable[[Case, Truth], Sequence[str]]) -> None:
    groups = _groups(scores, lambda case: names(case, case.truth) if case.truth else ())
    rows = [fault_row(name, chosen) for name, chosen in groups]
    print_table([title, "Faults", "Noticed", "Named", "Wrong cause or unit"], rows)


def _medium(case: Case) -> str:
    return "lossy video" if case.lossy else "PNG"


def print_tables(scores: Sequence[Score]) -> None:
    _of_faults(
        "", scores, lambda case, truth: ["all", _medium(case), *["operations held out"] * truth.held_out]
    )
    rows = []
    for name, chosen in _groups(
        scores, lambda case: () if case.truth else [case.kind, f"{case.kind}, {_medium(case)}"]
    ):
        seams = sum(score.seams for score in chosen)
        accused = [any(given.code != "jump" for given in score.given) for score in chosen]
        counts = (sum(getattr(score, column) for score in chosen) for column in ("review", "aval_review"))
        rows.append(
            [
                name,
                str(len(chosen)),
                share([s.review > 0 for s in chosen]),
                share(accused),
                str(seams),
                *(f"{n / seams:.1%}" for n in counts),
            ]
        )
    print_table(
        ["Sound art", "Projects", "With a finding", "Other than `jump`", "Seams", "In review", "AVAL warns"],
        rows,
    )
    between = ("facing", "half a ring")
    _of_faults(
        "Project",
        scores,
        lambda case, truth: ["ring, between facings" if truth.span in between else case.kind],
    )
    _of_faults("Span", scores, lambda _, truth: [truth.span])
    _of_faults("Best code", scores, lambda _, truth: truth.codes[:1])
    _of_faults("Operation", scores, lambda _, truth: [truth.operation])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_art_options(parser)
    parser.add_argument(
        "--checkout", type=Path, action="append", help="of a release to check with; may be repeated"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cases = all_cases(Path(folder), options)
        for checkout in options.checkout or [Path()]:
            reports = reports_of(cases, checkout)
            print(f"## {checkout.resolve().name}: {len({case.art for case in cases})} pieces of art\n")
            print_tables([scored(case, reports) for case in cases])


if __name__ == "__main__":
    main()
