"""Where to crop the frames at a finding, so that they fit a page without loss."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import Box
from aval_continuity.project.seams import FrameKey
from aval_continuity.results import Region

SMALLEST_CROP = 96  # cells on a side; rather than go smaller, the lesser findings get none


class Spot(NamedTuple):
    """The `frames` of one seam, in every version. `across` has the two before it and the one after.

    `region` is where its finding lies, if it says.
    """

    seam: str
    frames: Sequence[FrameKey]
    across: tuple[FrameKey, FrameKey, FrameKey]
    region: Region | None


def shrunk(size: tuple[int, int], share: float) -> tuple[int, int]:
    """To this share of its area, if that is less."""
    width, height = (min(max(int(side * math.sqrt(share)), SMALLEST_CROP), side) for side in size)
    return width, height


def place_crop(view: Box, size: tuple[int, int], within: Box, across: Sequence[NDArray[np.uint8]]) -> Box:
    """Where most changes across the seam, beyond the step before it. Its centre lies `within` that box.

    The pictures `across` are of the whole `view`.
    """
    earlier, last, first = across
    excess = np.subtract(cv2.absdiff(last, first), cv2.absdiff(earlier, last), dtype=np.float32).sum(axis=2)
    left, top = (min(max(within[axis] - view[axis], 0), view[axis + 2] - 1) for axis in (0, 1))
    rows, columns = slice(top, top + max(within[3], 1)), slice(left, left + max(within[2], 1))
    if within[2] <= size[0] and within[3] <= size[1]:
        centre = left + within[2] // 2, top + within[3] // 2
    else:
        _, _, _, (x, y) = cv2.minMaxLoc(cv2.blur(excess, size, borderType=cv2.BORDER_CONSTANT)[rows, columns])
        centre = left + x, top + y
    x, y = (view[a] + min(max(centre[a] - size[a] // 2, 0), view[a + 2] - size[a]) for a in (0, 1))
    return x, y, *size
