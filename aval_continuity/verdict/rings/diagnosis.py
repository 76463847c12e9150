"""Why does a state not fit its ring? A cause is named only if its remedy makes it fit, and spoils none."""

from dataclasses import replace

from aval_continuity import remedies
from aval_continuity.project import Point, Seam
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes import all_causes
from aval_continuity.verdict.rings.detector import RingDetector

_MENDED = Threshold(0.8, "strength that a remedy may leave")
_MOSTLY_MENDED = Threshold(0.3, "of the strength, that a remedy may leave of a large misfit")
_AT_LEAST = Threshold(0.6, "of the strength, that a remedy may leave of a slight one")
_LARGE = 10  # strength; beyond this a misfit is no plainer
_FAR_BETTER = Threshold(0.6, "strength by which a more complex cause must beat a simpler one")
_SHUFFLED = Threshold(1.5, "strength of the case for another order")
_FLIPPED = Threshold(0.6, "strength of the case that a state is mirrored")


def diagnose_cut(ring: RingDetector, seam: Seam) -> Finding | None:
    for cause in all_causes():
        for hypothesis in cause.at_cut(ring, seam):
            remedy, moved = hypothesis.remedy, seam
            if isinstance(remedy, remedies.MovePortal):
                moved = replace(seam, origin=Point(seam.origin.unit, remedy.to))
            if not ring.after(remedy).stride_jump(moved):
                return cause.named(hypothesis)
    return None


def diagnose_state(ring: RingDetector, state: int) -> Finding | None:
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
                verified.append((cause.named(hypothesis), left))
    return _simplest(verified)


def _is_enough(left: float, strength: float) -> bool:
    return left <= _AT_LEAST * strength and left < max(_MENDED, _MOSTLY_MENDED * min(strength, _LARGE))


def _simplest(verified: list[tuple[Finding, float]]) -> Finding | None:
    """`verified` comes simplest first, each with the strength that it leaves."""
    if any(finding.code == "phase" for finding, _ in verified):  # backwards, a stride looks merely shifted
        verified = sorted(verified, key=lambda found: found[0].code == "reversal")
    least = min((left for _, left in verified), default=0)
    code = next((finding.code for finding, left in verified if left <= least + _FAR_BETTER), None)
    return next((finding for finding, _ in verified if finding.code == code), None)
