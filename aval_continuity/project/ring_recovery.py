"""Find the rings in edges: those that `expand` wrote out, and those that an author might have declared."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any

from aval_continuity.project import compass, limits, schema
from aval_continuity.project.adjacency import derived_id, neighbours, short_names
from aval_continuity.project.model import Edge
from aval_continuity.words import listing

Links = dict[str, set[str]]  # each state's neighbours

_LEAST_UNNAMED = 4  # states in a circle, if their names do not say that they are facings


def recover_rings(edges: Sequence[Edge], *, in_written_order: bool) -> list[schema.Ring]:
    """The rings whose steps have ids of the form `<ring>.<from>.<to>`, and no trigger.

    `expand` writes steps in the ring's order. A manifest sorts them, so there the names must give the order.
    """
    named: dict[tuple[str, str], list[Edge]] = defaultdict(list)
    for edge in edges:
        for reading in _readings(edge):
            named[reading].append(edge)
    both_ways, rings, taken = _links(edges), list[schema.Ring](), set[str]()
    for (name, _), steps in sorted(named.items(), key=lambda item: -len(item[1])):
        links = _with_shadowed(steps, both_ways)
        written = [step.source.id for step in steps] + [step.target.id for step in steps]
        states, cyclic = _walk(links, written.index if in_written_order else _by_name(links))
        if (
            2 <= len(states) <= limits.RING_STATES
            and taken.isdisjoint(states)
            and all(name != ring.id for ring in rings)
            and all(b in both_ways[a] for a, b in neighbours(states, cyclic))
            and all(step.id == derived_id(name, states, step.source.id, step.target.id) for step in steps)
        ):
            taken.update(states)
            rings.append(schema.Ring(id=name, states=states, cyclic=cyclic, turn=schema.Turn(mode="cut")))
    return rings[: limits.RINGS]


def ring_hints(edges: Sequence[Edge], in_rings: Collection[str]) -> Iterator[str]:
    """A note for each set of loops whose edges look like the turns of a ring that nobody declared."""
    free = [
        edge
        for edge in edges
        if all(end.body.loops and end.id not in in_rings for end in (edge.source, edge.target))
    ]
    lengths = {edge.source.id: edge.source.body.length for edge in free}
    cuts = [(edge.source.id, edge.target.id) for edge in free if not edge.transition]
    facings = filter(_are_facings_of_one_action, free)
    found = [(states, cyclic) for states, cyclic in _chains(_links(facings)) if len(states) > 2]
    found += [
        (states, cyclic)
        for states, cyclic in _chains(_links(free))
        if cyclic and len(states) >= _LEAST_UNNAMED and len({lengths[state] for state in states}) == 1
    ]
    for states, cyclic in {frozenset(chain[0]): chain for chain in found}.values():
        if not neighbours(states, cyclic).keys().isdisjoint(cuts):
            yield (
                f"the edges between {listing(states)} look like the turns of a ring. Declare "
                f"{'a cyclic' if cyclic else 'an open'} ring of these states, so that they are judged as "
                "turns, and not as motion that should run on"
            )


def _readings(edge: Edge) -> Iterator[tuple[str, str]]:
    """Each ring id, and prefix shared by its states, that would give a step this edge's id."""
    source, target = edge.source.id, edge.target.id
    for cut in (0, *(mark.end() for mark in re.finditer("[_.-]", source))):
        ending = f".{source[cut:]}.{target[cut:]}"
        if (
            source[:cut] == target[:cut]
            and edge.id.endswith(ending)
            and not (edge.event or edge.on_completion)
        ):
            yield edge.id.removesuffix(ending), source[:cut]


def _links(edges: Iterable[Edge]) -> Links:
    """Between states that have an edge each way."""
    pairs, links = {(edge.source.id, edge.target.id) for edge in edges}, defaultdict(set)
    for source, target in sorted(pairs):
        if (target, source) in pairs:
            links[source].add(target)
    return links


def _with_shadowed(steps: Iterable[Edge], both_ways: Links) -> Links:
    """An authored edge that shadowed a step kept its own id. Where two did, the ring has a gap to close."""
    links: Links = defaultdict(set)
    for step in steps:
        links[step.source.id].add(step.target.id)
        links[step.target.id].add(step.source.id)
    for a, b in combinations(sorted(links), 2):
        is_gap = len(links[a]) == len(links[b]) == 1 and b in both_ways[a]
        if is_gap and (b not in (reached := _reach(links, a)) or len(reached) == len(links)):
            links[a].add(b)
            links[b].add(a)
    return links


def _reach(links: Links, start: str) -> set[str]:
    reached, waiting = set(), {start}
    while waiting:
        reached |= waiting
        waiting = {other for state in waiting for other in links[state]} - reached
    return reached


def _chains(links: Links) -> Iterator[tuple[list[str], bool]]:
    for group in dict.fromkeys(frozenset(_reach(links, state)) for state in links):
        yield _walk({state: links[state] for state in group}, _by_name(group))


def _walk(links: Links, rank: Callable[[str], Any]) -> tuple[list[str], bool]:
    """The states in order, and whether they close a circle. No states, unless they are one line or circle."""
    ends = [state for state, others in links.items() if len(others) == 1]
    states = [min(ends or links, key=rank)]
    while onward := links[states[-1]].difference(states):
        states.append(min(onward, key=rank))
    is_chain = len(states) == len(links) and all(len(others) <= 2 for others in links.values())
    return states if is_chain else [], not ends


def _by_name(states: Iterable[str]) -> Callable[[str], Any]:
    """Facings go clockwise from north, numbers upwards, and other names by the alphabet."""
    ranks = {state: _rank(name) for state, name in short_names(tuple(states)).items()}
    return lambda state: (0 if None in ranks.values() else ranks[state], state)


def _rank(name: str) -> float | None:
    number = re.fullmatch("[a-z]*([0-9]+)", name)
    return int(number[1]) if number else compass.bearing(name)


def _are_facings_of_one_action(edge: Edge) -> bool:
    (ours, here), (theirs, there) = (compass.split_facing(end.id) for end in (edge.source, edge.target))
    return ours == theirs and None not in (here, there)
