"""`pop`: something small appears or vanishes.

There are two ways to see it: a spot changes where little else does, or a colour arrives that the other
frame has nowhere. The first finds a patch of any colour, and the second finds one among moving limbs.
"""

from collections.abc import Callable, Iterable
from functools import cache, reduce
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from aval_continuity.results import Finding, Region, Size
from aval_continuity.verdict.passage import Passage
from aval_continuity.verdict.phrases import crossing, whereabouts
from aval_continuity.verdict.stage import Images, Stage

Novelty = Callable[[int, int], Images]  # for each cell, how much of the change between two frames is new

# Shares of the subject's height.
_WINDOW = 0.1  # the least that counts as something
_LARGEST = 0.45  # anything larger is not small

_LASTING = 1.25  # a thing that pops is also there a frame earlier, or still there a frame later
_LEVELS = 16  # of each channel, in a palette


class _Bar(NamedTuple):
    vicinity: float | None  # how far off an ordinary change is still a precedent, in subject heights
    noise: float  # added to the precedent, so that stillness is not infinitely sensitive
    stands_out: float  # times the two


_SPOT = _Bar(0.03, 0.035, 1.55)
_SPOT_IF_PARTLY_SEEN = _Bar(0.2, 0.035, 1.25)  # an edge may just be arriving where none has been yet
_COLOUR = _Bar(None, 0.05, 1.1)


def find(passage: Passage) -> Finding | None:
    if len(passage.steps) < 2:
        return None
    # A limb may reach a spot over two frames and leave it in one, so two steps together are precedent too.
    strides = sorted(
        {(min(pair), max(pair)) for run in passage.poses for pair in zip(run, run[2:], strict=False)}
    )
    spot = _SPOT if passage.is_whole_loop else _SPOT_IF_PARTLY_SEEN
    box = _surprise(passage, _new_colour(passage), passage.steps, _COLOUR) or _surprise(
        passage, _change(passage), [*strides, *passage.steps], spot
    )
    if box is None:
        return None
    seam, region = passage.seam, passage.stage.region(*box)
    message = f"Something appears or vanishes {crossing(seam)}: {whereabouts(region)}."
    fix = "Change the artwork so that this part is the same on both sides of the seam."
    size = Size(max(region.width, region.height), "pixels")
    return Finding("pop", message, fix, seam.origin.unit.id, size, region)


def is_compact(region: Region, stage: Stage) -> bool:
    """Small both ways, and not a strip as tall as the subject."""
    return max(region.width, region.height) <= _LARGEST * stage.height * stage.cell


def _change(passage: Passage) -> Novelty:
    def novelty(a: int, b: int) -> Images:
        return np.asarray(reduce(cv2.max, cv2.split(cv2.absdiff(*passage.seen(0, [a, b])))), np.float32)

    return novelty


def _new_colour(passage: Passage) -> Novelty:
    @cache
    def palette(frame: int) -> tuple[Images, NDArray[np.intp]]:
        """A frame's distinct colours, and which of them each cell has."""
        (image,) = passage.seen(0, [frame])
        names = (image * (_LEVELS - 0.01)).astype(np.uint8).view(np.uint32)[..., 0]
        _, first, which = np.unique(names, return_index=True, return_inverse=True)
        return image.reshape(-1, 4)[first], which

    def novelty(a: int, b: int) -> Images:
        (ours, in_a), (theirs, in_b) = palette(a), palette(b)
        apart = np.square(ours).sum(axis=1)[:, None] + np.square(theirs).sum(axis=1) - 2 * ours @ theirs.T
        return np.asarray(
            np.sqrt(np.maximum(apart.min(axis=1)[in_a], apart.min(axis=0)[in_b]).clip(0)), np.float32
        )

    return novelty


def _surprise(
    passage: Passage, novelty: Novelty, precedents: Iterable[tuple[int, int]], bar: _Bar
) -> tuple[int, int, int, int] | None:
    """The box of the spot that stands out most, if one does and it is small."""
    height, (before, after) = passage.stage.height, passage.poses
    window = (max(round(_WINDOW * height), 2),) * 2
    around = np.ones((2 * round((bar.vicinity or 0) * height) + 1,) * 2, np.uint8)

    def smoothed(a: int, b: int) -> Images:
        return np.asarray(cv2.blur(novelty(a, b), window), np.float32)

    def nearby(image: Images) -> Images | float:
        return (
            float(image.max()) if bar.vicinity is None else np.asarray(cv2.dilate(image, around), np.float32)
        )

    across = smoothed(before[0], after[0])
    if across.max() < bar.stands_out * bar.noise:
        return None
    later = [(frame, after[0]) for frame in before[1:2]] + [(before[0], frame) for frame in after[1:2]]
    lasting = np.min([across, *(smoothed(*pair) * np.float32(_LASTING) for pair in later)], axis=0)
    surprise = lasting / np.float32(bar.noise)
    for pair in precedents:
        np.minimum(surprise, lasting / (nearby(smoothed(*pair)) + bar.noise), out=surprise)
        if surprise.max() < bar.stands_out:
            return None
    _, peak, _, (x, y) = cv2.minMaxLoc(surprise)
    spot = (across >= across[y, x] * 0.5) & (surprise > max(peak * 0.3, 1))
    left, top, columns, rows = cv2.floodFill(spot.astype(np.uint8), None, (x, y), (2,))[3]
    return (left, top, columns, rows) if min(columns, rows) <= _LARGEST * height else None
