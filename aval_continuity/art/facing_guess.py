"""Guess the facings of loops that have no usable names."""

from collections.abc import Sequence

import cv2
import numpy as np

from aval_continuity.art.loop import Loop
from aval_continuity.errors import UsageError
from aval_continuity.features.cells import reduced
from aval_continuity.features.figure import figure_of
from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.features.images import Image, Values
from aval_continuity.features.ring_order import RingOrder, portrait_distances
from aval_continuity.features.sketch import FULL, Sketch, SketchPlace
from aval_continuity.features.subject_grid import Rasters, SubjectGrid, scattered
from aval_continuity.project import compass

_SAMPLED = 16  # frames that stand for a loop
_LONGEST_SIDE = 320  # pixels, to which they are reduced
_SMOOTHER = 0.09  # fall in roughness at which `check` too prefers another order; most art comes in order
_BETTER_MIRROR = 0.8  # of the difference between mirror twins, for another loop than the first to be north


def guess_facings(loops: Sequence[Loop]) -> list[str]:
    """A facing for each of 4, 6, 8 or 16 loops of one size.

    Pictures show which loops are neighbours, and which two face along the line of sight. They do not show
    which of those faces away, nor which way is clockwise: for both, the art's own order is followed.
    """
    scale = min(_LONGEST_SIDE / max(loops[0].size), 1)
    width, height = (max(round(side * scale), 1) for side in loops[0].size)
    sketches = {
        (position, number): _sketch(reduced(frame, (width, height)))
        for position, loop in enumerate(loops)
        for wanted in [set(scattered(range(loop.length), _SAMPLED))]
        for number, frame in enumerate(loop.frames())
        if number in wanted
    }
    places = (sketch.place for sketch in sketches.values())
    grid = SubjectGrid((width, height), list(sketches), places, Rasters(sketches.__getitem__), turning=True)
    figures = []
    for position, loop in enumerate(loops):
        figure = figure_of([FrameFeatures(grid.raster(key), grid) for key in sketches if key[0] == position])
        if figure is None:
            raise UsageError(f"{loop.origin} shows too little to tell which way it faces. Give --facings.")
        figures.append(figure)
    order, gain = RingOrder(figures, True, float(np.median([figure.height for figure in figures]))).best()
    order = _from_north(order if gain > _SMOOTHER else sorted(order), portrait_distances(figures)[1])
    ring = compass.RINGS[len(loops)][0]
    return [ring[order.index(position)] for position in range(len(loops))]


def _from_north(order: list[int], mirrored: Values) -> list[int]:
    """The ring, turned so that its east is the mirror image of its west.

    Art that came in order keeps its start, unless another is clearly better.
    """
    turns = [order[start:] + order[:start] for start in range(len(order))]
    misfits = np.array([mirrored[turn, np.roll(turn[::-1], 1)].mean() for turn in turns])
    if order == sorted(order) and misfits.min() > _BETTER_MIRROR * misfits[0]:
        return order
    best = int(misfits.argmin())
    return min(turns[best], turns[best - len(order) // 2])


def _sketch(image: Image) -> Sketch:
    cells = np.rint(image * FULL).astype(np.uint16)
    x, y, columns, rows = cv2.boundingRect((cells != cells[0, 0]).any(axis=2).view(np.uint8))
    place = SketchPlace(x, y, 0, tuple(cells[0, 0].tolist()), rows, columns)
    return Sketch(cells[y : y + rows, x : x + columns].copy(), place)
