"""Whether mends that were made together have done good, by the checks before and after them."""

from collections.abc import Container, Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from aval_continuity.mending.mends import SLIGHT, Complaint, Mend, Situation, Stage
from aval_continuity.mending.pictures import Picture
from aval_continuity.project import Seam
from aval_continuity.project.aval_notes import new_refusal
from aval_continuity.project.seams import WINDOW
from aval_continuity.remedies import Retouch
from aval_continuity.results import Finding

_LAPSE = "it would change the approved seam {}"
_STANDS_OUT = 1.25  # times the steps beside it; AVAL's rule allows 1.5
_PARTLY = 0.35  # of what disturbed its seams, that an estimate may leave there

Step = tuple[Picture, Picture]


class Objection(NamedTuple):
    """One with a `debt` falls if a later mend removes that."""

    mend: Mend
    reason: str
    debt: Complaint | None = None


def objections(mends: Sequence[Mend], before: Situation, after: Situation) -> Iterator[Objection]:
    approved = {seam.id for seam in after.approved}
    for seam in (seam for seam in before.approved if seam.id not in approved):
        reason = _LAPSE.format(seam.id)
        yield from (Objection(mend, reason) for mend in _nearest(mends, before, before, seam) or mends)
    if refusal := new_refusal(before.report.notes, after.report.notes):
        yield from (Objection(mend, f"avl compile would refuse the result ({refusal})") for mend in mends)
    known, steps = before.complaints, _steps(before)
    aims = {c: mend for mend in mends for c, _, finding in known if finding in mend.findings}
    old = {complaint for complaint, _, _ in known}
    worst = {c.site: finding.harm for c, _, finding in sorted(known, key=lambda each: each[2].harm)}
    for seam in _noisy(before):
        if any(mend.stage == Stage.RETOUCH for mend in _nearest(mends, before, before, seam)):
            # Noise that stood out already may cross the line once a clip is brighter.
            old.add(Complaint(before.site(seam), "pulse"))
    old.update(*(_hidden(mend, before, after) for mend in mends))
    excused = set[Hashable]().union(*(_excused(mend, before, after, steps) for mend in mends))
    for complaint, seam, finding in (each for each in after.complaints if each[0].site not in excused):
        if complaint in aims:
            yield Objection(aims[complaint], "the problem was still there")
        elif complaint not in old and (finding.code in SLIGHT or _is_altered(after, seam, steps)):
            # What is found where nothing has changed was there before, and a fault was hiding it.
            for mend in _nearest(mends, before, after, seam):
                yield from _to_new(mend, complaint, seam, finding, worst.get(complaint.site, 0))


def _noisy(situation: Situation) -> Iterator[Seam]:
    for seam, result in zip(situation.seams, situation.report.seams, strict=True):
        if (figures := result.aval.metrics) and figures.boundary_rms > _STANDS_OUT * figures.neighbor_p95:
            yield seam


def _hidden(mend: Mend, before: Situation, after: Situation) -> Iterator[Complaint]:
    """AVAL holds a seam against the steps near it. So a snap among those hides what its own frames show."""
    found = (finding.remedy for finding in mend.findings if isinstance(finding.remedy, Retouch))
    snaps = [(own.unit, at) for own in found if (at := own.snap(len(before.draft.cuts[own.unit])))]
    steps = set(map(after.draft.across, after.seams))
    for seam in (seam for seam in before.seams if before.draft.across(seam) in steps):
        ends = seam.origin, seam.entry
        if any(p.unit.id == unit and abs(p.index - at) < WINDOW for p in ends for unit, at in snaps):
            yield from (Complaint(before.site(seam), code) for code in SLIGHT)


def _excused(mend: Mend, before: Situation, after: Situation, steps: set[Step]) -> set[Hashable]:
    """The sites of its findings that may still have some, since it has done most of its work.

    A retouch or an invented frame is an estimate, which can be seen even where it is far better than the
    fault was. And if it closes half of its seams and calms the others, those have another fault too.
    Any other mend must close each seam that it alters. The rest may need mends of their own.
    """
    aims = {complaint for complaint, _, finding in before.complaints if finding in mend.findings}
    sites = {aim.site for aim in aims}
    still = {
        c.site: seam
        for c, seam, _ in after.complaints
        if c.site in sites and (c in aims or c.code not in SLIGHT)
    }
    untouched = {site for site, seam in still.items() if not (seam.is_cut or _is_altered(after, seam, steps))}
    was, left = _disturbance(before, sites - untouched), _disturbance(after, still.keys() - untouched)
    is_guess = mend.stage == Stage.REBUILD and any(change.invented for change in mend.changes)
    if mend.stage == Stage.RETOUCH or is_guess:
        has_more = 2 * len(still) <= len(sites) and left < _disturbance(before, still.keys() - untouched)
        return set(still) if left < _PARTLY * was or has_more else set()
    return untouched if was and not left else set()


def _disturbance(situation: Situation, sites: Container[Hashable]) -> float:
    """In pixels that change beyond the motion, and at least one for each site."""
    excesses = {
        situation.site(seam): result.disturbance.excess if result.disturbance else 0
        for seam, result in zip(situation.seams, situation.report.seams, strict=True)
    }
    return sum(1 + excess for site, excess in excesses.items() if site in sites)


def lapse(mend: Mend, situation: Situation) -> str:
    """Why a mend is not worth offering, if it changes a frame at an approved seam."""
    for seam in situation.approved:
        if any(point.index in mend.frames.get(point.unit.id, ()) for point in (seam.origin, seam.entry)):
            return _LAPSE.format(seam.id)
    return ""


def _to_new(mend: Mend, complaint: Complaint, seam: Seam, finding: Finding, was: int) -> Iterator[Objection]:
    """`was` is the harm of the worst that the seam had before."""
    reason = f"it would bring {finding.code} at {seam.id}"
    if finding.code in SLIGHT and finding.harm < was:
        return
    if Stage.RETOUCH <= mend.stage < Stage.CUT and seam.origin.unit != seam.entry.unit:
        yield Objection(mend, reason, complaint)  # it has moved to a neighbour, which may be mended in turn
    elif not was:
        yield Objection(mend, reason)
    elif finding.harm >= was or not finding.remedy or seam.kind == "inside" or _would_undo(finding, mend):
        yield Objection(mend, reason, complaint)


def _would_undo(finding: Finding, mend: Mend) -> bool:
    """Whether it finds fault with the very thing that a retouch has changed."""
    changed = {(change.code, change.unit) for change in mend.changes}
    return mend.stage == Stage.RETOUCH and (finding.code, finding.unit) in changed


def _steps(situation: Situation) -> set[Step]:
    """Every two pictures that play one after the other."""
    within = (step for cut in situation.draft.cuts.values() for step in pairwise(cut.pictures))
    return {*within, *map(situation.draft.across, situation.seams)}


def _is_altered(situation: Situation, seam: Seam, steps: set[Step]) -> bool:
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
