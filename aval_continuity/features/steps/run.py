"""Frames in playing order, and the steps between them."""

from collections.abc import Sequence
from functools import cache, reduce

import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.frame_features import FrameFeatures, Loss
from aval_continuity.features.images import Values
from aval_continuity.features.lazy import lazy
from aval_continuity.features.steps.distances import distance_tables, paces

Indices = NDArray[np.intp]

LONGEST = 64  # frames in a run; a longer unit is taken in pieces, so that memory stays bounded
REACH = 12  # frames on each side of a seam between two units


class FrameRun:
    """Step i leads from `frames[i]` to the next, and round to the first if the run is `cyclic`.

    It takes `spans[i]` ticks: more than one where a slot has no frame. `seam` is the step into the slot
    `entry`, if that is a seam. At a join of two units, `loops` says which of them loop, and
    `twins` are two frames that would be one picture if the loop went on.

    Where some frames have been retouched, all lose what those have lost, and `loss` as well.
    """

    def __init__(
        self,
        slots: Sequence[FrameFeatures | None],
        *,
        cyclic: bool,
        entry: int | None = None,
        loops: tuple[bool, bool] | None = None,
        twins: Sequence[FrameFeatures] = (),
        loss: Loss | None = None,
    ) -> None:
        self.cyclic, self.loops, self.frames = cyclic, loops, [frame for frame in slots if frame]
        losses = [each for each in (loss, *(frame.loss for frame in self.frames)) if each]
        self.loss = reduce(Loss.with_, losses) if losses else None
        self._twins = twins
        self._times = np.array([time for time, frame in enumerate(slots) if frame], np.intp)
        self.spans = np.diff(self._times, append=self._times[: int(cyclic)] + len(slots))
        self.size = len(self.spans)
        self.starts = np.arange(self.size)
        self.ends = (self.starts + 1) % max(len(self.frames), 1)
        self.seam = None if entry is None else self.step_into(entry)

    def step_into(self, slot: int) -> int:
        """Which step crosses from before this slot to it. Out of range if there is no frame on one side."""
        step = int(np.searchsorted(self._times, slot)) - 1
        return step % self.size if self.cyclic and self.size else step

    def has(self, *steps: int) -> bool:
        """With fewer than three frames there is nothing to hold a step against."""
        return len(self.frames) > 2 and (self.cyclic or all(0 <= step < self.size for step in steps))

    def frames_at(self, ticks: tuple[int, ...]) -> Indices:
        """(ticks, steps): for each step, the frame so many after its first, or the nearest that there is."""
        return _frames_at(self.size, self.cyclic, ticks)

    def steps_at(self, ticks: tuple[int, ...]) -> Indices:
        """(ticks, steps): the step so many later. Where there is none, the one as much earlier stands in."""
        return _steps_at(self.size, self.cyclic, ticks)

    def others_at(self, ticks: tuple[int, ...]) -> Indices:
        """(ticks, frames): as `steps_at`, for frames."""
        return _steps_at(len(self.frames), self.cyclic, ticks)

    @lazy
    def guides(self) -> NDArray[np.bool_]:
        """The steps that say what is ordinary."""
        whole = self.spans == 1
        return np.asarray(whole if whole.sum() > 1 else np.ones_like(whole))

    @lazy
    def compared(self) -> list[FrameFeatures]:
        return self._with_loss(self.frames)

    @lazy
    def twins(self) -> list[FrameFeatures]:
        return self._with_loss(self._twins)

    def _with_loss(self, frames: Sequence[FrameFeatures]) -> list[FrameFeatures]:
        return [frame.suffering(self.loss) if self.loss else frame for frame in frames]

    @lazy
    def tables(self) -> Values:
        """(measures, frames, frames), in the order of `distances.MEASURES`."""
        return distance_tables(self.compared)

    def apart(self, a: int, b: int) -> float:
        """The plain difference between two frames."""
        return float(self.tables[0, a % len(self.frames), b % len(self.frames)])

    @lazy
    def paces(self) -> Values:
        """How much the pose changes in each step."""
        return paces(self.compared, self.size)


@cache
def _frames_at(size: int, cyclic: bool, ticks: tuple[int, ...]) -> Indices:
    frames = np.add.outer(ticks, np.arange(size))
    return np.asarray(frames % size if cyclic else frames.clip(0, size))


@cache
def _steps_at(size: int, cyclic: bool, ticks: tuple[int, ...]) -> Indices:
    steps, mirrored = (np.add.outer(np.multiply(way, ticks), np.arange(size)) for way in (1, -1))
    if cyclic:
        return np.asarray(steps % size)
    return np.where((steps < 0) | (steps >= size), mirrored, steps).clip(0, size - 1)
