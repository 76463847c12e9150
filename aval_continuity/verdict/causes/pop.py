"""`pop`: something small appears or vanishes."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from aval_continuity import remedies
from aval_continuity.features.images import Box
from aval_continuity.results import Region, Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.cause import Cause, Hypothesis
from aval_continuity.verdict.causes.estimates.extents import likelier_at_fault
from aval_continuity.verdict.causes.estimates.symptoms import surprise_in
from aval_continuity.verdict.phrases import crossing, whereabouts
from aval_continuity.verdict.steps.context import StepContext

_LARGEST = Threshold(0.5, "of the grid: to paint out more would hide any break", "geometry")


def at_step(here: StepContext) -> Iterator[Hypothesis]:
    likelier = likelier_at_fault(here)
    for box in dict.fromkeys(_spots(here)):
        x, y, width, height = here.grid.on_canvas(box)
        region = Region(x, y, width, height)
        for unit in dict.fromkeys((likelier, here.source.unit, here.target.unit)):
            yield Hypothesis(
                remedies.Repaint(unit=unit.id, range=(0, unit.length), region=(x, y, width, height)),
                f"Something appears or vanishes {crossing(here.seam)}: {whereabouts(region)}.",
                Size(max(width, height), "pixels"),
                region,
            )


def change_in(here: StepContext, region: Box) -> float:
    """Across the step, within this box of the canvas."""
    x, y, width, height = region
    (left, top), (right, bottom) = here.grid.in_cells(x, y), here.grid.in_cells(x + width, y + height)
    cells = np.s_[max(int(top), 0) : max(math.ceil(bottom), 0), max(int(left), 0) : max(math.ceil(right), 0)]
    before, after = (frame.image[cells] for frame in here.pair)
    return float(np.linalg.norm(after - before)) * here.grid.cell


def _spots(here: StepContext) -> Iterator[Box]:
    """Around the spot that stands out most, tightly and loosely; and around all that stands out."""
    change, surprise = surprise_in(here.window, here.step)
    _, peak, _, (x, y) = cv2.minMaxLoc(surprise)
    spots = [(change >= share * change[y, x]) & (surprise >= 0.6 * share * peak) for share in (0.5, 0.2)]
    boxes = [cv2.floodFill(spot.astype(np.uint8), None, (x, y), (2,))[3] for spot in spots]
    for left, top, columns, rows in (*boxes, cv2.boundingRect((surprise > 0.3 * peak).view(np.uint8))):
        if 0 < columns * rows <= _LARGEST * change.size:
            yield left, top, columns, rows


CAUSE = Cause("pop", "Something small appears or vanishes.", harm=5, at_step=at_step)
