"""The words in a name, and ids made from names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from aval_continuity.art.loop import Name

# `NEWalk_22.5` is NE, Walk and 22.5. A hyphen is a minus sign only where it is not needed as a separator.
WORD = re.compile(r"(?:(?<![^_ ])-)?\d+(?:\.\d+)?|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_a-zA-Z]+")

_FILLER = re.compile(
    r"(?<![a-z0-9])(f|frames?|images?|img|(sprite)?sheets?|sprites?|renders?|exports?|clips?|png"
    r"|dir|directions?|facings?|angles?|deg|degrees)(?![a-z0-9])"
)
DEEDS = re.compile("attack|block|cast|dead|death|die|dodge|hit|hurt|jump|land|roll|shoot|slash|swing|throw")
GAITS = re.compile("climb|crawl|dash|fly|run|sprint|swim|walk")
_ACTION = re.compile(
    f"{DEEDS.pattern}|{GAITS.pattern}|crouch|dance|fall|hover|idle|sit|sleep|stand|talk|turn"
)
_LONGEST = 24  # characters; an edge's id holds two actions and two facings, and may have 64


def words(text: str) -> list[str]:
    return [word.lower() for word in WORD.findall(text)]


def has_words(name: Name, wanted: str) -> bool:
    """Whether its words have those of `wanted`, in a row."""
    return f" {' '.join(words(wanted))} " in f" {' '.join(words(' '.join(name)))} "


def actions_in(text: str) -> frozenset[str]:
    """Its words that are common names for an action."""
    return frozenset(filter(_ACTION.fullmatch, words(text)))


def slug(text: str) -> str:
    """What an id can keep of a name, less the words that say nothing about the action."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", letters).lower()
    return "_".join(re.findall(r"[a-z0-9]+", _FILLER.sub("", spaced)))


def ids_for(names: Sequence[Name]) -> list[str]:
    """A different id for each: its best part or, if another has that too, the parts that differ.

    The best is the innermost; but of that and its folder, one that names an action goes first.
    """
    parts = [[part for part in map(slug, name) if part.strip("0123456789_")] or ["loop"] for name in names]
    best = [next(filter(actions_in, own[:-3:-1]), own[-1]) for own in parts]
    uses = Counter(best)
    ids: list[str] = []
    for own, name in zip(parts, best, strict=True):
        telling = [part for part in own if not all(part in other for other in parts)]
        name = "_".join(telling) if uses[name] > 1 and telling else name
        name = unique = (name if name[0].isalpha() else f"art_{name}")[:_LONGEST].rstrip("_")
        number = 1
        while unique in ids:
            unique = f"{name}{(number := number + 1)}"
        ids.append(unique)
    return ids
