"""The grid of a sprite sheet, from its pixels alone."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import Image, Values, warped

Ink = NDArray[np.bool_]  # (height, width): where something is drawn

_LEAST_SIDE = 4  # pixels, of a cell
_ALIKE = 0.4  # the least share of their ink that two frames have in the same columns, or rows
_VALLEYS = 0.25, 0.5  # of the peak of a cell's profile: below either, one shape may have ended
_RIVAL = 0.5  # of the ink of a cell's largest shape: another as large may be a second sprite
_STEADY = 0.95  # correlation of a sprite's place with its cell's number, if the cells are mismeasured
_LEAST_DRIFT = 0.5  # pixels a cell; a gap that is left out after the last cell gives nearly 1 or more
_LINES = 256  # of pixels, that are enough to line cells up by
_THUMBNAIL = 32  # pixels a side, at which cells are compared


class _Fit(NamedTuple):
    """The share of their ink that cells have in common, and whether another pitch lines them up better.

    `bettered` says so of their areas, and of their outlines.
    """

    overlap: float
    bettered: list[bool]


def ink_of(sheet: NDArray[Any]) -> Ink:
    """What is not transparent; or, on an opaque sheet, what differs from the colour of its corner."""
    alpha = sheet[..., 3]
    if alpha.min() == 0:
        return alpha > 0
    words = sheet.view(f"u{4 * sheet.itemsize}")[..., 0]
    return np.asarray(words != words[0, 0])


def cell_size(ink: Ink) -> tuple[int, int] | None:
    """The width and height that the gutters show. It is in doubt if the sprites `creep`."""
    width, height = _cell_width(ink), _cell_width(ink.T)
    return (width, height) if width and height and (height, width) != ink.shape else None


def creep(ink: Ink, size: tuple[int, int]) -> bool:
    """Whether sprites shift from cell to cell, as they do if a margin or gaps are taken for part of each."""
    axes = [(lines, side) for lines, side in zip((ink, ink.T), size, strict=True) if side < lines.shape[1]]
    if any(_drifts(lines, side) for lines, side in axes):
        return True
    # Frames are more alike than facings, which may well stand each a little lower than the last.
    frames, *facings = sorted((_fit(*axis) for axis in axes), key=lambda fit: -fit.overlap)
    return any(frames.bettered) or any(all(fit.bettered) for fit in facings)


def cut_share(ink: Ink, width: int) -> float:
    """The share of the lines between cells of this width that run through something drawn."""
    crossed = (ink[:, width - 1 : -1 : width] & ink[:, width::width]).any(axis=0)
    return float(crossed.mean()) if crossed.size else 0.0


def _cell_width(ink: Ink) -> int | None:
    """The narrowest that divides the sheet, cuts nothing, and gives cells that are alike."""
    profile = ink.sum(axis=0, dtype=np.float64)
    for width in range(_LEAST_SIDE, len(profile) + 1):
        if len(profile) % width or cut_share(ink, width):
            continue
        cells = profile.reshape(-1, width)
        used = np.flatnonzero(cells.any(axis=1))
        # A frame or two may be blank, but a column of gutter between each two sprites is not a frame.
        if used.size and used.size > 0.75 * (used[-1] + 1) and _are_alike(cells[used]):
            halved = used.size == 1 and width < len(profile)
            # Laid over one another, cells that are out of step fill in each other's gutters.
            several = _holds_several(cells.sum(axis=0)) or (used.size < 4 and _holds_several(cells[used[0]]))
            return None if halved or several else width
    return None


def _are_alike(profiles: Values) -> bool:
    a, b = profiles[:-1], profiles[1:]
    return not len(a) or np.median(np.minimum(a, b).sum(axis=1) / np.maximum(a, b).sum(axis=1)) >= _ALIKE


def _holds_several(profile: Values) -> bool:
    """Whether a cell has two shapes of a size, as when sprites touch or are not on a grid."""
    for valley in _VALLEYS:
        high = profile > valley * profile.max()
        shapes = np.cumsum(np.diff(high, prepend=False) & high)
        inks = np.sort(np.bincount(shapes, profile * high))
        if inks[-2] >= _RIVAL * inks[-1]:
            return True
    return False


def _drifts(ink: Ink, width: int) -> bool:
    """Whether the sprites' centres move steadily across their cells."""
    cells = ink.sum(axis=0, dtype=np.float64).reshape(-1, width)
    profiles = cells[cells.any(axis=1)]
    centres = profiles @ np.arange(profiles.shape[1]) / profiles.sum(axis=1)
    if len(centres) < 3 or np.ptp(centres) < _LEAST_DRIFT * (len(centres) - 1):
        return False
    return bool(abs(np.corrcoef(centres, np.arange(len(centres)))[0, 1]) > _STEADY)


def _fit(ink: Ink, width: int) -> _Fit:
    """What all pairs of cells share at some pitch is the autocorrelation, summed over its multiples."""
    lines, number = ink[:: math.ceil(len(ink) / _LINES)], ink.shape[1] // width
    pitches = np.arange(width - width // 4, width + width // 4 + 1)
    lags = np.outer(pitches, np.arange(1, number))
    areas, outlines = (_autocorrelation(each) for each in (lines, np.diff(lines.astype(np.int8), axis=1)))
    shared = [correlation.take(lags, mode="clip").sum(axis=1) for correlation in (areas, outlines)]
    overlap = float(2 * shared[0][width // 4] / max(areas[0] * (number - 1), 1))
    return _Fit(overlap, [bool(each.max() > each[width // 4]) for each in shared])


def _autocorrelation(lines: NDArray[Any]) -> Values:
    """Along the lines, summed over them, by lag from 0 to their length, where it is 0."""
    length = lines.shape[1]
    power = np.square(np.abs(np.fft.rfft(lines, 2 * length))).sum(axis=0)
    return np.rint(np.fft.irfft(power)[: length + 1])


def row_contrast(cells: list[list[NDArray[Any]]]) -> float:
    """How much more the rows' mean pictures differ than the columns' do, as a ratio of variances.

    A stride averages out along a facing, but the facing does not. So this is over 1 if rows are facings.
    """
    small = np.array([[_centred(reduced(cell, (_THUMBNAIL, _THUMBNAIL))) for cell in row] for row in cells])
    rows, columns = (float(small.mean(axis=axis).var(axis=0, ddof=1).mean()) for axis in (1, 0))
    return (rows + 1e-10) / (columns + 1e-10)


def _centred(image: Image) -> Image:
    """A leap lifts every facing alike, and would outweigh their shapes."""
    mass = image[..., 3].sum(axis=1) + 1e-6
    return warped(image, (0, (len(mass) - 1) / 2 - mass @ np.arange(len(mass)) / mass.sum()))


def reduced(rgba: NDArray[Any], size: tuple[int, int]) -> Image:
    """From straight RGBA of 8 or 16 bits to premultiplied, from 0 to 1, at this width and height."""
    in_bytes = cv2.convertScaleAbs(rgba, alpha=255 / np.iinfo(rgba.dtype).max)
    small = cv2.resize(cv2.cvtColor(in_bytes, cv2.COLOR_RGBA2mRGBA), size, interpolation=cv2.INTER_AREA)
    return np.divide(small, 255, dtype=np.float32)
