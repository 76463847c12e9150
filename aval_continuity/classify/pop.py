"""`pop`: something small appears or vanishes."""

from collections.abc import Callable
from functools import cache, reduce
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from aval_continuity.classify.passage import Passage
from aval_continuity.classify.phrases import crossing, whereabouts
from aval_continuity.results import Finding, Size

Map = NDArray[np.uint8]

# Shares of the subject's height.
_WINDOW = 0.1  # the least that counts as something
_LARGEST = 0.45  # anything larger is not small

_NOISE = 9  # of 255; added to the ordinary change, so that stillness is not infinitely sensitive
_LASTING = 1.25  # a thing that pops is also there a frame earlier, or still there a frame later


class _Test(NamedTuple):
    reach: float  # how far motion may carry a colour without its being new, in subject heights
    vicinity: float  # how far away ordinary change still counts as a precedent, likewise
    stands_out: float  # times that precedent


# Something where little else happens; and something new among limbs that are always moving.
_TESTS = (_Test(0.0, 0.03, 1.55), _Test(0.02, 1.0, 1.15))
# With part of the motion out of sight, an edge may simply be arriving where none has been yet.
_TESTS_IF_PARTLY_SEEN = (_Test(0.0, 0.2, 1.25), _Test(0.02, 1.0, 1.2))


def find(passage: Passage) -> Finding | None:
    if len(passage.steps) < 2:
        return None
    frames = cache(
        lambda frame: np.asarray(cv2.convertScaleAbs(passage.seen(0, [frame])[0], alpha=255), np.uint8)
    )
    tests = _TESTS if passage.is_whole_loop else _TESTS_IF_PARTLY_SEEN
    found = [hit for test in tests if (hit := _strongest(passage, frames, test))]
    if not found:
        return None
    _, (x, y, width, height) = max(found)
    if min(width, height) > _LARGEST * passage.stage.height:
        return None
    seam, region = passage.seam, passage.stage.region(x, y, width, height)
    message = f"Something appears or vanishes {crossing(seam)}: {whereabouts(region)}."
    fix = "Change the artwork so that this part is the same on both sides of the seam."
    return Finding(
        "pop", message, fix, seam.origin.unit.id, Size(max(region.width, region.height), "pixels"), region
    )


def _strongest(
    passage: Passage, frames: Callable[[int], Map], test: _Test
) -> tuple[float, tuple[int, ...]] | None:
    """How far the most surprising spot stands out, and its box, if any does."""
    height = passage.stage.height
    around, window = _square(test.reach * height), (max(round(_WINDOW * height), 2),) * 2

    @cache
    def envelope(frame: int) -> tuple[cv2.typing.MatLike, cv2.typing.MatLike]:
        return cv2.erode(frames(frame), around), cv2.dilate(frames(frame), around)

    def outside(frame: int, other: int) -> cv2.typing.MatLike:
        low, high = envelope(other)
        return cv2.max(cv2.subtract(frames(frame), high), cv2.subtract(low, frames(frame)))

    def novelty(a: int, b: int) -> Map:
        """What either frame has that the other has nowhere near."""
        channels = cv2.split(cv2.max(outside(a, b), outside(b, a)))
        return np.asarray(cv2.blur(reduce(cv2.max, channels), window), np.uint8)

    before, after = passage.poses
    across = novelty(before[0], after[0])
    lasting = across.astype(np.float32)
    for pair in [(frame, after[0]) for frame in before[1:2]] + [(before[0], frame) for frame in after[1:2]]:
        np.minimum(lasting, novelty(*pair) * np.float32(_LASTING), out=lasting)
    ordinary = np.zeros_like(across)
    # A limb may reach a spot over two frames and leave it in one, so two steps together are precedent too.
    strides = {(min(pair), max(pair)) for run in (before, after) for pair in zip(run, run[2:], strict=False)}
    for step in [*sorted(strides), *passage.steps]:
        np.maximum(ordinary, novelty(*step), out=ordinary)
        if (lasting <= test.stands_out * (ordinary + np.float32(_NOISE))).all():
            return None
    surprise = lasting / (cv2.dilate(ordinary, _square(test.vicinity * height)) + np.float32(_NOISE))
    _, peak, _, (x, y) = cv2.minMaxLoc(surprise)
    if peak < test.stands_out:
        return None
    spot = (across >= across[y, x] * 0.5) & (surprise > peak * 0.3)
    return peak / test.stands_out, tuple(cv2.floodFill(spot.astype(np.uint8), None, (x, y), (2,))[3])


def _square(radius: float) -> Map:
    return np.ones((2 * round(radius) + 1,) * 2, np.uint8)
