"""`reversal`: motion steps backwards, because frames play again, or a whole unit is in reverse."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from aval_continuity import remedies
from aval_continuity.project import Unit
from aval_continuity.remedies import Remedy
from aval_continuity.results import Finding, Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.cause import Cause, Hypothesis
from aval_continuity.verdict.causes.estimates.sides import BELONGS, EXACT
from aval_continuity.verdict.causes.estimates.timing import lag_at, nearer_portal, retimings
from aval_continuity.verdict.phrases import crossing
from aval_continuity.verdict.rings.detector import RingDetector
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.verdict.steps.proofs import VISIBLE
from aval_continuity.words import count

_CLOSES = Threshold(1.25, "times the steps beside it, for the step across a loop's seam", "geometry")


def proved(here: StepContext) -> Iterator[Hypothesis]:
    lag = lag_at(here)
    if lag and lag.frames > 1:
        yield from _offer(here, lag.frames, retimings(here, lag.surplus))
    elif (move := nearer_portal(here)) and move.frames < 0:
        yield from _offer(here, -move.frames, [move])
    if here.is_broken and not here.within_unit:
        clips = (clip.unit for clip in (here.source, here.target) if not (clip.unit.loops or clip.applied))
        yield from (_of_clip(clip) for clip in clips if is_backwards(here, clip))


def at_step(here: StepContext) -> Iterator[Hypothesis]:
    """From the frame before the step that the one after it is most like, if all from there play again."""
    window, step = here.window, here.step
    lags = [lag for lag in range(2, window.size - 1) if window.has(step + 1 - lag)]
    frames = min(lags, key=lambda lag: window.apart(step + 1, step + 1 - lag), default=0)
    again = [window.apart(at + 1, at + 1 - frames) for at in range(step, step + frames) if window.has(at)]
    if frames and max(again) < BELONGS * window.apart(step, step + 1):
        spare = remedies.DropFrames(unit=here.target.unit.id, first=here.seam.entry.index, frames=frames)
        fits = spare.first + frames < here.target.unit.length
        yield from _offer(here, frames, retimings(here, frames) if here.at_seam else [spare] * fits)


def _offer(here: StepContext, frames: int, ways: Iterable[Remedy]) -> Iterator[Hypothesis]:
    message = f"Motion steps back {crossing(here.seam)}, and plays {count(frames, 'frame')} again."
    return (Hypothesis(remedy, message, Size(frames, "frames")) for remedy in ways)


def is_backwards(here: StepContext, clip: Unit) -> bool:
    """Whether the other end of a clip that plays once is the one that belongs here."""
    return here.after(remedies.ReverseFrames(unit=clip.id)).difference < BELONGS * here.difference


def _of_clip(unit: Unit) -> Hypothesis:
    message = f"{unit.id} runs backwards: it starts where it should end."
    return Hypothesis(remedies.ReverseFrames(unit=unit.id), message)


def of_clip(unit: Unit) -> Finding:
    return CAUSE.named(_of_clip(unit))


def fits_backwards(here: StepContext) -> set[int]:
    """The frames from which the loop at one side of a join, played in reverse, would go on as the other does.

    That is its last, if its frames were reversed; or its first, if its motion was. A loop that does not
    close, as when it drifts, cannot show what should come next.
    """
    if not (gaps := _gaps_to_its_loop(here)):
        return set()
    loop, (now, *others) = _loop_at(here), gaps
    shown = (loop.features(frame % loop.unit.length) for frame in (-2, -1, 0, 1))
    before, across, after = (a.apart_from(b) for a, b in pairwise(shown))
    if across > _CLOSES * max(before, after) or now < 2 * VISIBLE:
        return set()
    return {start for start, gap in zip((-1, 0), others, strict=True) if gap < EXACT * now}


def goes_against_its_loop(here: StepContext) -> bool:
    """Whether a clip would go on from the loop at one side of a join better if that ran backwards."""
    now, *others = _gaps_to_its_loop(here) or (0, 0)
    return min(others) + VISIBLE < now


def _loop_at(here: StepContext) -> ReducedClip:
    return here.source if here.source.unit.loops else here.target


def _gaps_to_its_loop(here: StepContext) -> list[float]:
    """Of two frames beyond a join: to the loop as it is, and reversed from its last frame or its first."""
    loop = _loop_at(here)
    if loop is here.source:
        others, frames = here.leading_on(2), [here.seam.origin.index + n for n in (1, 2)]
    else:
        others, frames = here.leading_up(2), [-2, -1]
    if len(others) < 2 or not loop.unit.loops:
        return []
    return [
        sum(
            shot.features.apart_from(loop.features(n % loop.unit.length))
            for shot, n in zip(others, own, strict=True)
            if shot
        )
        for own in (frames, *([start - frame for frame in frames] for start in (-1, 0)))
    ]


def of_loop(unit: Unit, start: int) -> Finding:
    message = f"{unit.id} runs backwards: motion turns round on the way into it, and on the way out."
    then = "Then move the last of them back to the front." * (start == 0)
    return CAUSE.finding(message, then, unit.id, remedy=remedies.ReverseFrames(unit=unit.id))


def in_ring(ring: RingDetector, state: int) -> Iterator[Hypothesis]:
    if ring.leads[state].strength >= 1:
        body = ring.clips[state].unit
        message = f"{body.id} runs backwards, against the rest of the ring."
        yield Hypothesis(remedies.ReverseFrames(unit=body.id), message)


CAUSE = Cause(
    "reversal",
    "Motion steps backwards.",
    harm=4,
    complexity=2,
    at_step=at_step,
    proved=proved,
    in_ring=in_ring,
)
