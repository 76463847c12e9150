"""What AVAL's compiler demands of a video with `exact` timing. Only its index is read."""

from fractions import Fraction

import av


def timing_objection(stream: av.VideoStream, frame_rate: Fraction, jittery: bool) -> str | None:
    """AVAL allows no rounding, and looks at the whole file, however little of it the units use.

    `jittery` is whether a frame that was read is off the grid.
    """
    assert stream.time_base
    period = Fraction(stream.time_base.denominator, stream.time_base.numerator) / frame_rate
    times = [entry.timestamp for entry in stream.index_entries]
    advice = "export it at exactly the project's frameRate, or set timing.mode to 'normalize-hold'"
    rates = {Fraction(r.numerator, r.denominator) for r in (stream.average_rate, stream.base_rate) if r}
    if len(rates) == 1 and rates != {frame_rate} and len(set(map(int.__sub__, times[1:], times))) <= 1:
        return f"it runs at {min(rates)} fps, and the project at {frame_rate} ({advice})"
    top, bottom = period.as_integer_ratio()
    if (
        jittery
        or rates != {frame_rate}
        or any((time - times[0]) * bottom != n * top for n, time in enumerate(times))
    ):
        return f"some of its frames are a tick or more off the exact grid of {frame_rate} fps ({advice})"
    return None
