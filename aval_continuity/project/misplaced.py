"""A ring that spins the wrong way has either its states or its art in the wrong places."""

from collections.abc import Sequence

from aval_continuity.project import compass
from aval_continuity.project.model import Project, Unit


def frames_to_move(project: Project, order: Sequence[str]) -> dict[Unit, Unit]:
    """For a ring that would turn smoothly in this `order` of its states: whose frames each body should have.

    Empty if it is better to list them so. It is not if their names go round the compass already, since a
    game asks for each by its name; unless so few are in place that the order has no sure start.
    """
    ring = project.ring_of[order[0]]
    bearings = [angle for state in ring.states if (angle := compass.split_facing(state)[1]) is not None]
    rises = sum(angle > bearings[at - 1] for at, angle in enumerate(bearings))
    pairs = zip(project.bodies_of(ring), (project.states[state].body for state in order), strict=True)
    moves = {unit: right for unit, right in pairs if unit != right}
    goes_by_names = len(bearings) == len(order) and rises in (1, len(order) - 1)
    return moves if goes_by_names and 2 * len(moves) <= len(order) else {}
