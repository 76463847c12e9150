"""A reduced frame, as it is kept."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

FULL = 65535  # the value of 1.0 in a sketch
_MOST_CELLS = 40_000  # a subject keeps 100 to 200 cells a side, or all its pixels if it has fewer


def shift_for(pixels: int) -> int:
    """A sketch of so many pixels has cells of `2 ** shift` pixels a side."""
    shift = 0
    while pixels >> 2 * shift > _MOST_CELLS:
        shift += 1
    return shift


class SketchPlace(NamedTuple):
    """Where a sketch lies, in cells of `2 ** shift` pixels, and the colour of every cell outside it."""

    x: int
    y: int
    shift: int
    fill: tuple[int, ...]
    rows: int
    columns: int


class Sketch(NamedTuple):
    """`cells` is an image, in whole numbers up to `FULL`."""

    cells: NDArray[np.uint16]
    place: SketchPlace


def filled(rows: int, columns: int, place: SketchPlace) -> NDArray[np.uint16]:
    """Cells of the colour that lies outside a sketch. Each is one word, which is quicker to repeat."""
    word = np.array(place.fill, np.uint16).view(np.uint64)[0]
    return np.full((rows, columns, 1), word).view(np.uint16)


def paste(grid: NDArray[np.uint16], cells: NDArray[Any], column: int, row: int) -> None:
    """As much of them as falls on the grid."""
    top, left = max(row, 0), max(column, 0)
    bottom, right = min(row + cells.shape[0], grid.shape[0]), min(column + cells.shape[1], grid.shape[1])
    if bottom > top and right > left:
        grid[top:bottom, left:right] = cells[top - row : bottom - row, left - column : right - column]


def as_image(cells: NDArray[Any]) -> NDArray[np.float32]:
    return np.asarray(np.multiply(cells, np.float32(1 / FULL), dtype=np.float32), np.float32)
