"""What its joins say of a loop's two ends: at which it is too long or too short, and where it is left."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from msgspec import structs

from aval_continuity import remedies
from aval_continuity.project import Point, Seam, Unit
from aval_continuity.remedies import Remedy
from aval_continuity.results import Finding
from aval_continuity.verdict.causes.estimates.sides import BELONGS
from aval_continuity.verdict.steps.context import StepContext, moves
from aval_continuity.verdict.trial.diagnosis import NEARER
from aval_continuity.verdict.trial.misplaced import ContextOf


def at_their_right_ends(
    found: Sequence[Finding], loop: Seam, joins: Sequence[Seam], context_of: ContextOf
) -> list[Finding]:
    """A loop closes whichever end gains or loses the frames. But only one leaves its `joins` in step."""

    def best(remedy: Remedy) -> Remedy:
        if not (others := list(_at_other_ends(remedy, loop.entry.unit))):
            return remedy
        contexts = list(map(context_of, joins))
        gaps = {way: sum(_gap(here, way) for here in contexts) for way in (remedy, *others)}
        way = min(gaps, key=gaps.__getitem__)
        is_better = gaps[way] < NEARER * gaps[remedy] and not context_of(loop).after(way).is_broken
        return way if is_better else remedy

    return [structs.replace(finding, remedy=finding.remedy and best(finding.remedy)) for finding in found]


def _gap(join: StepContext, remedy: Remedy) -> float:
    """Frames that are yet to be made have no twins, so the nearest pictures must do."""
    after = join.after(remedy)
    return after.difference if isinstance(remedy, remedies.AddFrames) else after.astray


def _at_other_ends(remedy: Remedy, unit: Unit) -> Iterator[Remedy]:
    match remedy:
        case remedies.Trim(start=0, end=end):
            yield from (structs.replace(remedy, start=n, end=end + n) for n in range(1, 1 - end))
        case remedies.AddFrames(before=unit.length):
            yield structs.replace(remedy, before=0)


def is_vouched_for(move: remedies.MovePortal, joins: Sequence[Seam], context_of: ContextOf) -> bool:
    """Whether another way into what follows this portal comes from the pictures that it leaves from now.

    Then both ways have the fault, which is the clip's.
    """

    def gap(way: Seam, loop: Unit, portal: int) -> float:
        return context_of(replace(way, entry=Point(loop, (portal + 1) % loop.length))).astray

    ways = (
        (other, seam.origin.unit)
        for seam in joins
        if moves(move, seam) and seam.origin.unit.loops
        for other in joins
        if other.entry == seam.entry and not other.origin.unit.loops
    )
    return any(gap(*way, move.portal) < BELONGS * gap(*way, move.to) for way in ways)
