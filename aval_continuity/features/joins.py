"""How well any frame would lead into any other, from their embeddings.

A join `(end, start)` shows frame `end - 1` and then frame `start`. It is sound if the footage has that step
already: if two frames in a row at `end` are those at `start` over again. One frame matches the picture, and
the other its motion. They may lie on either side, since a way in or out may begin abruptly.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import Image
from aval_continuity.thresholds import Threshold

Frames = NDArray[np.intp]

FAINT = Threshold(0.0003, "RMS over the canvas, from 0 to 1: the least change that shows", "visible")

_NUMBERS = 256  # to which embeddings are folded; distances are then right to about 4%
_TAPS = range(-2, 2)  # frames after a join's far side, among which twins are looked for
_STRETCH = 5  # frames on each side of a join
_MARGIN = 3  # missing frames around each run, which is as far as a join looks
_DOUBT = Threshold(0.7, "of a step, added where only the sizes of its steps vouch for a join")
_SATURATED = Threshold(0.6, "of a step, added too where two steps go no further than one")


class Joins:
    """Of runs of embeddings, each (frames, numbers). Frame `n` of a run is numbered `firsts[run] + n`.

    Whatever needs a frame outside a run is NaN.
    """

    def __init__(self, runs: Sequence[Image]) -> None:
        folded = [run.reshape(len(run), -1, _NUMBERS).sum(axis=1) for run in runs]
        gap = np.full((_MARGIN, _NUMBERS), np.nan, np.float32)
        centre = np.concatenate(folded).mean(axis=0)  # small numbers, so that little is lost to rounding
        self._rows = np.concatenate([part for run in folded for part in (run - centre, gap)])
        self._own = np.square(self._rows).sum(axis=1)
        self.firsts: list[int] = np.cumsum([0, *(len(run) + _MARGIN for run in runs[:-1])]).tolist()
        # From each frame to the next, and to the one after. Negative numbers fall in the last margin.
        self.steps, self._strides = (
            np.linalg.norm(np.roll(self._rows, -lag, axis=0) - self._rows, axis=1) for lag in (1, 2)
        )

    def apart(self, some: Frames, others: Frames) -> Image:
        """The distances, as (some, others)."""
        squares = self._own[some, None] + self._own[others] - 2 * self._rows[some] @ self._rows[others].T
        return np.asarray(np.sqrt(np.maximum(squares, 0)))

    def between(self, some: Frames, others: Frames) -> Image:
        """The distance from each frame to its counterpart."""
        return np.asarray(np.linalg.norm(self._rows[some] - self._rows[others], axis=1))

    def gaps(self, ends: Frames, starts: Frames) -> Image:
        """How far each join is from sound, as (ends, starts). A frame dropped or repeated gives one step."""
        apart = self._shifted(ends, starts)
        twins = [np.square(apart(tap, tap)) for tap in _TAPS]
        seen = np.sqrt(reduce(np.fmin, (first + second for first, second in pairwise(twins))) / 2)
        # A cycle that is shown once has no frame twice. There, the steps over the join should be like those
        # beside it, which says less the faster the motion is.
        one = (self.steps[ends - 2, None] + self.steps[starts]) / 2
        two = (self._strides[ends - 3, None] + self._strides[starts]) / 2
        across = apart(-1, 0)
        errors = np.square(across - one) + np.square(apart(-2, 0) - two) + np.square(apart(-1, 1) - two)
        guess = np.sqrt(errors / 3) + _DOUBT * one + _SATURATED * np.clip(2 * one - two, 0, one)
        return np.asarray(np.fmin(seen, np.where(np.isnan(guess), across, guess)))

    def out_of_step(self, ends: Frames, starts: Frames) -> Image:
        """For `ends` in a row: how much better an end beside each lines up with a start, as (ends, starts).

        Where motion is slow, noise hides a slip of a frame from `gaps`. It shows over a longer stretch. This
        is a mean of logarithms, so that twins count for much and frames that have none for little.
        """
        reach = np.arange(-_STRETCH, _STRETCH)
        rows = np.arange(ends[0] - 1 - _STRETCH, ends[-1] + 1 + _STRETCH)
        columns = np.unique(np.add.outer(starts, reach))
        last = len(self._rows) - 1
        table = np.log(self.apart(rows.clip(-1, last), columns.clip(-1, last)) + FAINT)
        slopes = np.nan_to_num(np.diff(table, axis=0))
        slope: Image = reduce(
            np.add,
            (slopes[at : at + len(ends) + 1, _places(columns, starts + tap)] for at, tap in enumerate(reach)),
        )
        return np.asarray(np.maximum(np.maximum(slope[:-1], -slope[1:]), 0) / len(reach))

    def unlike(self, some: Frames, others: Frames) -> Image:
        """How far each frame and the next are from each of the others and its next, as (some, others)."""
        apart = self._shifted(some, others)
        return np.asarray(np.sqrt((np.square(apart(0, 0)) + np.square(apart(1, 1))) / 2))

    def _shifted(self, some: Frames, others: Frames) -> Callable[[int, int], Image]:
        """Gives `apart` for both sets of frames moved by any of the taps, from one product of matrices."""
        rows, columns = (np.unique(np.add.outer(frames, _TAPS)) for frames in (some, others))
        table = self.apart(rows, columns)
        return lambda down, across: table[_places(rows, some + down)][:, _places(columns, others + across)]


def _places(known: Frames, wanted: Frames) -> Frames | slice:
    """A slice where they are in a row, which spares a copy."""
    places = np.searchsorted(known, wanted)
    return slice(places[0], places[-1] + 1) if (np.diff(places) == 1).all() else places


def pace(steps: Image) -> float:
    """The ordinary size of these steps: their RMS, so that a rest does not hide the motion."""
    return float(np.sqrt(np.square(steps).mean())) if steps.size else 0.0
