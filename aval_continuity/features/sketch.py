"""A reduced frame, as it is kept."""

from typing import NamedTuple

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
