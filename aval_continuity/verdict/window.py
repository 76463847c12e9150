"""Frames in playing order, and how far apart each two of them are."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import Values
from aval_continuity.features.lazy import lazy
from aval_continuity.features.look import Look, Loss
from aval_continuity.features.step_measures import pace, step_measures
from aval_continuity.project import Unit
from aval_continuity.thresholds import Threshold

_RETRACED = Threshold(0.4, "of the median step, between a frame and its like on the way back")


class Shot(NamedTuple):
    unit: Unit
    frame: int
    look: Look
    suspect: bool  # the step into it is known to be broken


class Window:
    """Step i leads from `shots[i]` to the next, and round to the first if the window is `cyclic`.

    It takes `spans[i]` frames: more than one where frames are missing.
    """

    def __init__(self, slots: Sequence[Shot | None], *, cyclic: bool, loss: Loss | None = None) -> None:
        self.cyclic, self._slots = cyclic, slots
        self.shots = [shot for shot in slots if shot]
        losses = [each for each in (loss, *(shot.look.loss for shot in self.shots)) if each]
        self.loss = reduce(Loss.with_, losses) if losses else None
        self._times = np.array([time for time, shot in enumerate(slots) if shot], np.intp)
        self.spans = np.diff(self._times, append=self._times[: int(cyclic)] + len(slots))
        self.size = len(self.spans)
        self.starts = np.arange(self.size)
        self.ends = (self.starts + 1) % max(len(self.shots), 1)

    def suffering(self, loss: Loss) -> "Window":
        return Window(self._slots, cyclic=self.cyclic, loss=loss)

    def step_into(self, position: int) -> int:
        """Which step crosses from before this slot to it. Out of range if there is no frame on one side."""
        step = int(np.searchsorted(self._times, position)) - 1
        return step % self.size if self.cyclic and self.size else step

    def shot(self, index: int) -> Shot:
        return self.shots[index % len(self.shots)]

    def has(self, *steps: int) -> bool:
        return self.size > 1 and (self.cyclic or all(0 <= step < self.size for step in steps))

    @lazy
    def tables(self) -> Values:
        """(measures, shots, shots)."""
        return step_measures(
            [shot.look.suffering(self.loss) if self.loss else shot.look for shot in self.shots]
        )

    @lazy
    def steps(self) -> Values:
        """(measures, steps)."""
        return self.tables[:, self.starts, self.ends]

    @lazy
    def paces(self) -> Values:
        """How much the pose changes in each step."""
        pairs = ((self.shot(step).look, self.shot(step + 1).look) for step in range(self.size))
        return np.array([pace(*pair) for pair in pairs])

    @property
    def fine(self) -> Values:
        """The table of the first measure, the plain difference."""
        return np.asarray(self.tables[0])

    def apart(self, a: int, b: int) -> float:
        return float(self.fine[a % len(self.shots), b % len(self.shots)])

    def turns_at(self, shot: int) -> bool:
        """Whether a loop plays there and back, and this shot is one of its two ends."""
        total = len(self.shots)
        if not self.cyclic or total < 6 or total % 2:
            return False
        apart = [self.apart(shot - frames, shot + frames) for frames in range(1, total // 2)]
        return bool(max(apart) < _RETRACED * np.median(self.steps[0]))

    @lazy
    def ordinary(self) -> NDArray[np.bool_]:
        """The steps that may serve as precedent."""
        suspect = np.array([self.shots[end].suspect for end in self.ends], bool)
        return np.asarray((self.spans == 1) & ~suspect)
