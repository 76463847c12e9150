"""A ring that spins the wrong way has either its states or its art in the wrong places."""

from collections.abc import Sequence

from aval_continuity.project import compass
from aval_continuity.project.model import Project, Unit


def frames_to_move(project: Project, order: Sequence[str]) -> dict[Unit, Unit]:
    """For a ring that would turn smoothly in this `order` of its states: whose frames each body should have.

    Empty if it is better to list them so. It is not if their names go round the compass already, and other
    actions are joined to them by those names.
    """
    ring = project.ring_of[order[0]]
    bearings = [angle for state in ring.states if (angle := compass.split_facing(state)[1]) is not None]
    rises = sum(angle > bearings[at - 1] for at, angle in enumerate(bearings))
    joined = {e.source.id for e in project.edges if e.source.id in order and e.target.id not in order}
    if len(bearings) < len(order) or rises not in (1, len(order) - 1) or len(joined) < 2:
        return {}
    bodies = (project.states[state].body for state in order)
    return {unit: right for unit, right in zip(project.bodies_of(ring), bodies, strict=True) if unit != right}
