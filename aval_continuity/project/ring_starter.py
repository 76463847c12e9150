"""A new project's file: a state for each source, a cut ring for each looping action, and edges between."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from aval_continuity.project.action_edges import by_speed, home, wanted_links
from aval_continuity.project.edge_room import within_limits
from aval_continuity.project.schema import Source
from aval_continuity.project.starter import (
    Json,
    finishing_edge,
    finite_unit,
    hard_cut,
    loop_unit,
    new_document,
)


class Body(NamedTuple):
    """Its state has its source's id."""

    facing: str | None
    source: Source
    range: tuple[int, int]


class Cycle(NamedTuple):
    """One action, with its `bodies` in the order of its ring, which it has if it `turns`."""

    bodies: Sequence[Body]
    cyclic: bool
    once: bool = False
    turns: bool = True


def rings_document(
    size: tuple[int, int],
    rate: Fraction,
    actions: Mapping[str, Cycle],
    notes: list[str],
    cut: Collection[str] = (),
) -> Json:
    """An action that plays once returns from its last frame: by a hard cut, if it is among those to `cut`.

    Any other change of action is a hard cut, since nothing says that one's frames lead into another's.
    """
    bodies = {body.source.id: body for action in actions.values() for body in action.bodies}
    states = {
        name: {body.facing: body.source.id for body in action.bodies} for name, action in actions.items()
    }
    action_of = {state: name for name, own in states.items() for state in own.values()}
    once = [name for name, action in actions.items() if action.once]
    turning = {name: action for name, action in actions.items() if action.turns and len(action.bodies) > 1}
    rings = [
        {
            "id": f"facing.{name}",
            "states": list(states[name].values()),
            "cyclic": action.cyclic,
            "turn": {"mode": "cut"},
        }
        for name, action in turning.items()
    ]
    steps = {name: 2 * (len(action.bodies) - (not action.cyclic)) for name, action in turning.items()}
    links = within_limits(*wanted_links(states, once), len(bodies), steps, notes)

    def edge(source: str, target: str) -> Json:
        if action_of[source] not in once:
            return hard_cut(source, target, action_of[target])
        if action_of[source] in cut:
            return hard_cut(source, target, None)
        return finishing_edge(source, target, None, len(range(*bodies[source].range)))

    units = {
        state: (finite_unit if action_of[state] in once else loop_unit)(f"{state}.body", state, body.range)
        for state, body in bodies.items()
    }
    sources = [body.source for body in bodies.values()]
    document = new_document(
        size, rate, sources, list(units.values()), {s: unit["id"] for s, unit in units.items()}
    )
    resting = min(by_speed(list(actions)), key=once.__contains__)
    document["initialState"] = home(states[resting])
    document["edges"] = [edge(*ends) for link in links for ends in link.edges]
    if links:
        notes.append(
            f"{len(document['edges'])} edges join the actions. To start one, send its name as an event."
        )
    if resting in once:
        notes.append("No action loops, so there is none to return to, and each holds its last frame.")
    return document | ({"rings": rings} if rings else {})
