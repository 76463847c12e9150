"""What a step's second frame has or lacks, that no small movement of the other frames would explain.

Quick limbs change every cell that they pass, so a plain difference there hides a hole, a blot or a lost
head. Held against the range of colours near each cell (Birchfield and Tomasi, 1998), the limbs drop out.
"""

import numpy as np

import aval_kernels
from aval_continuity.features.images import Image, Values
from aval_continuity.features.raster import RANGE_UNIT
from aval_continuity.features.steps.run import FrameRun
from aval_continuity.features.steps.scales import in_proportion, usual

_FAR = 3  # frames: beyond a hold on threes, or three bad frames
_HALVINGS = 1, 2
_PEAK, _SPREAD, _SHARE = 0.03, 0.002, 0.001  # added before each logarithm
_GROWTH = 3  # times, by which the share of a colour may grow as things move
_LEVELS = aval_kernels.PALETTE_LEVELS
_BESIDE = np.add.outer(range(_LEVELS), (-1, 0, 1)).clip(0, _LEVELS - 1)


def novelty_numbers(run: FrameRun) -> list[Values]:
    found = [_in_cells(run, halvings) for halvings in _HALVINGS]
    colours = np.log(_in_colours(run))[:, run.ends]
    return [*found, np.vstack([colours, colours - usual(colours, run)])]


def _in_cells(run: FrameRun, halvings: int) -> Values:
    ranges = np.array([frame.ranges(halvings) for frame in run.compared])
    tallies = aval_kernels.novelties(ranges, run.others_at((-_FAR, -1, 1, _FAR)).T)
    peak, energy = tallies[run.ends].reshape(run.size, -1, 2).T
    peaks = np.log(peak / RANGE_UNIT + _PEAK)
    spread = np.sqrt(energy * 4**halvings / run.frames[0].grid.area) / RANGE_UNIT
    return np.vstack([peaks, peaks - usual(peaks, run), *in_proportion(np.log(spread + _SPREAD), run)])


def _records(values: Image) -> Image:
    """(2, 1, values): the most that any frame but one has of each, and any but a few."""
    return np.sort(values, axis=0)[[-2, -1 - min(_FAR, len(values) // 2)], None]


def _in_colours(run: FrameRun) -> Values:
    """(5, frames): the share that has colours which other frames lack, or lacks the colours of most."""
    shares = np.array([frame.histogram for frame in run.compared])
    grid, near = run.frames[0].grid, shares.reshape(-1, _LEVELS, _LEVELS, _LEVELS)
    for axis in (1, 2, 3):
        near = near.take(_BESIDE, axis).max(axis=axis + 1)
    gained = [shares - _GROWTH * _records(each.reshape(shares.shape)) for each in (shares, near)]
    lost = -_records(-shares)[1:] - _GROWTH * shares
    whole = grid.rows * grid.columns / grid.area if grid.backdrop else 1
    return np.asarray(np.concatenate([*gained, lost]).clip(0).sum(axis=2) * whole + _SHARE)
