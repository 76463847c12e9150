"""Whether a sheet's equal cells might be smaller ones with a margin or gaps.

In a short row, a sprite's own drift can cancel the creep that a margin gives. The pictures then fit either
reading, and only the sizes that people choose tell them apart.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from aval_continuity.features.cells import Ink

_WIDEST = 8  # pixels of margin or gap; more would show as creep


def likelier_cell(ink: Ink, size: tuple[int, int]) -> tuple[tuple[int, int], int] | None:
    """A rounder cell than `size` that holds all that is drawn, and the gap between such cells."""
    if _is_round(size):
        return None
    return next((layout for layout in _layouts(ink, size) if _is_round(layout[0])), None)


def _is_round(cell: tuple[int, int]) -> bool:
    return any(all(side % unit == 0 for side in cell) for unit in (8, 10))


def _layouts(ink: Ink, size: tuple[int, int]) -> Iterator[tuple[tuple[int, int], int]]:
    drawn = [np.asarray(ink.any(axis=axis)) for axis in (0, 1)]
    for gap, margin in product(range(_WIDEST + 1), repeat=2):
        if gap in (0, margin) or margin == 0:
            width, height = (_side(along, side, margin, gap) for along, side in zip(drawn, size, strict=True))
            if width and height:
                yield (width, height), gap


def _side(drawn: Ink, taken: int, margin: int, gap: int) -> int | None:
    """Of as many cells as there are of the side `taken`, if they fit exactly and lose nothing."""
    number = len(drawn) // taken
    side, spare = divmod(len(drawn) - 2 * margin - gap * (number - 1), number)
    inside = np.add.outer(margin + np.arange(number) * (side + gap), np.arange(side))
    return side if side > 0 and not spare and drawn[inside].sum() == drawn.sum() else None
