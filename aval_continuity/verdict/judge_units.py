"""Judge every step of one unit: its loop seam, if it has one, and all that lies inside it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from aval_continuity import remedies
from aval_continuity.project import Project, Seam, Unit
from aval_continuity.project.seams import inside_seam, loop_seam
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes import glitch, mismatch
from aval_continuity.verdict.finding_log import Found
from aval_continuity.verdict.footage import Footage
from aval_continuity.verdict.misnumbered import exchanged_runs, sorted_as_text
from aval_continuity.verdict.rings.siblings import RingEvidence
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.verdict.steps.proofs import VISIBLE
from aval_continuity.verdict.trial.blame import Blame
from aval_continuity.verdict.trial.ledger import Ledger

_SAME = Threshold(0.1, "of a step's difference, between two pictures that are one", "geometry")
_NEAR = 4  # frames within which two breaks that nothing explains are one


def inner_breaks(clip: ReducedClip, priors: Mapping[int, float] | None = None) -> dict[Seam, float]:
    strengths = ((frame, own + (priors or {}).get(frame, 0)) for frame, own in clip.inner_strengths())
    return {inside_seam(clip.unit, frame): strength for frame, strength in strengths if strength >= 0}


def judge_loop(footage: Footage, clip: ReducedClip, ring: RingEvidence | None = None) -> list[Found]:
    cycle, priors, rests = ring or RingEvidence(None, {}, False)

    def plain(seam: Seam) -> StepContext:
        here = footage.context(seam, clip, clip)
        return replace(here, cycle=cycle, prior=priors.get(seam.entry.index, 0), rests=rests)

    def context_of(seam: Seam) -> StepContext:
        return plain(seam).knowing(inside)

    loop = plain(loop_seam(clip.unit))
    priors = priors | _echoes(loop)
    inside = inner_breaks(clip, priors)
    if not loop.is_broken and (exchanged := exchanged_runs(clip, inside)):
        return [exchanged]
    # Where the seam and a step inside are both broken, what mends the seam mostly mends both.
    suspects = {loop.seam: 2 * loop.strength} if loop.is_suspect else {}
    ledger = Ledger(suspects | inside, [], context_of)
    Blame(ledger, footage.is_noise).settle()
    left = list(map(ledger.now, ledger.broken()))
    if (left or not _is_one_slip(ledger.applied)) and (misnumbered := sorted_as_text(clip)):
        return [misnumbered]
    retimed = [remedy for remedy in ledger.applied if not isinstance(remedy, remedies.Retouch)]
    is_tangled = len(left) + len(retimed) > 1 or glitch.is_in_disorder(ledger.now(loop.seam))
    if is_tangled and (shuffled := glitch.out_of_order(loop)):
        return [(loop.seam, shuffled)]
    return [*placed(ledger.found), *unexplained(left, footage.project)]


def _is_one_slip(applied: Sequence[remedies.Remedy]) -> bool:
    """One remedy that needs no new frames is likelier than another order for them all."""
    slips = remedies.SwapFrames, remedies.Trim, remedies.DropFrames
    return len(applied) == 1 and isinstance(applied[0], slips)


def _echoes(loop: StepContext) -> dict[int, float]:
    """A step between the same two pictures as a broken seam is as broken. This is the strength to add."""
    if not loop.is_broken or loop.difference < VISIBLE:
        return {}
    window, apart = loop.window, loop.window.tables[0]
    alike = (
        np.maximum(apart[loop.step, window.starts], apart[window.ends[loop.step], window.ends])
        < _SAME * loop.difference
    )
    return {
        window.shot(step + 1).frame: max(loop.strength - float(window.scores.strengths[step]), 0)
        for step in np.flatnonzero(alike).tolist()
        if step != loop.step
    }


def placed(found: Iterable[Found]) -> Iterator[Found]:
    """A unit's own fault is given once: at its loop's seam if it touches that, or else where it starts."""
    seen = set[Finding]()
    for seam, finding in found:
        if not seam.is_within_unit:
            yield seam, finding
        elif finding not in seen:
            seen.add(finding)
            yield _place(finding, seam), finding


def unexplained(broken: Sequence[StepContext], project: Project) -> Iterator[Found]:
    """`broken` has steps within units, the worst first."""
    told: list[Seam] = []
    for here in sorted(broken, key=lambda here: not here.at_seam):
        unit, entry = here.source.unit, here.seam.entry.index
        apart = [abs(entry - seam.entry.index) for seam in told if seam.entry.unit is unit]
        if not any(min(frames, unit.length - frames if unit.loops else frames) <= _NEAR for frames in apart):
            yield here.seam, mismatch.at_step(here, unit, project)
        told.append(here.seam)


def mended(clip: ReducedClip, findings: Iterable[Finding]) -> ReducedClip:
    """With those of their remedies that can be carried out, and that leave something to show."""
    found = (f.remedy for f in findings if f.remedy and not isinstance(f.remedy, remedies.Repaint))
    return reduce(lambda clip, remedy: after if (after := clip.after(remedy)).frames else clip, found, clip)


def _place(finding: Finding, seam: Seam) -> Seam:
    unit = seam.entry.unit
    match finding.remedy:
        case (
            remedies.ReplaceFrames(first=first, frames=frames)
            | remedies.DropFrames(first=first, frames=frames)
        ):
            return _starting(unit, first, first + frames)
        case remedies.Retouch(range=(first, end)) if unit.loops and not isinstance(
            finding.remedy, remedies.Repaint
        ):
            return _starting(unit, first, end)
        case remedies.SwapFrames(first=first, second=second):
            return _starting(unit, first, second + 1)
        case remedies.Trim() if unit.loops:
            return loop_seam(unit)
    return seam


def _starting(unit: Unit, first: int, end: int) -> Seam:
    return loop_seam(unit) if unit.loops and (first == 0 or end >= unit.length) else inside_seam(unit, first)
