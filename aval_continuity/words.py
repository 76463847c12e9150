"""Small pieces of English shared by messages and reports."""

import difflib
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MOST_CANDIDATES = 256  # a hint is not worth a slow search through an oversized file
_MOST_SHOWN = 3


def count(number: float, noun: str) -> str:
    """`1 frame`, `3 frames`."""
    return f"{number if isinstance(number, int) else f'{number:g}'} {noun}{'' if number == 1 else 's'}"


def listing(items: Sequence[str], conjunction: str = "and") -> str:
    """`a, b and c`."""
    return "".join(items) if len(items) < 2 else f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def some(names: Sequence[str], conjunction: str = "and") -> str:
    """`a, b, c and 5 more`."""
    more = len(names) - _MOST_SHOWN
    return listing([*names[:_MOST_SHOWN], f"{more} more"] if more > 1 else names, conjunction)


def did_you_mean(word: str, candidates: Collection[str]) -> str:
    """A hint to append to a message, or nothing when no candidate is near."""
    if len(candidates) > _MOST_CANDIDATES:
        return ""
    folded = {candidate.lower(): candidate for candidate in candidates}
    near = difflib.get_close_matches(word.lower(), folded, n=1)
    return f"; did you mean {folded[near[0]]!r}?" if near else ""


def natural(text: str) -> list[tuple[int, str]]:
    """A key that sorts `2` before `10`, in any letter case."""
    pieces = re.split(r"([0-9]+)", text.casefold())
    return [(int(piece), "") if at % 2 else (0, piece) for at, piece in enumerate(pieces)]


def printable(text: str) -> str:
    """Spell out what could drive a terminal, reorder a line, or not be encoded. Line feeds stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def spans(numbers: Iterable[int]) -> list[str]:
    """`0 to 4` for each run of them."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0]))
    return [f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
