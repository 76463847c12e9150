"""One run of frames, whatever form it came in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Literal

from aval_continuity.media.clip import Clip
from aval_continuity.media.convert import Original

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
