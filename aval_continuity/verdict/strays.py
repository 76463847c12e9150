"""Frames that are sound in themselves, but belong somewhere else in the motion.

Their steps may be little larger than ordinary ones, since any difference soon levels off.
"""

from typing import NamedTuple

import numpy as np

from aval_continuity.features.images import Values
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.rests import STILL
from aval_continuity.verdict.window import Window

_SHORTER = Threshold(
    0.7, "ordinary steps by which an exchange must shorten the motion, beyond twice any other"
)
_RATIO = "times the largest other step"
_ORDINARY = Threshold(1.15, f"{_RATIO}, for the steps that an exchange leaves")
_LARGE = Threshold(1.08, f"{_RATIO}, for the largest step into or out of a stray frame")
_COPY = Threshold(0.2, "of an ordinary step, between a frame and another that it is a copy of")
_LEAST_FRAMES = 7


class Stray(NamedTuple):
    """The shot `at` should change places with the shot `partner`; or, with none, is a copy of some other."""

    at: int
    partner: int | None


def find_stray(window: Window) -> Stray | None:
    if len(window.shots) < _LEAST_FRAMES or not window.ordinary.all():
        return None
    apart = np.sqrt(window.tables[0] * window.tables[1])  # sharp and blurred
    usual = float(np.quantile(apart[window.starts, window.ends], 0.6))
    return (_exchange(window, apart, usual) or _copy(window, apart, usual)) if usual > STILL else None


def _steps_without(window: Window, apart: Values, *shots: int) -> tuple[float, float]:
    """The largest step that touches these shots, and the largest that does not."""
    sizes = apart[window.starts, window.ends]
    touching = np.isin(window.starts, shots) | np.isin(window.ends, shots)
    return float(sizes[touching].max()), float(sizes[~touching].max()) + STILL


def _exchange(window: Window, apart: Values, usual: float) -> Stray | None:
    """The exchange of two frames that most shortens the path through all of them."""
    shots = np.arange(len(window.shots))
    before, after = np.roll(shots, 1), np.roll(shots, -1)
    put = apart[before] + apart[after]  # the two steps of each frame, were it in each place
    gains = np.diag(put)[:, None] + np.diag(put) - put - put.T
    gains[shots, after] -= 2 * apart[shots, after]  # neighbours keep the step between them
    gains[after, shots] = gains[shots, after]
    if not window.cyclic:
        gains[[0, -1]] = gains[:, [0, -1]] = 0
    a, b = (int(index) for index in np.unravel_index(gains.argmax(), gains.shape))
    elsewhere = ~np.isin(shots, [a, b, *before[[a, b]], *after[[a, b]]])
    if gains[a, b] - 2 * gains[np.ix_(elsewhere, elsewhere)].max(initial=0) < _SHORTER * usual:
        return None
    order = shots.copy()
    order[[a, b]] = b, a
    own, other = _steps_without(window, apart, a, b)
    left, _ = _steps_without(window, apart[np.ix_(order, order)], a, b)
    return Stray(a, b) if own > _LARGE * other and left < _ORDINARY * other else None


def _copy(window: Window, apart: Values, usual: float) -> Stray | None:
    """Two frames are one picture, with other pictures between them, and no other two are."""
    pairs = np.argwhere(np.triu(apart < _COPY * usual, 1))
    if len(pairs) != 1 or window.spans.size - 1 <= np.ptp(pairs[0]) or np.ptp(pairs[0]) < 2:
        return None

    def steps(shot: int) -> tuple[float, float]:
        return _steps_without(window, apart, shot)

    at = max(pairs[0].tolist(), key=steps)
    own, other = steps(at)
    return Stray(at, None) if own > _LARGE * other and window.has(at - 1, at) else None
