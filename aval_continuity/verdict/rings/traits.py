"""What is measured on each body of a ring: how it usually varies, and how far off is a break."""

from typing import NamedTuple

from aval_continuity.features.images import Values
from aval_continuity.features.ring_profile import Spectrum
from aval_continuity.thresholds import Threshold


class Oddness(NamedTuple):
    """By state. A strength of 1 or more is a break."""

    sizes: Values
    strengths: Values


class _Trait(NamedTuple):
    """`spectrum` lies between the median and the 90th percentile of the tuning art.

    `usual` scales it by measure.
    """

    spectrum: Spectrum
    usual: tuple[float, ...] | float = 1
    parity: int = 1


TRAITS = {
    "across": _Trait((0.07, 0.016, 0.008, 0.004), (1.2, 1.5, 1.8, 0.6, 0.6, 0.8, 0.55), parity=-1),
    "down": _Trait((0.04, 0.028, 0.009, 0.005)),
    "lean": _Trait((0.12, 0.1, 0.03, 0.01), parity=-1),
    "size": _Trait((0.05, 0.07, 0.015, 0.01), (0.7, 0.55, 0.75, 1.6, 2.2)),
    "brightness": _Trait((0.2, 0.15, 0.05, 0.03)),
    "red": _Trait((0.07, 0.05, 0.025, 0.012)),
    "blue": _Trait((0.07, 0.05, 0.025, 0.012)),
    "contrast": _Trait((0.07, 0.05, 0.025, 0.015)),
    "saturation": _Trait((0.08, 0.06, 0.025, 0.015)),
    "blacks": _Trait((0.012, 0.01, 0.005, 0.003)),
    "sharpness": _Trait((0.04, 0.04, 0.02, 0.015)),
    "edges": _Trait((0.2, 0.15, 0.06, 0.04)),
    "opacity": _Trait((0.03, 0.02, 0.01, 0.01)),
    "pace": _Trait((0.08, 0.15, 0.05, 0.04)),
}
TONES = ("brightness", "red", "blue", "contrast", "saturation", "blacks")
_HEIGHTS, _LOG, _STOPS = "subject heights", "natural logarithm", "stops"
LEAST = {
    "across": Threshold(0.05, _HEIGHTS),
    "down": Threshold(0.04, _HEIGHTS),
    "lean": Threshold(0.15, _HEIGHTS),
    "size": Threshold(0.07, _LOG),
    "brightness": Threshold(0.35, _STOPS),
    "red": Threshold(0.17, _STOPS),
    "blue": Threshold(0.17, _STOPS),
    "contrast": Threshold(0.2, _LOG),
    "saturation": Threshold(0.25, _LOG),
    "blacks": Threshold(0.032, "sRGB, from 0 to 1"),
    "sharpness": Threshold(0.38, _LOG),
    "edges": Threshold(1.0, _STOPS),
    "opacity": Threshold(0.12, _LOG),
    "pace": Threshold(0.75, _LOG),
}
_GAIN = "log likelihood that moving one state must gain"
GAINS = {
    "across": Threshold(4.3, _GAIN),
    "down": Threshold(3.0, _GAIN),
    "lean": Threshold(5, _GAIN),
    "size": Threshold(2.4, _GAIN),
    "brightness": Threshold(3.6, _GAIN),
    "red": Threshold(4.2, _GAIN),
    "blue": Threshold(4.2, _GAIN),
    "contrast": Threshold(4.8, _GAIN),
    "saturation": Threshold(4.0, _GAIN),
    "blacks": Threshold(5.0, _GAIN),
    "sharpness": Threshold(7.0, _GAIN),
    "edges": Threshold(6.5, _GAIN),
    "opacity": Threshold(4.0, _GAIN),
    "pace": Threshold(4.0, _GAIN),
}
_TOGETHER = Threshold(
    1.6, "times that gain, for several states in a row, of which there are more to choose from"
)
ARCS = {name: _TOGETHER * gain for name, gain in GAINS.items() if name not in ("lean", "pace")}
