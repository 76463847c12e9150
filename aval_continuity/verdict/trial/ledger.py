"""The remedies that have been adopted, the steps that they have mended, and what each step is like now."""

import math
from collections.abc import Callable, Collection, Container, Mapping, Sequence
from typing import NamedTuple, TypeVar

from aval_continuity import remedies
from aval_continuity.project import Seam, Unit
from aval_continuity.remedies import Remedy
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.finding_log import Found
from aval_continuity.verdict.steps.context import StepContext, moves
from aval_continuity.verdict.trial.diagnosis import NEARER, RETOUCHES, Trials, breaks, mends

_SECOND = Threshold(1.5, "strength, for a step inside a unit that has had a remedy already")
KEPT = 24  # steps, with their frames

K = TypeVar("K")
T = TypeVar("T")


class _State(NamedTuple):
    is_broken: bool
    is_worth_a_try: bool


class Ledger:
    """`suspects` has the strength of each step that may be broken, and `sound` the other seams.

    `context_of` gives any of them as it is. Those that are not mended yet are `open`, the worst first.
    """

    def __init__(
        self, suspects: Mapping[Seam, float], sound: Sequence[Seam], context_of: Callable[[Seam], StepContext]
    ) -> None:
        self.found: list[Found] = []
        self.applied: list[Remedy] = []
        self.open, self.sound = sorted(suspects, key=lambda seam: -suspects[seam]), list(sound)
        self._given, self._context_of = (suspects, sound), context_of
        self._adopted: list[tuple[Sequence[Finding], Seam | None]] = []
        self._contexts: dict[tuple[Seam, tuple[Remedy, ...]], StepContext] = {}
        self._trials: dict[tuple[Seam, tuple[Remedy, ...]], Trials] = {}
        self._states: dict[tuple[Seam, tuple[Remedy, ...]], _State] = {}

    def applied_at(self, seam: Seam, *more: Remedy) -> tuple[Remedy, ...]:
        return tuple(remedy for remedy in (*self.applied, *more) if touches(remedy, seam))

    def now(self, seam: Seam, *more: Remedy) -> StepContext:
        return self._after(seam, self.applied_at(seam, *more))

    def _after(self, seam: Seam, applied: tuple[Remedy, ...]) -> StepContext:
        def made() -> StepContext:
            return self._after(seam, applied[:-1]).after(applied[-1]) if applied else self._context_of(seam)

        return _kept(self._contexts, (seam, applied), made)

    def trials_at(self, seam: Seam) -> Trials:
        return _kept(self._trials, (seam, self.applied_at(seam)), lambda: Trials(self.now(seam)))

    def state(self, seam: Seam) -> _State:
        """It outlasts the step's frames, since there may be more steps than have those kept."""
        if (key := (seam, self.applied_at(seam))) not in self._states:
            here = self.now(seam)
            is_second = here.source.applied and not here.at_seam
            is_worth_a_try = here.is_whole and (here.strength >= _SECOND if is_second else here.is_suspect)
            self._states[key] = _State(here.is_broken, is_worth_a_try)
        return self._states[key]

    def broken(self) -> list[Seam]:
        """The steps that are broken still, the worst first."""
        return [seam for seam in self.open if all(self.state(seam))]

    def adopt(self, findings: Sequence[Finding], at: Seam | None = None) -> None:
        """Apply their remedies together. Each is given to the open steps that it changes, if those gain.

        They were found `at` one.
        """
        ours = {finding: finding.remedy for finding in findings if finding.remedy}
        for seam in [seam for seam in self.open if any(touches(remedy, seam) for remedy in ours.values())]:
            before, after = self.now(seam), self.now(seam, *ours.values())
            if seam == at or effect(before, after) > 0:
                shown = (f for f in ours if seam == at or not self.now(seam, ours[f]).shows_as(before))
                self.found += [(seam, finding) for finding in shown]
                if seam == at or mends(before, after):
                    self.open.remove(seam)
                    self.sound.append(seam)
        self.applied += ours.values()
        self._adopted.append((findings, at))

    def without(self, findings: Container[Finding]) -> "Ledger":
        """As it would be, had these not been adopted."""
        other = Ledger(*self._given, self._context_of)
        other._contexts, other._trials, other._states = self._contexts, self._trials, self._states
        for adopted, at in self._adopted:
            other.adopt([finding for finding in adopted if finding not in findings], at)
        return other


def _kept(kept: dict[K, T], key: K, make: Callable[[], T]) -> T:
    """Not `lru_cache`, which would refer to its owner, and so keep the frames until a full collection."""
    kept[key] = value = kept.pop(key) if key in kept else make()
    if len(kept) > KEPT:
        del kept[next(iter(kept))]
    return value


def touches(remedy: Remedy, seam: Seam) -> bool:
    if isinstance(remedy, remedies.Recut):
        return any(touches(trim, seam) for trim in remedy.trims)
    if isinstance(remedy, remedies.MovePortal):
        return moves(remedy, seam)
    if isinstance(remedy, RETOUCHES) and seam.kind == "loop":
        # One that is the same all through can neither close the loop nor open it.
        return remedy.unit == seam.entry.unit.id and not remedy.is_even_over(seam.entry.unit.length)
    return not isinstance(remedy, remedies.Reorder) and seam.touches(remedy.unit)


def at_both_ends(seams: Collection[Seam]) -> set[Unit]:
    """The units that some of these joins enter, and others leave."""
    joins = [seam for seam in seams if not seam.is_within_unit]
    return {seam.origin.unit for seam in joins} & {seam.entry.unit for seam in joins}


def is_faulty(here: StepContext) -> bool:
    return here.is_broken or here.troubles_aval


def effect(before: StepContext, after: StepContext) -> float:
    """1 if a broken step is mended, and a half if its sides come nearer, or minus that if they part.

    Nothing makes up for breaking a sound one.
    """
    if after.shows_as(before):
        return 0
    if breaks(before.strength, after.strength):
        return -math.inf
    if is_faulty(before) and mends(before, after):
        return 1
    return 0.5 * (
        is_faulty(before) * (after.difference < NEARER * before.difference)
        - (before.difference < NEARER * after.difference)
    )
