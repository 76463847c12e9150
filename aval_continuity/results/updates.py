"""What `update` changed."""

from pathlib import Path

from msgspec import Struct

from aval_continuity.results.model import Report
from aval_continuity.results.waits import EventWait


class SourceUpdate(Struct, frozen=True):
    """A source that has new art, from `origin`. `frames` is its length before and after."""

    id: str
    origin: str
    frames: tuple[int, int]


class ValueUpdate(Struct, frozen=True):
    """A value in the project file that followed the art: the `key` of the unit, port or edge `of`."""

    of: str
    key: str
    before: int | tuple[int, ...]
    after: int | tuple[int, ...]


class Update(Struct, frozen=True):
    """`kept` is the folder that has all that was displaced. It is None if no art was new."""

    path: Path
    sources: tuple[SourceUpdate, ...]
    unchanged: tuple[str, ...]
    values: tuple[ValueUpdate, ...]
    kept: Path | None
    notes: tuple[str, ...]
    waits: tuple[EventWait, ...]
    report: Report
