"""Work out how a folder's frames are really numbered."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from itertools import pairwise
from pathlib import Path

from msgspec import structs

from aval_continuity.errors import MediaError
from aval_continuity.project.schema import PngSource
from aval_continuity.words import listing

_NUMBERED = re.compile(
    r"(?P<prefix>.*?)(?P<number>[0-9]{1,12})(?P<suffix>[^0-9]*\.png)", re.IGNORECASE | re.DOTALL
)


def numbered_frames(folder: Path) -> list[Path]:
    """The one run of PNG frames in a folder, in order. Other files are ignored."""
    try:
        runs = runs_of(sorted(folder.iterdir()))
    except OSError as error:
        raise MediaError(folder, f"cannot list this folder: {error.strerror}.") from error
    runs = [run for run in runs if len(run) > 1] or runs
    if not runs:
        raise MediaError(folder, "it holds no numbered PNG frames, such as 0001.png.")
    if len(runs) > 1:
        starts = listing([run[0].name for run in runs[:4]])
        raise MediaError(folder, f"it holds {len(runs)} sequences, such as {starts}. Give each a folder.")
    return in_order(runs[0])


def runs_of(files: Iterable[Path]) -> list[list[Path]]:
    """PNG files whose names differ only in their last number, or in letter case.

    Hidden files are left out.
    """
    runs = defaultdict(list)
    for file in files:
        if (found := _NUMBERED.fullmatch(file.name)) and not file.name.startswith("."):
            runs[found["prefix"].lower(), found["suffix"].lower()].append(file)
    return list(runs.values())


def in_order(run: Iterable[Path]) -> list[Path]:
    """Raises `MediaError` if a number is missing, or is used twice."""
    ordered = sorted(run, key=_number)
    for earlier, later in pairwise(ordered):
        if _number(later) == _number(earlier):
            raise MediaError(later, f"it has the same number as {earlier.name}. Remove one.")
        if _number(later) > (missing := _number(earlier) + 1):
            reason = f"frame {missing} is missing, between {earlier.name} and {later.name}."
            raise MediaError(later.parent, f"{reason} Export it, or number the frames without a gap.")
    return ordered


def as_sequence(ordered: Sequence[Path]) -> PngSource | None:
    """The source that lists these files, for a project beside their folder; if one pattern fits them all."""
    found = _parts(ordered[0])
    prefix, number, suffix = found["prefix"], found["number"], found["suffix"]
    folder = ordered[0].parent.resolve().name
    source = PngSource("clip", folder, prefix, len(number), suffix, int(number), len(ordered))
    return source if all(file.name == source.file_name(at) for at, file in enumerate(ordered)) else None


def _parts(file: Path) -> re.Match[str]:
    found = _NUMBERED.fullmatch(file.name)
    assert found
    return found


def _number(file: Path) -> int:
    return int(_parts(file)["number"])


def numbering_hint(source: PngSource, names: Set[str]) -> str | None:
    """A sentence with the `digits` and `firstNumber` under which every frame is among `names`, if any."""
    pattern = re.compile(f"{re.escape(source.prefix)}([0-9]+){re.escape(source.suffix)}")
    numbers = [found[1] for found in map(pattern.fullmatch, names) if found]
    if not numbers:
        return None
    digits, first = min(map(len, numbers)), min(map(int, numbers))
    for changes in ({"digits": digits}, {"first_number": first}, {"digits": digits, "first_number": first}):
        tried = structs.replace(source, **changes)
        if all(tried.file_name(frame) in names for frame in range(source.frame_count)):
            settings = [f"{key.replace('_n', 'N')} to {value}" for key, value in changes.items()]
            return f"The folder has {tried.file_name(0)}: set {listing(settings)} in source {source.id!r}."
    return None
