"""A fade to or from a flat colour, that was left on one end of a clip."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.features.images import LUMA
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.verdict.steps.window import Shot

_OF_IT = "of the picture across the seam"
_FAINT = Threshold(0.25, f"{_OF_IT}, that a fade leaves there; with more, a grade can undo it", "geometry")
_BACK = Threshold(0.7, f"{_OF_IT}, that must show at the fade's other end", "geometry")
_WHOLE = Threshold(0.96, f"{_OF_IT}, from which a frame is not faded", "geometry")
_RISE = Threshold(0.01, f"{_OF_IT}, that each frame of a fade gains", "geometry")
_LONGEST = 60  # frames


class Fade(NamedTuple):
    """Its `shots` lead away from the seam. If it is `leaving`, they play before that."""

    shots: list[Shot]
    leaving: bool

    @property
    def sentence(self) -> str:
        first = self.shots[0]
        *colour, alpha = first.features.image.mean(axis=(0, 1)).tolist()
        luma = float(np.dot(colour, LUMA))
        matte = "nothing" if alpha < _FAINT else "black" if luma < _FAINT else "a flat colour"
        matte = "white" if min(colour) > 1 - _FAINT else matte
        name, frames = first.unit.id, len(self.shots)
        if self.leaving:
            return f"In its last {frames} frames {name} fades to {matte}, and the picture then snaps back."
        return f"{name} cuts to {matte} as it starts, and fades in over {frames} frames."


def fade_at(here: StepContext) -> Fade | None:
    before, after = map(_depth, here.pair)
    if min(before, after) >= _FAINT * (whole := max(before, after)):
        return None
    leaving = before < after
    length = min(len((here.source if leaving else here.target).slots), _LONGEST)
    shots = here.leading_up(length)[::-1] if leaving else here.leading_on(length)
    shares = list(_rising(_depth(shot.features) / whole for shot in shots if shot))
    if shares[-1] < _BACK or not any(_FAINT < share < _WHOLE for share in shares[:-1]) or not all(shots):
        return None
    return Fade([shot for shot in shots[: len(shares) - 1] if shot], leaving)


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
