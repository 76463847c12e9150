"""The calls into the kernels. Importing this loads numba, which takes longer than most decoding."""

import struct

import numpy as np
import xxhash
from numpy.typing import NDArray

import aval_kernels
from aval_continuity.colours import SRGB_TO_LINEAR
from aval_continuity.measure.measurements import SketchPlace
from aval_continuity.media import Frame

_SKETCH_CELLS = 40_000  # at most; a subject keeps 100 to 200 cells a side, or all its pixels if it has fewer


def difference(a: Frame, b: Frame, canvas: tuple[int, int]) -> aval_kernels.Difference:
    return aval_kernels.difference(a, b, canvas=canvas, table=SRGB_TO_LINEAR)


def visible(frame: Frame) -> Frame:
    return Frame(*aval_kernels.visible_part(frame))


def digest(seen: Frame) -> bytes:
    """Of a `visible` frame. Approvals store these, so the recipe is part of their file format."""
    summary = xxhash.xxh3_128(struct.pack("<5I", seen.x, seen.y, *seen.pixels.shape, seen.fill))
    summary.update(seen.pixels.reshape(-1).data)
    return summary.digest()


def sketch(seen: Frame) -> tuple[NDArray[np.uint16], SketchPlace]:
    shift = 0
    while seen.pixels.size >> 2 * shift > _SKETCH_CELLS:
        shift += 1
    cells = aval_kernels.reduce(seen, shift=shift, table=SRGB_TO_LINEAR)
    ground = aval_kernels.Patch(np.full((1, 1), seen.fill, np.uint32))
    fill = tuple(aval_kernels.reduce(ground, shift=0, table=SRGB_TO_LINEAR)[0, 0].tolist())
    return cells, SketchPlace(seen.x >> shift, seen.y >> shift, shift, fill, *cells.shape[:2])
