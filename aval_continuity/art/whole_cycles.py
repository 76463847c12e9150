"""Give a take's loops the cycles that a split has left in its ways in and out.

The search holds a loop to exact twins, and shuns a jolt. So one bad frame costs a loop a whole cycle, which
then delays every event. And where clips were laid end to end, the jolt between them ends up inside a unit,
where `fix` cannot match the two.
"""

import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import Image
from aval_continuity.features.joins import FAINT, pace
from aval_continuity.features.take_rests import LONGEST, SHORTEST
from aval_continuity.features.take_split import Rest, Split
from aval_continuity.project.starter import LEAST_FRAMES
from aval_continuity.thresholds import Threshold

_GOES_ON = Threshold(0.5, "of how far a loop strays from its mean, by which a frame may differ from its twin")
_STRAYS = Threshold(
    0.05, "of the distance between the two loops, for the same: any more, and it is under way"
)
_SAME_CYCLE = Threshold(
    0.2, "of how far it strays, within it: the halves of a stride are alike, but no twins"
)
_NOISY = Threshold(1.5, "times their usual difference, by which twins may differ in noisy footage")
_OUTWEIGHED = Threshold(3, "frames that must repeat the loop, beyond each one that does not")
_JOLT = Threshold(2, "times the steps beside it, for a step to be where two clips were joined")


def with_whole_cycles(split: Split, vectors: Image) -> Split:
    """The resting loop starts where the way out leads, so the two move only together."""
    rest, active, leave = split.rest.frames, split.active.frames, split.leave
    means = [vectors[loop.start : loop.stop].mean(axis=0) for loop in (rest, active)]
    most = _STRAYS * float(np.linalg.norm(means[0] - means[1]))
    if split.rest.moves:
        room = range(rest.start, active.start - LEAST_FRAMES)
        rest = _widest(_in_whole_turns(rest, room, vectors), room, vectors, most, slides=False)
        if leave:
            rest, leave = _latest(rest, room, leave, vectors, most)
            leave = _until_it_loops(leave, rest, vectors, most)
    elif leave:
        leave = _until_it_stands(leave, vectors[rest.start], vectors, most)
    if split.active.moves:
        room = range(rest.stop + LEAST_FRAMES, leave.stop - LEAST_FRAMES if leave else active.stop)
        active = _widest(_in_whole_turns(active, room, vectors), room, vectors, most, slides=True)
    return _recut(split, rest, active, leave)


def with_whole_stills(split: Split, vectors: Image) -> Split:
    """A way that starts with a still's own picture is a pause to AVAL, from any frame of that still."""

    def whole(loop: Rest, way: range | None) -> range:
        if loop.moves or not way:
            return loop.frames
        moved = _apart(vectors[way.start : way.stop - LEAST_FRAMES], vectors[loop.frames[-1]]) > FAINT
        return range(loop.frames.start, way.start + int(np.append(moved, True).argmax()))[:LONGEST]

    return _recut(split, whole(split.rest, split.enter), whole(split.active, split.leave), split.leave)


def _recut(split: Split, rest: range, active: range, leave: range | None) -> Split:
    return split._replace(
        intro=split.intro and range(rest.start),
        rest=split.rest._replace(frames=rest),
        enter=range(rest.stop, active.start),
        active=split.active._replace(frames=active),
        leave=leave and range(active.stop, leave.stop),
    )


def _in_whole_turns(loop: range, room: range, vectors: Image) -> range:
    """Several turns of a motion that is slow, or pauses, close as well when they are a few frames short."""
    own = vectors[loop.start : loop.stop]
    lags = range(SHORTEST - 1, 2 * len(own) // 3 + 2)
    apart = np.array([pace(_apart(own[lag:], own[:-lag])) for lag in lags if lag < len(own)])
    slack = _SAME_CYCLE * _reach(own)
    for before, here, after, period in zip(apart, apart[1:], apart[2:], lags[1:], strict=False):
        if here < min(slack, before, after):
            whole = range(loop.start, loop.start + round(len(loop) / period) * period)
            return whole if whole.stop <= room.stop else loop
    return loop


def _widest(loop: range, room: range, vectors: Image, most: float, *, slides: bool) -> range:
    """The most cycles that fit in the `room`: from jolt to jolt if it can be, and otherwise in its phase."""
    own = vectors[loop.start : loop.stop]
    reach = _reach(own)
    period = _period(own, _SAME_CYCLE * reach)

    def repeating(frames: NDArray[np.int_]) -> int:
        """How many of these go on with the loop, but for a bad one here and there."""
        repeats = _apart(vectors[frames], own[(frames - loop.start) % len(loop)]) < min(
            _GOES_ON * reach, most
        )
        return int(np.cumsum(np.append(0, np.where(repeats, 1, -_OUTWEIGHED))).argmax())

    first = loop.start - repeating(np.arange(loop.start - 1, room.start - 1, -1))
    end = loop.stop + repeating(np.arange(loop.stop, room.stop))
    length = max(min(end - first, LONGEST) // period * period, len(loop))

    def merit(start: int) -> tuple[int, bool, int]:
        jolts = _is_jolt(vectors, start) + _is_jolt(vectors, start + length)
        return jolts, (start - loop.start) % period == 0, -abs(start - loop.start)

    start = max(range(first, end - length + 1), key=merit) if slides else loop.start
    return range(start, start + length)


def _latest(rest: range, room: range, leave: range, vectors: Image, most: float) -> tuple[range, range]:
    """The resting loop, moved up to a way in that would start with half a cycle of it; and the way out.

    That must then end earlier in the cycle, which it can only if it has come to rest by there.
    """
    own, following = vectors[rest.start : rest.stop], vectors[rest.stop : room.stop]
    period = _period(own, _SAME_CYCLE * _reach(own))
    if 2 * len(following) < period:
        return rest, leave
    apart = _apart(following, own[np.arange(len(following)) % len(rest)])
    slack = min(_NOISY * float(np.median(apart[: period // 2])) + FAINT, 2 * most)
    later = int(np.append(apart < slack, False).argmin())
    sooner = -later % period
    if 2 * later < period or len(leave) - sooner < LEAST_FRAMES:
        return rest, leave
    # By its end a take may have drifted, so the way out is held to the seam that it has already.
    seam = _apart(vectors[leave.stop : leave.stop + 1], own[:1]).max(initial=0)
    dropped = _apart(vectors[leave.stop - sooner : leave.stop], own[len(own) - sooner :])
    if (dropped >= max(slack, _NOISY * seam)).any():
        return rest, leave
    return range(rest.start + later, rest.stop + later), range(leave.start, leave.stop - sooner)


def _until_it_loops(leave: range, rest: range, vectors: Image, most: float) -> range:
    """Less each whole cycle of the resting loop that it ends with."""
    own = vectors[rest.start : rest.stop]
    reach = _reach(own)
    cycle = own[-_period(own, _SAME_CYCLE * reach) :]
    while len(shorter := leave[: -len(cycle)]) >= LEAST_FRAMES:
        if _apart(vectors[shorter.stop : leave.stop], cycle).max() >= min(_GOES_ON * reach, most):
            break
        leave = shorter
    return leave


def _until_it_stands(leave: range, still: Image, vectors: Image, most: float) -> range:
    """Once the way out has come to a still, only noise can make a later end seem to meet that better."""
    own = vectors[leave.start : leave.stop]
    noise = min(float(_apart(own[-1:], still)[0]), most) + FAINT
    moving = int(np.flatnonzero(_apart(own, own[-1]) > noise).max(initial=0))
    return leave[: max(moving + 2, LEAST_FRAMES)]


def _reach(loop: Image) -> float:
    """How far it strays from its mean."""
    return pace(_apart(loop, loop.mean(axis=0)))


def _period(loop: Image, slack: float) -> int:
    """A loop may be several cycles already."""
    for period in range(SHORTEST, len(loop) // 2 + 1):
        if len(loop) % period == 0 and np.quantile(_apart(loop[period:], loop[:-period]), 0.8) < slack:
            return period
    return len(loop)


def _is_jolt(vectors: Image, frame: int) -> bool:
    """Whether the picture jumps on the way to this frame, and stays."""
    if not 2 <= frame <= len(vectors) - 2:
        return False
    before, step, after = _apart(vectors[frame - 1 : frame + 2], vectors[frame - 2 : frame + 1])
    return bool(step > _JOLT * max(before, after) + FAINT)


def _apart(frames: Image, others: Image) -> Image:
    return np.asarray(np.linalg.norm(frames - others, axis=1))
