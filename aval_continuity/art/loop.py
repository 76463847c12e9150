"""One run of frames, whatever form it came in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Literal

from aval_continuity.errors import UsageError
from aval_continuity.media.clip import Clip
from aval_continuity.media.convert import Original
from aval_continuity.project import limits

Name = tuple[str, ...]  # folders, then a file, then a tag: outermost first, as the artist wrote them


@dataclass(frozen=True, eq=False)
class Loop:
    """`origin` tells a person where it came from. Nothing is decoded until `frames` is called.

    `form` is `line` for one of a sheet's several rows or columns, which all have the sheet's name.
    """

    name: Name
    origin: str
    form: Literal["line", "sheet", "atlas", "folder", "clip"]
    size: tuple[int, int]
    frames: Callable[[], Iterator[Original]]
    length: int
    durations: tuple[Fraction, ...] = ()  # seconds: one for each frame, or none if it is untimed
    pngs: tuple[Path, ...] = ()  # its frames, if they are PNG files
    clip: Clip | None = None
    line: int = 0  # which of a sheet's rows or columns it is, from 1
    columns: int = 0  # how many its sheet has, if it is only some of them
    once: bool = False  # whether the art says that it does not loop
    returns: bool = False  # whether its frames go there and back already
    still_of: "tuple[Loop, bool] | None" = None  # whose picture it is, and whether the last or the first

    @property
    def size_text(self) -> str:
        return "{}×{}".format(*self.size)

    def check_size(self) -> None:
        if max(self.size) > limits.SIDE_PIXELS:
            raise UsageError(
                f"{self.origin}: {self.size_text} is over the limit of {limits.SIDE_PIXELS} pixels a side."
            )

    def still(self, *, last: bool) -> "Loop":
        """Its first or its last picture, as a loop."""

        def frames() -> Iterator[Original]:
            at = (self.length - 1) * last
            if not self.clip:
                return islice(self.frames(), at, at + 1)
            # A clip's other pictures need not be converted.
            return (each.original() for each in islice(self.clip.pictures(), at, at + 1) if each.original)

        origin = f"{self.origin} {'last' if last else 'first'} frame"
        return Loop(self.name, origin, "sheet", self.size, frames, 1, still_of=(self, last))
