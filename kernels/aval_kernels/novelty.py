"""What a frame shows that others do not, however the parts of the picture have moved a little."""

import numpy as np
from numpy import uint8 as u8
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel

Levels = NDArray[np.uint8]
Tallies = NDArray[np.int64]

_COMPARISONS = 4


def novelties(ranges: Levels, others: NDArray[np.intp]) -> Tallies:
    """(frames, 2, 4, 2): for what each frame has gained and has lost, four comparisons, and two tallies.

    `ranges` is (frames, 3, 4, cells): each channel's value, and its least and its most near that cell.
    `others` is (frames, 4): a far and a near frame before each, and a near and a far one after.

    A cell has gained by as much as any channel lies outside the other frame's range there, and has lost by
    as much as the other's lies outside its own. A comparison takes the least of that over: the two frames
    before, the two near ones, the two far ones, or all four. Its tallies are the largest, and the sum of
    squares.
    """
    if ranges.dtype != u8 or ranges.ndim != 4 or ranges.shape[1:3] != (3, 4) or ranges.shape[3] >> 16:
        raise ValueError("each frame must have three bytes for four channels of under 65,536 cells")
    if others.shape != (len(ranges), 4) or not ((others >= 0) & (others < len(ranges))).all():
        raise ValueError("each frame must have four others")
    tallies = np.zeros((len(ranges), 2, _COMPARISONS, 2), np.int64)
    given = np.ascontiguousarray(ranges), np.ascontiguousarray(others, np.intp)
    _novelties(*given, np.empty((4, ranges.shape[3]), u8), tallies)
    return tallies


@helper
def _outside(values: Levels, least: Levels, most: Levels, found: Levels) -> None:
    for at in range(found.size):
        beyond = u8(0)
        for channel in range(4):
            value, low, high = values[channel, at], least[channel, at], most[channel, at]
            beyond = max(beyond, max(u8(max(value, high) - high), u8(low - min(value, low))))
        found[at] = beyond


@helper
def _tally(first: Levels, second: Levels, tally: Tallies) -> None:
    """Of the lesser of the two."""
    peak, energy = u8(0), np.uint32(0)
    for at in range(first.size):
        value = min(first[at], second[at])
        peak, energy = max(peak, value), np.uint32(energy + np.uint32(value) * np.uint32(value))
    tally[0], tally[1] = peak, energy


@kernel
def _novelties(ranges: Levels, others: NDArray[np.intp], maps: Levels, tallies: Tallies) -> None:
    earlier, last, following, later = maps[0], maps[1], maps[2], maps[3]
    for frame in range(len(ranges)):
        for way in range(2):
            for side in range(4):
                shown, held = (others[frame, side], frame) if way else (frame, others[frame, side])
                _outside(ranges[shown, 0], ranges[held, 1], ranges[held, 2], maps[side])
            out = tallies[frame, way]
            _tally(earlier, last, out[0])
            _tally(last, following, out[1])
            _tally(earlier, later, out[2])
            for at in range(last.size):
                last[at] = min(last[at], earlier[at])
            for at in range(last.size):
                later[at] = min(later[at], following[at])
            _tally(last, later, out[3])
