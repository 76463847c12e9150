"""The ranges of a take in which it could rest: those that loop, and those that stand still."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import Image
from aval_continuity.features.joins import FAINT, Frames, Joins, pace
from aval_continuity.thresholds import Threshold

SHORTEST, LONGEST = 6, 600  # frames

_QUIET = Threshold(0.25, "of the take's ordinary step: a change that is slight beside its motion")
_CLOSES = Threshold(0.7, "of a range's scale, for its gap")
_GOES_ROUND = Threshold(0.5, "of how far a range strays, for its gap: any more, and it is only noise")
_NEGLIGIBLE = Threshold(0.05, "of a range's scale, for its gap")
_COST = "of the logarithm of a gap"
_LENGTH = Threshold(0.4, f"{_COST}, that a loop e times as long is worth")
_STILL = Threshold(1, f"{_COST}, that a loop which moves is worth")
SLIP = Threshold(4, f"{_COST}, for each unit by which a join is out of step")
_JOLT = Threshold(1.5, "times the steps beside it, for a step to be a bad place to cut; as in AVAL's rule")
_HELD = Threshold(1, f"{_COST}, that a standstill e times as long is worth")
_USUAL = 24  # frames: the length at which a loop and a standstill are compared
_BLOCK = 192  # starts that are scored together
_PLACES = 96  # parts of the take; of the ranges that start and end in the same ones, only the best is kept
_MOST, _MOST_NEAR = 240, 60
_NUDGE = 4  # frames


class Rests(NamedTuple):
    """Each field has a value for each range. A lower `cost` is a better loop.

    `scale` is the change against which a gap at its seams shows: between its `step` and how far it strays.
    """

    start: NDArray[Any]
    end: NDArray[Any]
    gap: NDArray[Any]
    scale: NDArray[Any]
    step: NDArray[Any]
    moves: NDArray[Any]
    cost: NDArray[Any]

    def only(self, which: NDArray[Any]) -> "Rests":
        return Rests(*(values[which] for values in self))


def together(several: Sequence[Rests]) -> Rests:
    """Each range once."""
    found = Rests(*map(np.concatenate, zip(*several, strict=True)))
    return found.only(np.unique(found.start * (LONGEST + 1) + found.end - found.start, return_index=True)[1])


def gap_cost(gap: Image, scale: Image) -> Image:
    """Twins differ only by noise, and are told from frames that are merely alike by a ratio of gaps."""
    return np.asarray(np.log(gap / scale + _NEGLIGIBLE))


class RestFinder:
    def __init__(self, joins: Joins, length: int) -> None:
        self._joins, self._length, self._place = joins, length, -(-length // _PLACES)
        steps = joins.steps[: length - 1]
        self._quiet = np.float32(FAINT + _QUIET * pace(steps))
        self._energy = np.append(0, np.cumsum(np.square(steps), dtype=np.float64))
        # A jolt in the footage is no seam while it lies within a unit.
        padded = np.pad(steps, 3)
        beside = np.max([padded[at : at + length + 1] for at in (0, 1, 3, 4)], axis=0)
        self._jolts = np.log(np.maximum(padded[2 : length + 3] / (_JOLT * beside + self._quiet), 1))

    def varied(self) -> Rests:
        """The best in each part of the take, at a cost in proportion to its length."""
        blocks = []
        for first in range(0, self._length - SHORTEST + 1, _BLOCK):
            starts = np.arange(first, min(first + _BLOCK, self._length))
            blocks.append(self._best_in_each_place(self._closing(starts, starts[-1] + LONGEST)))
        found = self._best_in_each_place(together(blocks))
        # Each part and each length has its turn, so that one long rest cannot crowd out the other.
        octaves = np.log2(found.end - found.start).astype(int)
        middles = (found.start + found.end) // (16 * self._place) * LONGEST + octaves
        turns = np.zeros(len(middles), int)
        for middle in np.unique(middles):
            turns[middles == middle] = np.arange((middles == middle).sum())
        return found.only(np.argsort(turns, kind="stable")[:_MOST])

    def near(self, start: int, end: int) -> Rests:
        """The best of those that start and end about there."""
        reach = min(max(_NUDGE, self._place), _BLOCK // 2)
        found = self._closing(np.arange(max(start - reach, 0), min(start + reach + 1, end)), end + reach)
        found = found.only(found.end >= end - reach)
        return found.only(np.argsort(found.cost, kind="stable")[:_MOST_NEAR])

    def _closing(self, starts: Frames, last: int) -> Rests:
        """The ranges from these `starts` that end by `last`, and close better than those beside them."""
        ends = np.arange(starts[0] + 1, min(last, self._length) + 1)
        lengths = (ends - starts[:, None]).astype(np.float32)
        gaps, counts = self._joins.gaps(ends, starts).T, np.maximum(lengths - 1, 1)
        energy = (self._energy[ends - 1] - self._energy[starts, None]).astype(np.float32)
        step = np.sqrt(np.maximum(energy, 0) / counts)
        strays = np.square(self._joins.apart(starts, ends - 1)) * (lengths > 1)
        reach = np.sqrt(np.cumsum(strays, axis=1) / counts)
        scale = np.sqrt(step * reach) + self._quiet
        moves = gaps < _GOES_ROUND * (reach - self._quiet / 2)
        slips = self._joins.out_of_step(ends, starts).T
        beside = np.pad(gaps, ((0, 0), (1, 1)), constant_values=np.inf)
        fits = (lengths >= SHORTEST) & (lengths <= LONGEST) & (gaps < _CLOSES * scale)
        fits &= np.where(
            moves, (gaps <= np.fmin(beside[:, :-2], beside[:, 2:])) | (slips == 0), reach < self._quiet
        )
        rows, columns = np.nonzero(fits)
        start, end, gap, scale, moves = starts[rows], ends[columns], gaps[fits], scale[fits], moves[fits]
        cost = gap_cost(gap, scale) - np.where(moves, _LENGTH, _HELD) * np.log((end - start) / _USUAL)
        cost += _STILL * ~moves + SLIP * slips[fits]
        return Rests(start, end, gap, scale, step[fits], moves, cost + self._jolts[start] + self._jolts[end])

    def _best_in_each_place(self, rests: Rests) -> Rests:
        """Best first."""
        cells = rests.start // self._place * (_PLACES + 1) + rests.end // self._place
        least = np.full((_PLACES + 1) ** 2, np.inf)
        np.minimum.at(least, cells, rests.cost)
        best = np.flatnonzero(rests.cost == least[cells])
        best = best[np.unique(cells[best], return_index=True)[1]]
        return rests.only(best[np.argsort(rests.cost[best], kind="stable")])
