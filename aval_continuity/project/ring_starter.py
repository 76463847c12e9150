"""A new project's file: a looping state for each source, a cut ring for each action, and edges between."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from aval_continuity.project import limits
from aval_continuity.project.action_edges import by_speed, home, wanted_links
from aval_continuity.project.aval_rules import MOST
from aval_continuity.project.schema import Source
from aval_continuity.project.starter import Json, hard_cut, loop_unit, new_document


class Body(NamedTuple):
    """Its state has its source's id."""

    facing: str | None
    source: Source
    range: tuple[int, int]


class Cycle(NamedTuple):
    """One action, with its `bodies` in the order of its ring."""

    bodies: Sequence[Body]
    cyclic: bool


def rings_document(
    size: tuple[int, int], rate: Fraction, actions: Mapping[str, Cycle], notes: list[str]
) -> Json:
    bodies = {body.source.id: body for action in actions.values() for body in action.bodies}
    states = {
        name: {body.facing: body.source.id for body in action.bodies} for name, action in actions.items()
    }
    rings = [
        {
            "id": f"facing.{name}",
            "states": list(states[name].values()),
            "cyclic": cyclic,
            "turn": {"mode": "cut"},
        }
        for name, (own, cyclic) in actions.items()
        if len(own) > 1
    ]
    steps = sum(2 * (len(own) - (not cyclic)) for own, cyclic in actions.values())
    links = _within_limits(wanted_links(states), len(bodies), steps, len(actions), notes)
    action_of = {state: name for name, own in states.items() for state in own.values()}
    units = {state: loop_unit(f"{state}.body", state, body.range) for state, body in bodies.items()}
    sources = [body.source for body in bodies.values()]
    document = new_document(
        size, rate, sources, list(units.values()), {s: unit["id"] for s, unit in units.items()}
    )
    document["initialState"] = home(states[by_speed(list(actions))[0]])
    document["edges"] = [hard_cut(a, b, action_of[b]) for link in links for a, b in (link, link[::-1])]
    return document | ({"rings": rings} if rings else {})


def _within_limits(
    links: list[tuple[str, str]], states: int, steps: int, actions: int, notes: list[str]
) -> list[tuple[str, str]]:
    """AVAL's limits, under which steps count as edges; or ours, if the rings alone are past those."""
    if states > MOST["states"] or steps > MOST["edges"]:
        notes.append(
            f"With {states} states and {steps} ring steps, this is past the {MOST['states']} states and "
            f"{MOST['edges']} edges that avl compile 1.x takes, so expand will refuse it. "
            "To compile it, choose fewer actions with --only."
        )
        room, limit = limits.EDGES, f"the limit of {limits.EDGES}"
    else:
        room, limit = (
            MOST["edges"] - steps,
            f"AVAL's limit of {MOST['edges']}, in which {steps} ring steps count,",
        )
    kept = links[: room // 2]
    if len(kept) < len(links):
        note = f"Of {2 * len(links)} edges between like facings, {limit} leaves room for {2 * len(kept)}."
        notes.append(note + " No edge leads to some of the actions." * (len(kept) < actions - 1))
    elif kept:
        notes.append(f"{2 * len(kept)} hard cuts join the actions. Each has its target action as its event.")
    return kept
