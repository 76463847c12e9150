"""Find the loops whose names differ only in a facing.

One name cannot say where its facing is: `pick_up_left` may be `pick` facing up and left. So every reading of
every name is listed, and the readings that gather the most loops win.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from aval_continuity.art.loop import Name
from aval_continuity.art.names import WORD, words
from aval_continuity.project import compass

Reading = Literal["words", "degrees", "numbers"]
Span = tuple[str, int, int]  # what some characters mean, and their start and end

_MOST_WORDS = 3  # north north east
_LETTER = "?"  # the meaning of a letter that is no facing: among a to h, d and e are not down and east
_ENDING = re.compile(f"({compass.DIRECTION.pattern}){{1,{_MOST_WORDS}}}$")


class NamedRing(NamedTuple):
    """`name` is what the loops' names share. A facing may be missing, or be there twice."""

    name: Name
    members: list[int]  # positions among the names that were given
    facings: list[str]
    reading: Reading


def named_rings(names: Sequence[Name]) -> list[NamedRing]:
    rings: list[NamedRing] = []
    taken: set[int] = set()
    for spans in (_directions, _numbers):
        for name, meanings in _families(names, spans):
            if list(meanings.values()).count(_LETTER) > 1:
                continue
            free = {at: meaning for at, meaning in meanings.items() if at not in taken and meaning != _LETTER}
            if len(set(free.values())) < 2:
                continue
            worded = NamedRing(name, list(free), list(free.values()), "words")
            ring = _numbered(name, free) if spans is _numbers else worded
            if ring:
                rings.append(ring)
                taken.update(free)
    return rings


def _numbered(name: Name, numbers: dict[int, str]) -> NamedRing | None:
    values = [float(number) for number in numbers.values()]
    if len(values) > 2 and max(map(abs, values)) <= 360 and (facings := compass.from_degrees(values)):
        return NamedRing(name, list(numbers), facings, "degrees")
    steps = [value - min(values) for value in values]
    size = next((size for size in compass.RINGS if size > max(steps)), 0)
    if not size or not all(step.is_integer() for step in steps):
        return None
    # A count from 0 or 1 that skips a few is a ring that lacks those facings, and must not pass for less.
    skips = min(values) in (0, 1) and size / 2 < len(set(steps)) <= max(steps)
    if len(set(steps)) < size and not skips:
        return None
    return NamedRing(name, list(numbers), [compass.RINGS[size][0][int(step)] for step in steps], "numbers")


def _families(
    names: Sequence[Name], spans: Callable[[str], Iterator[Span]]
) -> list[tuple[Name, dict[int, str]]]:
    """Loops that have one name once a span is taken out of each, the most varied first."""
    rests: dict[tuple[str, ...], Name] = {}
    families: dict[tuple[str, ...], dict[int, str]] = defaultdict(dict)
    for member, name in enumerate(names):
        found = [(at, span) for at, part in enumerate(name) for span in spans(part)][::-1]
        # A folder and the file in it may both have the facing.
        twice = [(a, b) for a, b in combinations(found, 2) if a[0] != b[0] and a[1][0] == b[1][0]]
        for cuts in [*zip(found), *twice]:
            rest = list(name)
            for at, (_, start, end) in cuts:
                rest[at] = f"{rest[at][:start]} {rest[at][end:]}"
            key = tuple("".join(words(part)) for part in rest)
            rests.setdefault(key, tuple(rest))
            families[key].setdefault(member, cuts[0][1][0])
    keys = sorted(families, key=lambda key: -len(set(families[key].values())))
    return [(rests[key], families[key]) for key in keys]


def _directions(text: str) -> Iterator[Span]:
    found = list(WORD.finditer(text))
    for first, word in enumerate(found):
        for last in range(first, min(first + _MOST_WORDS, len(found))):
            if facing := compass.from_words("".join(w[0] for w in found[first : last + 1]).lower()):
                yield facing, word.start(), found[last].end()
        if len(word[0]) == 1 and word[0].isalpha() and not compass.from_words(word[0].lower()):
            yield _LETTER, word.start(), word.end()
        ending = _ENDING.search(word[0].lower())
        if ending and ending.start() and (facing := compass.from_words(ending[0])):
            yield facing, word.start() + ending.start(), word.end()


def _numbers(text: str) -> Iterator[Span]:
    for word in WORD.finditer(text):
        if word[0][-1].isdecimal():
            yield str(float(word[0])), word.start(), word.end()
