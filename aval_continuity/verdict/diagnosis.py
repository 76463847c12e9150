"""Why is it broken? A cause is named only if its remedy removes the break and makes no new one."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from aval_continuity import remedies
from aval_continuity.project import Point, Project, Seam
from aval_continuity.remedies.sentences import fix_for
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes import all_causes
from aval_continuity.verdict.detector import Detector
from aval_continuity.verdict.hypothesis import Cause, Hypothesis
from aval_continuity.verdict.rests import Rest
from aval_continuity.verdict.ring_detector import RingDetector
from aval_continuity.verdict.site import Site

_MENDED = Threshold(0.8, "strength that a remedy may leave")
_MOSTLY_MENDED = Threshold(0.3, "of the strength, that a remedy may leave of a large break")
_AT_LEAST = Threshold(0.6, "of the strength, that a remedy may leave of a slight break")
_LARGE = 10  # strength; beyond this a break is no plainer
_FAR_BETTER = Threshold(0.6, "strength by which a more complex cause must beat a simpler one")
_RIVAL = Threshold(0.55, "of the strength, that a retouch may leave and still count against a doubtful cause")
_SHUFFLED = Threshold(1.5, "strength of the case for another order")
_FLIPPED = Threshold(0.6, "strength of the case that a state is mirrored")
_HELPS = Threshold(0.75, "of the strength, that the first of two remedies may leave")


class Diagnosis(NamedTuple):
    """`left` is the strength of the break once the remedy is applied."""

    cause: Cause
    hypothesis: Hypothesis
    left: float

    def finding(self, project: Project) -> Finding:
        found, remedy = self.hypothesis, self.hypothesis.remedy
        unit = None if isinstance(remedy, remedies.Reorder) else remedy.unit
        return self.cause.finding(
            found.message, fix_for(remedy, project), unit, found.size, found.region, remedy
        )


def diagnose_step(site: Site) -> list[Diagnosis]:
    """One cause, or none; or two retouches where neither does alone, as for a creep of size and light."""
    tried = list(_tried(site)) if site.window.has(site.step) else []
    best = _simplest([d for d in tried if _mends(site, d, site.strength)])
    if best and not best.hypothesis.doubtful:
        return [best]
    partial = [d for d in tried if _is_retouch(d) and d.left < _HELPS * site.strength]
    if first := min(partial, key=lambda diagnosis: diagnosis.left, default=None):
        rest = site.after(first.hypothesis.remedy)
        seconds = [d for d in _tried(rest) if _is_retouch(d) and d.cause is not first.cause]
        if second := _simplest([d for d in seconds if _mends(rest, d, site.strength)]):
            return [first, second]
    # A doubtful cause explains nearly anything, so it must not have a rival that explains much.
    # One that explains it all, and is not the best, has been refuted at other seams.
    rivals = [d for d in partial if not (d.hypothesis.doubtful or _is_enough(d.left, site.strength))]
    return [best] if best and not any(d.left < _RIVAL * site.strength for d in rivals) else []


def _is_retouch(diagnosis: Diagnosis) -> bool:
    return isinstance(diagnosis.hypothesis.remedy, remedies.Shift | remedies.Scale | remedies.Grade)


def _tried(site: Site) -> Iterator[Diagnosis]:
    for cause in all_causes():
        for hypothesis in cause.at_step(site):
            trials = (site.after(remedy) for remedy in (hypothesis.remedy, hypothesis.converse) if remedy)
            if left := [trial.strength for trial in trials if _is_fair(site, trial, hypothesis)]:
                yield Diagnosis(cause, hypothesis, min(left))
                if not (min(left) or hypothesis.doubtful or isinstance(hypothesis.remedy, remedies.Retouch)):
                    return  # nothing more complex can do better


def _is_fair(site: Site, trial: Site, hypothesis: Hypothesis) -> bool:
    if not trial.window.has(trial.step) or _breaks_more(site, trial):
        return False
    return not (isinstance(hypothesis.remedy, remedies.Retouch) and _only_hides(site, trial))


def _only_hides(site: Site, trial: Site) -> bool:
    """A retouch is tried without the edges and colours that it loses, and may leave a mere flourish.

    Either can put a break out of sight, though the retouch has done nothing for it.
    """
    loss, control = trial.window.loss, site.detector
    if control.step_strengths[site.step] < 1 or trial.strength > _HELPS * site.strength:
        return False
    if loss and loss != site.window.loss:
        control = Detector(site.window.suffering(loss))
    return bool(trial.detector.step_strengths[trial.step] >= _HELPS * control.step_strengths[site.step])


def _breaks_more(site: Site, after: Site) -> bool:
    before = dict(site.other_steps())
    return any(strength >= 1 and before.get(step, 0) < _MENDED for step, strength in after.other_steps())


def _mends(site: Site, diagnosis: Diagnosis, strength: float) -> bool:
    remedy = diagnosis.hypothesis.remedy
    cuts = isinstance(remedy, remedies.Trim | remedies.DropFrames | remedies.MovePortal)
    if cuts and (stutter := site.detector.stutter(site.step, at_seam=site.at_seam)):
        # A rest is there or not; it has no size. A frozen frame is spare even if a slow step lies behind it.
        return diagnosis.left < 1 or (diagnosis.left == 1 and _is_only_slow(site.after(remedy), stutter[0]))
    if not _is_enough(diagnosis.left, strength):
        return False
    if isinstance(remedy, remedies.Retouch | remedies.ReverseFrames):
        unit = site.source.unit if remedy.unit == site.source.unit.id else site.target.unit
        return not any(_worsens(other, other.after(remedy)) for other in site.others(unit))
    return True


def _is_only_slow(after: Site, before: Rest) -> bool:
    left = after.detector.stutter(after.step, at_seam=after.at_seam)
    return left is not None and before.is_frozen and left[0].is_slow


def _worsens(before: Site, after: Site) -> bool:
    return after.is_broken and (not before.is_broken or after.strength > before.strength + _FAR_BETTER)


def _is_enough(left: float, strength: float) -> bool:
    if strength >= 1 and left > _AT_LEAST * strength:
        return False
    return left < max(_MENDED, _MOSTLY_MENDED * min(strength, _LARGE))


def _simplest(verified: list[Diagnosis]) -> Diagnosis | None:
    """`verified` comes simplest first."""
    verified = sorted(verified, key=lambda diagnosis: diagnosis.hypothesis.doubtful)
    least = min((diagnosis.left for diagnosis in verified), default=0)
    cause = next((d.cause for d in verified if d.left <= least + _FAR_BETTER), None)
    # A cause offers the likeliest unit first, and that another would do as well does not shift the blame.
    return next((diagnosis for diagnosis in verified if diagnosis.cause is cause), None)


def diagnose_cut(ring: RingDetector, seam: Seam) -> Diagnosis | None:
    for cause in all_causes():
        for hypothesis in cause.at_cut(ring, seam):
            remedy, moved = hypothesis.remedy, seam
            if isinstance(remedy, remedies.MovePortal):
                moved = replace(seam, origin=Point(seam.origin.unit, remedy.to))
            if not ring.after(remedy).stride_jump(moved):
                return Diagnosis(cause, hypothesis, 0)
    return None


def diagnose_state(ring: RingDetector, state: int) -> Diagnosis | None:
    """For the state that fits its ring worst."""
    if ring.strength_in(state, "copy"):  # any retouch would hide that, and none would mend it
        return None
    is_flipped = ring.strength_in(state, "mirror") > _FLIPPED  # which moves it too, unless it is centred
    verified, name = [], ring.states[state]
    was_sound = {
        other for other, strength in zip(ring.states, ring.strengths, strict=True) if strength < _MENDED
    }
    for cause in all_causes():
        for hypothesis in cause.in_ring(ring, state):
            after = ring.after(hypothesis.remedy)
            is_retouch, place = isinstance(hypothesis.remedy, remedies.Retouch), after.states.index(name)
            left = after.left_at(place) if is_retouch else float(after.strengths[place])
            broken = {
                other
                for other, now in zip(after.states, after.strengths, strict=True)
                if now > max(ring.strengths[state], 1)
            }
            # In a shuffled ring any state looks odd, and a retouch can make one of them look less so.
            if is_retouch and (
                is_flipped or (ring.best_order[1] > _SHUFFLED and after.best_order[1] > _SHUFFLED)
            ):
                continue
            if _is_enough(left, ring.strengths[state]) and not broken & was_sound:
                verified.append(Diagnosis(cause, hypothesis, left))
    return _simplest(verified)
