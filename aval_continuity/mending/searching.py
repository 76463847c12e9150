"""Mends for a seam that no remedy closes: another range, another portal, or playing there and back."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from aval_continuity.mending.draft import Cut
from aval_continuity.mending.mends import Mend, Situation, Stage
from aval_continuity.mending.ranges import better_ranges, longer_range, portal_gaps
from aval_continuity.mending.recutting import ranging
from aval_continuity.project import Seam
from aval_continuity.remedies import AddFrames, MovePortal, deeds
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold

_EXACT = Threshold(0.25, "ordinary steps of gap, for a range to be certainly one whole cycle")
_NEARER = Threshold(0.7, "of a portal's gap, for another frame to be offered")
_FAR_NEARER = Threshold(0.5, "of a portal's gap, for another frame to be certain")


def other_ranges(situation: Situation, finding: Finding, cut: Cut, jobs: int) -> Iterator[Mend]:
    if not (numbers := cut.delivered):
        return
    original = situation.draft.original
    unit = replace(cut.unit, start=numbers.start, end=numbers.stop)
    for (start, end), gap in better_ranges(original, unit, jobs).items():
        is_certain = gap < _EXACT and start == unit.start and finding.code in ("mismatch", "skip", "reversal")
        doubt = "" if is_certain else "the frames that it leaves out may be wanted"
        yield ranging(situation, finding, cut, start - unit.start, end - unit.end, doubt, is_remedy=False)


def unplayed_frames(
    situation: Situation, finding: Finding, seam: Seam, remedy: AddFrames, jobs: int
) -> Iterator[Mend]:
    cut, original = situation.draft.cuts[remedy.unit], situation.draft.original
    unit, changed = original.units[remedy.unit], {each.unit.id for each in situation.draft.changed()}
    if not any(map(seam.touches, changed)) and (ends := longer_range(original, seam, remedy, jobs)):
        yield ranging(situation, finding, cut, ends[0] - unit.start, ends[1] - unit.end, "", is_remedy=False)


def other_portals(situation: Situation, finding: Finding, seam: Seam) -> Iterator[Mend]:
    if not (seam.edge and (port := seam.edge.start.source_port)) or seam.is_cut or not seam.origin.unit.loops:
        return
    body, portal = seam.origin.unit, seam.origin.index
    edges = [edge for edge in situation.project.ports_in_use[body.id, port] if not edge.is_cut]
    gaps = np.array(portal_gaps(body, edges, situation.glimpses))
    # Of frames that are about as good, the nearest, so that waits stay as the author chose.
    best = min(np.flatnonzero(gaps <= 1.1 * gaps.min() + 0.02).tolist(), key=lambda n: body.apart(portal, n))
    if gaps[best] < _NEARER * gaps[portal]:
        remedy = MovePortal(unit=body.id, port=port, portal=portal, frames=best - portal, to=best)
        yield Mend.of_cut(
            finding,
            situation.cut(seam.origin),
            [portal],
            lambda cut: cut.with_portal_moved(port, portal, best),
            deeds.portal_moved(remedy),
            stage=Stage.REBUILD,
            doubt="" if gaps[best] < _FAR_NEARER * gaps[portal] else "that frame is only a little nearer",
            is_remedy=False,
        )


def there_and_back(finding: Finding, cut: Cut) -> Mend:
    """A portal on its last frame stays on the last, which leads to the first."""
    return Mend.of_cut(
        finding,
        cut,
        range(len(cut)),
        lambda cut: cut.spliced(len(cut), 0, cut.pictures[-2:0:-1]),
        f"Made {cut.unit.id} play there and back, in {2 * len(cut) - 2} frames.",
        doubt="its motion would run backwards for half of the time",
        is_remedy=False,
    )
