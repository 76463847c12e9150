"""Settle blame over some steps: the fewest changes to units that mend the broken ones, and break no other."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from aval_continuity import remedies
from aval_continuity.project import Point, Seam
from aval_continuity.remedies import Remedy
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes import pop
from aval_continuity.verdict.codecs.pulses import MISTAKEN_FOR_NOISE
from aval_continuity.verdict.trial.diagnosis import NEARER, RETOUCHES, Diagnosis, Trials, mends, only_hurries
from aval_continuity.verdict.trial.ledger import Ledger, at_both_ends, effect, is_faulty, touches

_BETTER = Threshold(2.5, "strength by which a remedy must beat one that is likelier")
_AS_PLAIN = Threshold(0.7, "of a spot's change at one join, for another to show it too", "geometry")
_FAR_NEARER = Threshold(0.4, "of a break's difference, for a join that lacks its fault", "geometry")
_SAMPLED = 2  # seams between the same two units, that stand for all of them

_Explain = Callable[[Trials], Iterable[Diagnosis]]


@dataclass(frozen=True)
class Blame:
    """`objects` may refuse a remedy, for what it would do elsewhere.

    Where a step `is_noise`, no time is spent on remedies that would all be withdrawn.
    """

    ledger: Ledger
    is_noise: Callable[[Seam], bool]
    objects: Callable[[Remedy], bool] = lambda _: False

    def settle_plainly(self) -> None:
        """Name what needs no weighing of one unit against another, for as long as the worst step has such."""
        while broken := self.ledger.broken():
            best = self._best(broken[0], partial(Trials.clean, suits=partial(_may_settle, broken)))
            if not best or not all(self._settles(remedy, broken) for remedy in best.remedies):
                return
            self.ledger.adopt(best.findings, broken[0])

    def _settles(self, remedy: Remedy, broken: Sequence[Seam]) -> bool:
        """One that speaks for itself must mend those of these steps that it changes, and any other all."""
        trials = ((self.ledger.now(seam), self.ledger.now(seam, remedy)) for seam in _sample(broken))
        return all(
            _speaks_for_itself(remedy, broken[0]) if after.shows_as(before) else mends(before, after)
            for before, after in trials
        )

    def settle(self) -> None:
        """Name a cause wherever a remedy works, the worst step first."""
        ledger, tried = self.ledger, set[tuple[_Explain, Seam, tuple[Remedy, ...]]]()
        has_joins = any(not seam.is_within_unit for seam in ledger.open)
        while True:
            # Two faults that meet at one seam may each show alone at another.
            turns: list[tuple[_Explain, Seam]] = [(Trials.clean, seam) for seam in ledger.open if has_joins]
            for explain, seam in (*turns, *((Trials.every, seam) for seam in _sample(ledger.open))):
                turn = explain, seam, ledger.applied_at(seam) if seam.kind != "inside" else ()
                if turn not in tried and ledger.state(seam).is_worth_a_try:
                    tried.add(turn)
                    if best := self._best(seam, explain):
                        ledger.adopt(best.findings, seam)
                        break
            else:
                return

    def _best(self, seam: Seam, explain: _Explain) -> Diagnosis | None:
        """The one that does most for the other steps. Of equals, the first that leaves no break here."""
        ledger, trials, best, gained = self.ledger, self.ledger.trials_at(seam), None, 0.0
        if self.is_noise(seam) and not trials.offer_any_but(MISTAKEN_FOR_NOISE):
            return None
        opened, sound = (
            _sample(other for other in seams if other != seam and other.units & seam.units)
            for seams in (ledger.open, ledger.sound)
        )
        broken = [other for other in opened if ledger.state(other).is_broken]
        # A portal changes only its own exits. But it cannot mend a clip that two units enter badly.
        is_shared = any(other.entry == seam.entry and other.way != seam.way for other in broken)
        for option in explain(trials):
            ours = option.remedies
            if any(map(self._repeats, ours)) or any(map(self.objects, ours)):
                continue
            touched = [other for other in opened + sound if any(touches(remedy, other) for remedy in ours)]
            if isinstance(ours[0], remedies.MovePortal):
                exits = (other for other in touched if other not in broken)
                if any(effect(ledger.now(other), ledger.now(other, *ours)) < 0 for other in exits):
                    continue
                if best is None and not is_shared:
                    return option
            if any(self._refutes(other, ours[0]) for other in broken if touches(ours[0], other)):
                continue
            if any(self._vouches(other, seam, ours[0]) for other in touched if other not in broken):
                continue
            # Gains come in halves. One that leaves far less of the break need only equal the best.
            least = (
                self._least_gain(seam, ours)
                if best is None
                else gained - 0.5 * (option.left + _BETTER < best.left)
            )
            alibis = sum(self._alibi(other, seam, ours[0]) for other in touched if other not in broken)
            if (gain := self._gain(touched, ours, least + alibis) - alibis) > least:
                best, gained = option, gain
            if best and gained >= len(broken) and best.left < 0 and not isinstance(ours[0], remedies.Repaint):
                break
        return best

    def _least_gain(self, seam: Seam, applied: Sequence[Remedy]) -> float:
        """A retouch may part other joins, which are then mended in turn; but only if it closes its own."""
        if not isinstance(applied[0], RETOUCHES):
            return -math.inf
        before, after = self.ledger.now(seam), self.ledger.now(seam, *applied)
        return -math.inf if after.difference < NEARER * before.difference else -0.5

    def _gain(self, seams: Sequence[Seam], applied: Sequence[Remedy], least: float) -> float:
        """The sum of the effects at these seams. The trials stop once that cannot be more than `least`."""
        now = self.ledger.now
        hopes = {seam: is_faulty(now(seam)) for seam in seams if not now(seam, *applied).shows_as(now(seam))}
        gain = float(sum(hopes.values()))
        for seam in hopes:
            if gain <= least:
                break
            gain += effect(now(seam), now(seam, *applied)) - hopes[seam]
        return gain

    def _alibi(self, sound: Seam, broken: Seam, remedy: Remedy) -> int:
        """No trial can repaint a frame. But the spot is on the unit whose other joins show it too: -1 there.

        And it is 1 where that very frame meets another unit without it.
        """
        if not isinstance(remedy, remedies.Repaint) or sound.is_within_unit:
            return 0
        there, here = (pop.change_in(self.ledger.now(seam), remedy.region) for seam in (sound, broken))
        if there > _AS_PLAIN * here:
            return -1
        shared = {sound.origin, sound.entry} & {broken.origin, broken.entry}
        return any(point.unit.id == remedy.unit for point in shared)

    def _vouches(self, sound: Seam, broken: Seam, remedy: Remedy) -> bool:
        """A trial leaves a gap for frames that are yet to be made, which hides what they would part.

        If an end of a clip lacked frames, or had bad ones, its other joins would be about as far apart.
        """
        ends = [(p, p is sound.entry) for p in (sound.origin, sound.entry) if not p.unit.loops]
        if sound.is_within_unit or not any(_is_remade(remedy, *end) for end in ends):
            return False
        return self.ledger.now(sound).difference < _FAR_NEARER * self.ledger.now(broken).difference

    def _refutes(self, broken: Seam, remedy: Remedy) -> bool:
        """A wrong clip, reversed, may meet one of its neighbours; and so may a short one, graded."""
        before, after = self.ledger.now(broken), self.ledger.now(broken, remedy)
        if isinstance(remedy, remedies.ReverseFrames):
            return not broken.is_within_unit and effect(before, after) <= 0
        return only_hurries(before, after)

    def _repeats(self, remedy: Remedy) -> bool:
        """A frame gets one retouch of each kind; and where a take's cut has moved, nothing is trimmed."""
        if isinstance(remedy, remedies.Trim):
            moved = (trim for r in self.ledger.applied if isinstance(r, remedies.Recut) for trim in r.trims)
            return any(
                t.unit == remedy.unit and (t.start * remedy.start or t.end * remedy.end) for t in moved
            )
        if not isinstance(remedy, RETOUCHES):
            return False
        alike = (r for r in self.ledger.applied if isinstance(r, type(remedy)) and r.unit == remedy.unit)
        return any(other.range[0] < remedy.range[1] and remedy.range[0] < other.range[1] for other in alike)


def _is_remade(remedy: Remedy, end: Point, is_entry: bool) -> bool:
    """Whether another picture would be shown there, which is not known yet."""
    match remedy:
        case remedies.AddFrames(unit=end.unit.id, before=before):
            return before == end.index + (is_entry != (end.direction == "forward"))
        case remedies.ReplaceFrames(unit=end.unit.id, first=first, frames=frames):
            return first <= end.index < first + frames
    return False


def _may_settle(broken: Sequence[Seam], remedy: Remedy) -> bool:
    """Frames that are yet to be made close any gap. So a unit that is off as a whole is looked for first."""
    if isinstance(remedy, remedies.AddFrames) and not remedy.exact and broken[0].units & at_both_ends(broken):
        return False
    return _speaks_for_itself(remedy, broken[0]) or all(touches(remedy, seam) for seam in broken)


def _speaks_for_itself(remedy: Remedy, seam: Seam) -> bool:
    """A retouch might as well go to the other side, unless its run-up has been seen frame by frame."""
    return not isinstance(remedy, RETOUCHES) or any(
        unit.id == remedy.unit and remedy.is_a_run_up(unit.length) for unit in seam.units
    )


def _sample(seams: Iterable[Seam]) -> list[Seam]:
    """A loop may have a portal on every frame."""
    ways: dict[object, list[Seam]] = {}
    for seam in seams:
        ways.setdefault(seam if seam.kind == "inside" else (seam.way, seam.kind), []).append(seam)
    return [seam for way in ways.values() for seam in way[:_SAMPLED]]
