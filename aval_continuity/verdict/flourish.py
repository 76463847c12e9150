"""Small things that happen on purpose, such as a blink or a glint."""

import cv2
import numpy as np

from aval_continuity.features.images import Image, Values, largest_change
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.bars import only, strength_of
from aval_continuity.verdict.window import Window

UNMOVED = (
    "exposure",
    "levels",
    "hue",
    "place",
    "sharpness",
    "area",
    "spread",
)  # the measures that a small spot cannot move

_AREA = "of the subject's area"
_TINY = Threshold(0.025, _AREA)  # of any colour
_SMALL = Threshold(0.2, _AREA)  # in the subject's own colours
_SCATTERED = Threshold(0.5, f"{_AREA}, that lies near the change: any more is no one spot")
_CHANGED = Threshold(0.06, "sRGB, from 0 to 1, beyond a cell's usual change", "visible")
_NEW_COLOUR = Threshold(0.2, "sRGB distance from every colour of the frame before")
_WIDESPREAD = Threshold(0.25, "of the change's energy, outside the spot")
_EVERYWHERE = Threshold(0.9, "strength in those measures")
_NEIGHBOURS = 6  # steps on each side that say what is usual for a cell


def unusual_change(window: Window, into: int, frames: int) -> Image:
    """For each cell, by how much the change at step `into` exceeds that of the steps around the run."""

    def change(step: int) -> Image:
        return largest_change(window.shot(step).look.image, window.shot(step + 1).look.image)

    reach = min(_NEIGHBOURS, (window.size - frames) // 2) if window.cyclic else _NEIGHBOURS
    near = [*range(into - reach, into), *range(into + frames + 1, into + frames + reach + 1)]
    own = change(into)
    others = [change(s) for s in near if window.has(s) and (s - into) % window.size > frames]
    usual = np.sort(others, axis=0)[-min(len(others), 2)] if others else np.zeros_like(own)
    return np.asarray(np.maximum(own - cv2.dilate(usual, np.ones((3, 3), np.uint8)), 0), np.float32)


def is_slight(window: Window, into: int, frames: int, ratios: Values) -> bool:
    """Whether what is unusual in this step is a small spot, within the outline and of no strange colour."""
    if strength_of(ratios, among=only(*UNMOVED)) > _EVERYWHERE:
        return False
    before, during = (window.shot(into + offset).look for offset in (0, 1))
    change = unusual_change(window, into, frames)
    spot = change > _CHANGED
    share = spot.sum() / before.grid.area
    around = cv2.dilate(spot.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
    if not 0 < share <= _SMALL or np.square(change[~around]).sum() > _WIDESPREAD * np.square(change).sum():
        return False
    if around.sum() > _SCATTERED * before.grid.area:
        return False
    if share < _TINY:
        return True
    outline = (np.abs(before.image[spot][:, 3] - during.image[spot][:, 3]) > _CHANGED).mean() > 0.3
    known = before.image[before.image[..., 3] > 0.5][::3]
    new = during.image[spot]
    new = new[:: len(new) // 200 + 1]
    strange = np.linalg.norm(new[:, None] - known, axis=2).min(axis=1, initial=1) > _NEW_COLOUR
    return bool(not outline and strange.mean() < 0.3)
