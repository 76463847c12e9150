"""A clip that slides, zooms or brightens where it meets a loop: is the gap between them only more of that?

The loop shows what the subject does by itself, so the clip's own change is what sets their twins apart.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from aval_continuity.features import tone
from aval_continuity.features.images import Values
from aval_continuity.features.steps.distances import MEASURES
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes.estimates.movement import light_once_moved, movement_between
from aval_continuity.verdict.causes.estimates.sides import EXACT, colours_of, keeps_backdrop
from aval_continuity.verdict.steps.context import DOUBT, StepContext
from aval_continuity.verdict.steps.proofs import EASES_IN, STILL

_FRAMES = 3
_UNDER_WAY = Threshold(0.2, "of a gap, that a clip must cover in each frame to be no drift", "geometry")
_PARTING = Threshold(1.1, "times the nearest twins' difference, for those two frames further off", "geometry")
_SAME_LIGHT = Threshold(0.03, "of a channel, by which a move may seem to change it", "visible")
_SKIPS = Threshold(0.5, "chance of a skip, for a step's size to be all that the scorer objects to")
_TWO_STEPS = Threshold(
    1.3, "times one step's difference, that two make if it has not levelled off", "geometry"
)
_AS_FORESEEN = Threshold(
    1.25, "times the step that a clip would take next, for the one out of it", "geometry"
)
_STOPS = Threshold(3, "times the step after a join, for the one before it to end a motion", "geometry")
_EASES = 2.5  # times the next, that a step may be taken to be


class Headway(NamedTuple):
    """How many of the clip's steps the gap is worth, in each way in which the clip heads across it."""

    move: float | None = None
    light: float | None = None

    @property
    def steps(self) -> int | None:
        steps = self.move or self.light
        return None if steps is None else round(steps)


@lru_cache(2)  # each retouch that is tried asks
def headway(here: StepContext) -> Headway:
    twins = here.twins(_FRAMES)
    if len(twins) < _FRAMES or here.source.unit.loops == here.target.unit.loops:
        return Headway()
    if twins[-1][0].apart_from(twins[-1][1]) <= _PARTING * twins[0][0].apart_from(twins[0][1]):
        return Headway()
    moves = [movement_between(here, *pair, zoom=True)[:3] for pair in twins]
    lights = [tone.usual_change(*colours_of(*pair, keeps_backdrop(here))) for pair in twins]
    return Headway(_steps(np.multiply(moves, (1, 1, here.grid.height / 2))), _steps(np.array(lights)))


def _steps(gaps: Values) -> float | None:
    near, far = (np.diff(gaps, axis=0) @ gaps[0] / (gaps[0] @ gaps[0] + 1e-9)).tolist()
    if (near + far) / 2 < _UNDER_WAY or min(near, far) < _UNDER_WAY / 2:
        return None
    return float(1 / (near * np.clip(near / far, 1, _EASES)))


def sets_out(here: StepContext) -> bool:
    """Whether the step into a clip is only the first, and the longest, of a change that eases out."""
    if not here.source.unit.loops or headway(here).steps not in (0, 1):
        return False
    return _goes_on(here) or _is_moved_and_lit(here)


def arrives(here: StepContext) -> bool:
    """Whether the step out of a clip is only the last, and the longest, of a motion that gathers pace."""
    window, step = here.window, here.step
    if here.source.unit.loops or not window.has(step - 3, step + 1):
        return False
    if here.chance("skip") < _SKIPS or here.strength >= DOUBT:  # quick limbs hide a leap from sizes alone
        return False
    tables = window.tables[[MEASURES.index(name) for name in ("fine", "coarse")]]
    first, _, last, across, after = np.diagonal(tables, 1, 1, 2)[:, step - 3 : step + 2].T
    # Once a step leaves nothing in common, two are no larger, and a gap cannot be told.
    tells = tables[1, step - 2, step] > _TWO_STEPS * last[1]
    foreseen = last * np.clip(np.sqrt(last / (first + STILL)), 1, EASES_IN)
    is_next = (across < _AS_FORESEEN * foreseen).all() and across[0] > last[0] / _AS_FORESEEN
    stops = first[1] < last[1] > _STOPS * after[1]
    return bool(tells and is_next and stops and tables[1, step - 1, step + 1] > across[1])


def _goes_on(here: StepContext) -> bool:
    """Whether each cell changes across the seam as it does in the next step, whatever the change."""
    first, second = ((b.softened - a.softened).ravel() for a, b in here.twins(2))
    onward = second - first
    times = np.clip(first @ onward / (onward @ onward + 1e-9), 0, _EASES)
    return bool(np.linalg.norm(first - times * onward) < EXACT / 2 * np.linalg.norm(first))


def _is_moved_and_lit(here: StepContext) -> bool:
    """Whether a move and a light make the twins alike, and the light goes on changing as it has."""
    first, second = (light_once_moved(here, *pair) for pair in here.twins(2))
    if first is None or second is None:
        return False
    onward = np.maximum((second - first) * np.sign(first - 1), 0)
    return bool((np.abs(first - 1) < _SAME_LIGHT + _EASES * onward).all())
