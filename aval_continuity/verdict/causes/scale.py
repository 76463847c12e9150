"""`scale`: the picture grows or shrinks at once."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from aval_continuity import remedies
from aval_continuity.features.registration import Movement
from aval_continuity.results import Region, Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.cause import Cause, Hypothesis
from aval_continuity.verdict.causes.estimates.extents import Extent, Frames, extents, whole_body
from aval_continuity.verdict.causes.estimates.movement import exact_movement, movements
from aval_continuity.verdict.rings.detector import RingDetector
from aval_continuity.verdict.steps.clip import Grid
from aval_continuity.verdict.steps.context import StepContext

_LEAST = Threshold(0.005, "natural logarithm of size", "visible")
_AT_ITS_HEAD = Threshold(0.25, "subject heights", "geometry")
_IN_A_RING = Threshold(
    0.6, "strength; a zoom moves the subject too, and may show there more than in its size"
)


def at_step(here: StepContext) -> Iterator[Hypothesis]:
    return (
        found for movement in movements(here, zoom=True) for found in offers(here, movement, extents(here))
    )


def proved(here: StepContext) -> Iterator[Hypothesis]:
    if (movement := exact_movement(here)) and movement.is_a_zoom(here.grid.height):
        yield from offers(here, movement, extents(here))


def is_plain(movement: Movement, grid: Grid) -> bool:
    """Whether it has a change of size that matters."""
    return abs(movement.zoom) >= _LEAST and movement.is_a_zoom(grid.height)


def offers(here: StepContext, movement: Movement, places: Iterable[Extent]) -> Iterator[Hypothesis]:
    grid, (x, y, zoom) = here.grid, movement
    for extent in places if abs(zoom) >= _LEAST else ():
        share = extent.of_jump(here)
        factor = math.exp(share * (zoom if extent.leaving else -zoom))
        shift = (x * share, y * share) if extent.leaving else (-x * factor, -y * factor)
        state, size = _describe(1 / factor)
        remedy = _remedy(extent.frames, grid, factor, (grid.columns / 2, grid.rows / 2), shift)
        yield Hypothesis(remedy, extent.sentence(here, state), size)


def in_ring(ring: RingDetector, state: int) -> Iterator[Hypothesis]:
    if ring.strength_in(state, "size") < _IN_A_RING:
        return
    figure, body, grid = ring.figures[state], ring.clips[state].unit, ring.grid
    frames = whole_body(ring, state)
    factor = math.exp(-ring.oddness["size"].sizes[state])
    centre = float(np.median(figure.across)), float(np.median(figure.down))
    # Once it is the right size, the ring says where it should stand, and that gives the anchor.
    x, y = ring.after(_remedy(frames, grid, factor, centre, (0, 0))).displacement(state)
    text, size = _describe(1 / factor)
    message = f"{body.id} is {text} than the ring suggests, so the subject changes size on a turn."
    remedy = _remedy(frames, grid, factor, centre, (-x / grid.cell, -y / grid.cell))
    # Nobody scales a figure about its head. One that is off only below has lost a shadow, or gained one.
    head = grid.in_pixels(figure.across[0], figure.down[0])
    if math.dist(remedy.anchor, head) > _AT_ITS_HEAD * figure.height * grid.cell:
        yield Hypothesis(remedy, message, size, Region(*grid.on_canvas(figure.box)))


def _describe(factor: float) -> tuple[str, Size]:
    percent = round(abs(factor - 1) * 100, 1 if abs(factor - 1) < 0.05 else None)
    return f"{percent:g}% {'larger' if factor > 1 else 'smaller'}", Size(percent, "percent")


def _remedy(
    frames: Frames, grid: Grid, factor: float, centre: tuple[float, float], shift: tuple[float, float]
) -> remedies.Scale:
    """Scaling about `centre` and moving by `shift`, in cells, is one scaling about a fixed point."""
    anchor = np.add(centre, np.divide(shift, 1 - factor))
    if np.abs(anchor - centre).max() > 2 * max(grid.rows, grid.columns):  # too far off to mean anything
        anchor, (x, y) = np.array(centre), np.round(np.multiply(shift, grid.cell), 1).tolist()
    else:
        x = y = 0
    left, top = np.round(grid.in_pixels(*anchor)).tolist()
    return remedies.Scale(**frames, factor=round(factor, 3), anchor=(left, top), x=x, y=y)


CAUSE = Cause(
    "scale",
    "The picture grows or shrinks at once.",
    harm=6,
    complexity=6,
    at_step=at_step,
    proved=proved,
    in_ring=in_ring,
)
