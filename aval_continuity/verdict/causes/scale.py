"""`scale`: the picture grows or shrinks at once."""

import math
from collections.abc import Iterator

import numpy as np

from aval_continuity import remedies
from aval_continuity.results import Region, Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.clip import Grid
from aval_continuity.verdict.extents import Frames, extents, whole_body
from aval_continuity.verdict.hypothesis import Cause, Hypothesis
from aval_continuity.verdict.movement import jolts
from aval_continuity.verdict.ring_detector import RingDetector
from aval_continuity.verdict.site import Site

_LEAST = Threshold(0.012, "natural logarithm of size", "visible")
_STANDS_OUT = Threshold(1.6, "times the largest zoom in the steps around")
_IN_A_RING = Threshold(
    0.6, "strength; a zoom moves the subject too, and may show there more than in its size"
)


def at_step(site: Site) -> Iterator[Hypothesis]:
    grid = site.grid
    for (x, y, zoom), usual, plain, *_ in jolts(site):
        if abs(zoom) < max(_LEAST, _STANDS_OUT * usual.zoom):
            continue
        centre = grid.columns / 2, grid.rows / 2
        for extent in extents(site):
            share = extent.of_jolt(site)
            factor = math.exp(share * (zoom if extent.leaving else -zoom))
            shift = (x * share, y * share) if extent.leaving else (-x * factor, -y * factor)
            state, size = _describe(1 / factor)
            yield Hypothesis(
                _remedy(extent.frames, grid, factor, centre, shift),
                extent.sentence(site, state),
                size,
                doubtful=not plain,
            )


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
    "scale", "The picture grows or shrinks at once.", harm=6, complexity=6, at_step=at_step, in_ring=in_ring
)
