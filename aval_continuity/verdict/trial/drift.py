"""Clips that drift in colour, size or place. At a join between two such, neither can be mended alone."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import partial
from itertools import starmap
from typing import NamedTuple

from aval_continuity import remedies
from aval_continuity.features.images import Values
from aval_continuity.project import Seam, Unit
from aval_continuity.remedies import Remedy
from aval_continuity.results import Finding
from aval_continuity.verdict.cause import Cause, Hypothesis
from aval_continuity.verdict.causes import colour, mismatch
from aval_continuity.verdict.causes.estimates.extents import Extent
from aval_continuity.verdict.causes.estimates.gaps import Gap, Reference, move_gap, tone_gap
from aval_continuity.verdict.causes.estimates.movement import exact_movement
from aval_continuity.verdict.steps.context import Pair, StepContext
from aval_continuity.verdict.trial.diagnosis import (
    RETOUCHES,
    breaks,
    may_be_retouched,
    mends,
    nearest,
    needs,
    undoing,
)
from aval_continuity.verdict.trial.ledger import KEPT, Ledger, at_both_ends
from aval_continuity.verdict.trial.suspects import Suspect, culprits

ByLoop = Mapping[Seam, Sequence[Finding]]


def match_drifts(
    ledger: Ledger, loops: ByLoop, first: Unit, objects: Callable[[Remedy], bool]
) -> tuple[Ledger, ByLoop]:
    """Adopt retouches for all units together, if they leave none of their seams broken.

    A loop alone cannot tell at which end it creeps, so what was found at the seams of the `loops` is weighed
    again. Returns the new ledger, and the findings of the loops that now have others. `first` plays first.
    """
    broken = [here for here in map(ledger.now, ledger.broken()) if not here.within_unit]
    # The scorer takes a clip that is off along its own motion for one that lacks frames, at both its ends.
    if not ((is_likely := any(map(may_be_retouched, broken))) or at_both_ends(ledger.broken())):
        return ledger, {}
    units = {unit for here in broken for unit in here.seam.units}
    creeps = {
        seam: found
        for seam, found in loops.items()
        if seam.entry.unit in units
        and all(is_a_creep(f, seam.entry.unit) or f.code == mismatch.CAUSE.code for f in found)
    }
    afresh = ledger.without([finding for found in creeps.values() for finding in found])
    joins = (s for s in (*afresh.sound, *afresh.open[::-1]) if s.units & units and not s.is_within_unit)
    seams = [*{_way(seam): seam for seam in joins}.values(), *creeps]
    if len(seams) > KEPT:
        return ledger, {}
    if not (findings := _Matching(afresh, seams, units, first, objects).findings(grading=is_likely)):
        return ledger, {}
    own = {seam: [f for f in findings if is_a_creep(f, seam.entry.unit)] for seam in creeps}
    afresh.adopt([*(finding for seam in creeps if not own[seam] for finding in creeps[seam]), *findings])
    return afresh, {seam: found for seam, found in own.items() if found}


def _way(seam: Seam) -> Hashable:
    """The same for seams that say the same of drift: from any portal, and between two loops either way."""
    return seam.units if all(unit.loops for unit in seam.units) else (seam.origin.unit, seam.entry)


def is_a_creep(finding: Finding, unit: Unit) -> bool:
    """Whether it changes all of this unit by degrees."""
    remedy = finding.remedy
    return (
        isinstance(remedy, RETOUCHES)
        and (remedy.unit, remedy.range) == (unit.id, (0, unit.length))
        and bool(remedy.ramp)
    )


class _Retouch(NamedTuple):
    cause: Cause
    offer: Hypothesis


class _Matching:
    """Of `units`, by all their `seams`. Moves come first, since they can be measured in any light."""

    def __init__(
        self,
        ledger: Ledger,
        seams: Sequence[Seam],
        units: Collection[Unit],
        first: Unit,
        objects: Callable[[Remedy], bool],
    ) -> None:
        self._ledger, self._units, self._first, self._objects = ledger, units, first, objects
        self._before = {seam: here for seam in seams if (here := ledger.now(seam)).is_whole}
        self._retouches: list[_Retouch] = []

    def findings(self, *, grading: bool) -> list[Finding]:
        self._move()
        if grading:
            self._grade()
        while idle := [r for r in self._retouches if not self._is_needed(r)] or [
            r for r in self._retouches if not self._is_enough(r)
        ]:
            self._retouches = [each for each in self._retouches if each not in idle]
        return [cause.named(offer) for cause, offer in self._retouches]

    def _now(self, seam: Seam, without: _Retouch | None = None) -> StepContext:
        return self._ledger.now(seam, *(each.offer.remedy for each in self._retouches if each is not without))

    def _culprits(
        self, measure: Callable[[StepContext, Sequence[Pair]], Gap], *kinds: type[remedies.Retouch]
    ) -> dict[Suspect, Values]:
        done = {remedy.unit for remedy in self._ledger.applied if isinstance(remedy, kinds)}
        units = sorted((unit for unit in self._units if unit.id not in done), key=lambda u: u.declared_at)
        moved = list(map(self._now, self._before))
        return culprits(units, list(self._before.values()), moved, measure, self._first)

    def _showing(self, suspect: Suspect) -> list[Seam]:
        """The seams that have all of its fault, the most broken first. A loop's creep shows at its own."""
        seams = [seam for seam, here in self._before.items() if abs(suspect.effect(here.seam)) == 1]
        own = [seam for seam in seams if seam.is_within_unit]
        return own or sorted(seams, key=lambda seam: -self._before[seam].strength)

    def _move(self) -> None:
        reference = Reference.of(next(iter(self._before.values())).grid)
        found = self._culprits(partial(move_gap, reference=reference), remedies.Shift, remedies.Scale)
        for suspect, numbers in found.items():
            for here in (self._before[seam] for seam in self._showing(suspect)[:1]):
                movement = reference.movement(suspect.effect(here.seam) * numbers, here.grid)
                is_alone = not any(other.effect(here.seam) for other in found if other != suspect)
                if is_alone and (exact := exact_movement(here)) and exact.stretch:
                    movement = exact  # motion hides a stretch at the other seams, and would average it away
                offers = undoing(here, movement, Extent.all_of(*suspect, here))
                self._retouches += starmap(_Retouch, offers)

    def _grade(self) -> None:
        """Grades do not add up, so each is measured at a seam whose other side is right by then."""
        left = list(self._culprits(tone_gap, remedies.Grade))
        while ready := [
            (seam, suspect)
            for suspect in left
            for seam in self._showing(suspect)
            if not any(other.effect(seam) for other in left if other != suspect)
        ]:
            here, suspect = self._now(ready[0][0]), ready[0][1]
            left.remove(suspect)
            offers = nearest(here, colour.offers(here, [Extent.all_of(*suspect, here)])).values()
            self._retouches += [_Retouch(colour.CAUSE, offer) for offer in offers]

    def _changed_by(self, retouch: _Retouch) -> list[Seam]:
        return [seam for seam in self._before if not self._now(seam).shows_as(self._now(seam, retouch))]

    def _is_needed(self, retouch: _Retouch) -> bool:
        """At a seam that was broken, and that the others would not mend alone."""
        return any(
            self._before[seam].is_broken and needs(self._now(seam, retouch), self._now(seam), retouch.cause)
            for seam in self._changed_by(retouch)
        )

    def _is_enough(self, retouch: _Retouch) -> bool:
        """With the others, it leaves sound every seam that it changes."""
        trials = ((self._before[seam], self._now(seam)) for seam in self._changed_by(retouch))
        return not self._objects(retouch.offer.remedy) and all(
            mends(before, after) if before.is_broken else not breaks(before.strength, after.strength)
            for before, after in trials
        )
