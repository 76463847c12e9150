"""Whether an encoding shows the same pictures as the source, but for what compression does to them."""

import math
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from aval_continuity.features.images import LEVEL, Image
from aval_continuity.features.sketch import Sketch
from aval_continuity.features.subject_grid import Rasters, SubjectGrid
from aval_continuity.measure.measurements import Measurements
from aval_continuity.project import Unit
from aval_continuity.project.seams import FrameKey
from aval_continuity.thresholds import Threshold

_BLUR = 1.5  # cells
_SPOT = Threshold(24, "levels by which any place may differ after the blur, however fine the encoding")
_SPOT_BY_DAMAGE = Threshold(4, "times the encoding's damage, by which a place may differ besides")
_CAST = Threshold(6, "levels by which the subject's mean colour may differ")
_CAST_BY_DAMAGE = Threshold(1.2, "times the encoding's damage, by which it may differ besides")
_ADDED_NOISE = Threshold(8, "levels RMS of noise that an encoder may add, while it loses no detail")
_BETTER = Threshold(0.5, "of a frame's difference, under which the frame beside is plainly the true match")
_MOVED = Threshold(2, "levels RMS after the blur, under which no match is better than another")


def unlike_frames(source: Measurements, unit: Unit, encoded: Measurements, scale: float) -> Iterator[int]:
    """The frames of a source's `unit` that are other pictures once encoded, at `scale` times the size."""
    sides = source, encoded

    def sketch(key: tuple[int, FrameKey]) -> Sketch:
        return sides[key[0]].sketch(key[1])

    originals = [(0, (unit.source, unit.start + frame)) for frame in range(unit.length)]
    copies = [(1, (unit.id, frame)) for frame in range(unit.length)]
    places = [sides[side].places[key] for side, key in originals + copies]
    grid = SubjectGrid((source.width, source.height), originals + copies, places, Rasters(sketch))
    blur = max(_BLUR, 1 / (scale * grid.cell))

    for frame, copy in enumerate(copies):
        beside = (originals[other] for other in (frame - 1, frame + 1) if 0 <= other < unit.length)
        if _is_unlike(grid.image(originals[frame]), grid.image(copy), map(grid.image, beside), blur):
            yield frame


def _is_unlike(original: Image, copy: Image, beside: Iterable[Image], blur: float) -> bool:
    """`beside` has the frames before and after the original, one of which matches if a range has slipped."""
    cover = np.maximum(np.maximum(original[..., 3:], copy[..., 3:]), 1e-6)

    def soft(image: Image) -> Image:
        return np.asarray(cv2.GaussianBlur(image, (0, 0), blur), np.float32)

    def levels(image: Image) -> float:
        return float(np.sqrt(np.square(image).sum() / (3 * cover.sum()))) / LEVEL

    change = soft(copy - original)
    # An encoder errs by about as much as the detail that it loses. Another picture has detail of its own.
    lost = math.sqrt(max(levels(original - soft(original)) ** 2 - levels(copy - soft(copy)) ** 2, 0))
    damage = min(levels(copy - original - change), max(lost, _ADDED_NOISE))
    spot = np.abs(change).max() / LEVEL
    cast = np.abs((change * cover).sum(axis=(0, 1))).max() / cover.sum() / LEVEL
    if spot > _SPOT + _SPOT_BY_DAMAGE * damage or cast > _CAST + _CAST_BY_DAMAGE * damage:
        return True
    apart = levels(change)
    return apart > _MOVED and any(levels(soft(copy - other)) < _BETTER * apart for other in beside)
