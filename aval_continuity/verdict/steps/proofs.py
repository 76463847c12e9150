"""Breaks that the pace of the steps proves, and that are not left to the scorer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.features.idle_steps import idle_steps
from aval_continuity.features.steps.order import HELD, holds_in
from aval_continuity.features.steps.run import FrameRun
from aval_continuity.thresholds import Threshold

STILL = Threshold(0.002, "RMS over the subject, below which a step is no motion", "visible")
VISIBLE = Threshold(0.012, "RMS over the subject, between two pictures that plainly differ", "visible")
_SLOWEST = Threshold(0.005, "RMS over the subject, for a step whose loss is seen as a hitch", "visible")
FROZEN = 0.02  # of the fastest step nearby: the depth of a hold in which nothing moves at all
_BRISK = Threshold(0.45, "of the median moving step, for the steps on both sides of a freeze", "geometry")
EASING = Threshold(0.62, "of the next step out, for a step that eases into a rest", "geometry")
_LEAP = Threshold(1.25, "times the step that a clip would take next, for one into a standstill", "geometry")
EASES_IN = Threshold(1.5, "times the step before, that the last of an ease-in may be", "geometry")
_BLANK = Threshold(0.02, "sRGB, from 0 to 1, within which a frame is one flat colour", "visible")
_WHOLE = Threshold(0.75, "of the usual picture, that must show beside a blank one for it to be no fade")
_CADENCES = 4, 3, 2  # frames for which each picture is held
_LONG = 36  # steps; a shorter loop may be a row of poses, one of which is held
_LEAST_STEPS = 8  # that move; among fewer, one picture that is shown twice is timing


class Hold(NamedTuple):
    """The picture stands still for `steps` steps, from `first` on."""

    first: int
    steps: int

    def touches(self, step: int, run: FrameRun) -> bool:
        offset = step - self.first + 1
        return 0 <= (offset % run.size if run.cyclic else offset) <= self.steps + 1


def holds_of(run: FrameRun, depth: float) -> list[Hold]:
    held, names = holds_in(run, depth)
    runs = (held & (names == name) for name in dict.fromkeys(names[held].tolist()))
    return [Hold(int((own & ~np.roll(own, 1)).argmax()), int(own.sum())) for own in runs]


def repeats(run: FrameRun) -> Iterator[int]:
    """The step at which motion freezes, in footage that holds no other picture.

    A long run of motion may also rest elsewhere, if it slows down for that.
    """
    if run.seam is not None and (_repeats_under_noise(run, run.seam) or _repeats_a_hold(run, run.seam)):
        yield run.seam
    holds = holds_of(run, HELD[0])
    abrupt = [hold for hold in holds if _is_abrupt(run, hold)]
    if len(abrupt) != 1:
        return
    (hold,), moving = abrupt, run.size - sum(each.steps for each in holds)
    first, end, is_fluid = hold.first, hold.first + hold.steps, len(holds) == 1 and moving >= _LEAST_STEPS
    goes_on = run.apart(first - 1, end + 1) > run.apart(end, end + 1)  # where it turns back, it may rest
    if run.seam is not None and hold.touches(run.seam, run):
        if holds == [Hold(run.seam, 1)] or (is_fluid and (goes_on or hold.steps == 1)):
            yield run.seam
    elif goes_on and (is_fluid if hold.steps == 1 else _is_in_full_flight(run, hold, holds)):
        yield first


def cadence(run: FrameRun) -> int:
    """For how many frames every picture is held, from the seam on and up to it: two to four, or else 1."""
    if run.seam is None or not run.has(run.seam) or run.spans.max() > 1:
        return 1
    for each in (each for each in _CADENCES if not (run.cyclic and run.size % each)):
        changes = (run.starts - run.seam) % each == 0
        if changes.sum() >= _LEAST_STEPS and run.paces[~changes].max() < HELD[0] * np.median(
            run.paces[changes]
        ):
            return each
    return 1


def _repeats_a_hold(run: FrameRun, seam: int) -> bool:
    """Whether the seam would be a repeat, were each picture of footage on twos shown only once."""
    if (each := cadence(run)) == 1:
        return False
    entry, first = divmod((seam + 1) % len(run.frames), each)
    pictures = FrameRun(run.frames[first::each], cyclic=run.cyclic, entry=entry, loss=run.loss)
    return pictures.step_into(entry) in repeats(pictures)


def _repeats_under_noise(run: FrameRun, seam: int) -> bool:
    """Whether the seam, where a key frame renews the noise, is the one step that makes no headway."""
    if not run.has(seam - 2, seam + 2) or run.size < _LEAST_STEPS or run.spans.max() > 1:
        return False
    earlier, before, _, after, later = run.paces.take(range(seam - 2, seam + 3), mode="wrap").tolist()
    if not (before > max(EASING * earlier, _SLOWEST) and after > max(EASING * later, _SLOWEST)):
        return False
    frames = np.arange(-1, run.size + 2) % run.size if run.cyclic else np.arange(run.size + 1)
    idle = np.flatnonzero(idle_steps(run.tables[0][np.ix_(frames, frames)])) - run.cyclic
    return bool(idle.tolist() == [seam])


def _is_in_full_flight(run: FrameRun, hold: Hold, holds: list[Hold]) -> bool:
    """Whether it stops a long run of motion whose other rests are all eased into."""
    others = (each for each in holds if each != hold and run.has(each.first - 1))
    is_only = all(run.paces[each.first - 1] < _BRISK * run.paces[hold.first - 1] for each in others)
    return is_only and run.size - hold.steps >= _LONG


def stops_dead(run: FrameRun) -> bool:
    """Whether motion that is well under way leaps across a join, and is then all but gone."""
    if (
        not (run.loops and run.seam is not None and run.has(run.seam - 3, run.seam + 3))
        or run.spans.max() > 1
    ):
        return False
    *before, across = run.paces[run.seam - 3 : run.seam + 1].tolist()
    after = run.paces[run.seam + 1 : run.seam + 4].max()
    if before[-1] <= STILL or max(after, STILL) >= HELD[1] / 2 * np.mean(before):
        return False
    quickening = np.clip(before[-1] / max(before[-2], STILL), 1, EASES_IN)
    return bool(across > max(_LEAP * quickening * before[-1], VISIBLE))


def is_blank(frame: FrameFeatures) -> bool:
    return bool(np.ptp(frame.image, axis=(0, 1)).max() < _BLANK)


def vanishing(run: FrameRun) -> range:
    """The frames for which a moving loop's whole picture is gone, once and without fading. They may wrap.

    A still one may be a lamp that blinks.
    """
    if not run.cyclic or run.size < _LEAST_STEPS or run.spans.max() > 1:
        return range(0)
    largest = int(run.paces.argmax())
    if (blank := next((n for n in (largest, run.ends[largest]) if is_blank(run.frames[n])), None)) is None:
        return range(0)
    shown = run.tables[0][blank]
    is_gone, usual = shown < STILL, np.median(shown[shown >= STILL]) if shown.max() >= STILL else np.inf
    firsts, length = np.flatnonzero(is_gone & ~np.roll(is_gone, 1)), int(is_gone.sum())
    if len(firsts) != 1 or 2 * length >= run.size:
        return range(0)
    frames = range(int(firsts[0]), int(firsts[0]) + length)
    is_abrupt = shown.take([frames.start - 1, frames.stop], mode="wrap").min() > _WHOLE * usual
    moves = run.paces[~is_gone & ~is_gone[run.ends]].max() > VISIBLE
    return frames if is_abrupt and moves else range(0)


def eases_into(run: FrameRun, step: int) -> bool:
    """Whether motion is already slowing down before this step."""
    return run.has(step - 2) and bool(run.paces[step - 1] < EASING * run.paces[step - 2])


def _is_abrupt(run: FrameRun, hold: Hold) -> bool:
    first, end = hold.first, hold.first + hold.steps
    if not run.has(first - 2, end + 1) or 2 * hold.steps >= run.size:
        return False
    before, *frozen, after, later = run.paces.take(range(first - 1, end + 2), mode="wrap").tolist()
    slower, moving = min(before, after), run.paces[run.paces > max(frozen)]
    if slower < VISIBLE or max(frozen) > HELD[0] * slower or slower < _BRISK * np.median(moving):
        return False
    return not eases_into(run, first) and after > EASING * later
