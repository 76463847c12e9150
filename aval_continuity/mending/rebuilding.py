"""Ways to make bad frames again from the rest of their unit, the most faithful first."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from aval_continuity import remedies
from aval_continuity.features.images import LUMA, Image
from aval_continuity.features.lazy import lazy
from aval_continuity.mending.correction import Correction
from aval_continuity.mending.gaps import gap_between
from aval_continuity.mending.mends import Mend, Probe, Situation, Stage
from aval_continuity.mending.morph import between
from aval_continuity.mending.painter import feathered
from aval_continuity.mending.pictures import Corrected, Morphed, Patched, Picture
from aval_continuity.mending.pixels import softened
from aval_continuity.mending.views import View, difference
from aval_continuity.remedies import deeds
from aval_continuity.results import Finding, Region
from aval_continuity.thresholds import Threshold

_TWIN = Threshold(0.3, "of a step, between the frames around the gap and those around another place")
_HELPS = Threshold(
    1.42, "times a guess's own error; nearer than that, the frame may be the better", "geometry"
)
_CERTAIN = Threshold(2, "times a guess's own error, by which a frame must differ from it")
_EXPLAINS = Threshold(0.6, "of a frame's distance from its guess, that a retouch may leave")
_AS_SOUND = Threshold(1.3, "times a guess's own error, within which a part of a frame is sound")
_BLANK = Threshold(0.1, "of the contrast of its neighbours, below which a frame shows nothing", "visible")
_LIGHTER = Threshold(0.93, "of a frame's change in light that is a gain, for it to be a flash", "geometry")
_BRIGHT = Threshold(
    0.1, "from 0 to 1, by which some part of a frame must gain light to be a flash", "visible"
)
_VIVID = Threshold(
    1.5, "times the saturation of its neighbours, for a frame to be a flash of that", "visible"
)
_DIP = Threshold(0.75, "of the light of their neighbours, for several frames to be a dip", "visible")
_FLASH, _TOO_QUICK = "a flash may be meant", "the motion is too quick for optical flow to do better"
_BRIEF, _MOST_GUESSED = 3, 8  # frames in a row
_SHORTLIST = 3


class Rebuilder:
    """For one unit. No way draws on a frame that any finding calls bad."""

    def __init__(self, situation: Situation, unit: str) -> None:
        self.situation, self.cut = situation, situation.draft.cuts[unit]
        runs = (f.remedy for f in situation.findings if isinstance(f.remedy, remedies.ReplaceFrames))
        self.bad = {(r.first + n) % len(self.cut) for r in runs if r.unit == unit for n in range(r.frames)}

    def sound(self, frame: int) -> Picture | None:
        is_bad = self.cut.has(frame) and frame % len(self.cut) in self.bad
        return None if is_bad else self.situation.played(self.cut.unit.id, frame)

    def ways(self, finding: Finding, first: int, frames: int) -> Iterator[Mend]:
        before, after = self.sound(first - 1), self.sound(first + frames)
        if before and after:
            yield from _Gap(self, finding, range(first, first + frames), before, after).ways()


class _Gap:
    def __init__(
        self, unit: Rebuilder, finding: Finding, run: range, before: Picture, after: Picture
    ) -> None:
        self._unit, self._cut, self._finding, self._run = unit, unit.cut, finding, run
        self._ends, self._shares = (before, after), {n: (n - run.start + 1) / (len(run) + 1) for n in run}
        near = filter(None, map(unit.sound, range(run.start - 3, run.stop + 3)))
        self._view = View(unit.situation.painter, (*near, *(unit.cut[n] for n in run[:_MOST_GUESSED])))

    def ways(self) -> Iterator[Mend]:
        if twins := self._twins():
            yield self._mend(twins, "copied from where the same motion comes round again", np.inf)
        if len(self._run) > _MOST_GUESSED:
            return
        whole = np.ones_like(self._view[self._ends[0]])
        guesses = {frame: Morphed(*self._ends, share) for frame, share in self._shares.items()}
        harm, error = self._harm(whole), self._error(whole)
        if self._is_blank:  # any picture is better than none, however far its guess is off
            harm = max(harm, 2 * _CERTAIN * error)
        yield from self._restored(guesses, harm, error)
        region = None if self._is_blank else self._finding.region
        if region and self._is_spot(inside := self._mask(region)):
            times = self._harm(inside) / self._error(inside)
            if times > _HELPS:
                patched = {n: Patched(self._cut[n], guess, region) for n, guess in guesses.items()}
                yield self._mend(patched, "patched from its neighbours by optical flow", times)
        mend = self._mend(guesses, "rebuilt from its neighbours by optical flow", harm / error)
        is_futile = harm <= _HELPS * error
        yield replace(mend, doubt="", objection=_TOO_QUICK) if is_futile else mend

    def _mend(self, new: Mapping[int, Picture], how: str, times: float, doubt: str = "") -> Mend:
        """The frames differ from their guesses by so many `times` a guess's own error."""
        cut, run = self._cut, self._run
        pictures = {frame % len(cut): picture for frame, picture in new.items()}
        if len(run) > _BRIEF and isinstance(new[run.start], Morphed | Patched):
            doubt = "so many frames may be meant, and a guess at them is rough"
        elif not (doubt or self._is_stale) and self._is_a_flash():
            doubt = _FLASH
        elif not (doubt or self._is_stale) and times < _CERTAIN:
            doubt = "the motion there is too quick to be sure that it is a fault"
        subject = deeds.frames_of(cut.unit, run.start, len(run))
        own = [first.base] if isinstance(first := new[run.start], Corrected) else []
        return Mend.of_cut(
            self._finding,
            cut,
            list(pictures),
            lambda cut: cut.repainted(pictures),
            f"Replaced {subject}: {how}.",
            stage=Stage.REBUILD,
            probes=[Probe(first, (*self._ends, *own))] * bool(times < np.inf),
            doubt=doubt,
            invented=subject * isinstance(first, Morphed | Patched),
        )

    @lazy
    def _guesses(self) -> dict[int, Image]:
        ends = [self._view[end] for end in self._ends]
        return {n: between(ends[0], ends[1], self._shares[n]) for n in self._run[:_MOST_GUESSED]}

    @lazy
    def _misses(self) -> list[Image]:
        """How wrong a guess is over as wide a gap, among the nearest sound frames on each side."""
        sound, view, span, misses = self._unit.sound, self._view, len(self._run) + 1, []
        for start, way in ((self._run.start - 1 - span, -1), (self._run.stop, 1)):
            trios = (
                [sound(at + n) for n in (0, span // 2, span)] for at in range(start, start + 6 * way, way)
            )
            for a, truth, b in trios:
                if a and truth and b:
                    misses.append(between(view[a], view[b], span // 2 / span) - view[truth])
                    break
        return misses or [(view[self._ends[0]] - view[self._ends[1]]) * np.float32(0.7)]

    def _error(self, mask: Image) -> float:
        return float(np.mean([difference(miss * mask, 0 * miss) for miss in self._misses])) + 0.001

    def _harm(self, mask: Image) -> float:
        harms = [difference(self._view[self._cut[n]] * mask, g * mask) for n, g in self._guesses.items()]
        return float(np.sqrt(np.mean(np.square(harms))))

    def _mask(self, region: Region) -> Image:
        view, shape = self._view, self._view[self._ends[0]].shape
        x, y = np.rint(np.subtract((region.x, region.y), view.corner)).astype(int).tolist()
        return feathered(Region(x, y, region.width, region.height), shape, shape[1] / view.size[0])[..., None]

    def _is_spot(self, inside: Image) -> bool:
        return bool(inside.mean() < 0.8 and self._harm(1 - inside) < _AS_SOUND * self._error(1 - inside))

    @lazy
    def _is_blank(self) -> bool:
        """Whether a frame is one colour, where those beside it are not."""
        *ends, frame = (
            np.ptp(softened(self._view[p], 1.5), axis=(0, 1)).max()
            for p in (*self._ends, self._cut[self._run.start])
        )
        return bool(frame < _BLANK * min(ends))

    @lazy
    def _is_stale(self) -> bool:
        """Whether each frame is a copy of some other, which nobody would have drawn there."""
        cut, view, glimpses = self._cut, self._view, self._unit.situation.glimpses(self._cut.unit)
        sound = [n for n in range(len(cut)) if n not in self._unit.bad]
        step = view.apart(*self._ends) / (len(self._run) + 1)
        for frame in self._run[:_MOST_GUESSED]:
            apart = np.linalg.norm(glimpses[sound] - glimpses[frame % len(cut)], axis=1)
            if not sound or view.apart(cut[frame], cut[sound[apart.argmin()]]) >= _TWIN * step:
                return False
        return True

    def _is_a_flash(self) -> bool:
        """Light is added, and none is taken. A subject that is gone from a white ground is no flash."""
        ours, guess = (
            softened(each)
            for each in (self._view[self._cut[self._run.start]], self._guesses[self._run.start])
        )
        light = (ours - guess)[..., :3] @ LUMA
        if np.abs(ours - guess[0, 0]).max() < _BRIGHT / 3 or light.max() < _BRIGHT:
            return False
        gained, lost = (np.square(np.maximum(way * light - _BRIGHT / 3, 0)).sum() for way in (1, -1))
        return bool(gained > _LIGHTER * (gained + lost))

    def _restored(self, guesses: Mapping[int, Picture], harm: float, error: float) -> Iterator[Mend]:
        """The frames' own pictures, if only their colour or their place is wrong."""
        view, cut = self._view, self._cut
        if self._is_blank:
            return
        gaps = {n: gap_between(view, cut[n], guess) for n, guess in guesses.items()}
        ways = {
            "regraded": {n: Correction(tone=gap.tone) for n, gap in gaps.items()},
            "moved back": {n: _whole_shift(gap, view) for n, gap in gaps.items()},
            "scaled back": {n: Correction(move=gap.move) for n, gap in gaps.items()},
        }
        for how, corrections in ways.items():
            new = {n: Corrected(cut[n], own, self._ends[0]) for n, own in corrections.items()}
            left = np.sqrt(np.mean([difference(view[new[n]], self._guesses[n]) ** 2 for n in self._run]))
            if left < _EXPLAINS * harm and left < _CERTAIN * error:
                yield self._mend(new, f"{how}, to match its neighbours", 1.2 * harm / left, self._meant(new))
                return

    def _meant(self, restored: Mapping[int, Corrected]) -> str:
        """Why the frames' own colour or place may be wanted, if it may."""
        view, first = self._view, restored[self._run.start]
        shifts = np.array([_whole_shift(each.correction, view).move for each in restored.values()])
        if np.ptp(shifts, axis=0).max() > 0.5 * np.abs(shifts).max():
            return "a shake may be meant"
        if first.correction.move[0]:
            return "a punch may be meant"
        if len(restored) > 1 and view[first.base][..., :3].sum() < _DIP * view[first][..., :3].sum():
            return "a dip may be meant"
        colours = (view[picture][..., :3] for picture in (first.base, first))
        was, now = (np.ptp(each, axis=2).sum() / (each.max(axis=2).sum() + 1e-6) for each in colours)
        return _FLASH * bool(was > _VIVID * now)

    def _twins(self) -> dict[int, Picture]:
        """The frames, elsewhere in the unit, that lie between the same pictures; forwards or backwards."""
        cut, run, view = self._cut, self._run, self._view
        around = [
            n
            for n in (run.start - 2, run.start - 1, run.stop, run.stop + 1)
            if cut.has(n) and self._unit.sound(n)
        ]
        if len(around) < 3:
            return {}
        step = max(view.apart(cut[a], cut[b]) / (b - a) ** 0.5 for a, b in pairwise(around))
        glimpses = self._unit.situation.glimpses(cut.unit)
        for others in _likeliest(glimpses, around, run, self._unit.bad, cut.unit.loops):
            apart = [view.apart(cut[a], cut[b]) for a, b in zip((*around, run.start), others, strict=False)]
            if max(apart[:-1]) < min(_TWIN * step, apart[-1] / _CERTAIN):
                return {frame: cut[other] for frame, other in zip(run, others[len(around) :], strict=True)}
        return {}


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


def _whole_shift(gap: Correction, view: View) -> Correction:
    centre = (view.corner + view.size / 2)[None]
    return Correction.of((0, *np.round(gap.of_points(centre) - centre)[0]))
