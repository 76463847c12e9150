"""Judge the actions that play once between hard cuts. No ring holds those to the other facings.

A cut may change the pose, so nothing is said unless the action starts and ends on the resting loop's own
picture, but for one movement or grade.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from aval_continuity.project import Point, Seam, Unit
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes import colour
from aval_continuity.verdict.causes.estimates.extents import Extent
from aval_continuity.verdict.causes.estimates.gaps import Reference, move_gap, tone_gap
from aval_continuity.verdict.causes.estimates.movement import movement_between
from aval_continuity.verdict.finding_log import FindingLog, Found
from aval_continuity.verdict.footage import Footage
from aval_continuity.verdict.judge_units import mended
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.verdict.steps.proofs import VISIBLE
from aval_continuity.verdict.trial.diagnosis import RETOUCHES, Offers, undoing

_ONE_PICTURE = Threshold(0.3, "of the difference across a cut, that a retouch may leave", "geometry")


def judge_actions(footage: Footage, log: FindingLog, seams: Sequence[Seam]) -> Iterator[Found]:
    """Each is held to its loop as that will be once mended, since one bad camera spoils both alike."""
    cuts = [seam for seam in seams if seam.kind == "cut"]
    for back in (cut for cut in cuts if len(cut.origins) == 1 and cut.entry.unit.loops):
        units = back.way
        ways_in = [cut for cut in cuts if (cut.entry.unit, cut.origin.unit) == units]
        if ways_in and not back.origin.unit.loops:
            known = log.about(*units)
            judge = partial(_misfit, footage, ways_in[0], back, known)
            if finding := footage.once(("action", *known), units, judge):
                yield from ((cut, finding) for cut in (*ways_in, back))


def _misfit(footage: Footage, way_in: Seam, back: Seam, known: Sequence[Finding]) -> Finding | None:
    action, rest = (mended(clip, known) for clip in footage.clips(back.way))
    ends = (
        StepContext(replace(way_in, origin=Point(rest.unit, 0)), rest, action),
        StepContext(back, action, rest),
    )
    if not all(here.is_whole and _apart(here) > VISIBLE for here in ends):
        return None
    for cause, offer in _offers(ends[1], action.unit):
        if all(_apart(here.after(offer.remedy)) < _ONE_PICTURE * _apart(here) for here in ends):
            lead = f"Once {rest.unit.id} is mended, " * any(isinstance(r, RETOUCHES) for r in rest.applied)
            return cause.named(replace(offer, message=lead + offer.message))
    return None


def _offers(here: StepContext, action: Unit) -> Offers:
    """For what the action's own last step does not explain, as it would the end of a leap or of a flash."""
    whole = Extent.all_of(action, None, here)
    if tone_gap(here, []).is_clear:
        yield from ((colour.CAUSE, offer) for offer in colour.offers(here, [whole]))
    if move_gap(here, [], Reference.of(here.grid)).is_clear:
        yield from undoing(here, movement_between(here, *here.pair, zoom=True), whole)


def _apart(here: StepContext) -> float:
    origin, entry = here.pair
    return origin.apart_from(entry)
