"""A frame in a few hundred numbers, in which noise averages out and a small mark does not.

Each channel of each cell is added to one number, with a sign, and both depend on its place alone: a count
sketch (Charikar, Chen and Farach-Colton, 2002). Approvals store these, so the recipe is a file format.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

import aval_kernels
from aval_continuity.features.sketch import FULL, Sketch, shift_for

_CELLS_ACROSS = 32  # at least, for a square subject; so a mark of 4% of its height fills most of one
_MOST_ACROSS = 1024  # of the canvas, however little is on it
_GRAIN = 12  # levels between two pixels, which are not yet detail
# Premultiplied RGBA to luma, the two colour differences of BT.601, and half of alpha.
_CHANNELS = np.array(
    [[0.299, 0.587, 0.114, 0], [-0.17, -0.33, 0.5, 0], [0.5, -0.42, -0.08, 0], [0, 0, 0, 0.5]], np.float32
)


class FrameGlimpse(NamedTuple):
    """In levels of 255. `colour` is premultiplied RGBA, and `detail` squared steps, summed over the cells.

    `moment` is `detail` times its centre, in canvas pixels. So all four add up over frames.
    """

    bins: NDArray[np.float64]
    colour: NDArray[np.float64]
    detail: float
    moment: NDArray[np.float64]


def opaque_area(sketch: Sketch, canvas: tuple[int, int]) -> float:
    """In pixels."""
    cells, place = sketch
    inside = cv2.sumElems(cells)[3] - place.fill[3] * place.rows * place.columns if cells.size else 0
    return float(inside * 4**place.shift + place.fill[3] * canvas[0] * canvas[1]) / FULL


def cell_for(area: float, canvas: tuple[int, int]) -> int:
    """A power of two. The odd factor keeps round areas, such as a whole canvas, off the edge of a choice."""
    side = max(1.03 * math.sqrt(max(area, 0)) / _CELLS_ACROSS, max(canvas) / _MOST_ACROSS, 1)
    return 1 << int(math.log2(side))


def glimpse_of(sketch: Sketch, canvas: tuple[int, int], cell: int, bins: int) -> FrameGlimpse:
    image, left, top = _on_grid(sketch, canvas, cell)
    rows, columns = image.shape[:2]
    channels = np.asarray(cv2.transform(image, _CHANNELS), np.float32).reshape(rows, columns, 4)
    whole = channels[: max(canvas[1] // cell - top, 1), : max(canvas[0] // cell - left, 1)]
    detail, x, y = aval_kernels.step_energy(whole.transpose(2, 0, 1)[::3], _GRAIN / cell)  # luma and alpha
    moment = np.array([x + (left + 0.5) * detail, y + (top + 0.5) * detail]) * cell
    scattered = aval_kernels.count_sketch(channels, (left, top), bins)
    return FrameGlimpse(scattered, np.array(cv2.sumElems(image)), detail, moment)


def _on_grid(sketch: Sketch, canvas: tuple[int, int], cell: int) -> tuple[NDArray[np.float32], int, int]:
    """The cells that hold anything, with a clear one all round, and the column and row of the first."""
    cells, place = sketch
    own = 1 << place.shift
    fine = min(own, cell)
    if own > cell:
        cells = cells.repeat(own // cell, 0).repeat(own // cell, 1)
    x, y, ratio = place.x * own // fine, place.y * own // fine, cell // fine
    # Some sketches leave out a sliver at the canvas's far edges, so all do here.
    sliver = max(min(1 << shift_for(canvas[0] * canvas[1]), cell), fine)
    width, height = (max(side // sliver, 1) * sliver // fine for side in canvas)
    left, top, right, bottom = 0, 0, -(-width // ratio), -(-height // ratio)
    if not place.fill[3]:
        left, top = (max(min(at // ratio, end) - 1, 0) for at, end in ((x, right), (y, bottom)))
        right = min((x + cells.shape[1]) // ratio + 2, right)
        bottom = min((y + cells.shape[0]) // ratio + 2, bottom)
    image = np.zeros(((bottom - top) * ratio, (right - left) * ratio, 4), np.uint16)
    within = image[: height - top * ratio, : width - left * ratio]
    within.view(np.uint64)[:] = np.array(place.fill, np.uint16).view(np.uint64)
    part = within[y - top * ratio :, x - left * ratio :][: cells.shape[0], : cells.shape[1]]
    part[:] = cells[: part.shape[0], : part.shape[1]]
    reduced = cv2.resize(image, (right - left, bottom - top), interpolation=cv2.INTER_AREA)
    return np.asarray(reduced * np.float32(255 / FULL), np.float32), left, top
