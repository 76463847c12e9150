"""Whether two versions of a project move alike at every step, so that one verdict holds for both.

Compression errs in every frame, but by much the same from one to the next. What one version does and the
other does not, as at a bad frame or a coarse key frame, makes their difference jump.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np

from aval_continuity.features.common_grid import CommonGrid
from aval_continuity.features.images import LEVEL, Image
from aval_continuity.measure.measurements import Measurements
from aval_continuity.project import Point, Project, list_seams
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.steps.proofs import VISIBLE

_Place = tuple[str, int]  # a unit, and one of its frames

_CELLS = 4000  # at most, so that an encoder's grain averages away
_KEPT = 400  # pictures of that size
_NEARBY = np.ones((3, 3), np.uint8)
_MASKED = Threshold(0.3, "of a step, by which two encoders may differ where it moves", "visible")
_SPOT = Threshold(32 * LEVEL, "sRGB, for a change in one cell to be plain", "visible")
_CAST = Threshold(1.5 * LEVEL, "sRGB, for a change of the mean colour to show", "visible")


class Motion:
    """Of the version that is judged in full. Others mostly fall on one grid, and so share its pictures."""

    def __init__(self, project: Project, measured: Measurements) -> None:
        self._project, self._measured = project, measured
        self._pictures: dict[tuple[CommonGrid, _Place], Image] = {}

    def is_shared_by(self, project: Project, measured: Measurements) -> bool:
        places = [*self._measured.places.values(), *measured.places.values()]
        grid = CommonGrid.around(places, (project.width, project.height)).within(_CELLS)

        @lru_cache(2)
        def pictures(place: _Place) -> tuple[Image, Image]:
            """Our own, and the other version's difference from it."""
            if (own := self._pictures.get((grid, place))) is None:
                own = _picture(self._project, self._measured, grid, place)
                if len(self._pictures) < _KEPT:  # the first, since each version starts again from those
                    self._pictures[grid, place] = own
            return own, _picture(project, measured, grid, place) - own

        return all(_is_alike(pictures(origin), pictures(entry)) for origin, entry in _steps(self._project))


def _picture(project: Project, measured: Measurements, grid: CommonGrid, place: _Place) -> Image:
    return grid.image(measured.sketch(Point(project.units[place[0]], place[1]).key))


def _is_alike(before: tuple[Image, Image], after: tuple[Image, Image]) -> bool:
    (a, error), (b, next_error) = before, after
    area, jump, step = max(cv2.sumElems(a)[3], 1), next_error - error, b - a
    (spread, cast), (motion, fading) = _sizes(jump, area), _sizes(step, area)
    spot = cv2.scaleAdd(cv2.dilate(np.abs(step), _NEARBY), -_MASKED, np.abs(jump)).max()
    return bool(spread - _MASKED * motion < VISIBLE and cast - _MASKED * fading < _CAST and spot < _SPOT)


def _sizes(change: Image, area: float) -> tuple[float, float]:
    """Its RMS over the subject, and its mean in the channel where that is most."""
    return cv2.norm(change) / math.sqrt(3 * area), max(map(abs, cv2.sumElems(change))) / area


def _steps(project: Project) -> Iterator[tuple[_Place, _Place]]:
    for seam in list_seams(project):
        yield (seam.origin.unit.id, seam.origin.index), (seam.entry.unit.id, seam.entry.index)
    for unit in project.units.values():
        yield from pairwise((unit.id, frame) for frame in range(unit.length))
