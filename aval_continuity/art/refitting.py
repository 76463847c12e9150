"""A new render's size and rate, held against those of the project that it goes into."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from aval_continuity.art.conforming import SAME_SPEED
from aval_continuity.art.loop import Loop
from aval_continuity.art.names import words
from aval_continuity.art.options import Columns, Options, columns_text
from aval_continuity.art.rate import Pace, long_enough, pace_of
from aval_continuity.errors import UsageError
from aval_continuity.words import some


def require_canvas(loops: Sequence[Loop], canvas: tuple[int, int]) -> None:
    for loop in loops:
        (width, height), wanted = loop.size, "{}×{}".format(*canvas)
        if width * canvas[1] != height * canvas[0] or width < canvas[0]:
            fault = "smaller" if width * canvas[1] == height * canvas[0] else "of another shape"
            raise UsageError(
                f"{loop.origin} is {width}×{height}, which is {fault} than the project's {wanted}, and AVAL "
                f"only scales down. Export it at {wanted}, or start a new project with init."
            )


def require_columns(loop: Loop, before: int, options: Options) -> None:
    """On a sheet that has another number of columns than `before`, any action may have moved."""
    if before and loop.columns not in (0, before):
        raise UsageError(
            f"{loop.origin}: the sheet had {before} cells for each facing, and now has {loop.columns}. "
            f"Say where the actions lie with --columns, which was {columns_text(options.columns)}."
        )


def with_columns(options: Options, columns: Columns) -> Options:
    old, new = ({tuple(words(name)) for name, _, _ in each} for each in (options.columns, columns))
    if not old:
        raise UsageError("--columns is for a project that init made with --columns")
    if old != new:
        raise UsageError(f"--columns must have the actions that it had: {columns_text(options.columns)}")
    return replace(options, columns=columns)


def pace_in(
    loops: Sequence[Loop], rate: Fraction, given: Fraction | None, notes: list[str], *, is_all: bool
) -> Pace:
    """At the `rate` of the earlier art. Art that `is_all` of the project may bring another rate."""
    own = pace_of(loops, given, [])
    if given or own.rate == rate or not any(loop.durations for loop in loops):
        return Pace(rate, own.holds)
    holds = {loop: [max(round(d * rate), 1) for d in loop.durations] or own.holds[loop] for loop in loops}
    speeds = {
        loop: max(
            (
                max(held / (d * rate), d * rate / held)
                for held, d in zip(holds[loop], loop.durations, strict=False)
            ),
            default=1,
        )
        for loop in loops
    }
    if odd := [loop for loop, speed in speeds.items() if speed > SAME_SPEED]:
        if is_all:
            notes.append(f"The frame rate is now {float(own.rate):.5g} fps, as the art's is.")
            return own
        raise UsageError(
            f"{odd[0].origin} runs at {float(1 / min(odd[0].durations)):.5g} fps, and the other art "
            f"at {float(rate):.5g}. Export it at that rate, or give all the art at the new one."
        )
    if changed := [loop.origin for loop, speed in speeds.items() if speed != 1]:
        notes.append(
            f"Played at the project's {float(rate):.5g} fps, with every frame kept: {some(changed)}."
        )
    return Pace(rate, {loop: long_enough(held) for loop, held in holds.items()})
