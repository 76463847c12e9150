"""Work out how names, of files or of a sheet's sprites, are numbered."""

import re
from collections import defaultdict
from collections.abc import Iterable, Set
from itertools import pairwise
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from msgspec import structs

from aval_continuity.errors import MediaError
from aval_continuity.project.schema import PngSource
from aval_continuity.words import listing, natural

T = TypeVar("T")

_NUMBER = re.compile(r"([0-9]{1,18})")
_SAYS_FRAME = re.compile(r"(frame|(?<![a-z])fr?)[\W_]*$", re.IGNORECASE)
_SAYS_FACING = re.compile(r"(dir|direction|facing|angle|rot|rotation)[\W_]*$", re.IGNORECASE)


class Member(NamedTuple, Generic[T]):
    number: int | None
    name: str
    item: T


class Numbered(NamedTuple, Generic[T]):
    """`stem` is the name that its members share, without the frame number. They are in order."""

    stem: str
    members: list[Member[T]]

    def items(self, place: Path, suffix: str = "") -> list[T]:
        """Raises `MediaError`, about `place`, if a number is missing or is there twice."""
        for (low, before, _), (high, after, _) in pairwise(self.members):
            before, after = before + suffix, after + suffix
            if low is None or high is None or low == high:
                raise MediaError(place, f"{before} and {after} have the same frame number. Keep one.")
            if high > low + 1:
                gap = f"frame {low + 1} is" if high == low + 2 else f"frames {low + 1} to {high - 1} are"
                raise MediaError(
                    place, f"{gap} missing, between {before} and {after}. Export again, or renumber the rest."
                )
        return [member.item for member in self.members]


def sequences(named: Iterable[tuple[str, T]]) -> list[Numbered[T]]:
    """Names have no extension. Padding and letter case do not count. A name with no number stands alone."""
    families: dict[tuple[str, ...], list[tuple[list[str], T]]] = defaultdict(list)
    for name, item in named:
        pieces = _NUMBER.split(name)  # text, number, text...
        families[tuple(piece.casefold() for piece in pieces[::2])].append((pieces, item))
    found: dict[tuple[tuple[int, str], ...], Numbered[T]] = {}
    for family in families.values():
        at = _frame_field([pieces for pieces, _ in family])
        for pieces, item in family:
            stem = "".join(pieces if at is None else [*pieces[:at], " ", *pieces[at + 1 :]])
            member = Member(None if at is None else int(pieces[at]), "".join(pieces), item)
            found.setdefault(tuple(natural(stem)), Numbered(stem.strip(" _-.#/"), [])).members.append(member)
    for sequence in found.values():
        sequence.members.sort(key=lambda member: member.number or 0)
    return [found[key] for key in sorted(found)]


def _frame_field(family: list[list[str]]) -> int | None:
    """Which of a name's numbers counts frames: one that counts in ones, is labelled so, or comes last."""

    def likelihood(at: int) -> tuple[bool, bool, bool, bool, int]:
        values, label = sorted({int(pieces[at]) for pieces in family}), family[0][at - 1]
        varies, in_ones = len(values) > 1, any(b == a + 1 for a, b in pairwise(values))
        return varies, in_ones, bool(_SAYS_FRAME.search(label)), not _SAYS_FACING.search(label), at

    return max(range(1, len(family[0]), 2), key=likelihood, default=None)


def numbered_frames(folder: Path) -> list[Path]:
    """The one run of PNG frames in a folder, in order. Other files are ignored."""
    try:
        files = [file for file in sorted(folder.iterdir()) if file.suffix.lower() == ".png"]
    except OSError as error:
        raise MediaError(folder, f"cannot list this folder: {error.strerror}.") from error
    runs = sequences((f.stem, f) for f in files if _NUMBER.search(f.stem) and not f.name.startswith("."))
    runs = [run for run in runs if len(run.members) > 1] or runs
    if not runs:
        raise MediaError(folder, "it holds no numbered PNG frames, such as 0001.png.")
    if len(runs) > 1:
        starts = listing([run.members[0].item.name for run in runs[:4]])
        raise MediaError(folder, f"it holds {len(runs)} sequences, such as {starts}. Give each a folder.")
    return runs[0].items(folder, runs[0].members[0].item.suffix)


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
