"""Retouches just as `check` has estimated them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from aval_continuity import remedies
from aval_continuity.features.backdrop import Backdrop
from aval_continuity.features.straightness import is_straight, is_within_alpha
from aval_continuity.features.subject_grid import scattered
from aval_continuity.mending import meant
from aval_continuity.mending.colour_table import ColourTable
from aval_continuity.mending.correction import Correction
from aval_continuity.mending.gaps import regraded
from aval_continuity.mending.mends import Mend, Situation, Stage
from aval_continuity.mending.pictures import Recoloured, Unpremultiplied
from aval_continuity.mending.pixels import premultiplied
from aval_continuity.mending.retouching import (
    SCENERY,
    CorrectedRun,
    apart_across,
    grading_of,
    probes_of,
    retouching,
)
from aval_continuity.mending.views import View
from aval_continuity.project import Seam
from aval_continuity.remedies import deeds
from aval_continuity.remedies.sentences import USUAL_MATTES
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold

_NEARER = Threshold(0.7, "of the difference across a step, that a retouch may leave and be certain")
_NEARER_IN_A_RING = Threshold(0.97, "of the difference across a facing's cuts, most of which is the turn")
_BLACK = 3  # levels


def as_estimated(situation: Situation, finding: Finding, remedy: remedies.Retouch) -> Mend:
    """The remedy just as `check` gives it. Where matching could have confirmed that, it is in doubt."""
    if isinstance(remedy, remedies.Unpremultiply):
        return _unmatting(situation, finding, remedy)
    if isinstance(remedy, remedies.Grade) and remedy.subject_only:
        mend = _subject_graded(situation, finding, remedy)
        if _left(situation, finding, mend) > 1:
            return replace(mend, objection="only the subject differs, and no grade of its colours would help")
    else:
        alike = _of_one_setting(situation, finding, remedy)
        mend = retouching(situation, tuple(alike), list(map(_run_of, alike.values())))
    if doubt := _meant_between_actions(situation.findings[finding], remedy):
        return replace(mend, doubt=doubt)
    if isinstance(remedy, remedies.Grade) and remedy.matrix:  # it has no amount to doubt
        return mend
    is_turn = any(seam.is_cut for seam in situation.findings[finding])
    is_even = remedy.is_even_over(len(situation.draft.cuts[remedy.unit]))
    is_measured = not (is_turn or (remedy.subject_only and is_even))
    if is_measured or _left(situation, finding, mend) > (_NEARER_IN_A_RING if is_turn else _NEARER):
        return replace(mend, doubt="the motion there may be all that differs")
    return mend


def _unmatting(situation: Situation, finding: Finding, remedy: remedies.Unpremultiply) -> Mend:
    cut, frames = situation.draft.cuts[remedy.unit], range(*remedy.range)
    changes = dict.fromkeys(frames, partial(Unpremultiplied, matte=remedy.matte))
    done = deeds.unpremultiplied(remedy, cut.unit)
    mend = Mend.of_cut(finding, cut, frames, lambda cut: cut.redone(changes), done, stage=Stage.RETOUCH)
    image = premultiplied(situation.painter.whole(cut[frames[0]]))
    if is_straight(image, remedy.matte):
        return replace(mend, objection="its pixels show that its alpha is straight already")
    if not any(remedy.matte):
        return replace(
            mend, doubt="it may be the other side that is too light" * (not is_within_alpha(image))
        )
    return replace(mend, doubt="a rim of that colour may be meant" * (remedy.matte not in USUAL_MATTES))


def _of_one_setting(
    situation: Situation, finding: Finding, remedy: remedies.Retouch
) -> dict[Finding, remedies.Retouch]:
    """All the facings of an action change, or none."""
    if not any(seam.kind == "cut" for seam in situation.findings[finding]):
        return {finding: remedy}
    problem = next(problem for problem in situation.report.problems if finding in problem.findings)
    return {f: f.remedy for f in problem.findings if isinstance(f.remedy, remedies.Retouch)}


def _run_of(remedy: remedies.Retouch) -> CorrectedRun:
    frames = range(*remedy.range)
    first, last = (Correction.for_remedy(remedy, remedy.share(n)) for n in (frames[0], frames[-1]))
    return CorrectedRun(remedy.unit, frames, first, last)


def _meant_between_actions(seams: Sequence[Seam], remedy: remedies.Retouch) -> str:
    """Why a difference at these seams may be meant, if no ring has found it, and it may."""
    if any(seam.edge and seam.edge.ring for seam in seams) or not any(seam.is_cut for seam in seams):
        return ""
    if all(seam.origin.unit.loops for seam in seams):
        return "a whole action may be meant to differ, and the amount is rough"
    return (
        meant.effect(remedy.gains, remedy.saturation, remedy.hue)
        if isinstance(remedy, remedies.Grade)
        else ""
    )


def needs_a_table(situation: Situation, remedy: remedies.Remedy | None) -> bool:
    """To spare a backdrop, a matrix must wash the subject out; but any gain spares a black one."""
    if not (isinstance(remedy, remedies.Grade) and remedy.subject_only):
        return False
    return bool(situation.painter.draw(situation.draft.cuts[remedy.unit][0])[0, 0, :3].max() > _BLACK)


def _subject_graded(situation: Situation, finding: Finding, remedy: remedies.Grade) -> Mend:
    """The matte only says which colours are the subject's. The grade is the same all over the picture."""
    cut, frames = situation.draft.cuts[remedy.unit], range(*remedy.range)
    chosen = [cut[n] for n in sorted(scattered(frames, SCENERY))]
    view, correction = View(situation.painter, chosen, whole=True), Correction.for_remedy(remedy, 1)
    images = np.array([view[picture] for picture in chosen])
    ours, backdrop = np.vstack(list(images)), Backdrop.behind(images)
    cover = np.vstack([backdrop.matte(image) for image in images])[..., None] if backdrop else np.float32(1)
    table = ColourTable.between(ours, ours + (regraded(ours, correction) - ours) * cover)
    changes = {n: partial(Recoloured, table=table, share=remedy.share(n)) for n in frames if remedy.share(n)}
    amounts = [
        grading_of(situation, cut[n], Correction.for_remedy(remedy, remedy.share(n)))
        for n in (frames[0], frames[-1])
    ]
    subject = f"the colours of the subject of {deeds.frames_of(cut.unit, frames[0], len(frames))}"
    done = deeds.corrected("colour", subject, *amounts[: 2 if remedy.ramp else 1])
    mend = Mend.of_cut(finding, cut, frames, lambda cut: cut.redone(changes), done, stage=Stage.RETOUCH)
    probes = probes_of(
        situation, (finding,), mend.apply(situation.draft), {remedy.unit: list(frames)}, is_even=False
    )
    return replace(mend, probes=tuple(probes))


def _left(situation: Situation, finding: Finding, mend: Mend) -> float:
    before, after = apart_across(situation, finding, mend)
    return after / (before + 1e-9)
