"""How much detail a picture has, and where. Approvals store this, so the recipe is a file format."""

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel
from aval_kernels.image import Image


def step_energy(planes: Image, grain: float) -> tuple[float, float, float]:
    """The sum of the squared steps between neighbours; and that of each times its column, and times its row.

    `planes` is (planes, rows, columns). A step is first lessened by `grain`, and half of its square goes to
    the cell on each side.
    """
    if planes.ndim != 3 or not planes.size:
        raise ValueError("there must be planes, with rows and columns")
    # A cell at an edge stands in for the neighbour that it lacks.
    wide, sums = np.empty((*planes.shape[:2], planes.shape[2] + 2), np.float32), np.empty(3)
    wide[..., 0], wide[..., 1:-1], wide[..., -1] = planes[..., 0], planes, planes[..., -1]
    _add(wide, float(grain), np.empty(planes.shape[2], np.float32), sums)
    total, across, down = sums.tolist()
    return total, across, down


@helper
def _half(a: np.float32, b: np.float32, grain: np.float32) -> np.float32:
    step = max(abs(a - b) - grain, f32(0))
    return step * step * f32(0.5)


@helper
def _add_row(above: Image, own: Image, below: Image, grain: np.float32, cells: Image) -> None:
    for x in range(cells.size):
        middle = own[x + 1]
        cell = cells[x] + _half(middle, own[x], grain) + _half(middle, own[x + 2], grain)
        cells[x] = cell + _half(middle, above[x + 1], grain) + _half(middle, below[x + 1], grain)


@kernel
def _add(planes: Image, grain: float, cells: Image, sums: NDArray[np.float64]) -> None:
    rows, total, across, down = planes.shape[1], 0.0, 0.0, 0.0
    for y in range(rows):
        for x in range(cells.size):
            cells[x] = 0
        for at in range(len(planes)):
            above, below = planes[at, max(y - 1, 0)], planes[at, min(y + 1, rows - 1)]
            _add_row(above, planes[at, y], below, f32(grain), cells)
        for x in range(cells.size):
            share = np.float64(cells[x])
            total, across, down = total + share, across + share * x, down + share * y
    sums[0], sums[1], sums[2] = total, across, down
