"""Which of a ring's states are neighbours, and what the steps between them are called."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Literal


def neighbours(states: Sequence[str], cyclic: bool) -> dict[tuple[str, str], Literal[1, -1]]:
    """Every step of a ring, state by state, with its direction."""
    steps: dict[tuple[str, str], Literal[1, -1]] = {}
    directions: tuple[Literal[1, -1], ...] = (1, -1)
    for index, state in enumerate(states):
        for step in directions:
            if cyclic or 0 <= index + step < len(states):
                steps[state, states[(index + step) % len(states)]] = step
    return steps


@lru_cache
def short_names(states: tuple[str, ...]) -> Mapping[str, str]:
    """Each state without the prefix that all share, up to its last `_`, `.` or `-`."""
    columns = takewhile(lambda letters: len(set(letters)) == 1, zip(*states, strict=False))
    shared = "".join(letters[0] for letters in columns)
    cut = max(shared.rfind(mark) for mark in "_.-") + 1
    return {state: state[cut:] for state in states}


def derived_id(ring: str, states: Sequence[str], source: str, target: str) -> str:
    """`facing.walk.nw.n`."""
    short = short_names(tuple(states))
    return f"{ring}.{short[source]}.{short[target]}"


def step_name(ring: str, states: Sequence[str], source: str, target: str) -> str:
    """`facing.walk: nw->n`."""
    short = short_names(tuple(states))
    return f"{ring}: {short[source]}->{short[target]}"
