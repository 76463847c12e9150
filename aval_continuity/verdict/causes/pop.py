"""`pop`: something small appears or vanishes.

There are two ways to see it: a spot changes where little else does, or a colour arrives that the other frame
has nowhere. The first finds a patch of any colour, and the second finds one among moving limbs.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from aval_continuity import remedies
from aval_continuity.features.images import Box, Image, largest_change
from aval_continuity.features.look import Look
from aval_continuity.results import Region, Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.bars import only
from aval_continuity.verdict.hypothesis import Cause, Hypothesis
from aval_continuity.verdict.phrases import crossing, whereabouts
from aval_continuity.verdict.site import Site
from aval_continuity.verdict.window import Window

Novelty = Callable[[int, int], Image]  # for each cell, how much of the change between two shots is new

_SMALLEST = Threshold(0.09, "subject heights: the least that counts as something", "visible")
_LARGEST = Threshold(0.45, "subject heights: anything larger is not small", "geometry")
_NOISE = Threshold(0.04, "sRGB, from 0 to 1, added to a spot's largest other change", "visible")
_STANDS_OUT = "times the largest other change"
_IN_A_BREAK = Threshold(1.6, f"{_STANDS_OUT} at that spot")
_BY_ITSELF = Threshold(2.6, f"{_STANDS_OUT} at that spot, where the detector sees nothing")
_NEW_COLOUR = Threshold(1.2, f"{_STANDS_OUT} of colour anywhere")
_WORTH_A_LOOK = 0.75  # ratio in the measures that see a small thing
_LASTING = 1.25  # a thing that pops is also there a frame earlier, or still there a frame later
_LEVELS = 16  # of each channel, in a palette


def at_step(site: Site) -> Iterator[Hypothesis]:
    hinted = site.at_seam and (site.ratios * only("stillness", "palette", "tint")).max() > _WORTH_A_LOOK
    if site.window.size < 3 or not (site.is_suspect or hinted):
        return
    boxes = _spots(site, _new_colour(site.window), _NEW_COLOUR, anywhere=True)
    boxes += _spots(site, _change(site.window), _IN_A_BREAK if site.is_broken else _BY_ITSELF, anywhere=False)
    for box in dict.fromkeys(boxes):
        x, y, width, height = site.grid.on_canvas(box)
        region, unit = Region(x, y, width, height), site.likelier_at_fault
        yield Hypothesis(
            remedies.Repaint(unit=unit.id, range=(0, unit.length), region=(x, y, width, height)),
            f"Something appears or vanishes {crossing(site.seam)}: {whereabouts(region)}.",
            Size(max(width, height), "pixels"),
            region,
        )


def _change(window: Window) -> Novelty:
    return lambda a, b: largest_change(window.shot(a).look.image, window.shot(b).look.image)


def _new_colour(window: Window) -> Novelty:
    """How far each cell's colour is from every colour of the other frame.

    Moving limbs bring no new colours.
    """

    @cache
    def palette(look: Look) -> tuple[Image, NDArray[np.intp]]:
        names = (look.image * (_LEVELS - 0.01)).astype(np.uint8).view(np.uint32)[..., 0]
        _, first, which = np.unique(names, return_index=True, return_inverse=True)
        return look.image.reshape(-1, 4)[first], which

    def novelty(a: int, b: int) -> Image:
        (ours, in_a), (theirs, in_b) = palette(window.shot(a).look), palette(window.shot(b).look)
        apart = np.square(ours).sum(axis=1)[:, None] + np.square(theirs).sum(axis=1) - 2 * ours @ theirs.T
        return np.asarray(
            np.sqrt(np.maximum(apart.min(axis=1)[in_a], apart.min(axis=0)[in_b]).clip(0)), np.float32
        )

    return novelty


def _spots(site: Site, novelty: Novelty, bar: float, *, anywhere: bool) -> list[Box]:
    """The spot that stands out most, tightly and loosely, if one does and it is small."""
    window, step, height = site.window, site.step, site.grid.height
    side = max(round(_SMALLEST * height), 2)

    def smoothed(a: int, b: int) -> Image:
        return np.asarray(cv2.blur(novelty(a, b), (side, side)), np.float32)

    across = smoothed(step, step + 1)
    if window.loss and (margin := math.ceil(window.loss.margin)):  # a retouch had nothing to put there
        lost = margin + side
        across[:lost] = across[-lost:] = across[:, :lost] = across[:, -lost:] = 0
    if across.max() < bar * _NOISE:
        return []
    later = [(step - 1, step + 1)] * window.has(step - 1) + [(step, step + 2)] * window.has(step + 1)
    lasting = np.min([across, *(smoothed(*pair) * np.float32(_LASTING) for pair in later)], axis=0)
    surprise = lasting / np.float32(_NOISE)
    for other in np.flatnonzero(window.ordinary & (window.starts != step)).tolist():
        change = smoothed(other, other + 1)
        usual = change.max() if anywhere else cv2.dilate(change, np.ones((3, 3), np.uint8))
        np.minimum(surprise, lasting / (usual + np.float32(_NOISE)), out=surprise)
        if surprise.max() < bar:
            return []
    _, peak, _, (x, y) = cv2.minMaxLoc(surprise)
    boxes = []
    for share in (0.5, 0.25):
        spot = (across >= across[y, x] * share) & (surprise > max(peak * 0.6, 1.4) * share)
        left, top, columns, rows = cv2.floodFill(spot.astype(np.uint8), None, (x, y), (2,))[3]
        if max(columns, rows) <= _LARGEST * height + side:
            boxes.append((left, top, columns, rows))
    return boxes


CAUSE = Cause("pop", "Something small appears or vanishes.", harm=5, complexity=9, at_step=at_step)
