"""Whether mends that were made together have done good, by the checks before and after them."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from aval_continuity.mending.mends import Mend, Situation, Stage
from aval_continuity.mending.pictures import Picture
from aval_continuity.project import Seam
from aval_continuity.project.aval_notes import new_refusal
from aval_continuity.results import Code, Finding, Metrics

_SLIGHT = ("pulse", "jump")  # any greater fault hides them
_LAPSE = "it would change the approved seam {}"
_STANDS_OUT = 1.25  # times the steps beside it; AVAL's rule allows 1.5
_NEARLY_GONE = 0.35  # of the difference across a seam
_LESS = 0.5  # of a fault's size, that a retouch may leave for another to finish


class Complaint(NamedTuple):
    """A finding's code at a seam, under a name for that which outlasts a change of frame numbers."""

    site: Hashable
    code: Code


class Objection(NamedTuple):
    """One with a `debt` falls if a later mend removes that."""

    mend: Mend
    reason: str
    debt: Complaint | None = None


def complaints(situation: Situation) -> Iterator[tuple[Complaint, Seam, Finding]]:
    for seam, findings in situation.seams.items():
        yield from ((Complaint(_site(situation, seam), finding.code), seam, finding) for finding in findings)


def objections(mends: Sequence[Mend], before: Situation, after: Situation) -> Iterator[Objection]:
    approved = {seam.id for seam in after.approved}
    for seam in (seam for seam in before.approved if seam.id not in approved):
        reason = _LAPSE.format(seam.id)
        yield from (Objection(mend, reason) for mend in _nearest(mends, before, before, seam) or mends)
    if refusal := new_refusal(before.report.notes, after.report.notes):
        yield from (Objection(mend, f"avl compile would refuse the result ({refusal})") for mend in mends)
    known, steps = list(complaints(before)), _steps(before)
    aims = {c: mend for mend in mends for c, _, finding in known if finding in mend.findings}
    old = {complaint for complaint, _, _ in known}
    worst = {c.site: finding.harm for c, _, finding in sorted(known, key=lambda each: each[2].harm)}
    for seam, was, now in _figures(before, after):
        if any(mend.stage == Stage.RETOUCH for mend in _nearest(mends, before, before, seam)):
            # Noise that stood out already may cross the line once a clip is brighter. And in footage that is
            # still, even what a good retouch leaves may be seen.
            codes = ["pulse"] * (was.boundary_rms > _STANDS_OUT * was.neighbor_p95)
            codes += ["mismatch"] * (now.boundary_rms < _NEARLY_GONE * was.boundary_rms)
            old |= {Complaint(_site(before, seam), code) for code in codes}
    excused = set[Hashable]().union(*(_left_over(mend, known, after) for mend in mends))
    for complaint, seam, finding in (each for each in complaints(after) if each[0].site not in excused):
        if complaint in aims:
            is_guess = any(change.invented for change in aims[complaint].changes)  # which is the last resort
            if is_guess and aims[complaint].stage == Stage.REBUILD and _has_calmed(seam, before, after):
                continue
            if (
                _is_altered(after, seam, steps)
                or seam.is_cut
                or not _has_gained(aims[complaint], known, after)
            ):
                is_less = _size(finding) < _LESS * max(_size(f) for c, _, f in known if c == complaint)
                debt = complaint if is_less and aims[complaint].stage == Stage.RETOUCH else None
                yield Objection(aims[complaint], "the problem was still there", debt)
        elif complaint not in old and (finding.code in _SLIGHT or _is_altered(after, seam, steps)):
            # What is found where nothing has changed was there before, and a fault was hiding it.
            for mend in _nearest(mends, before, after, seam):
                yield from _to_new(mend, complaint, seam, finding, worst.get(complaint.site, 0))


def _figures(before: Situation, after: Situation) -> Iterator[tuple[Seam, Metrics, Metrics]]:
    """AVAL's, before and after, for each seam that both have."""
    were, are = ({seam.id: seam.aval.metrics for seam in each.report.seams} for each in (before, after))
    return ((seam, was, now) for seam in before.seams if (was := were[seam.id]) and (now := are.get(seam.id)))


def _has_calmed(seam: Seam, before: Situation, after: Situation) -> bool:
    """A rebuilt frame may be soft enough to be seen, and still far better than the leap that was there."""
    was, now = (
        next((result.disturbance for result in each.report.seams if result.id == seam.id), None)
        for each in (before, after)
    )
    if not (was and now and was.largest > _STANDS_OUT * was.ordinary):
        return False
    return now.largest - now.ordinary < _NEARLY_GONE * (was.largest - now.ordinary)


def lapse(mend: Mend, situation: Situation) -> str:
    """Why a mend is not worth offering, if it changes a frame at an approved seam."""
    for seam in situation.approved:
        if any(point.index in mend.frames.get(point.unit.id, ()) for point in (seam.origin, seam.entry)):
            return _LAPSE.format(seam.id)
    return ""


def _to_new(mend: Mend, complaint: Complaint, seam: Seam, finding: Finding, was: int) -> Iterator[Objection]:
    """`was` is the harm of the worst that the seam had before."""
    reason = f"it would bring {finding.code} at {seam.id}"
    if finding.code in _SLIGHT and finding.harm < was:
        return
    if Stage.RETOUCH <= mend.stage < Stage.CUT and seam.origin.unit != seam.entry.unit:
        yield Objection(mend, reason, complaint)  # it has moved to a neighbour, which may be mended in turn
    elif not was:
        yield Objection(mend, reason)
    elif finding.harm >= was or not finding.remedy or seam.kind == "inside":
        yield Objection(mend, reason, complaint)


def _size(finding: Finding) -> float:
    return finding.size.value if finding.size else 0


def _left_over(
    mend: Mend, known: Sequence[tuple[Complaint, Seam, Finding]], after: Situation
) -> set[Hashable]:
    """If a retouch has closed most of its seams, the others: they are no reason to open those again."""
    own = {c.site for c, _, finding in known if finding in mend.findings and mend.stage == Stage.RETOUCH}
    left = own & {c.site for c, _, _ in complaints(after) if c.code not in _SLIGHT}
    return left if 2 * len(left) < len(own) else set()


def _has_gained(mend: Mend, known: Sequence[tuple[Complaint, Seam, Finding]], after: Situation) -> bool:
    """Whether it has closed any of the seams of its findings. Others may need mends of their own."""
    return bool(
        {c for c, _, finding in known if finding in mend.findings} - {c for c, _, _ in complaints(after)}
    )


def _site(situation: Situation, seam: Seam) -> Hashable:
    if seam.kind == "inside":
        return situation.draft.place(seam.entry)
    return seam.edge.id if seam.edge else seam.entry.unit.id, seam.kind


def _steps(situation: Situation) -> set[tuple[Picture, Picture]]:
    """Every two pictures that play one after the other."""
    within = (step for cut in situation.draft.cuts.values() for step in pairwise(cut.pictures))
    return {*within, *map(situation.draft.across, situation.seams)}


def _is_altered(situation: Situation, seam: Seam, steps: set[tuple[Picture, Picture]]) -> bool:
    at = situation.draft.at
    around = [*(at(seam.origin, tick) for tick in (-2, -1, 0)), *(at(seam.entry, tick) for tick in (0, 1, 2))]
    return not steps.issuperset(pairwise(filter(None, around)))


def _nearest(mends: Sequence[Mend], before: Situation, situation: Situation, seam: Seam) -> list[Mend]:
    """Those that changed the frames nearest to a seam of `situation`."""

    def distance(mend: Mend) -> float:
        apart = [
            min(
                (abs(before.draft.cuts[unit].places[frame] - place) for frame in mend.frames[unit]), default=0
            )
            for unit, place in map(situation.draft.place, (seam.origin, seam.entry))
            if unit in mend.frames
        ]
        return min(apart, default=float("inf"))

    distances = {mend: distance(mend) for mend in mends}
    least = min(distances.values(), default=0)
    return [mend for mend, own in distances.items() if own < least + 1]
