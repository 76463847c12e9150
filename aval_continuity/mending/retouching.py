"""Corrections of whole runs of frames, as mends."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from aval_continuity import remedies
from aval_continuity.features.images import GAMMA, LUMA
from aval_continuity.features.subject_grid import scattered
from aval_continuity.features.tone import tone_error
from aval_continuity.mending import retouch
from aval_continuity.mending.correction import Correction
from aval_continuity.mending.draft import Draft
from aval_continuity.mending.gaps import colours_in
from aval_continuity.mending.mends import SLIGHT, Mend, Probe, Situation, Stage
from aval_continuity.mending.pictures import Corrected, Picture, Surround
from aval_continuity.mending.surrounds import surround_of
from aval_continuity.mending.views import View
from aval_continuity.project import Point
from aval_continuity.remedies import deeds
from aval_continuity.results import Code, Finding
from aval_continuity.results.fixes import Change
from aval_continuity.thresholds import Threshold
from aval_continuity.words import count

_SHOWS = Threshold(0.5 / 255, "RMS, from 0 to 1, of a backdrop that has moved", "visible")
_LEAST_GAIN = 0.1
SCENERY = 24  # frames from which a backdrop is told


class CorrectedRun(NamedTuple):
    """It changes over `frames`, from `first` to `last`. If it `spares_backdrop`, that stays.

    With a `bow` of 0 it changes evenly; towards 1 it is quickest at the start, and towards -1 at the end.
    """

    unit: str
    frames: range
    first: Correction
    last: Correction
    spares_backdrop: bool = False
    bow: float = 0

    def at(self, frame: int) -> Correction:
        along = (frame - self.frames.start) / max(len(self.frames) - 1, 1)
        along += self.bow * along * (1 - along)
        # By equal ratios. Equal steps would overshoot in the middle, and clip.
        ratio = max(self.last.gain, _LEAST_GAIN) / max(self.first.gain, _LEAST_GAIN)
        return self.first.towards(self.last, along / (along + (1 - along) * ratio**0.5))

    @property
    def moves(self) -> bool:
        return any(self.first.move + self.last.move)


def retouching(
    situation: Situation, findings: tuple[Finding, ...], retouches: Sequence[CorrectedRun]
) -> Mend:
    """The whole picture moves, unless `check` saw the backdrop stay, and a move of it would show."""
    whole = _retouching(situation, findings, retouches)
    stays = (
        f for f in findings if isinstance(f.remedy, remedies.Shift | remedies.Scale) and f.remedy.subject_only
    )
    if finding := next(stays, None):
        subject = _retouching(
            situation, findings, [each._replace(spares_backdrop=each.moves) for each in retouches]
        )
        one, other = (apart_across(situation, finding, mend)[1] for mend in (whole, subject))
        if one**2 - other**2 > _SHOWS**2:
            return subject
    return whole


def _retouching(
    situation: Situation, findings: tuple[Finding, ...], retouches: Sequence[CorrectedRun]
) -> Mend:
    ordered = sorted(retouches, key=lambda each: each.moves)  # so that what fills a bare strip is graded

    def apply(draft: Draft) -> Draft:
        for each in ordered:
            draft = _applied(draft, each, _surround(situation, draft, each, retouches))
        return draft

    frames: dict[str, list[int]] = {}
    for each in retouches:
        frames.setdefault(each.unit, []).extend(each.frames)
    changes = tuple(
        _change(situation, findings, each, _surround(situation, situation.draft, each, retouches))
        for each in retouches
    )
    is_even = not any(each.moves for each in retouches)
    probes = tuple(probes_of(situation, findings, apply(situation.draft), frames, is_even=is_even))
    return Mend(findings, changes, Stage.RETOUCH, frames, apply, probes)


def apart_across(situation: Situation, finding: Finding, mend: Mend) -> tuple[float, float]:
    """The difference across the steps that show the finding, before and after."""
    seams, drafts = situation.findings[finding][:8], (situation.draft, mend.apply(situation.draft))
    before, after = (list(map(draft.across, seams)) for draft in drafts)
    view = View(situation.painter, (picture for pair in before + after for picture in pair), whole=True)

    def apart(pair: tuple[Picture, Picture]) -> float:
        """Two facings have much the same colours, but in other places."""
        if finding.code == "colour" and seams[0].is_cut:
            return tone_error(*(colours_in([view[picture]], 400).astype(np.float32) for picture in pair))
        return view.apart(*pair)

    return fmean(map(apart, before)), fmean(map(apart, after))


def _applied(draft: Draft, each: CorrectedRun, surround: Surround) -> Draft:
    cut = draft.cuts[each.unit]
    scenery = tuple(cut[n] for n in scattered(range(len(cut)), SCENERY)) if each.spares_backdrop else ()
    changes: dict[int, Callable[[Picture], Picture]] = {
        frame: partial(
            Corrected,
            correction=each.at(frame),
            surround=surround,
            scenery=scenery,
        )
        for frame in each.frames
        if each.at(frame) != Correction()
    }
    return draft.with_cut(cut.redone(changes))


def _surround(
    situation: Situation, draft: Draft, each: CorrectedRun, runs: Sequence[CorrectedRun]
) -> Surround:
    def stays(point: Point) -> bool:
        own = (other for other in runs if other.unit == point.unit.id and point.index in other.frames)
        return not any(any(other.at(point.index).move) for other in own)

    if not each.moves:
        return Surround()
    ends = (each.frames[-1], each.frames[0])[:: 1 if any(each.last.move) else -1]
    return surround_of(situation, draft, each.unit, ends, stays)


def probes_of(
    situation: Situation,
    aims: Sequence[Finding],
    after: Draft,
    frames: dict[str, list[int]],
    *,
    is_even: bool,
) -> Iterator[Probe]:
    """Each changed frame at a seam is held to what it was and what it meets, and one between to all those.

    What it meets is no guide if that is wrong in some other way. No part of another facing need be like it,
    so across a cut a change that `is_even`, and so leaves no blotch, is held only to their colours.
    """

    def is_wrong_otherwise(finding: Finding) -> bool:
        is_ours = finding in aims and finding.unit in (None, *frames)
        return not (is_ours or finding.code in SLIGHT or isinstance(finding.remedy, remedies.Retouch))

    for unit, changed in frames.items():
        met: dict[int, tuple[Picture, bool]] = {}
        for seam, found in situation.seams.items():
            if any(map(is_wrong_otherwise, found)):
                continue
            for near, far in ((seam.origin, seam.entry), (seam.entry, seam.origin)):
                is_known = far.unit.id != unit or seam.kind == "inside" or found
                if near.unit.id == unit and near.index in changed and is_known:
                    met.setdefault(
                        near.index, (after.cuts[far.unit.id][far.index], not (is_even and seam.is_cut))
                    )
        old, new, middle = situation.draft.cuts[unit], after.cuts[unit], changed[len(changed) // 2]
        ends = {frame: met[frame] for frame in (min(met), max(met))} if met else {}
        for frame, (other, adjoins) in ends.items():
            if new[frame] != old[frame]:
                yield Probe(new[frame], (old[frame], other), adjoins, is_joined=adjoins)
        yield Probe(new[middle], (old[middle], *(other for other, _ in ends.values())), adjoins=False)


def _change(
    situation: Situation, findings: Sequence[Finding], each: CorrectedRun, surround: Surround
) -> Change:
    cut, painter = situation.draft.cuts[each.unit], situation.painter
    ends = {each.frames[0]: each.first} | ({each.frames[-1]: each.last} if each.last != each.first else {})
    subject = "the subject of " * each.spares_backdrop + deeds.frames_of(
        cut.unit, each.frames[0], len(each.frames)
    )
    code: Code = "colour"
    cropped = None
    if each.moves:
        code = "scale" if any((end.factors != 1).any() for end in ends.values()) else "offset"
        amounts = [
            deeds.movement(end.factors.tolist(), end.shift_of_middle(painter.canvas).tolist())
            for end in ends.values()
        ]
        pixels = {frame: painter.draw(cut[frame]) for frame in ends}
        scale = painter.scale(pixels[each.frames[0]])
        lost = max(retouch.overhang(pixels[n], retouch.matrix_of(end, scale)) for n, end in ends.items())
        if round(lost / scale) and not each.spares_backdrop:
            cropped = f"Up to {count(round(lost / scale), 'pixel')} of {each.unit} went off the canvas."
            cropped += " What was left bare was filled in." * bool(surround.edges)
    else:
        amounts = [grading_of(situation, cut[frame], end) for frame, end in ends.items()]
    named = (f.remedy for f in findings if f.code == code and f.unit == each.unit)
    return Change(code, each.unit, next(named, None), deeds.corrected(code, subject, *amounts), None, cropped)


def grading_of(situation: Situation, picture: Picture, correction: Correction) -> str:
    before = colours_in([View(situation.painter, [picture], whole=True)[picture]], 200)
    after = correction.of_colours(before).clip(0, 1)
    stops = GAMMA * np.log2(((after @ LUMA).mean() + 1e-3) / ((before @ LUMA).mean() + 1e-3))
    return deeds.grading(255 * float(np.sqrt(np.square(after - before).mean())), float(stops))
