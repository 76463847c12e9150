"""Which edges a new project gets between its actions."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

Facings = Mapping[str | None, str]  # an action's states, by facing; None if it has no facings

_GAITS = (("idle", "stand", "stance", "rest"), ("walk",), ("run",), ("sprint", "dash"))  # slowest first
_FIRST_FACINGS = (None, "s", "n", "e", "w", "se", "nw", "sw", "ne")  # so that a few are spread round the ring


class Link(NamedTuple):
    """Two `actions`, joined at one `facing` by `edges`, each from one state to another."""

    actions: tuple[str, str]
    facing: str | None
    edges: tuple[tuple[str, str], ...]


def by_speed(actions: Sequence[str]) -> list[str]:
    """Idle, walk and run, and then the others as they came."""
    return sorted(actions, key=_speed)


def home(states: Facings) -> str:
    """The state that faces the viewer, or the nearest thing to it."""
    return states[min(states, key=_rank)]


def wanted_links(actions: Mapping[str, Facings], once: Collection[str]) -> tuple[list[Link], list[Link]]:
    """Those that let every facing change to every action, and then the short cuts; the most wanted first.

    Each gait is joined to the next, and any other action to the slowest, a facing at a time: so if there is
    room for only a few, every action can still be reached. One that plays `once` goes back to the slowest
    loop that has its facing, wherever it came from.
    """
    loops = by_speed([action for action in actions if action not in once])
    gaits = [action for action in loops if _speed(action) < len(_GAITS)]
    pairs = [*pairwise(gaits), *((loops[0], other) for other in loops[1:] if other not in gaits)]
    needed = [list(_both_ways(actions, *pair)) for pair in pairs]
    rings = [action for action in loops if len(actions[action]) > 1]
    extra = [list(_both_ways(actions, *pair)) for pair in combinations(rings, 2) if pair not in pairs]
    for deed in once if loops else ():
        served: set[str] = set()
        needed.append([])
        for loop in loops:
            extra.append([])
            for link in _both_ways(actions, loop, deed):
                state = link.edges[0][1]
                if state in served:
                    extra[-1].append(link._replace(edges=link.edges[:1]))
                else:
                    needed[-1].append(link)
                served.add(state)
    return _in_turns(needed), [link for links in extra for link in links]


def _in_turns(pairs: Sequence[Sequence[Link]]) -> list[Link]:
    turns = [(turn, link) for links in pairs for turn, link in enumerate(links)]
    return [link for _, link in sorted(turns, key=lambda entry: entry[0])]


def _both_ways(actions: Mapping[str, Facings], first: str, second: str) -> Iterator[Link]:
    one, other = actions[first], actions[second]
    shared = sorted((facing for facing in one if facing in other), key=_rank)
    for facing, a, b in [(f, one[f], other[f]) for f in shared] or [(None, home(one), home(other))]:
        yield Link((first, second), facing, ((a, b), (b, a)))


def _speed(action: str) -> int:
    words = action.split("_")
    return next((speed for speed, names in enumerate(_GAITS) if set(names) & set(words)), len(_GAITS))


def _rank(facing: str | None) -> int:
    return _FIRST_FACINGS.index(facing) if facing in _FIRST_FACINGS else len(_FIRST_FACINGS)
