"""A unit's reduced frames, as they would be with some remedies applied."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial, reduce

from aval_continuity import remedies
from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.features.lazy import lazy
from aval_continuity.features.steps.run import LONGEST
from aval_continuity.features.subject_grid import SubjectGrid
from aval_continuity.project import Unit
from aval_continuity.project.seams import FrameKey
from aval_continuity.remedies import Remedy
from aval_continuity.remedies.playback import Slot, slots_of
from aval_continuity.verdict.steps.retouch import retouched
from aval_continuity.verdict.steps.window import Shot, Window

Grid = SubjectGrid[FrameKey]

_KEPT = LONGEST + 16  # frames of one unit
_JUDGED = LONGEST * 3 // 4  # steps, at most, in the middle of each window of a long unit


class ReducedClip:
    """`features` takes a frame's number in the unit as it is now."""

    def __init__(
        self,
        unit: Unit,
        grid: Grid,
        applied: tuple[Remedy, ...] = (),
        features: Callable[[int], FrameFeatures] | None = None,
    ) -> None:
        self.unit, self.grid, self.applied = unit, grid, applied
        self.features = features or lru_cache(_KEPT)(partial(_features, unit, grid))
        self._tried: dict[Remedy, ReducedClip] = {}
        self._windows: dict[int, Window] = {}

    def after(self, remedy: Remedy) -> "ReducedClip":
        """We cannot repaint, only look away; and that must be done on both sides of a seam."""
        if isinstance(remedy, remedies.Recut):
            return reduce(ReducedClip.after, remedy.trims, self)
        if isinstance(remedy, remedies.Reorder | remedies.MovePortal) or remedy in self.applied:
            return self
        if remedy.unit != self.unit.id and not isinstance(remedy, remedies.Repaint):
            return self
        if remedy not in self._tried:
            features = plain = self.features
            if isinstance(remedy, remedies.Retouch):
                features = lru_cache(_KEPT)(lambda frame: retouched(plain(frame), remedy, frame))
            self._tried = {remedy: ReducedClip(self.unit, self.grid, (*self.applied, remedy), features)}
        return self._tried[remedy]

    @lazy
    def slots(self) -> Sequence[Slot]:
        """A loop that starts elsewhere has the same steps, so that remedy is left out."""
        return slots_of(self.unit, [r for r in self.applied if not isinstance(r, remedies.StartAt)])

    @lazy
    def frames(self) -> Sequence[int]:
        """Those that are left, in playing order."""
        return [slot.frame for slot in self.slots if slot.frame is not None]

    def position(self, frame: float) -> int:
        """How many slots come before this frame."""
        return bisect_left(self.slots, frame, key=lambda slot: slot.place)

    def shots(self, first: int, end: int, *, wrap: bool = True) -> list[Shot | None]:
        """The slots from position `first` up to `end`, as far as there are any. None is a missing frame."""
        size, wraps = len(self.slots), wrap and self.unit.loops
        slots = [self.slots[at % size] for at in range(first, end) if size and (wraps or 0 <= at < size)]
        return [
            None if frame is None else Shot(self.unit, int(at), self.features(frame)) for at, frame in slots
        ]

    def window_at(self, position: int) -> tuple[Window, int]:
        """The window in which the step into this position is judged, and which of its steps that is."""
        size, loops = len(self.slots), self.unit.loops
        first, end = 0, size
        if size > LONGEST:
            pieces = math.ceil(size / _JUDGED)
            if loops:  # its seam is in the middle of a window
                piece = round(position * pieces / size)
                middle, position = piece % pieces * size // pieces, position - size * (piece == pieces)
            else:
                middle = (2 * (position * pieces // size) + 1) * size // (2 * pieces)
            first, end = middle - LONGEST // 2, middle + LONGEST // 2
            first = first if loops else max(first, 0)
        if first not in self._windows:
            entry = -first % size if loops and (size <= LONGEST or 0 < -first % size < LONGEST) else None
            self._windows = {at: window for at, window in self._windows.items() if at < 0}  # a loop's seam
            self._windows[first] = Window(
                self.shots(first, end), cyclic=loops and size <= LONGEST, entry=entry
            )
        return self._windows[first], self._windows[first].step_into(position - first)

    @property
    def opening(self) -> Window:
        """The window with its first frames."""
        return self.window_at(0 if self.unit.loops else 1)[0]

    def inner_strengths(self) -> Iterator[tuple[int, float]]:
        """Of the step into each frame but the first. Where frames are yet to be made, there is none."""
        for position, (place, frame) in enumerate(self.slots):
            if position and frame is not None:
                window, step = self.window_at(position)
                if window.has(step) and window.spans[step] == 1:
                    yield int(place), float(window.scores.strengths[step])


def _features(unit: Unit, grid: Grid, frame: int) -> FrameFeatures:
    return FrameFeatures(grid.raster((unit.source, unit.start + frame)), grid)
