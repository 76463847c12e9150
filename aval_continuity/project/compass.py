"""Facings, and the ways in which people write them. North faces away from the viewer."""

import re
from collections.abc import Collection, Iterable, Sequence

POINTS = ("n", "nne", "ne", "ene", "e", "ese", "se", "sse", "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw")

# The whole rings of each size, the usual one first.
RINGS: dict[int, list[tuple[str, ...]]] = {
    4: [POINTS[::4], POINTS[2::4]],
    6: [("n", "ne", "se", "s", "sw", "nw"), ("ne", "e", "se", "sw", "w", "nw")],
    8: [POINTS[::2]],
    16: [POINTS],
}

_LETTERS = {
    **dict.fromkeys(("north", "upper", "up", "top", "backwards", "backward", "back", "rear"), "n"),
    **dict.fromkeys(("south", "lower", "down", "bottom", "front"), "s"),
    **dict.fromkeys(("east", "right"), "e"),
    **dict.fromkeys(("west", "left"), "w"),
}
DIRECTION = re.compile("|".join(_LETTERS))
_SPELLINGS = {
    **{point: point for point in POINTS},
    **{"u": "n", "d": "s", "l": "w", "r": "e", "ul": "nw", "ur": "ne", "dl": "sw", "dr": "se"},
}
_OF_A_HEXAGON = ("n", "ne", "ne", "e", "se", "se", "s", "sw", "sw", "w", "nw", "nw")  # every 30 degrees
_HOURS = tuple(point for point in POINTS if len(point) != 2)  # the nearest points to those of a clock
_ROUNDING = 0.5  # degrees: 22.5 is written 22 or 23


def from_words(text: str) -> str | None:
    """The facing of lower-case words run together, such as `ne`, `northeast` or `leftdown`."""
    if text in _SPELLINGS:
        return _SPELLINGS[text]
    if DIRECTION.sub("", text).strip("nesw"):
        return None
    letters = DIRECTION.sub(lambda word: _LETTERS[word[0]], text)
    spelt_out = not DIRECTION.sub("", text)
    if spelt_out and len(letters) == 2 and letters[0] in "ew":
        letters = letters[::-1]
    return letters if letters in POINTS else None


def bearing(name: str) -> float | None:
    """Degrees clockwise from north, if the whole of an id, such as `north-east` or `up_left`, is a facing."""
    facing = from_words(re.sub("[_.-]", "", name))
    return POINTS.index(facing) * 360 / len(POINTS) if facing else None


def from_degrees(angles: Sequence[float]) -> list[str] | None:
    """Clockwise from north. None unless they all lie on the points of the compass, or of a clock."""
    hours = {round(angle / 30) % 12 for angle in angles}
    is_a_hexagon = len({_OF_A_HEXAGON[hour] for hour in hours}) == len(hours)
    for points in (POINTS, _OF_A_HEXAGON if is_a_hexagon else _HOURS):
        step = 360 / len(points)
        if all(abs(angle - round(angle / step) * step) <= _ROUNDING for angle in angles):
            return [points[round(angle / step) % len(points)] for angle in angles]
    return None


def split_facing(state: str) -> tuple[str, float | None]:
    """`walk_` and 45 for `walk_north_east`. An id that does not end in a facing comes back whole."""
    for cut in (0, *(mark.end() for mark in re.finditer("[_.-]", state))):
        if (angle := bearing(state[cut:])) is not None:
            return state[:cut], angle
    return state, None


def clockwise(facings: Iterable[str]) -> list[str]:
    """From north or, if they do not go all the way round, from one end of their arc."""
    ordered = sorted(facings, key=POINTS.index)
    gaps = _gaps(ordered)
    start = 0 if go_round(ordered) else gaps.index(max(gaps))
    return ordered[start:] + ordered[:start]


def go_round(facings: Collection[str]) -> bool:
    """Whether every step between neighbours is less than a half turn."""
    return len(facings) > 2 and max(_gaps(sorted(facings, key=POINTS.index))) < len(POINTS) / 2


def missing(facings: Collection[str]) -> list[str]:
    """What the smallest whole ring that has these facings has besides. Two opposite ones lack nothing."""
    if len(facings) == 2 and _gaps(list(facings))[0] == len(POINTS) / 2:
        return []
    whole = sorted([_HOURS, *(ring for rings in RINGS.values() for ring in rings)], key=len)
    ring = next(ring for ring in whole if set(facings) <= set(ring))
    return [facing for facing in ring if facing not in facings]


def _gaps(ordered: Sequence[str]) -> list[int]:
    """Sixteenths of a turn, from the facing before."""
    places = [POINTS.index(facing) for facing in ordered]
    return [(place - places[at - 1]) % len(POINTS) for at, place in enumerate(places)]
