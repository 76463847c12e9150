"""One frame rate for all the art, and how long each picture is held at it."""

import math
from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import NamedTuple

from aval_continuity.art.loop import Loop
from aval_continuity.errors import UsageError
from aval_continuity.media.cadence import BROADCAST_RATES
from aval_continuity.project import limits
from aval_continuity.project.starter import DEFAULT_RATE, LEAST_FRAMES

_MILLISECOND = Fraction(1, 1000)  # durations are written in whole ones, so 12 fps is 83
_SLIGHT = 0.01  # frames a second; 23.976 is further than this from 24


class Pace(NamedTuple):
    """`holds` has, for each picture of each loop, the number of frames that show it."""

    rate: Fraction
    holds: dict[Loop, list[int]]


def parse_rate(value: str | float | Fraction) -> Fraction:
    """From `12`, `12.5` or `30000/1001`. `29.97` is the last of those."""
    try:
        number = Fraction(value) if "/" in str(value) else Fraction(float(value))
    except (ValueError, ZeroDivisionError, OverflowError):
        number = Fraction(0)
    rate = number.limit_denominator(limits.AVAL_RATE_DENOMINATOR)
    if not 0 < rate <= limits.AVAL_FRAME_RATE:
        raise UsageError(
            f"--fps is a frame rate such as 12 or 30000/1001, at most AVAL's limit of "
            f"{limits.AVAL_FRAME_RATE}; not {str(value)!r}"
        )
    return next((near for near in BROADCAST_RATES if abs(near - rate) < _SLIGHT), rate)


def pace_of(loops: Sequence[Loop], given: Fraction | None, notes: list[str]) -> Pace:
    """If every picture lasts as long, a `given` rate is their speed. Otherwise their durations are kept."""
    durations = {duration for loop in loops for duration in loop.durations}
    if not durations and not given:
        notes.append(f"The art has no frame rate, so it got {DEFAULT_RATE} fps. Give --fps to set one.")
    even = not durations or max(durations) - min(durations) <= _MILLISECOND
    rates = {loop.clip.rate if loop.clip else None for loop in loops if loop.durations}
    own = rates.pop() if len(rates) == 1 else None  # clips that agree keep their rate to the last digit
    own = own if own and own <= limits.AVAL_FRAME_RATE else None
    rate = given or own or (_own_rate(durations) if durations else DEFAULT_RATE)
    if not even and not _fits(durations, rate):
        notes.append(f"Durations were rounded to whole frames at {float(rate):.5g} fps.")
    if even and given and durations and not _fits(durations, rate, most=1):
        notes.append(f"The art runs at {float(1 / min(durations)):.4g} fps, so --fps changed its speed.")
    holds = {}
    for loop in loops:
        held = {duration: max(round(duration * rate), 1) for duration in set(loop.durations)}
        holds[loop] = (
            [held[d] for d in loop.durations]
            if held and not (even and (given or not own))
            else [1] * loop.length
        )
        if holds[loop] != (playable := long_enough(holds[loop])):
            holds[loop] = playable
            notes.append(
                f"{loop.origin} is one picture. It is shown twice, as AVAL cannot encode a lone frame."
            )
    if (total := sum(map(sum, holds.values()))) > limits.FRAMES:
        raise UsageError(
            f"the art has {total:,} frames at {float(rate):.5g} fps, over the limit of {limits.FRAMES:,}. "
            "Choose among its loops with --only, or give a lower --fps."
        )
    return Pace(rate, holds)


def long_enough(holds: list[int]) -> list[int]:
    """A lone picture is held for as many frames as AVAL needs."""
    return holds if sum(holds) >= LEAST_FRAMES else [LEAST_FRAMES]


def _own_rate(durations: Collection[Fraction]) -> Fraction:
    """The lowest at which every picture lasts a whole number of frames; failing that, the highest allowed."""
    shortest, most = min(durations), limits.AVAL_FRAME_RATE
    if max(durations) + _MILLISECOND < Fraction(1, most) or shortest < Fraction(2, 3 * most):
        raise UsageError(
            f"the art has frames at {float(1 / shortest):.4g} fps, over AVAL's limit of {most}. "
            "Export it at a lower rate, or give --fps to slow it down."
        )
    in_milliseconds = all((duration / _MILLISECOND).denominator == 1 for duration in durations)
    for parts in range(1, min(math.ceil(shortest * most), most) + 1):
        exact = (parts / shortest).limit_denominator(limits.AVAL_RATE_DENOMINATOR)
        # Durations are rounded, so a whole rate that explains them is likelier than the exact one.
        whole = Fraction(most if abs(shortest - Fraction(parts, most)) < _MILLISECOND else round(exact))
        for rate in [whole] * (in_milliseconds or abs(whole - exact) < _SLIGHT) + [exact]:
            if 0 < rate <= most and _fits(durations, rate):
                return rate
    return Fraction(most)


def _fits(durations: Collection[Fraction], rate: Fraction, most: int = limits.FRAMES) -> bool:
    """Whether each duration is from 1 to `most` whole frames, give or take its rounding."""
    return all(abs(d - min(max(round(d * rate), 1), most) / rate) < _MILLISECOND for d in durations)
