"""Whether two actions were made with the same anchor, size and light, though a cut may change the pose.

Either one starts and ends where the other rests, but for a movement or a grade; or they differ alike in most
facings, and by every measure.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from aval_continuity.features.figure import Figure
from aval_continuity.features.images import DARK, GAMMA, LUMA, Image, Values
from aval_continuity.features.registration import Movement
from aval_continuity.project import Point, Unit
from aval_continuity.project.links import Link
from aval_continuity.remedies import Remedy
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes import colour, scale
from aval_continuity.verdict.causes.estimates.extents import Extent
from aval_continuity.verdict.causes.estimates.gaps import Reference, move_gap, tone_gap
from aval_continuity.verdict.causes.estimates.movement import movement_between
from aval_continuity.verdict.rings.traits import LEAST
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.verdict.steps.proofs import VISIBLE
from aval_continuity.verdict.trial.diagnosis import NEARER, Offers, undoing

_ONE_PICTURE = Threshold(0.3, "of the difference across a cut, that a retouch may leave", "geometry")
_BETWEEN_ACTIONS = Threshold(2, "times the least misfit of a facing in its ring, for that of a whole action")
_HIGHLIGHTS = 0.97  # the quantile of luma
_HUES = "red", "blue", "saturation"


class Misfit(NamedTuple):
    """`offers` gives the remedies that work, for whichever of the link's two bodies is to change.

    `gains_by` says whether one that was found at another facing helps here too.
    """

    link: Link
    offers: Callable[[Unit], Offers]
    gains_by: Callable[[Remedy], bool] = lambda _: True


def by_its_ends(link: Link, loop: ReducedClip, action: ReducedClip) -> Misfit:
    """For an action that plays once, and returns to its loop."""
    assert link.ending
    ends = (
        StepContext(replace(link.cut, origin=Point(loop.unit, 0)), loop, action),
        StepContext(link.ending, action, loop),
    )

    def offers(unit: Unit) -> Offers:
        if all(here.is_whole and here.difference > VISIBLE for here in ends):
            for cause, offer in _beyond_motion(ends[1], unit):
                if all(_meets(here, here.after(offer.remedy)) for here in ends):
                    yield cause, offer

    def gains_by(remedy: Remedy) -> bool:
        return all(here.after(remedy).difference < NEARER * here.difference for here in ends)

    return Misfit(link, offers, gains_by)


def _meets(before: StepContext, after: StepContext) -> bool:
    """Whether the two sides have become one picture, or no further apart than the action's own frames."""
    ticks = (1, 2) if after.source.unit.loops else (-1, 0)
    a, b = map(after.features, ticks)
    step = min(a.apart_from(b), NEARER * before.difference) if a and b else 0
    return after.difference < max(_ONE_PICTURE * before.difference, step)


def _beyond_motion(here: StepContext, unit: Unit) -> Offers:
    """For what the action's own last step does not explain, as it would the end of a leap or of a flash."""
    whole = Extent.all_of(unit, None, here)
    if tone_gap(here, []).is_clear:
        yield from ((colour.CAUSE, offer) for offer in colour.offers(here, [whole]))
    if move_gap(here, [], Reference.of(here.grid)).is_clear:
        yield from _undoing(here, movement_between(here, *here.pair, zoom=True), whole)


def _undoing(here: StepContext, movement: Movement, extent: Extent) -> Offers:
    """An anchor is out by whole pixels, and to move a sprite by less would blur it."""
    if not scale.is_plain(movement, here.grid):
        x, y = (round(cells * here.grid.cell) / here.grid.cell for cells in movement[:2])
        movement = Movement(x, y)
    return undoing(here, movement, extent)


def as_a_whole(
    links: Sequence[Link], cuts: Sequence[StepContext], ours: Sequence[Figure], theirs: Sequence[Figure]
) -> Iterator[Misfit]:
    """For two rings. A lean goes round with the facing, and a crouch leaves the feet where they were."""

    def plain(trait: str, unit: float = 1) -> float:
        """The gap in it, if most facings have that by all its measures."""
        gaps = np.array([getattr(b, trait) - getattr(a, trait) for a, b in zip(ours, theirs, strict=True)])
        least = np.median(gaps * np.sign(np.median(gaps)), axis=0).min()
        return float(np.median(gaps)) * bool(least > _BETWEEN_ACTIONS * LEAST[trait] * unit)

    height, grid = float(np.median([figure.height for figure in ours])), cuts[0].grid
    zoom, axes = plain("size"), np.array([plain("across", height), plain("down", height)], bool)
    before, after = (_centre(each) - (grid.columns / 2, grid.rows / 2) for each in (ours, theirs))
    x, y = ((after - before * np.exp(zoom)) * (axes | bool(zoom))).tolist()
    colours = [np.vstack([figure.colours[:: len(each)] for figure in each]) for each in (ours, theirs)]
    is_graded = any(map(plain, _HUES)) or _is_an_exposure(plain("brightness"), *colours)

    def offers(here: StepContext, unit: Unit) -> Offers:
        whole = Extent.all_of(unit, None, here)
        if is_graded:
            yield from ((colour.CAUSE, offer) for offer in colour.by_palettes(here, whole, *colours))
        if x or y or zoom:
            yield from _undoing(here, Movement(x, y, zoom), whole)

    return (Misfit(link, partial(offers, here)) for link, here in zip(links, cuts, strict=True))


def _is_an_exposure(stops: float, before: Image, after: Image) -> bool:
    """A pose may turn more of the subject to the light, but its highlights then stay as they were."""
    was, now = (np.quantile(colours @ LUMA, _HIGHLIGHTS) + DARK for colours in (before, after))
    return bool(stops and GAMMA * np.log2(now / was) / stops > 0.5)


def _centre(figures: Sequence[Figure]) -> Values:
    return np.asarray(np.mean([np.median([each.across, each.down], axis=1) for each in figures], axis=0))
