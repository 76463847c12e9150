"""A number that a decision depends on, with its unit and its origin."""

from typing import Literal

# tuned: chosen on the tuning art; `python -m benchmarks.accuracy.sweep` shows what moving it does.
# visible: judged to be the least that shows in playback. geometry: follows from the shape of the fault.
Origin = Literal["tuned", "visible", "geometry"]


class Threshold(float):
    unit: str
    origin: Origin

    def __new__(cls, value: float, unit: str, origin: Origin = "tuned") -> "Threshold":
        threshold = super().__new__(cls, value)
        threshold.unit, threshold.origin = unit, origin
        return threshold
