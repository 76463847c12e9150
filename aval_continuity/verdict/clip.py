"""A unit's reduced frames, as they would be with some remedies applied."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import cv2
import numpy as np

from aval_continuity import remedies
from aval_continuity.features import tone
from aval_continuity.features.images import Image, solid, warped
from aval_continuity.features.lazy import lazy
from aval_continuity.features.look import Look, Loss
from aval_continuity.features.raster import Raster
from aval_continuity.features.subject_grid import SubjectGrid
from aval_continuity.project import Unit
from aval_continuity.project.seams import FrameKey
from aval_continuity.remedies import Remedy
from aval_continuity.verdict.detector import Detector
from aval_continuity.verdict.window import Shot, Window

Grid = SubjectGrid[FrameKey]

WINDOW_FRAMES = 64  # judged together; a longer unit is taken in pieces, so that memory stays bounded
# We cannot carry these out, only look away from what they would mend, on both sides of a seam.
BLINDING = remedies.Repaint, remedies.Reencode
_KEPT = WINDOW_FRAMES + 16  # looks of one unit
_DENOISE = 1.5  # cells of blur that stand in for an encoding without noise


class Clip:
    """`suspect` lists frames whose step in is a break that nothing mends, and so is no precedent."""

    def __init__(
        self,
        unit: Unit,
        grid: Grid,
        applied: tuple[Remedy, ...] = (),
        suspect: frozenset[int] = frozenset(),
        look: Callable[[int], Look] | None = None,
    ) -> None:
        self.unit, self.grid, self.applied, self.suspect = unit, grid, applied, suspect
        source, start = unit.source, unit.start
        self.look = look or lru_cache(_KEPT)(lambda index: Look(grid.raster((source, start + index)), grid))

    def after(self, remedy: Remedy) -> "Clip":
        if isinstance(remedy, remedies.Reorder | remedies.MovePortal) or remedy in self.applied:
            return self
        if remedy.unit != self.unit.id and not isinstance(remedy, BLINDING):
            return self
        look = plain = self.look
        if isinstance(remedy, remedies.Retouch | remedies.Reencode):
            look = lru_cache(_KEPT)(lambda index: _retouched(plain(index), remedy, index))
        elif isinstance(remedy, remedies.SwapFrames):
            look = lru_cache(_KEPT)(lambda index: plain(remedy.shown_at(index)))
        elif isinstance(remedy, remedies.ReverseFrames):
            look = lru_cache(_KEPT)(lambda index: plain(self.unit.length - 1 - index))
        return Clip(self.unit, self.grid, (*self.applied, remedy), self.suspect, look)

    def doubting(self, frames: Iterable[int]) -> "Clip":
        return Clip(self.unit, self.grid, self.applied, self.suspect.union(frames), self.look)

    @lazy
    def slots(self) -> Sequence[float]:
        """What plays, in order. A whole number is that frame; a fraction is a frame that is missing there."""
        slots: Sequence[float] = range(self.unit.length)
        for remedy in self.applied:
            match remedy:
                case remedies.Trim(start=start, end=end):
                    slots = [s for s in slots if start <= s < self.unit.length + end]
                case remedies.DropFrames(first=first, frames=frames):
                    slots = [s for s in slots if not first <= s < first + frames]
                case remedies.ReplaceFrames(first=first, frames=frames):
                    slots = [int(s) + 0.25 if (s - first) % self.unit.length < frames else s for s in slots]
                case remedies.AddFrames(before=before, frames=frames):
                    slots = sorted([*slots, *[before - 0.5] * frames])
        return slots

    @lazy
    def frames(self) -> Sequence[int]:
        """The frames that are left."""
        return [int(slot) for slot in self.slots if slot % 1 == 0]

    def position(self, frame: float) -> int:
        """How many slots come before this frame."""
        return bisect_left(self.slots, frame)

    def shots(self, first: int, end: int, *, wrap: bool = True) -> list[Shot | None]:
        """The slots from position `first` up to `end`, as far as there are any. None is a missing frame."""
        size = len(self.slots)
        wraps = wrap and self.unit.loops
        slots = [
            self.slots[position % size] for position in range(first, end) if wraps or 0 <= position < size
        ]
        return [
            None if slot % 1 else Shot(self.unit, int(slot), self.look(int(slot)), slot in self.suspect)
            for slot in slots
        ]

    @lazy
    def _whole(self) -> Detector:
        return Detector(Window(self.shots(0, len(self.slots)), cyclic=self.unit.loops))

    def detector_at(self, position: int) -> tuple[Detector, int]:
        """For the frames around the step into this position; and which of its steps that is."""
        if len(self.slots) <= WINDOW_FRAMES:
            return self._whole, self._whole.window.step_into(position)
        return self._around(position) if position else self._around_start

    @lazy
    def _around_start(self) -> tuple[Detector, int]:
        return self._around(0)

    def _around(self, position: int) -> tuple[Detector, int]:
        reach = WINDOW_FRAMES // 2
        before = self.shots(position - reach, position)
        window = Window(before + self.shots(position, position + reach), cyclic=False)
        return Detector(window), window.step_into(len(before))


def _retouched(look: Look, remedy: remedies.Retouch | remedies.Reencode, frame: int) -> Look:
    image, grid = look.image, look.grid
    if isinstance(remedy, remedies.Reencode):
        return Look(Raster(np.asarray(cv2.GaussianBlur(image, (0, 0), _DENOISE), np.float32)), grid)
    share = remedy.share(frame)
    backdrop = grid.backdrop.image if grid.backdrop and remedy.subject_only else None
    match remedy:
        case _ if not share:
            return look
        case remedies.Shift(x=x, y=y):
            return _moved(look, backdrop, (x * share, y * share), 1, (0, 0))
        case remedies.Scale(x=x, y=y, factor=factor, anchor=anchor):
            return _moved(look, backdrop, (x * share, y * share), factor**share, anchor)
        case remedies.Grade():
            grade = tone.Grade(remedy.gains, remedy.lift, remedy.gamma, remedy.saturation)
            graded = grade.apply(image, share)
            image = graded if backdrop is None else image + (graded - image) * solid(look.cover)[..., None]
            black, white = grade.of_colours(np.array([[0] * 3, [1] * 3], np.float32), share)
            return Look(
                Raster(image), grid, Loss(0, float(black.max()), tuple(white.tolist())).with_(look.loss)
            )
        case remedies.Unpremultiply():
            image = tone.unpremultiplied(image)
        case remedies.Repaint():
            image = _painted_out(look, remedy.region)
    return Look(Raster(image), grid, look.loss)


def _moved(
    look: Look,
    backdrop: Image | None,
    pixels: tuple[float, float],
    factor: float,
    anchor: tuple[float, float],
) -> Look:
    """With a `backdrop`, only what is in front of it moves."""
    grid = look.grid
    shift, fixed = np.array(pixels) / grid.cell, grid.in_cells(*anchor)
    corners = np.array([[0, 0], [grid.columns, grid.rows]])
    margin = float(np.abs((corners - fixed) * (factor - 1) + shift).max())
    image = warped(look.image, shift, factor, fixed)
    if backdrop is not None:
        behind = 1 - warped(solid(look.cover), shift, factor, fixed)[..., None]
        image = (image + (backdrop - warped(backdrop, shift, factor, fixed)) * behind).clip(0, 1)
    return Look(Raster(image), grid, Loss(margin).with_(look.loss))


def _painted_out(look: Look, region: tuple[int, int, int, int]) -> Image:
    """We cannot draw what should be there, so the region is made the same in every frame."""
    x, y, width, height = region
    (left, top), (right, bottom) = look.grid.in_cells(x, y), look.grid.in_cells(x + width, y + height)
    image = look.image.copy()
    image[max(int(top) - 1, 0) : int(bottom) + 1, max(int(left) - 1, 0) : int(right) + 1] = look.image[0, 0]
    return image
