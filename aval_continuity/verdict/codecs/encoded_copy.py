"""Whether an encoding shows the same pictures as the source, but for what compression does to them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, median_low
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.features.common_grid import CommonGrid
from aval_continuity.features.copy_errors import CopyErrors, Palette, copy_errors, palettes_apart
from aval_continuity.features.images import LEVEL
from aval_continuity.measure.measurements import Measurements
from aval_continuity.project import Unit
from aval_continuity.project.seams import FrameKey, frames_of
from aval_continuity.words import count

# Each limit is a polynomial in the encoding's noise, in levels of 255: a coarse encoder drops whole blocks,
# so its worst errors grow faster than its usual ones. They lie above what AVAL's compiler gives, and above
# what sprites, flat shapes and grass give in four codecs, up to the highest crf.
_SPOT = 24, 6, 0.25
_LASTING_SPOT = 14, 5, 0.1  # in most of a unit's frames
_PATCH = 8, 1.5, 0.26
_REGRADE = 1.5, 0.2, 0.012
# These are in its damage. A flat colour's rounding is not averaged with others', and it may lag in a fade.
_CAST, _FLAT_CAST = (9, 0.4, 0.01), (0, 0.6, 0.03)
_FLAT_UNIT, _FLAT_FRAME = (1, 0.35, 0.01), (8, 1, 0.08)

_FRAME_NOISE = 1.5  # times a unit's, in the mean colour of one frame
_NOISIER = 1.5  # times the other units' noise, for the same damage, beyond which the rest is not noise
_BLUR = 1.5  # cells
_ADDED_NOISE = 8  # levels RMS that an encoder may add, while it loses no detail
_BETTER = 0.5  # of a frame's error, under which the frame beside is plainly the true match
_MATCHES = 2  # levels RMS, under which no match is better than another
_MOVE, _MOVE_AS_ENCODED = 0.5, 0.35  # pixels of the canvas, and of the rendition
_SURE, _SURE_ALONE = 4, 7  # standard errors, in most frames and in one
_SAME_COLOURS = 0.5  # of two palettes, that must be shared before they are compared


class _Grade(NamedTuple):
    palette: Palette
    noise: float
    damage: float


@dataclass(frozen=True)
class EncodedCopy:
    """The pictures of a source, and those of an encoding at `scale` times their size."""

    source: Measurements
    encoded: Measurements
    scale: float

    def differences(self, units: Iterable[Unit]) -> Iterator[str]:
        """A phrase for each of the source's units that differs by more than compression explains."""
        measured = {unit: self._errors(unit) for unit in units}
        noises = _noises([errors for errors, _ in measured.values()])
        grades = {}
        for (unit, (errors, cell)), noise in zip(measured.items(), noises, strict=True):
            moved = _moved(errors, max(_MOVE, _MOVE_AS_ENCODED / self.scale) / cell)
            if len(moved) > unit.length / 2:
                pixels = cell * np.median([errors[frame].displacement.cells for frame in moved], axis=0)
                yield f"unit {unit.id} has other pictures than the source: they are {_way(*pixels)}"
            elif frames := sorted({*moved, *_unlike(errors, noise)}):
                yield (
                    f"unit {unit.id} has other pictures than the source in "
                    f"{len(frames)} of {count(unit.length, 'frame')}, starting at frame {frames[0]}"
                )
            else:
                grades[unit.id] = _Grade(
                    Palette.of(frame.palette for frame in errors), noise, _damage(errors)
                )
        yield from _regraded(grades)

    def loss(self, originals: Sequence[FrameKey], copies: Sequence[FrameKey]) -> float:
        """By how many levels, RMS over what is drawn, these frames of the encoding are off."""
        grid, squares, area = self._grid(originals, copies), 0.0, 0.0
        for original, copy in zip(originals, copies, strict=True):
            a, b = grid.image(self.source.sketch(original)), grid.image(self.encoded.sketch(copy))
            squares += cv2.norm(a, b, cv2.NORM_L2SQR)
            area += float(a[..., 3].sum())
        return round(math.sqrt(squares / (3 * max(area, 1))) / LEVEL, 2)

    def _grid(self, originals: Iterable[FrameKey], copies: Iterable[FrameKey]) -> CommonGrid:
        places = [self.source.places[key] for key in originals] + [self.encoded.places[key] for key in copies]
        return CommonGrid.around(places, (self.source.width, self.source.height))

    def _errors(self, unit: Unit) -> tuple[list[CopyErrors], int]:
        """Of each frame; and the pixels in a cell's side."""
        originals, copies = frames_of(unit), [(unit.id, frame) for frame in range(unit.length)]
        grid = self._grid(originals, copies)
        blur = max(_BLUR, 1 / (self.scale * grid.cell))
        images = (grid.image(self.source.sketch(key)) for key in originals)
        errors, before, original = [], None, next(images)
        for key in copies:
            after, copy = next(images, None), grid.image(self.encoded.sketch(key))
            beside = [image for image in (before, after) if image is not None]
            errors.append(copy_errors(original, copy, beside, blur, _ADDED_NOISE))
            before, original = original, original if after is None else after
        return errors, grid.cell


def _limit(terms: Sequence[float], noise: float) -> float:
    return sum(term * noise**power for power, term in enumerate(terms))


def _flat(flatness: float, terms: Sequence[float], damage: float) -> float:
    """A further allowance, which falls away quickly once a picture has several colours."""
    return flatness**3 * _limit(terms, damage)


def _damage(errors: Sequence[CopyErrors]) -> float:
    return median(frame.damage for frame in errors)


def _noises(units: Sequence[Sequence[CopyErrors]]) -> list[float]:
    """The RMS that compression leaves in each unit after the blur. Another picture must not pass for it."""
    damages = [max(_damage(errors), LEVEL) for errors in units]
    left = [median(frame.rms for frame in errors) for errors in units]
    most = min(_NOISIER * median(rms / damage for rms, damage in zip(left, damages, strict=True)), 1)
    return [min(rms, most * damage) for rms, damage in zip(left, damages, strict=True)]


def _unlike(errors: Sequence[CopyErrors], noise: float) -> Iterator[int]:
    """The frames that are redrawn, that are the frame beside, or at which the grade changes."""
    lasts = median(frame.spot for frame in errors) > _limit(_LASTING_SPOT, noise) and len(errors) > 2
    spot = _limit(_LASTING_SPOT if lasts else _SPOT, noise)
    for number, frame in enumerate(errors):
        is_redrawn = frame.spot > spot or frame.patch > _limit(_PATCH, noise)
        has_slipped = frame.rms > _MATCHES and frame.nearest < _BETTER * frame.rms
        flat = _flat(palettes_apart(frame.palette, frame.palette).flatness, _FLAT_CAST, frame.damage)
        if is_redrawn or has_slipped or frame.cast > _limit(_CAST, frame.damage) + flat:
            yield number
    grades = (_Grade(frame.palette, _FRAME_NOISE * noise, frame.damage) for frame in errors)
    for number, (a, b) in enumerate(pairwise(grades), 1):
        if _regrade(a, b, _FLAT_FRAME):
            yield number


def _moved(errors: Sequence[CopyErrors], least: float) -> list[int]:
    """An encoder may let slow motion lag, but not on a key frame, nor by more than all its other errors."""

    def beyond(doubts: float) -> list[int]:
        moves = enumerate(frame.displacement for frame in errors)
        return [at for at, move in moves if np.linalg.norm(move.cells) > max(least, doubts * move.doubt)]

    if 0 in (most := beyond(_SURE)) and len(most) > len(errors) / 2:
        return most
    return [at for at in beyond(_SURE_ALONE) if errors[at].displacement.share > 1 / 2]


def _way(across: float, down: float, outwards: float) -> str:
    ways = (across, "further left", "further right"), (down, "higher", "lower")
    pixels, less, more = max(*ways, (outwards, "smaller", "larger"), key=lambda way: abs(way[0]))
    return f"about {count(max(round(abs(pixels)), 1), 'pixel')} {more if pixels > 0 else less}"


def _regrade(a: _Grade, b: _Grade, flat: Sequence[float]) -> float | None:
    """The levels between two grades: 0 if compression explains them, None with too few shared colours."""
    levels, shared, flatness = palettes_apart(a.palette, b.palette)
    limit = _limit(_REGRADE, max(a.noise, b.noise)) + _flat(flatness, flat, max(a.damage, b.damage))
    return None if shared < _SAME_COLOURS else levels * (levels > limit)


def _regraded(grades: Mapping[str, _Grade]) -> Iterator[str]:
    """A compile shifts colours too, but alike in every unit. So each is held against most of the others."""
    for unit, grade in grades.items():
        apart = [_regrade(grade, other, _FLAT_UNIT) for name, other in grades.items() if name != unit]
        if levels := median_low([levels for levels in apart if levels is not None] or [0]):
            yield f"unit {unit} is graded otherwise than the source, by about {count(round(levels), 'level')}"
