"""Settle blame over some steps: the fewest changes to units that mend the broken ones, and break no other."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

from aval_continuity import remedies
from aval_continuity.project import Seam
from aval_continuity.remedies import Remedy
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.codecs.pulses import MISTAKEN_FOR_NOISE
from aval_continuity.verdict.finding_log import Found
from aval_continuity.verdict.steps.context import StepContext, moves
from aval_continuity.verdict.trial.diagnosis import RETOUCHES, Diagnosis, Trials, breaks, mends

_BETTER = Threshold(2.5, "strength by which a remedy must beat one that is likelier")
_SECOND = Threshold(1.5, "strength, for a step inside a unit that has had a remedy already")
_NEARER = Threshold(0.85, "of the difference across a step, for a remedy to have helped there", "geometry")
_SAMPLED = 2  # seams between the same two units, that stand for all of them
_KEPT = 24  # steps, with their frames


class Blame:
    """`suspects` has the strength of each step that may be broken, and `sound` the other seams.

    `context_of` gives any of them as it is. `objects` may refuse a remedy, for what it would do elsewhere.
    Where a step `is_noise`, no time is spent on remedies that would all be withdrawn.
    """

    def __init__(
        self,
        suspects: Mapping[Seam, float],
        sound: Sequence[Seam],
        context_of: Callable[[Seam], StepContext],
        is_noise: Callable[[Seam], bool],
        objects: Callable[[Remedy], bool] = lambda _: False,
    ) -> None:
        self.found: list[Found] = []
        self.applied: list[Remedy] = []
        self._open = sorted(suspects, key=lambda seam: -suspects[seam])
        self._sound, self._is_noise, self._objects = list(sound), is_noise, objects
        self._context_of = context_of
        self._kept: dict[tuple[Seam, tuple[Remedy, ...]], StepContext] = {}

    def now(self, seam: Seam, *more: Remedy) -> StepContext:
        return self._after(seam, self._applied_at(seam, *more))

    def _applied_at(self, seam: Seam, *more: Remedy) -> tuple[Remedy, ...]:
        return tuple(remedy for remedy in (*self.applied, *more) if _touches(remedy, seam))

    def _after(self, seam: Seam, applied: tuple[Remedy, ...]) -> StepContext:
        """Not by `lru_cache`, which would refer to itself, and keep its frames until a full collection."""
        if (here := self._kept.pop((seam, applied), None)) is None:
            here = self._after(seam, applied[:-1]).after(applied[-1]) if applied else self._context_of(seam)
        self._kept[seam, applied] = here
        if len(self._kept) > _KEPT:
            del self._kept[next(iter(self._kept))]
        return here

    def adopt(self, findings: Sequence[Finding], at: Seam | None = None) -> None:
        """Apply their remedies, and give each to every open step that it helps. They were found `at` one."""
        for finding in findings:
            assert finding.remedy
            for seam in [seam for seam in self._open if _touches(finding.remedy, seam)]:
                before, after = self.now(seam), self.now(seam, finding.remedy)
                if seam == at or _effect(before, after) > 0:
                    self.found.append((seam, finding))
                    if seam != at and mends(before, after):
                        self._close(seam)
            self.applied.append(finding.remedy)
        if at:
            self._close(at)

    def settle(self) -> list[StepContext]:
        """Returns the steps that are broken still, the worst first."""
        tried = set[tuple[object, Seam, tuple[Remedy, ...]]]()
        has_joins = any(not seam.is_within_unit for seam in self._open)
        ways = [*[Trials.clean] * has_joins, Trials.single, Trials.compound]
        trials_at = lru_cache(_KEPT)(lambda seam, applied: Trials(self._after(seam, applied)))
        while True:
            # Two faults that meet at one seam may each show alone at another.
            turns = ((explain, seam) for explain in ways for seam in self._open)
            for explain, seam in turns:
                applied = self._applied_at(seam)
                turn = explain, seam, applied if seam.kind != "inside" else ()
                if turn not in tried and self._is_worth_a_try(self.now(seam)):
                    tried.add(turn)
                    trials = trials_at(seam, applied)
                    if self._is_noise(seam) and not trials.offer_any_but(MISTAKEN_FOR_NOISE):
                        continue
                    if best := self._best(seam, explain(trials)):
                        self.adopt(best.findings, seam)
                        break
            else:
                return [
                    here
                    for here in map(self.now, self._open)
                    if here.is_broken and self._is_worth_a_try(here)
                ]

    def _close(self, seam: Seam) -> None:
        self._open.remove(seam)
        self._sound.append(seam)

    def _is_worth_a_try(self, here: StepContext) -> bool:
        """Where frames are to be made already, how they will meet is unknown."""
        if not here.exists or here.window.spans[here.step] > 1:
            return False
        return here.strength >= _SECOND if here.source.applied and not here.at_seam else here.is_suspect

    def _best(self, seam: Seam, options: Iterable[Diagnosis]) -> Diagnosis | None:
        """The one that does most for the other steps. Of equals, the first that leaves no break here."""
        best, gained = None, 0.0
        ends = {seam.origin.unit, seam.entry.unit}
        opened, sound = (
            _sample(
                other for other in seams if other != seam and {other.origin.unit, other.entry.unit} & ends
            )
            for seams in (self._open, self._sound)
        )
        most = sum(self.now(other).is_broken for other in opened)
        for option in options:
            ours = [finding.remedy for finding in option.findings if finding.remedy]
            if best is None and isinstance(ours[0], remedies.MovePortal):
                return option  # it changes no art, and no other seam
            if any(map(self._repeats, ours)) or any(map(self._objects, ours)):
                continue
            touched = [other for other in opened + sound if any(_touches(remedy, other) for remedy in ours)]
            # Gains come in halves. One that leaves far less of the break need only equal the best.
            least = -math.inf if best is None else gained - 0.5 * (option.left + _BETTER < best.left)
            if (gain := self._gain(touched, ours, least)) > least:
                best, gained = option, gain
            if best and gained >= most and best.left < 0:
                break
        return best

    def _gain(self, seams: Sequence[Seam], applied: Sequence[Remedy], least: float) -> float:
        """The sum of the effects at these seams. The trials stop once that cannot be more than `least`."""
        changed = (seam for seam in seams if not self.now(seam, *applied).shows_as(self.now(seam)))
        hopes = {seam: _is_faulty(self.now(seam)) for seam in changed}
        gain = float(sum(hopes.values()))
        for seam in hopes:
            if gain <= least:
                break
            gain += _effect(self.now(seam), self.now(seam, *applied)) - hopes[seam]
        return gain

    def _repeats(self, remedy: Remedy) -> bool:
        """A frame gets one retouch of each kind."""
        if not isinstance(remedy, RETOUCHES):
            return False
        ranges = [
            other.range
            for other in self.applied
            if isinstance(other, type(remedy)) and other.unit == remedy.unit
        ]
        return any(first < remedy.range[1] and remedy.range[0] < end for first, end in ranges)


def _touches(remedy: Remedy, seam: Seam) -> bool:
    if isinstance(remedy, remedies.MovePortal):
        return moves(remedy, seam)
    return not isinstance(remedy, remedies.Reorder) and remedy.unit in (
        seam.origin.unit.id,
        seam.entry.unit.id,
    )


def _is_faulty(here: StepContext) -> bool:
    return here.is_broken or here.troubles_aval


def _effect(before: StepContext, after: StepContext) -> float:
    """1 if a broken step is mended, and a half if its sides come nearer, or minus that if they part.

    Nothing makes up for breaking a sound one.
    """
    if after.shows_as(before):
        return 0
    if breaks(before.strength, after.strength):
        return -math.inf
    is_faulty = _is_faulty(before)
    if is_faulty and mends(before, after):
        return 1
    return 0.5 * (
        is_faulty * (after.difference < _NEARER * before.difference)
        - (before.difference < _NEARER * after.difference)
    )


def _sample(seams: Iterable[Seam]) -> list[Seam]:
    """A loop may have a portal on every frame."""
    ways: dict[object, list[Seam]] = {}
    for seam in seams:
        ways.setdefault(
            seam if seam.kind == "inside" else (seam.origin.unit, seam.entry.unit, seam.kind), []
        ).append(seam)
    return [seam for way in ways.values() for seam in way[:_SAMPLED]]
