"""Ways to make bad frames again from the rest of their unit, the most faithful first."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import chain, pairwise, takewhile

import cv2
import numpy as np

from aval_continuity.features.images import Image
from aval_continuity.mending import meant
from aval_continuity.mending.holes import HELPS, MOST_GUESSED, Frames, Hole
from aval_continuity.mending.mends import Mend, Probe, Situation, Stage
from aval_continuity.mending.pictures import Deinterlaced, Graded, Invented, Patched, Picture
from aval_continuity.mending.recutting import ranging
from aval_continuity.mending.restoring import Restoration, restorations
from aval_continuity.mending.views import View
from aval_continuity.remedies import deeds
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold

_TWIN = Threshold(0.3, "of a step, between the frames around the gap and those around another place")
_HELD = Threshold(0.15, "of the largest step nearby, within which a picture is held")
_CERTAIN = Threshold(2, "times a guess's own error, by which a frame must differ from it")
_NO_BETTER = "optical flow cannot be seen to do better"
_UNSURE = "it differs too little from a guess at the motion to be surely a fault"
_BRIEF = 3  # frames in a row
_SHORTLIST = 3
_HOLDS_SEEN = 13  # frames on each side


class Rebuilder:
    """For one unit. No way draws on a frame that any finding calls bad."""

    def __init__(self, situation: Situation, unit: str) -> None:
        self._situation, self._cut = situation, situation.draft.cuts[unit]
        self._bad = {frame for own, frame in situation.bad_frames if own == unit}

    def _sound(self, frame: int) -> Picture | None:
        is_bad = self._cut.has(frame) and frame % len(self._cut) in self._bad
        return None if is_bad else self._situation.played(self._cut.unit.id, frame)

    def ways(self, finding: Finding, first: int, frames: int) -> Iterator[Mend]:
        if not (self._sound(first - 1) and self._sound(first + frames)):
            yield from self._at_a_free_end(finding, range(first, first + frames))
            return
        hole = Hole(self._situation.painter, self._cut, range(first, first + frames), self._sound)
        is_stale, unsure = self._is_stale(hole), list[Restoration]()
        joins = (self._situation.joined(self._cut.unit.id, end) for end in (first, first + frames - 1))
        borrows = frozenset(point.unit.id for point, _ in chain(*joins) if not self._cut.unit.loops)

        def mend(way: Restoration) -> Mend:
            return replace(
                _mend(finding, hole, way._replace(effect="") if is_stale else way), borrows=borrows
            )

        copies = {"the rest of its hold": self._held, "where the same motion comes round again": self._twins}
        for source, find in copies.items():
            if twins := find(hole):
                flash = meant.flash(hole.view[self._cut[first]], hole.view[twins[first]])
                yield replace(mend(Restoration(f"copied from {source}", twins, effect=flash)), probes=())
        for way in restorations(hole, is_stale=is_stale):
            if way.sure or way.effect:  # what may be an effect must not fall to a cruder way
                yield mend(way)
            else:
                unsure.append(way)
        if frames > MOST_GUESSED:
            return
        # Any picture is better than none, however far its guess is off.
        times = np.inf if hole.is_blank else hole.distance(hole.own)
        is_sure = is_stale or times > _CERTAIN
        flash = meant.flash(hole.view[self._cut[first]], hole.guessed[first])
        if held := self._between_holds(hole):
            yield replace(
                mend(Restoration("copied from the rest of its hold", held, is_sure, flash)), probes=()
            )
        guess = mend(Restoration("rebuilt from its neighbours by optical flow", hole.guesses, is_sure, flash))
        if times <= HELPS:
            guess = replace(guess, doubt="", objection=_NO_BETTER)
        yield from sorted([*map(mend, unsure), guess], key=lambda each: bool(each.doubt))

    def _at_a_free_end(self, finding: Finding, run: range) -> Iterator[Mend]:
        """With nothing before them, or nothing after, the next picture is held or they are left out."""
        cut, (far, near, way) = self._cut, (run.stop, run.start - 1, -1) if run.start else (-1, run.stop, 1)
        kept = [picture for n in range(_BRIEF) if (picture := self._sound(near + way * n))]
        if self._situation.played(cut.unit.id, far) or len(kept) < _BRIEF or len(run) > _BRIEF:
            return
        view = View(self._situation.painter, [*kept, *(cut[frame] for frame in run)])
        step = max(view.apart(*pair) for pair in pairwise(kept))
        is_stray = all(view.apart(cut[n], kept[0]) > _CERTAIN * step * abs(n - near) ** 0.5 for n in run)
        doubt = meant.flash(view[cut[run.start]], view[kept[0]]) or _UNSURE * (not is_stray)
        done = f"Replaced {deeds.frames_of(cut.unit, run.start, len(run))}: copied from the frame beside it."
        held = dict.fromkeys(run, kept[0])
        yield Mend.of_cut(
            finding, cut, run, lambda cut: cut.repainted(held), done, stage=Stage.REBUILD, doubt=doubt
        )
        ends = (0, -len(run)) if run.start else (len(run), 0)
        yield ranging(self._situation, finding, cut, *ends, doubt, is_remedy=False)

    def _is_stale(self, hole: Hole) -> bool:
        """Whether each frame is a copy of some other, which nobody would have drawn there."""
        cut, view, glimpses = self._cut, hole.view, self._situation.glimpses(self._cut.unit)
        sound = [n for n in range(len(cut)) if n not in self._bad]
        step = view.apart(*hole.ends) / (len(hole.run) + 1)
        for frame in hole.own:
            apart = np.linalg.norm(glimpses[sound] - glimpses[frame % len(cut)], axis=1)
            if not sound or view.apart(cut[frame], cut[sound[apart.argmin()]]) >= _TWIN * step:
                return False
        return True

    def _held(self, hole: Hole) -> Frames:
        """On twos or threes, the frames that the holds on both sides lack, if those are just so many."""
        cut, run, glimpses = self._cut, hole.run, self._situation.glimpses(self._cut.unit)

        def steps(first: int, way: int) -> list[float]:
            outwards = range(first, first + way * _HOLDS_SEEN, way)
            sound = takewhile(lambda n: cut.has(n) and self._sound(n), outwards)
            return [cv2.norm(glimpses[a % len(cut)], glimpses[b % len(cut)]) for a, b in pairwise(sound)]

        sides = steps(run.start - 1, -1), steps(run.stop, 1)
        moves = _HELD * max(sides[0] + sides[1], default=0)
        before, after = (np.diff(np.flatnonzero(np.greater(side, moves)), prepend=-1) for side in sides)
        if min(len(before), len(after)) < 2 or (usual := before[1]) != after[1]:
            return {}
        if max(before[0], after[0]) > usual or before[0] + len(run) + after[0] != 2 * usual:
            return {}
        return {frame: hole.ends[int(before[0] + at >= usual)] for at, frame in enumerate(run)}

    def _between_holds(self, hole: Hole) -> Frames:
        """Art that goes from pose to pose has no picture between them, however uneven its holds are."""
        view, first, least = hole.view, hole.run.start, _HELD * hole.view.apart(*hole.ends)
        beyond = zip(hole.ends, map(self._sound, (first - 2, first + 2)), strict=True)
        if len(hole.run) > 1 or not all(other and view.apart(end, other) < least for end, other in beyond):
            return {}
        return {first: min(hole.ends, key=lambda end: view.apart(end, hole.own[first]))}

    def _twins(self, hole: Hole) -> Frames:
        """The frames, elsewhere in the unit, that lie between the same pictures; forwards or backwards."""
        cut, run, view = self._cut, hole.run, hole.view
        around = [
            n for n in (run.start - 2, run.start - 1, run.stop, run.stop + 1) if cut.has(n) and self._sound(n)
        ]
        if len(around) < 3:
            return {}
        step = max(view.apart(cut[a], cut[b]) / (b - a) ** 0.5 for a, b in pairwise(around))
        glimpses = self._situation.glimpses(cut.unit)
        for others in _likeliest(glimpses, around, run, self._bad, cut.unit.loops):
            apart = [view.apart(cut[a], cut[b]) for a, b in zip((*around, run.start), others, strict=False)]
            if max(apart[:-1]) < min(_TWIN * step, apart[-1] / _CERTAIN):
                return {frame: cut[other] for frame, other in zip(run, others[len(around) :], strict=True)}
        return {}


def _mend(finding: Finding, hole: Hole, way: Restoration) -> Mend:
    cut, run, first = hole.cut, hole.run, way.frames[hole.run.start]
    pictures = {frame % len(cut): picture for frame, picture in way.frames.items()}
    doubt = way.effect or _UNSURE * (not way.sure)
    if len(run) > min(_BRIEF, len(cut) // 3) and isinstance(first, Invented):
        doubt = "so many frames may be meant, and a guess at them is rough"
    subject = deeds.frames_of(cut.unit, run.start, len(run))
    return Mend.of_cut(
        finding,
        cut,
        list(pictures),
        lambda cut: cut.repainted(pictures),
        f"Replaced {subject}: {way.how}.",
        stage=Stage.REBUILD,
        probes=[Probe(first, (*hole.ends, *_kept_of(first)))],
        doubt=doubt,
        invented=subject * isinstance(first, Invented),
    )


def _kept_of(picture: Picture) -> list[Picture]:
    """What a restoration keeps is no blotch of its making."""
    return [picture.base] if isinstance(picture, Graded | Patched | Deinterlaced) else []


def _likeliest(
    glimpses: Image, around: Sequence[int], run: range, bad: Set[int], loops: bool
) -> list[list[int]]:
    """Other sound frames that could stand for those `around` and in the `run`, by how alike the first are."""
    length = len(glimpses)
    apart = [[cv2.norm(other, glimpses[frame % length]) for other in glimpses] for frame in around]
    ways = (
        [start + way * (frame - run.start) for frame in (*around, *run)]
        for start in range(length)
        for way in (1, -1)
    )
    usable = [
        others
        for others in ways
        if (loops or 0 <= min(others) <= max(others) < length) and bad.isdisjoint(n % length for n in others)
    ]
    return sorted(usable, key=lambda o: max(row[n % length] for row, n in zip(apart, o, strict=False)))[
        :_SHORTLIST
    ]
