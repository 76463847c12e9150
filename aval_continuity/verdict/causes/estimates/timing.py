"""Faults of timing: whether one side of a seam shows the other's pictures early or late, and the remedies."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from aval_continuity import remedies
from aval_continuity.features.images import Values
from aval_continuity.features.steps.run import LONGEST
from aval_continuity.remedies import Remedy
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes.estimates.sides import BELONGS
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.verdict.steps.proofs import STILL
from aval_continuity.verdict.steps.window import Shot

_STEP = "of an ordinary step"
_SAME = Threshold(0.3, f"{_STEP}: pictures this close are one picture")
_SIMILAR = Threshold(0.72, f"{_STEP}, under noise, if the frames beside them are clearly further apart")
_CLEAR_DIP = Threshold(0.72, "of the distance one frame to either side")
_OUT_OF_STEP = Threshold(0.55, f"{_STEP}, between the frame shown and the one that should be")
_FAR = 600  # frames searched from a seam that looks broken; from any other, a window's worth
_PROBED = 3  # frames of one side that are looked for in the other


class Lag(NamedTuple):
    """The seam comes `frames` too late, so those play twice; or, if negative, too early.

    `surplus` is how many frames come before the seam that should not. They differ when a loop of several
    cycles lacks the end of its last: it skips, and shortening it mends that.
    """

    frames: int
    surplus: int


class _Match(NamedTuple):
    """In ordinary steps: how well the sides match at some lag, and how wrong the seam is if they do."""

    error: float
    wrongness: float


@lru_cache(1)  # more than one cause asks
def lag_at(here: StepContext) -> Lag | None:
    """None if the two sides are in step, or share no pictures."""
    matches = _matches(here)
    twins = _twins(matches, _SIMILAR if here.is_broken or here.spare else _SAME)
    if not twins or 0 in twins:
        return None
    late = min((lag for lag in twins if lag > 0), default=None)
    early = max((lag for lag in twins if lag < 0), default=None)
    if here.within_unit:
        period = [*twins, len(here.source.slots)][1] - twins[0]
        late, early = twins[0], twins[0] - period
        if early >= 0 or (late > 2 and not here.is_broken and not here.spare):
            return None
    elif not (here.is_broken or here.source.unit.loops) and here.window.has_holds:
        return (
            None  # holds that fall differently on the two sides can make a repeating motion look out of step
        )
    # Two frames late looks like a step back, even where the motion repeats so fast that it is also one early.
    frames = late if late and (early is None or late <= max(-early, 2)) else early
    surplus = late if here.within_unit else frames
    assert frames and surplus
    error, wrongness = matches[surplus]
    return Lag(frames, surplus) if wrongness > max(_OUT_OF_STEP, 2 * error) else None


def _matches(here: StepContext) -> dict[int, _Match]:
    """The entry is looked for among the source's frames, and the origin among the target's."""
    reach = _FAR if here.is_broken else LONGEST
    source, target = (min(reach, len(clip.slots)) for clip in (here.source, here.target))
    if here.within_unit:
        found = _search(here.leading_on(_PROBED), here.leading_up(source)[::-1], 0)
        return {lag: match for lag, match in found.items() if lag < len(here.source.slots) - 1}
    # Half of a loop's frames lie beyond the seam, and two more so that the furthest can be told as a dip.
    ahead, behind = (
        (size // 2 + 2) * clip.unit.loops for size, clip in ((source, here.source), (target, here.target))
    )
    searches = [
        (here.leading_on(_PROBED), here.leading_up(ahead or source, ahead)[::-1], ahead),
        (here.leading_up(_PROBED)[::-1], here.leading_on(behind or target, behind), behind),
    ]
    matches: dict[int, _Match] = {}
    for search in searches:
        for lag, match in _search(*search).items():
            matches[lag] = min(match, matches.get(lag, match))
    return matches


def _search(probe: Sequence[Shot | None], run: Sequence[Shot | None], beyond: int) -> dict[int, _Match]:
    """Both lists lead away from the seam. The first `beyond` of `run` are what a loop has on its far side."""
    if not (all(probe) and all(run) and len(probe) > 1 and len(run) > beyond + 1):
        return {}
    step = _apart(probe[0], probe[1:])
    if step.max() < STILL:
        return {}
    unit = step[np.argmax(step > max(0.25 * step.max(), STILL / 2))]  # past a hold
    first, second, own, earlier = (
        _apart(shot, run) / unit for shot in (*probe[:2], *run[beyond : beyond + 2])
    )
    errors = np.maximum(first, np.append(first[0], second[:-1]))
    own = np.maximum(own, np.append(earlier[1:], 0))
    # Where the motion repeats, the frame before the twin is the seam's own over again, if only roughly.
    own = np.pad(own, 1, constant_values=np.inf)
    repeats = own[1:-1] < _CLEAR_DIP * np.minimum(own[:-2], own[2:])
    wrongness = np.append(np.where(repeats, 0, own[1:-1])[1:], np.inf)
    return {
        at - beyond + 1: _Match(errors[at], wrongness[at])
        for at in range(bool(beyond), len(run) - bool(beyond))
    }


def _apart(shot: Shot | None, others: Sequence[Shot | None]) -> Values:
    assert shot
    return np.array([shot.features.apart_from(other.features) for other in others if other])


def _twins(matches: dict[int, _Match], limit: float) -> list[int]:
    errors = {lag: match.error for lag, match in matches.items()}

    def is_twin(lag: int, error: float) -> bool:
        beside = min(errors.get(lag - 1, np.inf), errors.get(lag + 1, np.inf))
        near = limit if abs(lag) > 2 else _SIMILAR
        return error <= beside and (error < _SAME or (error < near and error < _CLEAR_DIP * beside))

    found = sorted(lag for lag, error in errors.items() if is_twin(lag, error))
    best = min((errors[lag] for lag in found), default=0)
    found = [lag for lag in found if errors[lag] < 2 * best + _SAME / 2]
    return [lag for lag in found if lag - 1 not in found or lag == 0]


def retimings(here: StepContext, surplus: int, *, exact: bool = True) -> Iterator[Remedy]:
    """The ways to have `surplus` fewer frames at the seam, or more if it is negative.

    The best comes first.
    """
    seam, source, target = here.seam, here.source, here.target
    unit, portal = source.unit, seam.origin.index
    is_end = seam.origin.direction == "reverse" or portal == unit.length - 1
    if exact and (unit.loops or not is_end):
        yield from _portal_moves(here, [-surplus])
    sides = [(source, seam.origin.direction == "forward")] * (here.within_unit or (is_end and not unit.loops))
    sides += [(target, seam.entry.direction == "reverse")] * (not target.unit.loops)
    for clip, end in sides:
        if surplus < 0:
            before = clip.unit.length if end else 0
            yield remedies.AddFrames(unit=clip.unit.id, before=before, frames=-surplus, exact=exact)
        elif surplus < len(clip.slots) - 1:
            yield _trim(clip, surplus, end)


@lru_cache(1)  # more than one cause asks
def nearer_portal(here: StepContext) -> remedies.MovePortal | None:
    """For a clip that is already changing as it starts, and so has none of the loop's very pictures."""
    if not (here.is_broken and here.source.unit.loops) or lag_at(here):
        return None
    reach = min(len(here.source.slots), _FAR) // 2
    moves = _portal_moves(here, sorted(range(-reach, reach + 1), key=abs))
    gaps = {move: here.after(move).astray for move in moves}
    least = min(gaps.values(), default=0)
    best = next((move for move, gap in gaps.items() if gap < least + STILL), None)  # each cycle has one
    return best if best and here.after(best).difference < BELONGS * here.difference else None


def _portal_moves(here: StepContext, amounts: Iterable[int]) -> Iterator[remedies.MovePortal]:
    """On by each of these, among the frames that its unit would have once it is mended."""
    seam, clip, portal = here.seam, here.source, here.seam.origin.index
    if seam.kind != "departure" or not (port := seam.edge and seam.edge.start.source_port):
        return
    now = clip.position(portal + 1) - 1
    for frames in (n for n in amounts if clip.unit.loops or 0 <= now + n < len(clip.slots)):
        place, frame = clip.slots[(now + frames) % len(clip.slots)]
        if frame is not None and place == int(place) and frames % len(clip.slots):
            yield remedies.MovePortal(
                unit=clip.unit.id, port=port, portal=portal, frames=frames, to=int(place)
            )


def _trim(clip: ReducedClip, frames: int, at_end: bool) -> Remedy:
    return remedies.Trim(unit=clip.unit.id, start=0 if at_end else frames, end=-frames if at_end else 0)
