"""What a viewer would say changes in a step, and where."""

import cv2
import numpy as np

from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.features.images import Image, Values
from aval_continuity.features.steps.describe import FLOORS
from aval_continuity.features.steps.distances import MEASURES
from aval_continuity.features.steps.scales import largest_other, usual
from aval_continuity.features.steps.surprise import change_maps
from aval_continuity.project import Point
from aval_continuity.results import Region
from aval_continuity.verdict.causes.estimates.sides import EXACT
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.verdict.steps.window import Window

_NAMES = {
    **dict.fromkeys(("centre", "place"), "position"),
    **dict.fromkeys(("spread", "area"), "size or outline"),
    **dict.fromkeys(("brightness", "exposure", "light", "levels"), "brightness"),
    **dict.fromkeys(("grain", "texture"), "detail"),
    **dict.fromkeys(("fine", "coarse", "broad", "stillness", "untouched"), "picture"),
    "haze": "opacity",
    "lean": "outline",
    **dict.fromkeys(("tint", "hue", "palette", "cast"), "colour"),
    **{name: name for name in ("contrast", "sharpness")},
}
_WORDS = [_NAMES[measure] for measure in MEASURES]
_OF_OUTLINE = np.isin(_WORDS, ("position", "size or outline", "outline", "opacity"))
TRANSPARENCY = "transparency"
_FLIPS = {"mirrored": 1, "upside down": 0, "turned half round": -1}
_NOISE = 0.04  # sRGB, added to a place's other changes
_SPARED = 2  # of a place's largest changes are no precedent: they may be a bad frame's two steps


def plainest(window: Window, step: int) -> tuple[str, float]:
    """What stands out most from the usual step; and its change over the largest in any other."""
    sizes = _sizes(window)
    a, b = (window.shot(at).features for at in (step, step + 1))
    backdrop = a.grid.backdrop
    has_outlines = backdrop is None or backdrop.is_alike_in(a.image, b.image)  # or all would seem subject
    measure = int(((sizes / usual(sizes, window))[:, step] * (has_outlines | ~_OF_OUTLINE)).argmax())
    is_flattened = (is_opaque(a) and _is_clear(b)) or (_is_clear(a) and is_opaque(b))
    word = TRANSPARENCY if is_flattened else _WORDS[measure]
    return word, float((sizes / largest_other(sizes, window))[measure, step])


def _sizes(window: Window) -> Values:
    """(measures, steps)."""
    return np.asarray(window.tables[:, window.starts, window.ends] + 3 * FLOORS, np.float64)


def softer_side(here: StepContext) -> Point | None:
    """If it is fine detail that changes there, and the sharpness does so more than in any step nearby."""
    sizes = _sizes(here.window)[MEASURES.index("sharpness")]
    is_plain = sizes[here.step] > largest_other(sizes, here.window)[here.step]
    if not is_plain or plainest(here.window, here.step)[0] not in ("sharpness", "detail"):
        return None
    before, after = (frame.traits.sharpness for frame in here.pair)
    return here.seam.origin if before < after else here.seam.entry


def flip_of(here: StepContext) -> str | None:
    """How one side is turned over, if the two would then nearly meet."""
    a, b = (frame.coarse for frame in here.pair)
    apart = {name: cv2.norm(cv2.flip(a, axis), b) for name, axis in _FLIPS.items()}
    return next((name for name in apart if apart[name] < EXACT * cv2.norm(a, b)), None)


def is_opaque(frame: FrameFeatures) -> bool:
    return bool(frame.image[..., 3].min() > 0.99)


def _is_clear(frame: FrameFeatures) -> bool:
    return bool(frame.image[..., 3].min() < 0.01)


def surprise_in(window: Window, step: int) -> tuple[Image, Image]:
    """Each cell's change, and that over what the other steps do there."""
    changes, nearby = change_maps(window, 0)
    return changes[step], changes[step] / (np.sort(nearby, axis=0)[-min(_SPARED + 1, len(nearby))] + _NOISE)


def unusual_region(window: Window, step: int) -> Region | None:
    _, surprise = surprise_in(window, step)
    x, y, width, height = cv2.boundingRect((surprise > 0.4 * surprise.max()).view(np.uint8))
    return Region(*window.frames[0].grid.on_canvas((x, y, width, height))) if width else None
