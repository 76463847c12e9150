"""How well `fix` mends the accuracy benchmark's damage. docs/fixing.md gives the method."""

import argparse
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aval_continuity import Finding, Project, Report, check, fix, load_project, remedies
from aval_continuity.media import source_reader
from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.runs import add_art_options, all_cases
from benchmarks.timing import print_table

Bodies = list[NDArray[np.float32]]


class Outcome(NamedTuple):
    """`left` is the distance from the undamaged frames afterwards, over that before."""

    case: Case
    has_remedy: bool
    is_ours: bool  # it is not to repaint, to encode again, or to make a whole unit
    removed: bool
    changed: bool
    pixels_changed: bool
    left: float
    settled: bool  # a second run changes nothing


def _bodies(project: Project) -> Bodies:
    """Premultiplied, in the order of the ring if there is one."""
    bodies = []
    for state in project.rings[0].states if project.rings else project.states:
        unit = project.states[state].body
        pictures = source_reader(project, unit.source).read(range(unit.start, unit.end))
        frames = np.array([p.load().rgba(project.width, project.height) for p in pictures], np.float32)
        frames[..., :3] *= frames[..., 3:] / 255
        bodies.append(frames)
    return bodies


def _distance(ours: Bodies, theirs: Bodies) -> float:
    """Over two turns of each loop, so that a wrong length counts.

    A ring may start anywhere, and go either way.
    """

    def squared(a: NDArray[np.float32], b: NDArray[np.float32]) -> float:
        ticks = np.arange(2 * len(b) if len(a) != len(b) else len(b))
        return float(np.square(a[ticks % len(a)] - b[ticks % len(b)]).mean())

    table, states = np.array([[squared(a, b) for b in theirs] for a in ours]), np.arange(len(ours))
    orders = (
        [(way * states + first) % len(ours) for first in states for way in (1, -1)]
        if len(ours) > 2
        else [states]
    )
    return float(np.sqrt(min(table[states, order].mean() for order in orders)))


def _faults(report: Report) -> set[tuple[str, str | None]]:
    return {(finding.code, finding.unit) for seam in report.seams for finding in seam.findings}


def _is_ours(finding: Finding, project: Project) -> bool:
    match finding.remedy:
        case remedies.ReplaceFrames(unit=unit, frames=frames):
            return frames < project.units[unit].length
        case None | remedies.Repaint() | remedies.Reencode() | remedies.Grade(is_hopeless=True):
            return False
    return True


def _outcome(case: Case) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        return _try(case, Path(folder))


def _try(case: Case, folder: Path) -> Outcome:
    own = _faults(check(case.sound, jobs=1)) if case.truth else set()
    found = [
        f for seam in check(case.path, jobs=1).seams for f in seam.findings if (f.code, f.unit) not in own
    ]
    fixed = fix(case.path, folder / "once", jobs=1) if found else None
    has_remedy = any(finding.remedy for finding in found)
    is_ours = any(_is_ours(finding, load_project(case.path)) for finding in found)
    if not (fixed and fixed.changes):
        return Outcome(
            case,
            has_remedy,
            is_ours,
            removed=False,
            changed=False,
            pixels_changed=False,
            left=1,
            settled=True,
        )
    project = load_project(folder / "once")
    sound, damaged = (_bodies(load_project(path)) for path in (case.sound, case.path))
    before, after = (_distance(bodies, sound) for bodies in (damaged, _bodies(project)))
    return Outcome(
        case,
        has_remedy,
        is_ours,
        removed=_faults(fixed.report) <= own,
        changed=True,
        pixels_changed=project.sources.keys() != load_project(case.path).sources.keys(),
        left=after / before if before else float(after > 0) * 2,
        settled=not fix(project, folder / "twice", jobs=1).changes,
    )


def _row(name: str, outcomes: Sequence[Outcome]) -> list[str]:
    shares = zip(*((o.removed, o.removed and o.left <= 0.5, o.left > 1.05) for o in outcomes), strict=True)
    return [name, str(len(outcomes)), *(f"{np.mean(share):.1%}" for share in shares)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_art_options(parser)
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor() as pool:
        outcomes = list(pool.map(_outcome, all_cases(Path(folder), parser.parse_args())))
    faults = [outcome for outcome in outcomes if outcome.case.truth and outcome.has_remedy]
    kinds = sorted({o.case.truth.codes[0] for o in faults if o.case.truth})
    rows = [
        _row("all", faults),
        _row("of those, with a remedy that `fix` has", [outcome for outcome in faults if outcome.is_ours]),
        *(
            _row(f"of those, in {media}", [o for o in faults if o.is_ours and o.case.lossy == lossy])
            for lossy, media in enumerate(("PNG", "lossy video"))
        ),
        *(
            _row(
                kind,
                [outcome for outcome in faults if outcome.case.truth and outcome.case.truth.codes[0] == kind],
            )
            for kind in kinds
        ),
    ]
    print(f"{len({outcome.case.art for outcome in outcomes})} pieces of art\n")
    print_table(["Damage", "With a remedy", "Removed", "And halfway back", "Worse"], rows)
    sound = [outcome for outcome in outcomes if not outcome.case.truth]
    changed, repainted = sum(o.changed for o in sound), sum(o.pixels_changed for o in sound)
    print(f"Of {len(sound)} sound projects, {changed} were changed, {repainted} of them in their frames.")
    print(f"A second run changed {sum(not outcome.settled for outcome in outcomes)} of {len(outcomes)}.")


if __name__ == "__main__":
    main()
