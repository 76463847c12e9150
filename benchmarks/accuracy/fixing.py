"""How well `fix` mends the accuracy benchmark's damage. docs/fixing.md gives the method."""

import argparse
import multiprocessing
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity import Finding, Project, Report, check, fix, load_project, remedies
from aval_continuity.results.fixes import Fixes
from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.distance import distance, frames_of
from benchmarks.accuracy.runs import add_art_options, all_cases
from benchmarks.accuracy.scoring import share
from benchmarks.timing import print_table


class Result(NamedTuple):
    """`left` is the distance from the undamaged project afterwards, over that before.

    `growth` is the size of its media over that before, and `loss` the worst RMS of an untouched frame.
    """

    changed: bool = False
    removed: bool = False
    left: float = 1
    growth: float = 1
    loss: float = 0

    @property
    def is_mended(self) -> bool:
        return self.removed and self.left <= 0.5

    @property
    def is_worse(self) -> bool:
        return self.left > 1.05


class Outcome(NamedTuple):
    case: Case
    has_remedy: bool
    is_ours: bool  # it is not to encode again, or to make a whole unit
    by_default: Result
    with_offers: Result


def faults_in(report: Report) -> set[tuple[str, str | None]]:
    return {(finding.code, finding.unit) for seam in report.seams for finding in seam.findings}


@lru_cache(1)
def _own_faults(sound: Path) -> set[tuple[str, str | None]]:
    return faults_in(check(sound, jobs=1))


def _is_ours(finding: Finding, project: Project) -> bool:
    match finding.remedy:
        case remedies.ReplaceFrames(unit=unit, frames=frames):
            return frames < project.units[unit].length
        case None | remedies.Reencode() | remedies.Grade(is_hopeless=True):
            return False
    return True


def outcome_of(case: Case) -> Outcome:
    own, report = _own_faults(case.sound) if case.truth else set(), check(case.path, jobs=1)
    found = [f for seam in report.seams for f in seam.findings if (f.code, f.unit) not in own]
    results = [Result()]
    with tempfile.TemporaryDirectory() as scratch:
        for accept in ((), ("all",)) if found else ():
            fixes = fix(case.path, folder := Path(scratch, str(len(accept))), accept=accept, jobs=1)
            results.append(result_of(case, fixes, folder, own) if fixes.changes else Result())
            if not fixes.offers:
                break
    has_remedy, project = any(f.remedy and f.code != "pulse" for f in found), load_project(case.path)
    is_ours = any(_is_ours(finding, project) for finding in found)
    return Outcome(case, has_remedy, is_ours, results[:2][-1], results[-1])


def result_of(case: Case, fixes: Fixes, folder: Path, own: set[tuple[str, str | None]]) -> Result:
    old, new = load_project(case.path), load_project(folder)
    rights = filter(None, (case.sound, case.as_right))
    left = min((distance(folder, right) + 1e-3) / (distance(case.path, right) + 1e-3) for right in rights)
    sizes = [sum(file.stat().st_size for file in set(project.media_files())) for project in (old, new)]
    losses = [0.0]
    for unit in fixes.units:
        before, after = (frames_of(project, project.units[unit.unit])[..., :3] for project in (old, new))
        untouched = (
            (n, was) for n, was in enumerate(unit.origins) if was is not None and n not in unit.repainted
        )
        losses += [float(np.sqrt(np.square(after[n] - before[was]).mean())) for n, was in untouched]
    return Result(True, faults_in(fixes.report) <= own, left, sizes[1] / sizes[0], max(losses))


def _row(name: str, outcomes: Sequence[Outcome]) -> list[str]:
    cells = [name, str(len(outcomes))]
    for results in ([o.by_default for o in outcomes], [o.with_offers for o in outcomes]):
        tests = ((r.removed, r.is_mended, r.is_worse) for r in results)
        cells += [share(column) for column in zip(*tests, strict=True)] or [""] * 3
    return cells


def print_outcomes(outcomes: Sequence[Outcome]) -> None:
    faults = [outcome for outcome in outcomes if outcome.case.truth and outcome.has_remedy]
    groups: dict[str, Callable[[Outcome], object]] = {
        "Any remedy": lambda _: True,
        "A remedy of a kind that `fix` has": lambda o: o.is_ours,
        "Of those, PNG": lambda o: o.is_ours and not o.case.lossy,
        "Of those, lossy video": lambda o: o.is_ours and o.case.lossy,
        "Of those, with joins": lambda o: o.is_ours and o.case.kind in ("cut", "two loops", "hover"),
    }
    rows = [_row(name, list(filter(test, faults))) for name, test in groups.items()]
    for code in sorted({o.case.truth.codes[0] for o in faults if o.case.truth}):
        rows.append(_row(code, [o for o in faults if o.case.truth and o.case.truth.codes[0] == code]))
    print(f"{len({outcome.case.art for outcome in outcomes})} pieces of art\n")
    columns = ["Removed", "And halfway back", "Worse"]
    print_table(["Damage", "Faults", *columns, *(f"{name}, with offers" for name in columns)], rows)
    sound = [outcome for outcome in outcomes if not outcome.case.truth]
    changed = [f"{o.case.art} ({o.case.kind})" for o in sound if o.by_default.changed]
    print(f"Of {len(sound)} sound projects, {len(changed)} were changed: {changed}")
    others = [o.by_default.is_worse for o in outcomes if o.case.truth and not o.has_remedy]
    print(f"Of {len(others)} faults with no remedy, {sum(others)} were made worse.")
    videos = [o.with_offers for o in outcomes if o.case.lossy and o.with_offers.growth != 1]
    for name, values, most in ("size", [v.growth for v in videos], 6), ("loss", [v.loss for v in videos], 1):
        middle, worst = np.quantile(values or [0], [0.5, 1])
        over = sum(value > most for value in values)
        print(f"Video's {name}: median {middle:.2f}, most {worst:.2f}; {over} of {len(videos)} over {most}.")


def workers() -> ProcessPoolExecutor:
    """A fork would inherit OpenCV's threads half-way through their work, and hang."""
    return ProcessPoolExecutor(None, multiprocessing.get_context("spawn"), _one_thread)


def _one_thread() -> None:
    cv2.setNumThreads(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_art_options(parser)
    with tempfile.TemporaryDirectory() as folder, workers() as pool:
        cases = all_cases(Path(folder), parser.parse_args())
        print_outcomes(list(pool.map(outcome_of, cases, chunksize=4)))


if __name__ == "__main__":
    main()
