"""From how long each picture of a clip lasts to a frame rate that shows every one of them."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from statistics import median_low
from typing import NamedTuple

from aval_continuity.project import limits

BROADCAST_RATES = [Fraction(rate * 1000, 1001) for rate in (24, 30, 60)]

_MOST = Fraction(limits.AVAL_FRAME_RATE)
_WHOLE_RATES = [Fraction(rate) for rate in range(1, 121)]
_USUAL_RATES = _WHOLE_RATES + BROADCAST_RATES
_COMMON_RATES = [Fraction(rate) for rate in (12, 15, 24, 25, 30, 48, 50, 60)]
_MILLISECOND = Fraction(1, 1000)


class Cadence(NamedTuple):
    """`holds` has the number of frames that show each picture, which is never 0."""

    rate: Fraction
    holds: list[int]


def of_animation(delays: Sequence[int], tick: Fraction) -> Cadence:
    """`delays` are in ticks, to which they may have been rounded."""
    return _steady(delays, tick, ()) or _held(delays, tick) or _finest(delays, tick)


def of_video(delays: Sequence[int], tick: Fraction, stated: Sequence[Fraction]) -> Cadence:
    """`stated` are the rates that its headers give."""
    return (
        _steady(delays, tick, stated)
        or _held(delays, tick)
        or _wavering(delays, tick)
        or _finest(delays, tick)
    )


def _steady(delays: Sequence[int], tick: Fraction, stated: Sequence[Fraction]) -> Cadence | None:
    mean, once = len(delays) / (sum(delays) * tick), [1] * len(delays)
    if min(delays) == max(delays):
        # Whole milliseconds cannot say 24 frames a second, so 42 throughout means that.
        rounded = tick == _MILLISECOND and mean.denominator > 1
        near = [rate for rate in (*_COMMON_RATES, Fraction(round(mean))) if rounded and rate]
        rate = next((rate for rate in near if abs(1 / rate - 1 / mean) < tick), mean)
        return Cadence(_simplified(rate), once)
    if max(delays) > min(delays) + 2 or max(delays) >= 2 * min(delays):
        return None
    usual = [rate for rate in stated if rate in _USUAL_RATES]  # any other may be only the mean
    rates = (*usual, _nearest(mean, _COMMON_RATES), _nearest(mean, _USUAL_RATES), *stated, mean)
    return next((Cadence(_simplified(r), once) for r in rates if _explains(r, once, delays, tick)), None)


def _held(delays: Sequence[int], tick: Fraction) -> Cadence | None:
    """Encoders merge equal pictures into one that lasts several frames."""
    unit = math.gcd(*delays)
    if (exact := 1 / (unit * tick)) <= _MOST:
        return Cadence(_simplified(exact), [delay // unit for delay in delays])
    for rate in _WHOLE_RATES[: limits.AVAL_FRAME_RATE]:
        frames = {delay: round(delay * tick * rate) for delay in set(delays)}
        if all(held and abs(held / (rate * tick) - delay) < 1 for delay, held in frames.items()):
            holds = [frames[delay] for delay in delays]
            if _explains(rate, holds, delays, tick) or tick == _MILLISECOND:
                return Cadence(rate, holds)
    return None


def _wavering(delays: Sequence[int], tick: Fraction) -> Cadence | None:
    """A camera's clock wavers about its rate, and now and then it misses a frame."""
    rate = _nearest(1 / (median_low(delays) * tick), _USUAL_RATES)
    frames = [float(rate * tick) * delay for delay in delays]
    holds = [max(round(length), 1) for length in frames]
    if 10 * sum(abs(length - held) > 0.25 for length, held in zip(frames, holds, strict=True)) > len(holds):
        return None
    mean = sum(holds) / (sum(delays) * tick)
    common = _nearest(mean, _COMMON_RATES)
    return Cadence(common if abs(common / mean - 1) < 0.02 else _nearest(mean, _USUAL_RATES), holds)


def _finest(delays: Sequence[int], tick: Fraction) -> Cadence:
    return Cadence(_MOST, [max(round(delay * tick * _MOST), 1) for delay in delays])


def _explains(rate: Fraction, holds: Sequence[int], delays: Sequence[int], tick: Fraction) -> bool:
    """Whether rounding the times of frames at this rate to ticks could have given these delays."""
    top, bottom = (1 / (rate * tick)).as_integer_ratio()
    errors = list(accumulate((d * bottom - h * top for d, h in zip(delays, holds, strict=True)), initial=0))
    return max(errors) - min(errors) < bottom


def _nearest(rate: Fraction, among: Sequence[Fraction]) -> Fraction:
    return min(among, key=lambda other: abs(other - rate))


def _simplified(rate: Fraction) -> Fraction:
    return max(
        rate.limit_denominator(limits.AVAL_RATE_DENOMINATOR), Fraction(1, limits.AVAL_RATE_DENOMINATOR)
    )
