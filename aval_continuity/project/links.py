"""Which bodies a hard cut joins, from one action to another."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from aval_continuity.project.model import Project, Unit
from aval_continuity.project.seams import Seam


class Link(NamedTuple):
    """The `cut` leads from a `loop` to an `other` action's body. `back` has the seams that return."""

    cut: Seam
    back: tuple[Seam, ...]

    @property
    def loop(self) -> Unit:
        return self.cut.origin.unit

    @property
    def other(self) -> Unit:
        return self.cut.entry.unit

    @property
    def ending(self) -> Seam | None:
        """Where the other has played once, and returns by itself. One that awaits an event does not."""
        waits = (seam for seam in self.back if seam.edge and seam.edge.on_completion)
        return None if self.other.loops else next(waits, None)

    @property
    def seams(self) -> tuple[Seam, ...]:
        return self.cut, *self.back


def linked_actions(project: Project, seams: Sequence[Seam]) -> list[list[Link]]:
    """For each two actions, their links in the order of the ring. Two that cut to each other count once.

    Then they lead from the one that plays first. Actions that play once come before loops.
    """
    ways: dict[tuple[Unit, Unit], list[Seam]] = defaultdict(list)
    for seam in seams:
        ways[seam.way].append(seam)
    first = project.ring_of.get(project.initial_state.id)
    rings = sorted(project.rings, key=lambda ring: ring is not first)
    states = [*(state for ring in rings for state in ring.states), project.initial_state.id, *project.states]
    cuts = [(seam, seam.edge) for seam in seams if seam.kind == "cut" and seam.edge and not seam.edge.ring]
    actions: dict[tuple[str, str], list[Link]] = defaultdict(list)
    linked = set[frozenset[Unit]]()
    for cut, edge in sorted(cuts, key=lambda each: states.index(each[1].source.id)):
        if cut.origin.unit.loops and len(cut.units) == 2 and cut.units not in linked:
            linked.add(cut.units)
            link = Link(cut, tuple(ways[cut.entry.unit, cut.origin.unit]))
            source = project.ring_of.get(edge.source.id, edge.source)
            actions[source.id, edge.event or edge.id].append(link)
    return sorted(actions.values(), key=lambda links: links[0].other.loops)


def facings_of_actions(project: Project, seams: Sequence[Seam]) -> list[list[Unit]]:
    """The bodies of each ring, and of each action that has none, but is entered from a ring's facings."""
    rings = [project.bodies_of(ring) for ring in project.rings]
    entered = (
        [*{link.other: None for link in links}]
        for links in linked_actions(project, seams)
        if any(links[0].loop in bodies for bodies in rings)
    )
    return [*{frozenset(bodies): bodies for bodies in (*entered, *rings)}.values()]
