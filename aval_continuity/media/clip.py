"""What every kind of clip offers."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise, starmap
from pathlib import Path
from typing import Self

from aval_continuity.errors import MediaError
from aval_continuity.media.encode import Picture
from aval_continuity.media.reader import Pending
from aval_continuity.project import limits


class Clip(ABC):
    """`holds` has the number of frames that show each picture. `rate` is None for a folder."""

    size: tuple[int, int]
    holds: Sequence[int]
    rate: Fraction | None = None
    pixel_aspect = 1, 1
    plays_for_ever = False  # whether the file itself says so

    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def length(self) -> int:
        return sum(self.holds)

    @abstractmethod
    def pictures(self) -> Iterator[Pending]:
        """Forward from the first. One that is held stands for several frames."""

    def frames(self) -> Iterator[Picture]:
        """Every frame, as straight 8-bit RGBA."""
        for pending in self.pictures():
            yield from [pending.load().rgba(*self.size)] * len(pending.numbers)

    def retimed(self, rate: Fraction, holds: Sequence[int]) -> Self:
        """The same pictures, as a project shows them."""
        other = copy.copy(self)
        other.rate, other.holds = rate, holds
        return other

    def _numbers(self) -> Iterator[range]:
        return starmap(range, pairwise(accumulate(self.holds, initial=0)))

    def _check_limits(self, frames: int) -> None:
        if max(self.size) > limits.SIDE_PIXELS:
            size = "{}×{}".format(*self.size)
            raise MediaError(self.path, f"{size} is over the limit of {limits.SIDE_PIXELS} pixels a side.")
        if frames > limits.FRAMES:
            raise MediaError(self.path, f"it is over the limit of {limits.FRAMES} frames. Trim it.")
