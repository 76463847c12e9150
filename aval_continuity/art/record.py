"""Where a project's art came from, and how it was read: what `update` needs to read it again."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
import xxhash
from msgspec import Struct, structs

from aval_continuity.art.loop import Loop
from aval_continuity.art.options import Options
from aval_continuity.art.playing import Manner
from aval_continuity.errors import UsageError
from aval_continuity.project import Project, Unit
from aval_continuity.project.schema import Positive, Source, files_of

_ADVICE = "Restore it; or remove it, and give update the art."


class _Record(Struct, frozen=True, rename="camel", omit_defaults=True):
    pass


class Place(_Record, frozen=True):
    """A file or folder: from the project's folder, for when both have moved, and `absolute`."""

    relative: str | None
    absolute: str

    @classmethod
    def of(cls, path: Path, folder: Path) -> "Place":
        absolute, relative = Path(os.path.abspath(path)), None  # noqa: PTH100 - a link keeps its name
        with suppress(ValueError):  # on another drive
            relative = Path(os.path.relpath(absolute, os.path.realpath(folder))).as_posix()
        return cls(relative and _storable(relative), _storable(absolute.as_posix()))

    def found(self, folder: Path) -> Path | None:
        near = [os.path.normpath(Path(os.path.realpath(folder), self.relative))] if self.relative else []
        return next((Path(path) for path in (*near, self.absolute) if os.path.exists(path)), None)  # noqa: PTH110


class UnitRecord(_Record, frozen=True):
    """Its range in the art, and the portals of its default port if those were chosen for it."""

    range: tuple[int, int]
    portals: tuple[int, ...] | None = None


class SourceRecord(_Record, frozen=True):
    """`name` and `line` pick its loop out of the `art`. `digest` is of the files that were written for it."""

    art: tuple[Place, ...]
    name: tuple[str, ...]
    frames: Positive
    digest: str
    units: dict[str, UnitRecord]
    line: int = 0
    columns: int = 0
    still: Literal["first", "last"] | None = None
    once: bool = False
    returns: bool = False

    @property
    def manner(self) -> Manner:
        return Manner(self.once, self.returns)


class ArtRecord(_Record, frozen=True):
    """`rate` is the art's as it was read, and `fps` what was given with `--fps`; each as its two terms."""

    art_version: Literal[1]
    options: Options
    rate: tuple[Positive, Positive]
    sources: dict[str, SourceRecord]
    fps: tuple[Positive, Positive] | None = None

    def encoded(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n"

    def moved(self, old: Path, new: Path, heirs: Mapping[str, str]) -> "ArtRecord":
        """For a copy of the project in another folder, in which some units' art has gone to their `heirs`."""
        sources = {
            name: structs.replace(
                own,
                art=tuple(Place.of(p.found(old) or Path(p.absolute), new) for p in own.art),
                units={heirs.get(unit, unit): known for unit, known in own.units.items()},
            )
            for name, own in self.sources.items()
        }
        return structs.replace(self, sources=sources)


def load_record(project: Project) -> ArtRecord | None:
    """None if `init` did not make the project. Raises `UsageError`."""
    try:
        return msgspec.json.decode(project.art_path.read_text("utf-8-sig"), type=ArtRecord)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UsageError(f"{project.art_path}: cannot read it: {error.strerror}. {_ADVICE}") from error
    except (msgspec.DecodeError, UnicodeDecodeError, UsageError) as error:
        raise UsageError(
            f"{project.art_path} is damaged, or is from a newer release: {error}. {_ADVICE}"
        ) from error


def carry_record(original: Project, copy: Project, folder: Path, units: Iterable[Unit]) -> None:
    """So that a copy, which will lie in `folder`, can be updated too. A damaged record is left behind.

    Its `units` are given with the original's sources, which they may have exchanged.
    """
    players = {unit.source: unit.id for unit in original.units.values()}
    heirs = {players[u.source]: u.id for u in units if u.source != original.units[u.id].source}
    with suppress(UsageError):
        if record := load_record(original):
            copy.art_path.write_bytes(record.moved(original.path.parent, folder, heirs).encoded())


def source_record(
    art: Sequence[Place],
    loop: Loop,
    manner: Manner,
    frames: int,
    digest: str,
    units: Mapping[str, UnitRecord],
) -> SourceRecord:
    still: Literal["first", "last"] | None = (
        ("last" if loop.still_of[1] else "first") if loop.still_of else None
    )
    name, line = tuple(map(_storable, loop.name)), (loop.still_of[0] if loop.still_of else loop).line
    return SourceRecord(
        tuple(art), name, frames, digest, dict(units), line, loop.columns, still, manner.once, manner.returns
    )


def unit_record(unit: Unit, *, chosen: bool) -> UnitRecord:
    return UnitRecord((unit.start, unit.end), unit.ports.get("default") if chosen else None)


def digest_of(folder: Path, source: Source) -> str:
    """Of a source's files, in a project's `folder`. Empty if any is missing."""
    digest = xxhash.xxh3_128()
    for path in files_of(source, folder):
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def _storable(text: str) -> str:
    """A file's name need not be Unicode."""
    return text.encode(errors="replace").decode()
