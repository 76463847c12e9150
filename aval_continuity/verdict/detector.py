"""Is something broken here? Each step is scored against the footage's own, with no cause in mind.

A break is a step that changes too much, a few frames that leave the motion and come back, a frame from
elsewhere in it, or a rest that nothing explains.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import Values
from aval_continuity.features.lazy import lazy
from aval_continuity.features.step_measures import MEASURES
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict import bars, flourish, ordinary, rests
from aval_continuity.verdict.bars import strength_of
from aval_continuity.verdict.strays import Stray, find_stray
from aval_continuity.verdict.window import Window

_BRIDGED = Threshold(1.3, "times the largest ordinary change over as many frames")
_LOPSIDED = Threshold(
    1.6, "times the smaller of the steps into and out of some frames: the most they count for"
)
_ENOUGH_STEPS = Threshold(8, "steps; among fewer, one stands out by chance")
_FAR_END = Threshold(3.2, "strength up to which the end of a swing may be a long way out")
_OTHER_END = Threshold(0.5, "of a step's strength, for a step that may be the other end of the same fault")
_AS_STRONG = Threshold(0.7, "of the strength of the frames between two bad ones, for each of those")
LONGEST_EXCURSION = 4  # frames


class Excursion(NamedTuple):
    """Frames that leave the motion at step `into`, and come back to it `frames` steps later.

    One that is `slight`, as a blink is, has no strength.
    """

    into: int
    frames: int
    strength: float
    slight: bool


def excursion_of(frames: int) -> bars.Place:
    return "one frame" if frames == 1 else "several frames"


class Detector:
    def __init__(self, window: Window) -> None:
        self.window = window

    def strength(self, step: int, *, at_seam: bool) -> float:
        """The strongest sign of a break that involves this step."""
        if not self.window.has(step):
            return 0.0
        alone = float((self.step_strengths if at_seam else self._inside_strengths)[step])
        around = self.excursions_at(step)
        if any(excursion.slight for excursion in around):  # a blink may end at a seam
            alone = min(alone, float(strength_of(self.ratios[:, step], among=bars.only(*flourish.UNMOVED))))
            around = []
        elif 1 <= alone < _FAR_END and (self.window.turns_at(step) or self.window.turns_at(step + 1)):
            alone = float(
                strength_of(self.ratios[:, step], among=1 - bars.only(*bars.MOTION))
            )  # as a ball squashes
        plain = self.stray_at(step) or self.stutter(step, at_seam=at_seam)
        return max(alone, *(e.strength for e in around), float(bool(plain)))

    def counterpart(self, step: int) -> int | None:
        """Another break, about as strong, that may be the far end of the same fault."""
        strengths = np.where((self.window.starts != step) & (self.window.spans == 1), self.step_strengths, 0)
        other = int(strengths.argmax())
        return other if strengths[other] > _OTHER_END * self.step_strengths[step] else None

    def excursions_at(self, step: int) -> list[Excursion]:
        """Those that this step leads into, through or out of."""
        return [e for e in self.excursions if (step - e.into) % self.window.size <= e.frames]

    @lazy
    def _stray(self) -> Stray | None:
        return find_stray(self.window)

    def stray_at(self, step: int) -> Stray | None:
        """A frame from elsewhere in the motion, if this step leads into it or out."""
        ends = step, (step + 1) % len(self.window.shots)
        return (
            self._stray if self._stray and (self._stray.at in ends or self._stray.partner in ends) else None
        )

    def stutter(self, step: int, *, at_seam: bool) -> tuple[rests.Rest, int] | None:
        """A rest at this step that the footage does not explain, and how many of its frames are spare."""
        for rest in self.rests:
            # What follows a seam is the artist's own start, and a slow one is no stutter.
            is_slow_start = rest.is_slow and (rest.first - step) % self.window.size == 1
            if rest.touches(step, self.window) and not is_slow_start if at_seam else rest.first == step:
                others = [other for other in self.rests if other is not rest]
                if spare := rests.spare_frames(self.window, rest, others, at_seam=at_seam):
                    return rest, spare
        return None

    @lazy
    def rests(self) -> list[rests.Rest]:
        """Between two breaks, any motion looks like one."""
        size, guides = self.window.size, self._guides
        found = rests.find_rests(self.window)
        return [rest for rest in found if guides[rest.first - 1] or guides[(rest.first + rest.steps) % size]]

    @lazy
    def _interruptions(self) -> ordinary.Steps:
        return ordinary.interruptions(self.window)

    @lazy
    def _guides(self) -> ordinary.Steps:
        """The steps that say what is ordinary."""
        return self.window.ordinary & ~self._interruptions

    @lazy
    def _usual(self) -> Values | None:
        return ordinary.usual_step(self.window, self._guides)

    @lazy
    def _ramps(self) -> ordinary.Steps:
        return ordinary.ramps(self.window, self._usual)

    @lazy
    def _heeded(self) -> Values:
        """(measures, steps): 0 where a measure says nothing. Summaries leap as a subject comes or goes."""
        in_ramps = np.where(self._ramps, bars.only("fine", "coarse", "broad", "sharpness")[:, None], 1)
        if_faint = np.where(
            ordinary.faint(self.window), bars.only("fine", "coarse", "broad", "area")[:, None], 1
        )
        return np.asarray(in_ramps * if_faint, np.float64)

    @lazy
    def _floors(self) -> Values:
        return bars.floors(self._usual)

    @lazy
    def _cap(self) -> Values | float:
        """The most that a precedent counts for. So one bad frame cannot hide another."""
        return np.inf if self._usual is None else bars.most_precedent() * (self._usual + self._floors)

    def _precedent(self, heeded: NDArray[np.bool_], span: int = 1) -> Values:
        """(measures, cases): the largest change over up to `span` steps, for each row of `heeded`."""
        window = self.window
        largest, run = np.zeros((len(MEASURES), len(heeded))), heeded
        longest = np.ones(len(heeded))
        for lag in range(1, min(span, window.size) + 1):
            longest[run.any(axis=1)] = lag
            changes = window.tables[:, window.starts, (window.starts + lag) % len(window.shots)]
            changes = np.where(self._ramps, changes, np.minimum(changes, self._cap * span))
            largest = np.maximum(largest, (changes[:, None] * run).max(axis=2))
            if lag < span:
                run = heeded & np.roll(run, -1, axis=1)
                run[:, -1] &= window.cyclic
        # Where no run is that long, the longest is taken to go on as it went.
        return np.asarray(largest * (1 if window.cyclic else span / longest) + self._floors)

    def _outside(self, steps: int) -> NDArray[np.bool_]:
        """For each step, the ordinary ones that are not among the `steps` that start with it."""
        window = self.window
        return np.asarray(((window.starts - window.starts[:, None]) % window.size >= steps) & self._guides)

    @lazy
    def ratios(self) -> Values:
        """(measures, steps). A step over missing frames is held against changes over as many frames."""
        ratios = self.window.steps / self._precedent(self._outside(1))
        for step in np.flatnonzero(self.window.spans > 1).tolist():
            ratios[:, step] = self.ratios_over(step, self.window.spans[step])
        has_backdrop = self.window.shot(0).look.grid.backdrop is not None
        return np.asarray((bars.outline_witnessed(ratios) if has_backdrop else ratios) * self._heeded)

    def ratios_over(self, step: int, span: int) -> Values:
        """The step's ratios, were it to take `span` frames."""
        precedent = self._precedent(self._outside(1)[[step]], span)[:, 0]
        return np.asarray(self.window.steps[:, step] * self._heeded[:, step] / precedent)

    def bridged(self, into: int, frames: int) -> Values:
        """The ratios of one step from before these frames to after them."""
        window, total = self.window, len(self.window.shots)
        across = window.tables[:, into % total, (into + frames + 1) % total]
        others = self._outside(frames + 1)[[into % window.size]]
        return np.asarray(across / self._precedent(others, frames + 1)[:, 0])

    @lazy
    def step_strengths(self) -> Values:
        return strength_of(self.ratios)

    @lazy
    def _inside_strengths(self) -> Values:
        # Tones that slide once and drift back are a surface that turns to the light.
        strengths = strength_of(self.ratios, "inside", 1 - bars.only("levels")) * min(
            self.window.size / _ENOUGH_STEPS, 1
        )
        for step in np.flatnonzero((strengths >= 1) & ~self._interruptions).tolist():
            strengths[step] *= not flourish.is_slight(self.window, step, 0, self.ratios[:, step])
        return strengths

    def detour(self, into: int, frames: int) -> Values:
        """(measures,): how far these frames stray from both the frame before them and the frame after."""
        window, total = self.window, len(self.window.shots)
        inside = np.arange(into + 1, into + frames + 1) % total
        before, after = (window.tables[:, end % total][:, inside] for end in (into, into + frames + 1))
        others = self._outside(frames + 1)[[into % window.size]]
        usual = [self._precedent(others, span)[:, 0] for span in range(1, frames + 1)]
        stray = np.minimum(before / np.transpose(usual), after / np.transpose(usual[::-1]))
        return np.asarray(stray.max(axis=1))

    @lazy
    def excursions(self) -> list[Excursion]:
        window, found, steps = self.window, [], self.window.steps * self._heeded
        for frames in range(1, min(LONGEST_EXCURSION, max(window.size // 4, window.size > 4)) + 1):
            others, out = self._outside(frames + 1), (window.starts + frames) % window.size
            place = excursion_of(frames)
            smaller, larger = (pick(steps, steps[:, out]) for pick in (np.minimum, np.maximum))
            precedent = self._precedent(others)
            low, high = smaller / precedent, larger / precedent
            # The larger step may lend strength to the smaller, but only if that one stands out too.
            ratios = np.minimum(np.sqrt(low * high), low * np.clip(low, 1, np.sqrt(_LOPSIDED)) ** 2)
            gaps = window.spans[(window.starts[:, None] + np.arange(frames + 1)) % window.size] > 1
            whole = (window.cyclic | (out > window.starts)) & ~gaps.any(axis=1)
            whole &= ~(self._ramps & self._ramps[out])  # the two slopes of a fade
            if frames > 1:  # its weights count on no more than two steps being bad
                ratios *= 1 - bars.only("untouched")[:, None]
            elif window.size <= _ENOUGH_STEPS:  # in a short, fast loop each pose reaches new ground
                ratios **= 1 - bars.only("untouched")[:, None] / 3
            for into in np.flatnonzero(whole & (strength_of(ratios, place) > 0.5)).tolist():
                across = window.tables[:, into, window.ends[out[into]]]
                returns = (self.bridged(into, frames) < _BRIDGED) | (across < smaller[:, into] / 2)
                strength = float(strength_of(ratios[:, into] * returns, place))
                if frames == 1 and strength < _FAR_END and window.turns_at(into + 1):
                    returns &= bars.only("sharpness", "exposure", "levels", "hue") > 0
                    strength = float(strength_of(ratios[:, into] * returns, place))
                few = window.size / _ENOUGH_STEPS
                strength *= min(few**2 if frames == 1 else few / 1.25, 1)
                may_be_meant = strength >= 1 and not self._interruptions[into]
                slight = may_be_meant and flourish.is_slight(window, into, frames, high[:, into])
                found.append(Excursion(into, frames, strength * (not slight), slight))
        return self._without_gaps(found)

    def _without_gaps(self, found: list[Excursion]) -> list[Excursion]:
        """The steps of a blink would also serve as one end of a longer excursion; and the sound frames
        between two bad ones look like one.
        """

        def ends(excursion: Excursion) -> set[int]:
            return {excursion.into, (excursion.into + excursion.frames) % self.window.size}

        def is_gap(excursion: Excursion) -> bool:
            singles = [e for e in found if e.frames == 1 and e.strength > _AS_STRONG * excursion.strength]
            before, after = excursion.into - 1, excursion.into + excursion.frames
            return excursion.frames > 1 and {before % self.window.size, after % self.window.size} <= {
                e.into for e in singles
            }

        blinks = {step for excursion in found if excursion.slight for step in ends(excursion)}
        return [e for e in found if e.slight or (blinks.isdisjoint(ends(e)) and not is_gap(e))]
