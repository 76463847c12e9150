"""How well each range of a clip's frames would close as a loop.

A range `[s, e)` closes if frame `e`, which would have come next, is frame `s` over again, and so are the
frames around each. That is the windowed distance of Video Textures (Schödl, Szeliski, Salesin and Essa,
2000): one frame matches the picture, and its neighbours the motion.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from aval_continuity.features.images import Image, Values
from aval_continuity.thresholds import Threshold

TAPS = {-2: 1, -1: 3, 0: 3, 1: 1}  # binomial weights, by frames after the seam's far side

_RMS = "RMS over the canvas, from 0 to 1"
_FAINT = Threshold(0.0002, _RMS, "visible")  # added to every distance, so that nothing over nothing is 1
_STILL = Threshold(0.0012, f"{_RMS}: a range that strays no further from its first frame", "visible")
_RESTLESS = Threshold(1.35, "ordinary steps: a range that strays no further, and does not close, is noise")
_CLOSES = Threshold(0.6, "of how far a range strays")
_CUTS = (  # a step is a cut if it is so many times the steps around it, and so much of the contrast
    (Threshold(2, "times the steps around"), Threshold(0.9, "of the pictures' contrast")),
    (Threshold(6, "times the steps around"), Threshold(0.45, "of the pictures' contrast")),
)
_AROUND = 8  # steps on each side
_AS_GOOD = Threshold(1.6, "times a range's gap, for a part of it to be the true cycle")
_NEGLIGIBLE = Threshold(0.12, "of an ordinary step")
_SAME_LENGTH = Threshold(0.15, "of a range's length, within which an overlapping one is the same loop")
_RECURRING = Threshold(3, "times its cost, added for a range that the clip does not repeat")
_REFUTED = (Threshold(0.8, "ordinary steps"), Threshold(0.35, "of how far a range strays"))
_SHORTLIST = 4  # loops that are tested for that, for each one that is asked for
_BLOCK = 512  # starts that are scored together
_CONSIDERED = 4000  # ranges, of those that score best


class Closure(NamedTuple):
    """`gap` is the windowed distance, in ordinary steps. A lower `cost` is a better loop."""

    start: int
    end: int
    gap: float
    cost: float
    moves: bool
    refuted: bool  # the clip goes on to a plainly different picture, which is not noise

    @property
    def length(self) -> int:
        return self.end - self.start


def windowed(a: Image, b: Image, weights: Sequence[float] | None = None) -> float:
    """The RMS distance between two runs of embeddings, each (frames, numbers)."""
    if weights is None:
        return cv2.norm(a, b) / math.sqrt(len(a))
    return float(np.sqrt(np.average(np.square(a - b).sum(axis=1), weights=weights)))


def shots(embeddings: Image, contrasts: Values) -> list[range]:
    """The runs of frames between a film's cuts."""
    steps = np.array([cv2.norm(a, b) for a, b in pairwise(embeddings)])
    if not steps.size:
        return [range(len(embeddings))]
    around = np.delete(sliding_window_view(np.pad(steps, _AROUND), 2 * _AROUND + 1), _AROUND, axis=1)
    usual = np.sort(around, axis=1)[:, -3] + _STILL  # two of them may be cuts too
    contrast = np.sqrt((contrasts[:-1] ** 2 + contrasts[1:] ** 2) / 2)
    is_cut = np.any([(steps > ratio * usual) & (steps > share * contrast) for ratio, share in _CUTS], axis=0)
    return [range(a, b) for a, b in pairwise([0, *(np.flatnonzero(is_cut) + 1).tolist(), len(embeddings)])]


def best_loops(embeddings: Image, within: Sequence[range], lengths: range, most: int) -> list[list[Closure]]:
    """Up to `most` distinct loops, best first; each as the ranges that give it, best first.

    Ranges that stand still are offered only if none moves.
    """
    found: list[Closure] = []
    for shot in within:
        for closures in closures_in(embeddings, shot, lengths):
            found = sorted(found + closures, key=lambda c: (not c.moves, c.cost))[:_CONSIDERED]
    loops: list[list[Closure]] = []
    for closure in found:
        same = next((loop for loop in loops if _is_same(loop, closure)), None)
        is_wanted = closure.moves == found[0].moves and (same or len(loops) < _SHORTLIST * most)
        if not is_wanted or _repeats(embeddings, closure, lengths.start):
            continue
        if same:
            same.append(closure)
        else:
            loops.append([closure])

    def cost(loop: Sequence[Closure]) -> float:
        """A part of a cycle may close as well as the whole, but only the whole comes round again."""
        return loop[0].cost * (1 + _RECURRING * recurrence(embeddings, loop[0], within))

    loops.sort(key=cost)
    return loops[:most]


def whole_closure(embeddings: Image) -> Closure:
    """All the frames as one loop: by their pictures, however long each is held."""
    pictures = embeddings[np.append(True, np.diff(embeddings, axis=0).any(axis=1))]
    pictures = pictures if len(pictures) > 3 else np.tile(embeddings, (1 + 2 * (len(embeddings) < 3), 1))
    every = range(len(pictures))
    (found,) = next(closures_in(pictures, every, range(len(every), len(every) + 1)))
    return found._replace(end=len(embeddings), refuted=False)


def closure_of(embeddings: Image, span: range) -> Closure:
    """Of one range, however it compares with those beside it."""
    if len(span) < 3:
        return whole_closure(embeddings[span.start : span.stop])._replace(start=span.start, end=span.stop)
    starts = np.array([span.start])
    band = _Band(embeddings, range(len(embeddings)), starts, len(span))
    return _closures(band, starts, np.array([len(span)]))[0]


def other_than(whole: Closure, loops: Sequence[list[Closure]]) -> list[list[Closure]]:
    """Those that are not the same loop as the whole."""
    return [loop for loop in loops if not _is_same([whole], loop[0])]


def _in_steps(frames: Image, lag: int) -> float:
    """How far each frame is from the one `lag` later, in ordinary steps."""
    apart, step = (windowed(frames[:-later], frames[later:]) + _FAINT for later in (lag, 1))
    return apart / step


def recurrence(embeddings: Image, closure: Closure, within: Sequence[range]) -> float:
    """From 0, if the clip repeats at the range's length all through it, to 1 if it does not or cannot say."""
    shot, length = next(shot for shot in within if closure.start in shot), closure.length
    first, end = max(closure.start - length, shot.start), min(closure.end, shot.stop - length)
    if end - first < length / 2:
        return 1
    return min(_in_steps(embeddings[first : end + length], length), 1)


def share_shown(embeddings: Image, span: range) -> float:
    """Of all the frames, those that are as near to one of the range's as those are to their own mean."""
    own = embeddings[span.start : span.stop]
    own, frames = own - (mean := own.mean(axis=0)), embeddings - mean
    sizes = np.square(own).sum(axis=1)
    squares = np.square(frames).sum(axis=1) + (sizes - 2 * frames @ own.T).min(axis=1)
    return float((squares <= sizes.mean()).mean())


def closures_in(embeddings: Image, shot: range, lengths: range) -> Iterator[list[Closure]]:
    """For a block of starts at a time: the lengths that close better than those beside them."""
    longest = min(lengths.stop - 1, len(shot))
    for first in range(shot.start, shot.stop - lengths.start + 1, _BLOCK):
        starts = np.arange(first, min(first + _BLOCK, shot.stop - lengths.start + 1))
        yield _closures(
            _Band(embeddings, shot, starts, longest), starts, np.arange(lengths.start, longest + 1)
        )


class _Band:
    """The distances between the frames near some starts and those up to `longest` later. NaN off the shot."""

    def __init__(self, embeddings: Image, shot: range, starts: np.ndarray, longest: int) -> None:
        self.shot, self._first = shot, int(starts[0]) - _AROUND
        count = len(starts) + longest + 2 * _AROUND
        low, high = max(self._first, shot.start), min(self._first + count, shot.stop)
        rows = np.full((count, embeddings.shape[1]), np.nan)
        rows[low - self._first : high - self._first] = embeddings[low:high]
        self._own = np.square(rows).sum(axis=1)
        self._products = rows[: len(starts) + 2 * _AROUND] @ rows.T
        self._steps = np.linalg.norm(np.diff(rows, axis=0), axis=1)
        self._double_steps = np.linalg.norm(rows[2:] - rows[:-2], axis=1)

    def apart(self, near: np.ndarray, far: np.ndarray) -> Values:
        a, b = near - self._first, far - self._first
        return np.asarray(np.sqrt(np.maximum(self._own[a] + self._own[b] - 2 * self._products[a, b], 0)))

    def step(self, frames: np.ndarray, over: int = 1) -> Values:
        """From each frame to the one `over` later."""
        return np.asarray((self._steps if over == 1 else self._double_steps)[frames - self._first])


def _closures(band: _Band, starts: np.ndarray, lengths: np.ndarray) -> list[Closure]:
    start, ahead = starts[:, None], np.arange(lengths[-1])
    end, counts = start + lengths, lengths - 1
    step, reach = (
        np.sqrt(np.nancumsum(np.square(sizes), axis=1)[:, counts - 1] / counts) + _FAINT
        for sizes in (band.step(start + ahead), band.apart(start, start + ahead + 1))
    )
    gap = _gap(band, start, end) + _FAINT
    # The seam should fall on an ordinary step: AVAL's rule fails a large one, and one inside a hold.
    around = np.fmax.reduce(
        [band.step(at) for n in range(3) for at in np.broadcast_arrays(start + n, end - 2 - n)]
    )
    seam = (band.apart(start, end - 1) + _FAINT) / (around + _FAINT)
    awkward = np.maximum(seam, 1) ** 2 * np.where(seam < 0.3, 2, 1)
    # Against the step, a gap is how much the seam shows. Against the reach, how little of a cycle there is.
    plain = np.where(end <= band.shot.stop, (gap + _NEGLIGIBLE * step) / np.sqrt(step * reach), np.inf)
    beside = np.pad(plain, ((0, 0), (1, 1)), constant_values=np.inf)
    dips = (plain <= np.minimum(beside[:, :-2], beside[:, 2:])) & np.isfinite(plain)
    moves = (reach > _STILL) & ((reach > _RESTLESS * step) | (gap < _CLOSES * reach))
    refuted = (gap > _REFUTED[0] * step) & (gap > _REFUTED[1] * reach) & (reach > _RESTLESS * step)
    cost = plain * awkward
    chosen = np.flatnonzero(dips)
    chosen = chosen[np.lexsort((cost.flat[chosen], ~moves.flat[chosen]))[:_CONSIDERED]]
    columns = (np.broadcast_to(start, end.shape), end, gap / step, cost, moves, refuted)
    return [Closure(*row) for row in zip(*(column.flat[chosen].tolist() for column in columns), strict=True)]


def _gap(band: _Band, start: np.ndarray, end: np.ndarray) -> Values:
    """The windowed distance, over the taps that lie within the shot."""
    squares = np.array([np.square(band.apart(start + tap, end + tap)) for tap in TAPS])
    weights = np.array(list(TAPS.values()))[:, None, None] * ~np.isnan(squares)
    twins = np.sqrt((np.nan_to_num(squares) * weights).sum(axis=0) / np.maximum(weights.sum(axis=0), 1))
    # A clip that is one cycle and no more has no frame twice. There, the steps over the seam should be like
    # those beside it; a doubt is added, so that a range with twins is preferred.
    one, two = ((band.step(start, over) + band.step(end - 1 - over, over)) / 2 for over in (1, 2))
    errors = (
        band.apart(start, end - 1) - one,
        band.apart(start, end - 2) - two,
        band.apart(start + 1, end - 1) - two,
    )
    guess = np.sqrt(np.mean(np.square(errors), axis=0)) + 0.2 * one
    return np.asarray(np.where((weights > 0).sum(axis=0) > 1, twins, np.fmax(guess, twins)))


def _repeats(embeddings: Image, closure: Closure, shortest: int) -> bool:
    """Whether the range is several turns of a shorter cycle."""
    frames = embeddings[closure.start : closure.end]
    probes = np.linspace(0, 1, 8, endpoint=False)

    def apart(lag: int) -> float:
        at = (probes * (len(frames) - lag)).astype(int)
        return windowed(frames[at], frames[at + lag])

    enough = (_AS_GOOD * closure.gap + _NEGLIGIBLE) * apart(1)
    parts = {round(len(frames) / turns) for turns in range(2, len(frames) // shortest + 1) if turns < 40}
    return closure.gap < 1 and any(
        apart(part) < min(enough, _CLOSES * apart(max(part // 2, 1)), _CLOSES * apart(max(part // 4, 1)))
        for part in parts
    )


def _is_same(loop: Sequence[Closure], other: Closure) -> bool:
    """Whether `other` is this loop, entered at another point or in another of its turns."""
    best = loop[0]
    shared = min(best.end, other.end) - max(best.start, other.start)
    if shared > 0.7 * max(best.length, other.length):
        return True
    similar = abs(other.length - best.length) <= max(_SAME_LENGTH * best.length, 1)
    return similar and any(known.start <= other.end and other.start <= known.end for known in loop)
