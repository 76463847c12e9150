"""How broken each join is, and each step inside a unit that plays once. A ring's cuts are no joins."""

import math
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import lru_cache, partial

from aval_continuity.features.lazy import lazy
from aval_continuity.project import Seam, Unit
from aval_continuity.verdict.causes.estimates.headway import arrives, sets_out
from aval_continuity.verdict.finding_log import Found
from aval_continuity.verdict.footage import Footage, Task
from aval_continuity.verdict.judge_units import inner_breaks
from aval_continuity.verdict.misnumbered import sorted_as_text
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.context import StepContext, prior_of

Scores = Mapping[Seam, float | None]  # strengths, or None for a seam that is beyond suspicion

_SETS_OUT = -math.inf  # the strength of a step that is proved to be the first of an ease-out
_GRIDS = 6  # that are kept, each for one unit or two


class JoinSteps:
    def __init__(self, footage: Footage, seams: Sequence[Seam]) -> None:
        self.footage, self.seams = footage, seams
        self.clips = lru_cache(_GRIDS)(partial(_on_one_grid, footage))
        self._suspects: dict[Seam, StepContext] = {}  # the first few, so that they need not be scored again

    @lazy
    def orderings(self) -> list[Task[list[Found]]]:
        """Of each unit that plays once. They share its first window with its scoring, so they come first."""
        clips = (unit for unit in self.footage.project.units.values() if not unit.loops)
        return [self.footage.task("order", [unit], partial(self._misnumbered, unit)) for unit in clips]

    @lazy
    def scorings(self) -> list[Task[Scores]]:
        """Of the steps inside each unit that plays once, and of the seams between each two units."""
        footage, between = self.footage, defaultdict(list)
        for seam in self.seams:
            between[seam.units].append(seam)
        clips = (unit for unit in footage.project.units.values() if not unit.loops)
        return [
            *(footage.task("inside", [unit], partial(self._inner_breaks, unit)) for unit in clips),
            *(Task(units, partial(self._suspicions, seams)) for units, seams in between.items()),
        ]

    @lazy
    def scored(self) -> Scores:
        """A clip that sets out quickly from a loop does so too from a clip that meets its own loop."""
        scored = {seam: strength for task in self.scorings for seam, strength in task.work().items()}
        quick = {seam.entry for seam, n in scored.items() if n == _SETS_OUT}
        met = {s.origin for s, n in scored.items() if s.entry.unit.loops and (n is None or n < 0)}
        alike = {s for s in scored if s.entry in quick and s.origin in met and not s.origin.unit.loops}
        return {seam: None if n == _SETS_OUT or seam in alike else n for seam, n in scored.items()}

    def fade_into(self, unit: Unit, blank: Container[Unit]) -> bool:
        """Whether a blank unit is meant: all that it is joined to shows something, and meets it."""
        seams = [seam for seam in self.seams if unit in seam.units]
        others = (other for seam in seams for other in seam.units - {unit})
        is_met = all((self.scored[seam] or -1) < 0 for seam in seams)
        return bool(seams) and is_met and not any(other in blank for other in others)

    def any_context(self, seam: Seam) -> StepContext:
        """It may be one that the project does not have, for which AVAL has no figures."""
        clips = self.clips(seam.units)
        return StepContext(seam, clips[seam.origin.unit], clips[seam.entry.unit], prior=prior_of(seam))

    def _misnumbered(self, unit: Unit) -> list[Found]:
        return [found] if (found := sorted_as_text(self.clips(frozenset([unit]))[unit])) else []

    def _inner_breaks(self, unit: Unit) -> Scores:
        return inner_breaks(self.clips(frozenset([unit]))[unit])

    def _suspicions(self, seams: Sequence[Seam]) -> Scores:
        once = self.footage.once
        return {s: once((s.origin, s.entry), s.way, partial(self._suspicion, s)) for s in seams}

    def _suspicion(self, seam: Seam) -> float | None:
        if not (here := self.context(seam)).is_suspect or arrives(here):
            return None
        if sets_out(here):
            return _SETS_OUT
        if len(self._suspects) < _GRIDS:
            self._suspects[seam] = here
        return here.strength

    def context(self, seam: Seam) -> StepContext:
        if seam in self._suspects:
            return self._suspects[seam]
        clips = self.clips(seam.units)
        return self.footage.context(seam, clips[seam.origin.unit], clips[seam.entry.unit])


def _on_one_grid(footage: Footage, units: frozenset[Unit]) -> dict[Unit, ReducedClip]:
    ordered = sorted(units, key=lambda unit: unit.id)
    clips = footage.clips(ordered) if len(ordered) > 1 else map(footage.clip, ordered)
    return dict(zip(ordered, clips, strict=True))
