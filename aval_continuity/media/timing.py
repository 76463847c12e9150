"""Which project frames each picture of a video stands for."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Protocol, TypeVar

from aval_continuity.errors import MediaError


class Timed(Protocol):
    @property
    def pts(self) -> int | None: ...
    @property
    def duration(self) -> int | None: ...


T = TypeVar("T", bound=Timed)


def is_on_grid(ticks: int, number: int, period: Fraction) -> bool:
    """Where a tick is as long as a frame, being one tick out is a dropped frame, not rounding."""
    top, bottom = period.as_integer_ratio()
    return 4 * abs(ticks * bottom - number * top) <= min(4 * bottom, top)


@dataclass
class Timeline:
    """Numbers pictures in the order that they come. No header's count is trusted."""

    path: Path
    frame_rate: Fraction
    time_base: Fraction
    hold: bool
    length: int = 0  # project frames accounted for so far
    jittery: bool = False  # some timestamp is off the exact grid, by at most one tick

    def place(self, pictures: Iterable[T]) -> Iterator[tuple[T, range]]:
        period = 1 / (self.frame_rate * self.time_base)  # in ticks
        timed = self._from_first(pictures)
        for picture, end in self._held(timed, period) if self.hold else self._exact(timed, period):
            frames, self.length = range(self.length, end), end
            yield picture, frames

    def _from_first(self, pictures: Iterable[T]) -> Iterator[tuple[T, int]]:
        first = last = None
        for picture in pictures:
            if picture.pts is None or (last is not None and picture.pts <= last):
                raise MediaError(self.path, "its timestamps are missing or out of order. Export it again.")
            last = picture.pts
            first = last if first is None else first
            yield picture, last - first

    def _exact(self, timed: Iterable[tuple[T, int]], period: Fraction) -> Iterator[tuple[T, int]]:
        for number, (picture, ticks) in enumerate(timed):
            if not is_on_grid(ticks, number, period):
                raise MediaError(
                    self.path,
                    f"timing 'exact' needs a constant {float(self.frame_rate):.5g} fps, "
                    f"but frame {number} is at {float(ticks * self.time_base):.4f} s, "
                    f"not {float(number / self.frame_rate):.4f} s "
                    f"(about {float(number / (ticks * self.time_base)):.5g} fps). Export it at the project's "
                    "frameRate, or set timing.mode to 'normalize-hold'.",
                )
            self.jittery |= ticks * period.denominator != number * period.numerator
            yield picture, number + 1

    def _held(self, timed: Iterable[tuple[T, int]], period: Fraction) -> Iterator[tuple[T, int]]:
        shown, since, lasted = None, 0, 1
        for picture, ticks in timed:
            if shown is not None:
                yield shown, math.ceil(ticks / period)
                lasted = ticks - since
            shown, since = picture, ticks
        if shown is not None:
            yield shown, math.ceil((since + (shown.duration or lasted)) / period)
