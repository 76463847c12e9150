"""The calls into the kernels that measure whole frames."""

import struct
from functools import lru_cache

import numpy as np
import xxhash

import aval_kernels
from aval_continuity.colours import SRGB_TO_LINEAR
from aval_continuity.features.sketch import Sketch, SketchPlace, shift_for
from aval_continuity.media import Frame

_AS_ENCODED = np.arange(256) / 255


def difference(a: Frame, b: Frame, canvas: tuple[int, int]) -> aval_kernels.Difference:
    return aval_kernels.difference(a, b, canvas=canvas, table=SRGB_TO_LINEAR)


def visible(frame: Frame) -> Frame:
    return Frame(*aval_kernels.visible_part(frame))


def digest(seen: Frame) -> bytes:
    """Of a `visible` frame. Approvals store these, so the recipe is part of their file format."""
    summary = xxhash.xxh3_128(struct.pack("<5I", seen.x, seen.y, *seen.pixels.shape, seen.fill))
    summary.update(seen.pixels.reshape(-1).data)
    return summary.digest()


def sketch(seen: Frame) -> Sketch:
    shift = shift_for(seen.pixels.size)
    cells = aval_kernels.reduce(seen, shift=shift, table=_AS_ENCODED)
    place = SketchPlace(seen.x >> shift, seen.y >> shift, shift, _reduced(seen.fill), *cells.shape[:2])
    return Sketch(cells, place)


@lru_cache(16)
def _reduced(fill: int) -> tuple[int, ...]:
    ground = aval_kernels.Patch(np.full((1, 1), fill, np.uint32))
    return tuple(aval_kernels.reduce(ground, shift=0, table=_AS_ENCODED)[0, 0].tolist())
