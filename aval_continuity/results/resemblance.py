"""Whether a seam still looks as it did, by two signatures. Approvals and baselines share this test.

The limits were set on the training teams with `python -m benchmarks.approvals`.
"""

import math
import operator
from collections.abc import Iterator, Sequence
from statistics import fmean, median
from typing import NamedTuple, Protocol

import msgspec

from aval_continuity.results.signature import BINS, STEP, Glimpse, Signature
from aval_continuity.words import count

# What a new render may do to a cell, as an RMS in levels: grain, which averages out over the cell's pixels;
# a bias, which does not; and an encoder's error, which goes with the detail.
_GRAIN, _BIAS, _OF_DETAIL = 7.0, 1.0, 0.25
_MOST_LIGHT, _LEAST_LEVELS = 0.05, 1.0  # 0.3 stops is a tenth of an sRGB value
_MOST_TINT = 6.0  # levels
_MOST_SHIFT, _SHIFT_OF_CELL, _LEAST_DETAIL = 0.55, 0.09, 4.0  # pixels, cells and levels
_ALL_NEARER, _NEARER = 0.9, 0.55  # times as far from the neighbouring frames as from their own
# A mark fills a few bins, so it stands out: from its frame's other bins, its side's, or the other frames.
_QUIET_BINS = 190
_IN_FRAME, _IN_SIDE, _AMONG_FRAMES = 2.6, 3.8, 1.6
_LUMA = 0.299, 0.587, 0.114
_WRAPPED = [gap * STEP for gap in (*range(128), *range(-128, 0))]  # a bin is kept modulo 256


class Seen(Protocol):
    """A seam, as a report or an approval has it."""

    @property
    def fingerprint(self) -> str: ...
    @property
    def signature(self) -> str | None: ...


class _Side(NamedTuple):
    """`gaps` has the difference in each bin of each glimpse, in levels."""

    name: str
    was: Sequence[Glimpse]
    now: Sequence[Glimpse]
    gaps: list[list[float]]

    def frame(self, index: int) -> str:
        run = self.now[index].frames
        if run > 1 or len(self.now) < sum(glimpse.frames for glimpse in self.now):
            return "the body that it leaves"
        away = len(self.now) - index if self.name == "before" else index + 1
        return f"frame {away} {self.name} it"


def change_between(was: Seen, now: Seen) -> str | None:
    """What a viewer would see has changed, if anything. Without two signatures, any pixel counts."""
    if was.fingerprint == now.fingerprint:
        return None
    signatures = _signatures(was, now)
    return visible_change(*signatures) if signatures else "its pixels have changed"


def change_on_one_side(was: Seen, now: Seen) -> str | None:
    """As `change_between`, if the seam's other side is seen to be as it was."""
    if not (signatures := _signatures(was, now)):
        return None
    old, new = signatures
    before, after = (
        visible_change(old, msgspec.structs.replace(new, **other))
        for other in ({"after": old.after}, {"before": old.before})
    )
    return None if before and after else before or after


def _signatures(*seams: Seen) -> list[Signature]:
    try:
        return [Signature.from_text(seen.signature or "") for seen in seams]
    except (ValueError, msgspec.DecodeError):
        return []


def visible_change(was: Signature, now: Signature) -> str | None:
    """The first that applies, from the plainest."""
    if was.canvas != now.canvas:
        return "the canvas was {}×{}, and is now {}×{}".format(*was.canvas, *now.canvas)
    sides = []
    for name, old, new in ("before", was.before, now.before), ("after", was.after, now.after):
        if (lengths := [glimpse.frames for glimpse in old]) != (found := [glimpse.frames for glimpse in new]):
            return f"it had {count(sum(lengths), 'frame')} {name} it, and now has {sum(found)}"
        sides.append(_Side(name, old, new, [_gaps(a, b) for a, b in zip(old, new, strict=True)]))
    if was.cell != now.cell:
        return f"its subject is {'larger' if now.cell > was.cell else 'smaller'}"
    return next(_changes(was, now, sides), None)


def _changes(was: Signature, now: Signature, sides: Sequence[_Side]) -> Iterator[str]:
    for name, crf in now.crf.items():
        if name not in was.crf:
            yield f"it does not cover {name}"
        elif crf is not None and (old := was.crf[name]) is not None and crf > old:
            yield f"the crf of {name} has risen from {old} to {crf}"
    yield from _out_of_step(sides)
    for side in sides:
        yield from _light(side)
    yield from _marks(sides, was)
    for side in sides:
        yield from _shift(side, was.cell)
    for side in sides:
        for index, (glimpse, gaps) in enumerate(zip(side.was, side.gaps, strict=True)):
            allowed = math.hypot(_GRAIN / was.cell, _BIAS, _OF_DETAIL * glimpse.detail / 100 / was.cell**0.75)
            if _rms(gaps) > math.hypot(allowed * math.sqrt(was.cells / BINS), STEP):
                yield f"the picture has changed by more than noise in {side.frame(index)}"


def _out_of_step(sides: Sequence[_Side]) -> Iterator[str]:
    """They are more like their neighbours as those were than like themselves: all together, or one alone."""
    for side in (side for side in sides if len(side.now) > 2):
        for way, was, now in ("early", slice(1, None), slice(-1)), ("late", slice(-1), slice(1, None)):
            moved = [gap for pair in zip(side.was[was], side.now[now], strict=True) for gap in _gaps(*pair)]
            if _rms(moved) + STEP / 5 < _ALL_NEARER * _rms([gap for gaps in side.gaps[now] for gap in gaps]):
                yield f"the frames {side.name} it are out of step: they come {way}"
    for side in sides:
        for index, (glimpse, gaps) in enumerate(zip(side.now, side.gaps, strict=True)):
            neighbours = (side.was[at] for at in (index - 1, index + 1) if 0 <= at < len(side.was))
            if any(_rms(_gaps(other, glimpse)) + STEP < _NEARER * _rms(gaps) for other in neighbours):
                yield f"{side.frame(index)} is out of step"


def _light(side: _Side) -> Iterator[str]:
    was, now = (
        [fmean(glimpse.colour[channel] for glimpse in glimpses) / 100 for channel in range(3)]
        for glimpses in (side.was, side.now)
    )
    old, new = (sum(weight * level for weight, level in zip(_LUMA, rgb, strict=True)) for rgb in (was, now))
    if abs(new - old) > max(_MOST_LIGHT * old, _LEAST_LEVELS):
        stops = abs(2.2 * math.log2(max(new, 1) / max(old, 1)))
        yield f"the frames {side.name} it are {stops:.1f} stops {'brighter' if new > old else 'darker'}"
    elif max(abs(b - a * new / max(old, 1)) for a, b in zip(was, now, strict=True)) > _MOST_TINT:
        yield f"the frames {side.name} it have another colour"


def _shift(side: _Side, cell: int) -> Iterator[str]:
    if min(glimpse.detail for glimpse in (*side.was, *side.now)) < 100 * _LEAST_DETAIL:
        return
    x, y = (
        median(new.centre[axis] - old.centre[axis] for old, new in zip(side.was, side.now, strict=True)) / 100
        for axis in (0, 1)
    )
    if math.hypot(x, y) > max(_MOST_SHIFT, _SHIFT_OF_CELL * cell):
        way = ("left", "right")[x > 0] if abs(x) > abs(y) else ("up", "down")[y > 0]
        yield f"the picture {side.name} it has moved {way}, or changed its outline"


def _marks(sides: Sequence[_Side], was: Signature) -> Iterator[str]:
    frames = [(side.frame(at), sorted(map(abs, gaps))) for side in sides for at, gaps in enumerate(side.gaps)]
    *_, (second, _), (first, name) = sorted((gaps[-1], name) for name, gaps in frames)
    # One frame may have been rendered again alone.
    grain = math.hypot(_GRAIN / was.cell, _BIAS) * math.sqrt(was.cells / BINS)
    if len(frames) > 5 and first > _AMONG_FRAMES * max(second + STEP, grain):
        yield f"a detail has changed in {name}"
    for side in sides:
        lasting = sorted(abs(fmean(gaps)) for gaps in zip(*side.gaps, strict=True))
        floor = STEP * math.sqrt(2 / len(side.gaps))
        if len(side.gaps) > 2 and _rms(lasting[-2:]) > _IN_SIDE * (floor + 2 * _rms(lasting[:_QUIET_BINS])):
            yield f"a detail has changed in the frames {side.name} it"
    usual = median(_rms(gaps[:_QUIET_BINS]) for _, gaps in frames)
    for name, gaps in frames:
        if _rms(gaps[-6:]) > _IN_FRAME * 2 * (STEP + max(usual, _rms(gaps[:_QUIET_BINS]))):
            yield f"a detail has changed in {name}"


def _gaps(was: Glimpse, now: Glimpse) -> list[float]:
    return [_WRAPPED[gap] for gap in map(operator.sub, now.bins, was.bins)]


def _rms(values: Sequence[float]) -> float:
    return math.hypot(*values) / math.sqrt(len(values))
