"""Why does a state not fit its ring? A cause is named only if its remedy makes it fit, and spoils none."""

from dataclasses import replace

from aval_continuity import remedies
from aval_continuity.project import Point, Seam
from aval_continuity.remedies import Remedy
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes import all_causes, colour
from aval_continuity.verdict.rings.detector import RingDetector

_MENDED = Threshold(0.8, "strength that a remedy may leave")
_MOSTLY_MENDED = Threshold(0.3, "of the strength, that a remedy may leave of a large misfit")
_AT_LEAST = Threshold(0.6, "of the strength, that a remedy may leave of a slight one")
SECOND_FAULT = Threshold(1.3, "strength, in a ring that another fault has made a poorer guide")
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


def diagnose_state(ring: RingDetector, state: int) -> list[Finding]:
    """For the state that fits its ring worst: one finding, or a move and a grade if neither does alone."""
    offers = [(cause, offer) for cause in all_causes() for offer in cause.in_ring(ring, state)]
    trials = (
        (cause.named(offer), _left_by(ring, state, offer.remedy, ring.after(offer.remedy)))
        for cause, offer in offers
    )
    if single := _simplest([(finding, left) for finding, left in trials if left is not None]):
        return [single]
    for cause, move in offers:
        if isinstance(move.remedy, remedies.Shift | remedies.Scale) and (
            grade := _grade_after(ring, state, move.remedy)
        ):
            return [cause.named(move), grade]
    return []


def _grade_after(ring: RingDetector, state: int, move: Remedy) -> Finding | None:
    """Two retouches can make almost any picture fit somewhat better.

    So each must be plainly needed, and nothing that they leave is put down to wear.
    """
    moved = ring.after(move)
    for grade in colour.in_ring(moved, state) if moved.left_at(state) >= SECOND_FAULT else ():
        if ring.after(grade.remedy).left_at(state) >= SECOND_FAULT:
            both = moved.after(grade.remedy)
            if both.strengths[state] < _MENDED and _left_by(ring, state, move, both) is not None:
                return colour.CAUSE.named(grade)
    return None


def _left_by(ring: RingDetector, state: int, remedy: Remedy, after: RingDetector) -> float | None:
    """The state's strength `after` a remedy, and any grade that goes with it, if that works."""
    is_retouch, place = isinstance(remedy, remedies.Retouch), after.states.index(ring.states[state])
    # In a shuffled ring any state looks odd, and a retouch can make one of them look less so.
    is_shuffled = ring.best_order[1] > _SHUFFLED and after.best_order[1] > _SHUFFLED
    is_flipped = ring.strength_in(state, "mirror") > _FLIPPED  # which moves it too, unless it is centred
    if is_retouch and (is_flipped or is_shuffled):
        return None
    was, now = (dict(zip(each.states, each.strengths.tolist(), strict=True)) for each in (ring, after))
    spoils = any(was[other] < _MENDED and now[other] > max(ring.strengths[state], 1) for other in was)
    left = after.left_at(place) if is_retouch else float(after.strengths[place])
    return left if _is_enough(left, ring.strengths[state]) and not spoils else None


def _is_enough(left: float, strength: float) -> bool:
    return left <= _AT_LEAST * strength and left < max(_MENDED, _MOSTLY_MENDED * min(strength, _LARGE))


def _simplest(verified: list[tuple[Finding, float]]) -> Finding | None:
    """`verified` comes simplest first, each with the strength that it leaves."""
    if any(finding.code == "phase" for finding, _ in verified):  # backwards, a stride looks merely shifted
        verified = sorted(verified, key=lambda found: found[0].code == "reversal")
    least = min((left for _, left in verified), default=0)
    code = next((finding.code for finding, left in verified if left <= least + _FAR_BETTER), None)
    return next((finding for finding, _ in verified if finding.code == code), None)
