"""The way from one state to another, and how long it takes."""

from contextlib import suppress
from itertools import permutations

from msgspec import Struct, field

from aval_continuity.errors import RouteError
from aval_continuity.project import Edge, Project, Ring
from aval_continuity.words import count, did_you_mean, some


class Duration(Struct, frozen=True):
    frames: int
    seconds: float


class PlannedStep(Struct, frozen=True, rename="camel"):
    """Waits are in frames. Only the first step's varies: each later one starts from frame 0."""

    edge: str
    from_: str = field(name="from")
    to: str
    ring: str | None
    unit: str | None
    best_wait: int
    worst_wait: int


class Plan(Struct, frozen=True):
    """`states` lists the states entered. Times run from the request until the target shows its frame 0."""

    from_: str = field(name="from")
    to: str
    states: tuple[str, ...]
    steps: tuple[PlannedStep, ...]
    best: Duration
    worst: Duration


def next_edge(project: Project, source: str, target: str) -> Edge:
    """The first edge on the way between two different states. Raises `RouteError`."""
    check_states(project, source, target)
    if edge := project.edges_between.get((source, target)):
        return edge
    ring = project.ring_of.get(source)
    if ring is None or target not in ring.states:
        raise RouteError(f"no route from {source} to {target}: no edge joins them, and they share no ring")
    size, start = len(ring.states), ring.states.index(source)
    steps = ring.states.index(target) - start
    if ring.cyclic:
        forward = steps % size
        longer = 2 * forward > size or (2 * forward == size and ring.tie_break == "backward")
        steps = forward - size * longer
    if abs(steps) > ring.max_chained_steps:
        raise RouteError(
            f"no route from {source} to {target}: it takes {count(abs(steps), 'step')}, "
            f"and ring {ring.id} has maxChainedSteps {ring.max_chained_steps}"
        )
    return project.edges_between[source, ring.states[(start + (1 if steps > 0 else -1)) % size]]


def check_states(project: Project, *states: str) -> None:
    for state in states:
        if not isinstance(state, str):
            raise RouteError(f"a state is named by its id, which is a string, not {state!r}")
        if state not in project.states:
            hint = did_you_mean(state, project.states) or f"; the project has {some(list(project.states))}"
            raise RouteError(f"there is no state {state!r}{hint}")


def route(project: Project, source: str, target: str) -> list[Edge]:
    """Each edge is chosen afresh from where the last one lands, as the player chooses them."""
    check_states(project, source, target)
    edges = []
    while source != target:
        edges.append(next_edge(project, source, target))
        source = edges[-1].target.id
    return edges


def plan(project: Project, source: str, target: str) -> Plan:
    """The turn from `source` to `target` under the policy `chain`. Raises `RouteError`."""
    edges, steps = route(project, source, target), []
    for index, edge in enumerate(edges):
        exits = edge.exits
        waits = (exits[0], exits[0]) if index else (0, edge.source.body.least_wait(exits))
        unit = edge.transition.unit.id if edge.transition else None
        steps.append(PlannedStep(edge.id, edge.source.id, edge.target.id, edge.ring, unit, *waits))
    moving = sum(1 + (edge.transition.unit.length if edge.transition else 0) for edge in edges)
    best, worst = moving + sum(s.best_wait for s in steps), moving + sum(s.worst_wait for s in steps)
    states = tuple(step.to for step in steps)
    return Plan(source, target, states, tuple(steps), duration(project, best), duration(project, worst))


def duration(project: Project, frames: int) -> Duration:
    return Duration(frames, round(float(frames / project.frame_rate), 3))


def first_edges(project: Project, ring: Ring) -> dict[tuple[str, str], Edge]:
    """For every turn within a ring that has a route, the edge that it starts with."""
    edges = {}
    for pair in permutations(ring.states, 2):
        with suppress(RouteError):
            edges[pair] = next_edge(project, *pair)
    return edges
