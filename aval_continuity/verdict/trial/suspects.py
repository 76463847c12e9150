"""Which units would have to be off, and at which ends, to explain the gaps at all their seams."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from aval_continuity.features.images import Values
from aval_continuity.project import Point, Seam, Unit
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes.estimates.extents import Ramp
from aval_continuity.verdict.causes.estimates.gaps import Gap
from aval_continuity.verdict.steps.context import Pair, StepContext
from aval_continuity.verdict.steps.scorer import CREEPS
from aval_continuity.verdict.trial.fewest import Change, fewest

_MUST_GAIN = "log likelihood that a change must gain"
_ANY = Threshold(2.5, _MUST_GAIN)
_OF_A_LOOP = Threshold(0.2, f"more {_MUST_GAIN}: a clip between two states is made to fit them")
_OF_THE_FIRST = Threshold(0.8, f"more {_MUST_GAIN}: the other states are made to fit the first")
_TO_THE_END = Threshold(0.2, f"more {_MUST_GAIN}, if it builds up")
_FROM_THE_START = Threshold(0.5, f"more {_MUST_GAIN}, if it dies away: a generator is given its first frame")
_AS_IT_CAME = Threshold(
    0.5, f"more {_MUST_GAIN}, for a loop's start: a clip's may be where the last left off"
)
_HEEDED = Threshold(0.25, "of the scorer's own log likelihood that a clip creeps, or does not")
_BROKEN = Threshold(2, "times what an open gap costs, where the scorer too sees a break")
_RAMPS: dict[Ramp, float] = {None: 0, "end": _TO_THE_END, "start": _FROM_THE_START}


class Suspect(NamedTuple):
    """A unit that may be off as a whole, or by degrees towards one end."""

    unit: Unit
    ramp: Ramp

    @property
    def ends(self) -> frozenset[tuple[Unit, Ramp]]:
        """Those that it settles. A clip that goes on from another's drift is off at both, and unequally."""
        ends: list[Ramp] = [self.ramp] if self.ramp and not self.unit.loops else ["start", "end"]
        return frozenset((self.unit, end) for end in ends)

    def effect(self, seam: Seam) -> float:
        """The share of its fault that playback gains across the seam."""
        return self._share(seam.entry) - self._share(seam.origin)

    def _share(self, point: Point) -> float:
        along = point.index / max(self.unit.length - 1, 1)
        return (point.unit is self.unit) * {None: 1, "end": along, "start": 1 - along}[self.ramp]


def culprits(
    units: Sequence[Unit],
    steps: Sequence[StepContext],
    moved: Sequence[StepContext],
    measure: Callable[[StepContext, Sequence[Pair]], Gap],
    first: Unit,
) -> dict[Suspect, Values]:
    """Among `units`, with how far each is off. The gaps of the `steps` are measured as they are once `moved`.

    A loop may creep only if its own seam is among them. `first` is the unit that plays first.
    """
    loops = {here.source.unit: here.is_broken for here in steps if here.within_unit}
    suspects = [
        Suspect(unit, ramp)
        for unit in units
        for ramp in _RAMPS
        if not (ramp and unit.loops and unit not in loops)
    ]
    if not suspects:
        return {}

    def gap(here: StepContext) -> Gap:
        """A loop that does not close cannot show what should have come next."""
        is_open = loops.get(here.source.unit) or loops.get(here.target.unit)
        return measure(here, [] if is_open else here.twins(2))

    changes = [
        Change(each.ends, np.array([each.effect(here.seam) for here in steps]), _cost(each, steps, first))
        for each in suspects
    ]
    numbers, noise = np.array(list(map(gap, moved))).swapaxes(0, 1)
    stakes = np.array([_BROKEN if here.is_broken else 1.0 for here in steps])
    return {suspects[at]: amount for at, amount in fewest(changes, numbers, noise, stakes).items()}


def _cost(suspect: Suspect, steps: Sequence[StepContext], first: Unit) -> float:
    unit, ramp = suspect

    def chance(here: StepContext) -> float:
        side = "after" if here.target.unit is unit else "before"
        return float(here.window.scores.creeps[here.step, CREEPS.index(side if ramp else "neither")])

    shown = (here for here in steps if suspect.effect(here.seam) and here.is_broken and not here.within_unit)
    doubt = -math.log(max(map(chance, shown), default=0.5) + 0.02)
    of_a_loop = (_OF_A_LOOP + _AS_IT_CAME * (ramp == "start")) * unit.loops
    return _ANY + _RAMPS[ramp] + of_a_loop + _OF_THE_FIRST * (unit is first) + _HEEDED * doubt
