"""How much the picture is disturbed at a seam. It knows no causes, so it gives every code a size."""

from functools import lru_cache, reduce
from itertools import accumulate, pairwise, starmap
from statistics import median_low
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.common_grid import CommonGrid
from aval_continuity.features.images import LEVEL, Image
from aval_continuity.measure.measurements import Measurements
from aval_continuity.project import Seam
from aval_continuity.project.seams import WINDOW, FrameKey
from aval_continuity.results import Disturbance

_BLUR = 2  # cells over which change is pooled, so that motion is matched by the motion beside it
_UNSEEN = 2 * LEVEL
_KEPT = 6 * WINDOW  # steps


class Disturbances:
    """On a grid that depends on the canvas alone, so that two versions of the art can be compared.

    Seams share the steps on their sides, so the last few of those are kept.
    """

    def __init__(self, measured: Measurements) -> None:
        grid = CommonGrid.over((measured.width, measured.height))
        image = lru_cache(2 * WINDOW)(lambda key: grid.image(measured.sketch(key)))

        @lru_cache(_KEPT)
        def change(a: FrameKey, b: FrameKey) -> tuple[float, Image]:
            apart = cv2.absdiff(image(a), image(b))
            return _pixels(apart, grid), np.asarray(cv2.GaussianBlur(apart, (0, 0), _BLUR), np.float32)

        self._grid, self._image, self._change = grid, image, change

    def at(self, seam: Seam) -> Disturbance:
        before, after = seam.origin.lead_in(WINDOW), seam.entry.lead_out(WINDOW)
        totals, pooled = zip(*starmap(self._change, pairwise(before + after)), strict=True)
        at = len(before) - 1
        earlier, later = (list(accumulate(run, cv2.max)) for run in (pooled[:-1], pooled[:0:-1]))

        def excess(step: int) -> float:
            """A bad frame disturbs the steps on its own side too, so the calmer side is the yardstick."""
            if not 0 < step < len(pooled) - 1:
                return _pixels(pooled[step], self._grid)
            return _pixels(pooled[step] - np.minimum(earlier[step - 1], later[-step - 1]), self._grid)

        # Fast motion reaches new places at every step, which is no disturbance.
        of_motion = median_low([excess(step) for step in range(1, len(pooled) - 1) if step != at] or [0])
        colours = [np.array(cv2.sumElems(self._image(key))) for key in (before[-1], after[0])]
        means = [colour[:3] / max(colour[3], 1) for colour in colours]
        return Disturbance(
            excess=round(max(excess(at) - of_motion, 0), 1),
            largest=max(totals),
            ordinary=median_low(totals),
            tone=round(float(np.abs(means[1] - means[0]).max()) / LEVEL, 1),
        )


def _pixels(change: NDArray[Any], grid: CommonGrid) -> float:
    return round(
        float(np.maximum(reduce(np.maximum, cv2.split(change)) - _UNSEEN, 0).sum()) * grid.cell**2, 1
    )
