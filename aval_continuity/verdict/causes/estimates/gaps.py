"""How a join's two sides differ in place and size, and in colour, as numbers that add up along a path."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.features.images import DARK, Values
from aval_continuity.features.registration import Movement
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes.estimates.movement import movement_between
from aval_continuity.verdict.causes.estimates.sides import colours_of, keeps_backdrop
from aval_continuity.verdict.steps.clip import Grid
from aval_continuity.verdict.steps.context import Pair, StepContext

_CELL = 0.08  # cells, that a movement may be out by in still footage
_TONE = 0.012  # the same, for the logarithm of a colour, which a codec or any resampling alters
_SHARE = 0.12  # of a gap, by which one change shows differently in other pictures
_CLEAR = Threshold(3, "times its noise, for a gap to be more than motion")


class Gap(NamedTuple):
    """What the step adds to the motion around it, give or take `noise`."""

    numbers: Values
    noise: Values

    @property
    def is_clear(self) -> bool:
        return bool(np.abs(self.numbers / self.noise).max() > _CLEAR)


class Reference(NamedTuple):
    """Each join has a grid of its own, so moves are compared on the canvas.

    One is four numbers in pixels: how far `centre` goes across and down, and the zoom and the stretch of
    `radius`.
    """

    centre: Values
    radius: float

    @classmethod
    def of(cls, grid: Grid) -> "Reference":
        return cls(_centre_of(grid), grid.height * grid.cell / 2)

    def numbers(self, movement: Movement, grid: Grid) -> Values:
        shift = np.multiply(movement[:2], grid.cell) + self._swept(movement, grid)
        return np.append(shift, np.multiply(movement[2:], self.radius))

    def movement(self, numbers: Values, grid: Grid) -> Movement:
        scaling = Movement(0, 0, *(numbers[2:] / self.radius).tolist())
        x, y = ((numbers[:2] - self._swept(scaling, grid)) / grid.cell).tolist()
        return scaling._replace(x=x, y=y)

    def _swept(self, movement: Movement, grid: Grid) -> Values:
        """How far its scaling about the grid's centre takes this one."""
        return np.asarray(np.log(movement.factors) * (self.centre - _centre_of(grid)))


def _centre_of(grid: Grid) -> Values:
    return np.array(grid.in_pixels(grid.columns / 2, grid.rows / 2))


def move_gap(here: StepContext, twins: Sequence[Pair], reference: Reference) -> Gap:
    def change(a: FrameFeatures, b: FrameFeatures) -> Values:
        return reference.numbers(movement_between(here, a, b, zoom=True), here.grid)

    return _gap(here, twins, change, _CELL * here.grid.cell)


def tone_gap(here: StepContext, twins: Sequence[Pair]) -> Gap:
    """In the logarithms of each channel's mean and spread."""
    subject_only = keeps_backdrop(here)

    def change(a: FrameFeatures, b: FrameFeatures) -> Values:
        if min(map(len, sides := colours_of(a, b, subject_only))) == 0:
            return np.zeros(6)
        before, after = (np.log(np.append(side.mean(axis=0), side.std(axis=0)) + DARK) for side in sides)
        return np.asarray(after - before, np.float64)

    return _gap(here, twins, change, _TONE)


def _gap(
    here: StepContext,
    twins: Sequence[Pair],
    change: Callable[[FrameFeatures, FrameFeatures], Values],
    least: float,
) -> Gap:
    """From the steps on each side; or from twins, between which there is no motion, if they agree better."""
    beside: list[Pair] = [
        (a, b) for tick in (-1, 1) if (a := here.features(tick)) and (b := here.features(tick + 1))
    ]
    across = change(*here.pair)
    steps = np.array([change(*pair) for pair in beside] or [0 * across])
    found = [(across - steps.mean(axis=0), np.hypot(steps.std(axis=0), steps.mean(axis=0) / 2))]
    if len(twins) == 2:
        near, far = (change(*pair) for pair in twins)
        found.append((near, np.abs(far - near)))
    numbers, noise = min(found, key=lambda gap: float(np.linalg.norm(gap[1])))
    squares = np.square(noise) + np.square(_SHARE * numbers)
    return Gap(numbers, np.sqrt((squares + squares.mean()) / 2 + least**2))
