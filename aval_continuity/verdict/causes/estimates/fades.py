"""A fade to or from a flat colour, that was left on one end of a clip."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.project import Unit
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.words import count

_OF_IT = "of the picture across the seam"
_FAINT = Threshold(0.25, f"{_OF_IT}, that a fade leaves there; with more, a grade can undo it", "geometry")
_BACK = Threshold(0.7, f"{_OF_IT}, that must show at the fade's other end", "geometry")
_WHOLE = Threshold(0.96, f"{_OF_IT}, from which a frame is not faded", "geometry")
_RISE = Threshold(0.01, f"{_OF_IT}, that each frame of a fade gains", "geometry")
_LONGEST = 60  # frames


class Fade(NamedTuple):
    """`matte` is the name of what the picture fades to. If it is `leaving`, it does so before the seam."""

    unit: Unit
    frames: range
    matte: str
    leaving: bool

    @property
    def sentence(self) -> str:
        name, frames = self.unit.id, count(len(self.frames), "frame")
        if self.leaving:
            return f"In its last {frames} {name} fades to {self.matte}, and the picture then snaps back."
        return f"{name} cuts to {self.matte} as it starts, and fades in over {frames}."


def fade_at(here: StepContext) -> Fade | None:
    if not (here.at_seam and here.is_whole):
        return None
    before, after = map(_depth, here.pair)
    leaving, whole = before < after, max(before, after)
    point = here.seam.origin if leaving else here.seam.entry
    if min(before, after) >= _FAINT * whole or 0 < point.index < point.unit.length - 1:
        return None
    clip = here.source if leaving else here.target
    length = min(len(clip.slots), _LONGEST)
    shots = [*takewhile(bool, here.leading_up(length)[::-1] if leaving else here.leading_on(length))]
    *faded, last = _rising(_depth(shot.features) / whole for shot in shots if shot)
    if last < _BACK or max(faded, default=0) <= _FAINT:
        return None
    frames = sorted(shot.frame for shot in shots[: len(faded)] if shot)
    return Fade(clip.unit, range(frames[0], frames[-1] + 1), _matte_of(here.pair[not leaving]), leaving)


def _matte_of(frame: FrameFeatures) -> str:
    *colour, alpha = frame.image.mean(axis=(0, 1)).tolist()
    names = {"nothing": alpha < _FAINT, "black": max(colour) < _FAINT, "white": min(colour) > 1 - _FAINT}
    return next((name for name, fits in names.items() if fits), "a flat colour")


def _depth(frame: FrameFeatures) -> float:
    """Its range of tones. A subject that grows from nothing has all of that from the start."""
    return float(np.ptp(frame.softened, axis=(0, 1)).max())


def _rising(shares: Iterator[float]) -> Iterator[float]:
    """Up to the first that is whole, or the last that has gained."""
    last = 0.0
    for share in shares:
        if last > _FAINT and share < last + _RISE:
            return
        yield (last := share)
        if share >= _WHOLE:
            return
