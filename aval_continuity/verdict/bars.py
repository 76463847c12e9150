"""How far a step must stand out, in each measure, to be a break.

For each measure, a step's **ratio** is its size over the largest other step's, plus a floor. Its
**strength** is

    sqrt(sum over the measures of (max(log ratio, 0) / (margin * log bar)) ** 2)

so 1 is reached by one measure at its bar, or by several that come near. 1 or more is a break.
"""

from typing import Literal

import numpy as np

from aval_continuity.features.images import Values
from aval_continuity.features.step_measures import MEASURES
from aval_continuity.thresholds import Threshold

Place = Literal["seam", "inside", "one frame", "several frames"]

_RMS, _HEIGHTS, _SRGB, _LOG = (
    "RMS over the subject",
    "subject heights",
    "sRGB, from 0 to 1",
    "natural logarithm",
)
# A change as small as its floor does not show in playback, however still the footage.
FLOORS = {
    "fine": Threshold(0.008, _RMS),
    "coarse": Threshold(0.004, _RMS),
    "broad": Threshold(0.003, _RMS),
    "centre": Threshold(0.007, _HEIGHTS),
    "spread": Threshold(0.004, _HEIGHTS),
    "area": Threshold(0.022, "of the subject's area"),
    "brightness": Threshold(0.005, _SRGB),
    "tint": Threshold(0.003, _SRGB),
    "contrast": Threshold(0.003, _SRGB),
    "sharpness": Threshold(0.037, _LOG),
    "stillness": Threshold(0.004, _RMS),
    "untouched": Threshold(0.003, _RMS),
    "palette": Threshold(0.008, "Hellinger distance"),
    "exposure": Threshold(0.008, _LOG),
    "hue": Threshold(0.01, _LOG),
    "place": Threshold(0.004, _HEIGHTS),
    "levels": Threshold(0.007, _LOG),
}
_RATIO = "times the largest other step"
BARS = {
    "fine": Threshold(1.8, _RATIO),
    "coarse": Threshold(1.75, _RATIO),
    "broad": Threshold(2.8, _RATIO),
    "centre": Threshold(1.85, _RATIO),
    "spread": Threshold(2.0, _RATIO),
    "area": Threshold(1.8, _RATIO),
    "brightness": Threshold(2.0, _RATIO),
    "tint": Threshold(1.9, _RATIO),
    "contrast": Threshold(2.2, _RATIO),
    "sharpness": Threshold(1.5, _RATIO),
    "stillness": Threshold(3.0, _RATIO),
    "untouched": Threshold(2.6, _RATIO),
    "palette": Threshold(1.35, _RATIO),
    "exposure": Threshold(2.6, _RATIO),
    "hue": Threshold(2.2, _RATIO),
    "place": Threshold(1.5, _RATIO),
    "levels": Threshold(1.5, _RATIO),
}
# A unit has many steps that are no seam, and any of them may be an impact, so those must stand out further.
# That is most true of the measures of motion. Colour and sharpness seldom leap in sound art.
MOTION = ("fine", "coarse", "broad", "centre", "spread", "stillness", "untouched", "place")
_MARGIN = "times the logarithm of each bar"
MARGINS_OF_MOTION = {
    "inside": Threshold(1.5, _MARGIN),
    "one frame": Threshold(1.4, _MARGIN),
    "several frames": Threshold(2.6, _MARGIN),
}
MARGINS_OF_LOOKS = {
    "inside": Threshold(1.4, _MARGIN),
    "one frame": Threshold(1.15, _MARGIN),
    "several frames": Threshold(1.15, _MARGIN),
}
_USUAL = "times the usual step: one larger than that excuses no other"
_MOST_MOTION, _MOST_LOOKS = Threshold(2.5, _USUAL), Threshold(1.5, _USUAL)
_WAVERING = Threshold(5, "times the usual plain difference, by which the floor of a summary grows")
_RESHADING = Threshold(
    0.25, "of the usual change in the steady parts' exposure, by which tones slide by chance"
)
_TRAVELLING = Threshold(0.08, "subject heights a step, from which a subject has no steady parts")
_LEAPING = Threshold(0.4, "subject heights a step, from which it leaves its own outline behind", "geometry")
_FADING = Threshold(0.5, "times the square of the usual change of area: what fades has no steady colour")
_UNWITNESSED = Threshold(2.2, "times the square of the largest ratio in the whole picture's colour")
_PICTURES = (
    "fine",
    "coarse",
    "broad",
    "stillness",
    "untouched",
    "palette",
)  # the rest are summaries of a picture


def floors(usual: Values | None) -> Values:
    """(measures, 1), from the usual step if there is one."""
    least = np.array([[FLOORS[name]] for name in MEASURES], np.float64)
    if usual is not None:
        # Fast motion makes every summary waver, so that a small precedent is mere chance.
        least[only(*_PICTURES, "levels") == 0] *= 1 + _WAVERING * usual[0]
        least[only("brightness", "contrast", "palette", "levels") > 0] += (
            usual[MEASURES.index("area")] ** 2 * _FADING
        )
        least[MEASURES.index("levels")] += _RESHADING * usual[MEASURES.index("exposure")]
        # A subject that travels has no steady parts, and comes to new ground with every step.
        travel = usual[MEASURES.index("centre")]
        least[MEASURES.index("place")] += travel**2 / _TRAVELLING
        least[only("stillness", "untouched") > 0] += usual[0] * np.minimum(travel / _LEAPING, 1) ** 2
    return least


def most_precedent() -> Values:
    """(measures, 1), in usual steps."""
    return np.array([[_MOST_MOTION if name in MOTION else _MOST_LOOKS] for name in MEASURES], np.float64)


def strength_of(ratios: Values, place: Place = "seam", among: Values | None = None) -> Values:
    """`ratios` is (measures, ...). Only the measures in the mask `among` count, but any may be a witness."""
    margins = [
        (MARGINS_OF_MOTION if name in MOTION else MARGINS_OF_LOOKS).get(place, 1.0) for name in MEASURES
    ]
    scales = (np.log([BARS[name] for name in MEASURES]) * margins).reshape(-1, *[1] * (ratios.ndim - 1))
    # A true change of grade shows in the whole picture too. One in its steady parts alone is a shadow.
    witness = np.maximum(ratios[only("broad", "brightness", "tint", "palette") > 0].max(axis=0), 0.6)
    ratios, steady = ratios.copy(), only("exposure", "hue") > 0
    ratios[steady] = np.minimum(ratios[steady], _UNWITNESSED * witness**2)
    # Tones also slide when a wing catches the light, but then the steady parts keep theirs.
    slid, exposed = MEASURES.index("levels"), MEASURES.index("exposure")
    ratios[slid] = np.minimum(ratios[slid], ratios[exposed] ** 2)
    ratios *= 1 if among is None else among.reshape(scales.shape)
    return np.asarray(np.sqrt(np.square(np.log(np.maximum(ratios, 1)) / scales).sum(axis=0)), np.float64)


def outline_witnessed(ratios: Values) -> Values:
    """On a backdrop, an outline is found by a threshold, which a smooth fade crosses all at once."""
    most = _UNWITNESSED * ratios[only("fine", "coarse", "broad") > 0].max(axis=0) ** 2
    return np.where(only("centre", "spread", "area")[:, None], np.minimum(ratios, most), ratios)


def only(*measures: str) -> Values:
    """A mask for ratios."""
    return np.array([name in measures for name in MEASURES], np.float64)
