"""Bars or a line along the edges of the picture, on one side of a join."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from aval_continuity.features.images import Image, largest_change
from aval_continuity.project import Unit
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes.estimates.symptoms import is_opaque
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.words import count, listing

_PLAIN = Threshold(0.05, "sRGB, from 0 to 1, by which most of an edge changes", "visible")
_SHARP = Threshold(0.25, "of the change at the edge, for that of the picture within a bar", "geometry")
_EVEN = Threshold(0.7, "of the other picture's spread along the edge, for a bar that covers it", "geometry")
_WIDEST = Threshold(0.4, "of the picture's side, for one bar", "geometry")
_MOST = 0.9  # of the picture within
_EDGES = "top", "right", "bottom", "left"  # each is at the top after one more quarter turn


class Bars(NamedTuple):
    unit: Unit
    edges: list[str]
    pixels: int

    @property
    def words(self) -> str:
        bars, edges = ("bars", "edges") if self.edges[1:] else ("a bar", "edge")
        return f"{bars} of about {count(self.pixels, 'pixel')} along its {listing(self.edges)} {edges}"


def bars_at(here: StepContext) -> Bars | None:
    """Within them the pictures must meet, or it may be a backdrop that differs."""
    if here.within_unit or not all(map(is_opaque, here.pair)):
        return None
    images = [frame.image for frame in here.pair]
    change = largest_change(*images)
    for unit, (own, other) in zip(here.seam.way, (images, images[::-1]), strict=True):
        cells = [_bar_at_top(np.rot90(own, turns), np.rot90(other, turns)) for turns in range(len(_EDGES))]
        top, right, bottom, left = cells
        within = np.zeros(change.shape, bool)
        within[top : len(change) - bottom, left : change.shape[1] - right] = True
        if any(cells) and np.quantile(change[within], _MOST) < np.median(change[~within]) / 2:
            return Bars(unit, list(compress(_EDGES, cells)), max(cells) * here.grid.cell)
    return None


def _bar_at_top(own: Image, other: Image) -> int:
    """In cells. It is plainer than what it covers, and ends in an edge that the other picture lacks."""
    change = np.median(largest_change(own, other), axis=1)
    rows = int((change < _SHARP * change[0]).argmax())
    if not 0 < rows <= _WIDEST * len(own) or change[0] < _PLAIN:
        return 0
    edge, none = (np.median(largest_change(each[:1], each[rows : rows + 1])) for each in (own, other))
    spread, covered = (np.ptp(each[: max(rows - 1, 1)], axis=1).max() for each in (own, other))
    return rows * bool(edge > none and spread <= max(_EVEN * covered, _PLAIN))
