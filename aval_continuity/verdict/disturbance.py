"""How much the picture is disturbed at a seam. It knows no causes, so it gives every code a size."""

from functools import reduce
from itertools import pairwise
from statistics import median_low

import cv2
import numpy as np

from aval_continuity.features.common_grid import CommonGrid
from aval_continuity.features.images import LEVEL, Image
from aval_continuity.measure.measurements import Measurements
from aval_continuity.project import Seam
from aval_continuity.project.seams import WINDOW
from aval_continuity.results import Disturbance

_BLUR = 2  # cells over which change is pooled, so that motion is matched by the motion beside it
_UNSEEN = 2 * LEVEL


def disturbance_at(seam: Seam, measured: Measurements) -> Disturbance:
    """On a grid that depends on the canvas alone, so that two versions of the art can be compared."""
    grid = CommonGrid.over((measured.width, measured.height))
    before, after = seam.origin.lead_in(WINDOW), seam.entry.lead_out(WINDOW)
    images, at = (grid.image(measured.sketch(key)) for key in before + after), len(before) - 1

    def pixels(change: Image) -> float:
        return round(
            float(np.maximum(reduce(np.maximum, cv2.split(change)) - _UNSEEN, 0).sum()) * grid.cell**2, 1
        )

    totals, pooled = [], []
    for a, b in pairwise(images):
        totals.append(pixels(change := np.abs(b - a)))
        pooled.append(np.asarray(cv2.GaussianBlur(change, (0, 0), _BLUR), np.float32))

    def excess(step: int) -> float:
        """A bad frame disturbs the steps on its own side too, so the calmer side is the yardstick."""
        sides = pooled[:step], pooled[step + 1 :]
        usual = np.minimum(*(reduce(np.maximum, side) for side in sides)) if all(sides) else 0
        return pixels(pooled[step] - usual)

    # Fast motion reaches new places at every step, which is no disturbance.
    of_motion = median_low([excess(step) for step in range(1, len(pooled) - 1) if step != at] or [0])
    colours = [np.array(cv2.sumElems(grid.image(measured.sketch(key)))) for key in (before[-1], after[0])]
    means = [colour[:3] / max(colour[3], 1) for colour in colours]
    return Disturbance(
        excess=round(max(excess(at) - of_motion, 0), 1),
        largest=max(totals),
        ordinary=median_low(totals),
        tone=round(float(np.abs(means[1] - means[0]).max()) / LEVEL, 1),
    )
