"""`scale`: the picture grows or shrinks at once."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from aval_continuity import remedies
from aval_continuity.features.images import Values
from aval_continuity.features.registration import Movement
from aval_continuity.results import Region, Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.cause import Cause, Hypothesis
from aval_continuity.verdict.causes.estimates.extents import Extent, Frames, extents, whole_body
from aval_continuity.verdict.causes.estimates.movement import exact_movement, movements
from aval_continuity.verdict.rings.detector import RingDetector
from aval_continuity.verdict.steps.clip import Grid
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.words import listing

_LEAST = Threshold(0.005, "natural logarithm of size", "visible")
_AT_ITS_HEAD = Threshold(0.25, "subject heights", "geometry")
_IN_A_RING = Threshold(
    0.6, "strength; a zoom moves the subject too, and may show there more than in its size"
)
_SLIGHT = 0.2  # of the change in one side, below which that in the other goes unsaid
_EVENLY, _BY_SIDE = [("smaller", "larger")], [("narrower", "wider"), ("shorter", "taller")]


def at_step(here: StepContext) -> Iterator[Hypothesis]:
    return (
        found for movement in movements(here, zoom=True) for found in offers(here, movement, extents(here))
    )


def proved(here: StepContext) -> Iterator[Hypothesis]:
    if (movement := exact_movement(here)) and movement.is_a_zoom(here.grid.height):
        yield from offers(here, movement, extents(here))


def is_plain(movement: Movement, grid: Grid) -> bool:
    """Whether it has a change of size that matters."""
    return movement.growth >= _LEAST and movement.is_a_zoom(grid.height)


def offers(here: StepContext, movement: Movement, places: Iterable[Extent]) -> Iterator[Hypothesis]:
    """A wrong export stretches all its frames alike. A change of shape by degrees is the subject's own."""
    grid, across = here.grid, np.array(movement[:2])
    for extent in places:
        own = movement._replace(stretch=0) if extent.ramp else movement
        if own.growth < _LEAST:
            continue
        share = extent.of_jump(here)
        factors = own.factors ** (share if extent.leaving else -share)
        shift = across * (share if extent.leaving else -factors)
        state, size = _describe(1 / factors)
        remedy = _remedy(extent.frames, grid, factors, (grid.columns / 2, grid.rows / 2), shift)
        yield Hypothesis(remedy, extent.sentence(here, state), size)


def in_ring(ring: RingDetector, state: int) -> Iterator[Hypothesis]:
    if ring.strength_in(state, "size") < _IN_A_RING:
        return
    figure, body, grid = ring.figures[state], ring.clips[state].unit, ring.grid
    frames = whole_body(ring, state)
    factors = np.full(2, math.exp(-ring.oddness["size"].sizes[state]))
    centre = float(np.median(figure.across)), float(np.median(figure.down))
    # Once it is the right size, the ring says where it should stand, and that gives the anchor.
    x, y = ring.after(_remedy(frames, grid, factors, centre, (0, 0))).displacement(state)
    text, size = _describe(1 / factors)
    message = f"{body.id} is {text} than the ring suggests, so the subject changes size on a turn."
    remedy = _remedy(frames, grid, factors, centre, (-x / grid.cell, -y / grid.cell))
    # Nobody scales a figure about its head. One that is off only below has lost a shadow, or gained one.
    head = grid.in_pixels(figure.across[0], figure.down[0])
    is_off_below = math.dist(remedy.anchor, head) <= _AT_ITS_HEAD * figure.height * grid.cell
    if not (is_off_below or (remedy.factor > 1 and ring.bends_outline(state, remedy))):
        yield Hypothesis(remedy, message, size, Region(*grid.on_canvas(figure.box)))


def _describe(factors: Values) -> tuple[str, Size]:
    """Across and down. The size is that of the greater change."""
    sizes = np.abs(factors - 1).tolist()
    percents = [round(size * 100, 1 if size < 0.05 else None) for size in sizes]
    words = _EVENLY if factors[0] == factors[1] else _BY_SIDE
    parts = [
        f"{percent:g}% {pair[bool(factor > 1)]}"
        for percent, factor, pair in zip(percents, factors, words, strict=False)
        if percent >= _SLIGHT * max(percents)
    ]
    return listing(parts), Size(max(percents), "percent")


def _remedy(
    frames: Frames, grid: Grid, factors: Values, centre: tuple[float, float], shift: ArrayLike
) -> remedies.Scale:
    """Scaling about `centre` and moving by `shift`, in cells, is one scaling about a fixed point."""
    reach = 2 * max(grid.rows, grid.columns)  # any further off means nothing
    if (np.abs(shift) < reach * np.abs(1 - factors)).all():
        anchor, x, y = np.add(centre, np.divide(shift, 1 - factors)), 0, 0
    else:
        anchor, (x, y) = np.array(centre), np.round(np.multiply(shift, grid.cell), 1).tolist()
    left, top = np.round(grid.in_pixels(*anchor)).tolist()
    factor, aspect = np.round([factors[1], factors[0] / factors[1]], 3).tolist()
    return remedies.Scale(**frames, factor=factor, anchor=(left, top), x=x, y=y, aspect=aspect)


CAUSE = Cause(
    "scale",
    "The picture grows or shrinks at once.",
    harm=6,
    complexity=6,
    at_step=at_step,
    proved=proved,
    in_ring=in_ring,
)
