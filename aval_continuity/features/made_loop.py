"""Whether a clip was made as a loop, whatever faults it has. If so, no part of it may stand for the whole."""

import numpy as np

from aval_continuity.features.images import Image, Values
from aval_continuity.thresholds import Threshold

_SAME = Threshold(0.0002, "RMS over the canvas, from 0 to 1: below it, a picture is held", "visible")
_TWIN = Threshold(0.25, "of the steps beside two pictures, within which they are one picture again")
_BETWEEN = Threshold(0.65, "of a step: where a cycle is not whole frames long, a twin is half a step away")
_FAULTY = Threshold(4, "times the steps near the ends, for a wrap to be a loop's own fault")
_STRAY = Threshold(2, "times the usual step, for a picture at either end to be a fault")
_MOST_LAGS = 64  # earlier showings of the last picture that are followed back
_NEAR = 4  # steps at each end


def made_length(embeddings: Image, *, plays_for_ever: bool) -> int | None:
    """The frames of a clip that was made as a loop, less a last picture that repeats the first.

    None for a take, from which a loop has yet to be cut. `plays_for_ever` is what the file says of itself.
    """
    changes = np.linalg.norm(np.diff(embeddings, axis=0), axis=1) > _SAME
    starts = np.flatnonzero(np.append(True, changes))
    if len(starts) < 3:
        return len(embeddings)
    pictures, holds = embeddings[starts], np.diff(starts, append=len(embeddings))
    steps = np.linalg.norm(np.diff(pictures, axis=0), axis=1)
    repeats = _apart(pictures[-1:], pictures[0])[0] < _TWIN * min(steps[0], steps[-1])
    is_a_rest = max(holds[0], holds[-1]) > np.ceil(np.median(holds[1:-1]))
    turns = pictures[:-1] if repeats else pictures
    comes_round = _comes_round(turns)
    if comes_round is None:
        returns = repeats or _returns(pictures, steps)
        comes_round = plays_for_ever or (returns and _comes_round(turns, _BETWEEN) is not False)
    elif not comes_round and repeats:  # each turn may end in a repeat
        comes_round = _comes_round(pictures)
    elif not comes_round and steps[0] > _STRAY * np.median(steps):
        comes_round = _comes_round(pictures[1:])
    if not comes_round:
        return None
    return int(starts[-1]) if repeats and not is_a_rest else len(embeddings)


def _apart(pictures: Image, other: Image) -> Values:
    return np.asarray(np.linalg.norm(pictures - other, axis=1))


def _comes_round(pictures: Image, within: float = _TWIN) -> bool | None:
    """For a clip that repeats a cycle, whether it stops at the end of a turn. A take stops anywhere.

    None if its ending has not played before, or only as a passing gesture.
    """
    verdict, count, steps = None, len(pictures), np.linalg.norm(np.diff(pictures, axis=0), axis=1)
    step = max(steps[-1], np.median(steps))
    near = within * step
    for lag in count - 1 - (np.flatnonzero(_apart(pictures[:-2], pictures[-1]) < near)[::-1])[:_MOST_LAGS]:
        differing = np.flatnonzero(_apart(pictures[lag:], pictures[:-lag]) >= near)
        start = int(differing.max(initial=-1)) + 1  # of the part that repeats
        replayed = pictures[start : count - lag]
        if len(replayed) < 2 or _apart(replayed, replayed[0]).max() < 2 * near:
            continue
        # What followed the ending when it last played. The first picture may itself be a fault.
        matches = _apart(pictures[count - lag + np.arange(3) % lag], pictures[:3]) < _BETWEEN * step
        if matches.sum() >= 2 and matches[1]:
            return True
        if start == 0 or (len(replayed) >= lag and 2 * start < count and not matches[0]):
            verdict = False
    return verdict


def _returns(pictures: Image, steps: Values) -> bool:
    """Whether it ends about where it began. One picture at either end may be a fault, and is passed over."""
    step = max(np.median(steps[:_NEAR]), np.median(steps[-_NEAR:]), np.median(steps))
    first, last = (int(end > _STRAY * step) for end in steps[[0, -1]])
    wrap = min(_apart(pictures[[-1, -1 - last]], pictures[[0, first]])) - (first + last) * step
    return bool(wrap <= _FAULTY * step)
