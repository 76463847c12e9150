"""Which edges a new project gets between its actions."""

from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise

Facings = Mapping[str | None, str]  # an action's states, by facing; None if it has no facings

_GAITS = (("idle", "stand"), ("walk",), ("run",), ("sprint", "dash"))  # slowest first
_FIRST_FACINGS = (None, "s", "n", "e", "w", "se", "nw", "sw", "ne")  # so that a few are spread round the ring


def by_speed(actions: Sequence[str]) -> list[str]:
    """Idle, walk and run, and then the others as they came."""
    return sorted(actions, key=_speed)


def home(states: Facings) -> str:
    """The state that faces the viewer, or the nearest thing to it."""
    return states[min(states, key=_rank)]


def wanted_links(actions: Mapping[str, Facings]) -> list[tuple[str, str]]:
    """Pairs of states to join both ways, the most needed first.

    Each gait is joined to the next, and any other action to the slowest, a facing at a time: so if there is
    room for only a few, every action can still be reached. Then come the remaining pairs of actions.
    """
    ordered = by_speed(list(actions))
    gaits = [action for action in ordered if _speed(action) < len(_GAITS)]
    needed = [*pairwise(gaits), *((ordered[0], other) for other in ordered[1:] if other not in gaits)]
    rings = [action for action in ordered if len(actions[action]) > 1]
    links = []
    for pairs in (needed, [pair for pair in combinations(rings, 2) if pair not in needed]):
        turns = [(turn, link) for a, b in pairs for turn, link in enumerate(_like(actions[a], actions[b]))]
        links += [link for _, link in sorted(turns, key=lambda entry: entry[0])]
    return links


def _like(one: Facings, other: Facings) -> list[tuple[str, str]]:
    shared = sorted((facing for facing in one if facing in other), key=_rank)
    return [(one[facing], other[facing]) for facing in shared] or [(home(one), home(other))]


def _speed(action: str) -> int:
    words = action.split("_")
    return next((speed for speed, names in enumerate(_GAITS) if set(names) & set(words)), len(_GAITS))


def _rank(facing: str | None) -> int:
    return _FIRST_FACINGS.index(facing) if facing in _FIRST_FACINGS else len(_FIRST_FACINGS)
