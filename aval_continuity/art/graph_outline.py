"""What the contact sheet shows of a project's graph: a node for each action, and the events between them."""

from collections import Counter
from collections.abc import Mapping

from aval_continuity.art.graph_picture import Arrow, Node, graph_picture
from aval_continuity.features.images import Image
from aval_continuity.media.encode import Picture
from aval_continuity.project import Edge, Project
from aval_continuity.words import count

_MOST_NODES = 8


def outline(project: Project, action_of: Mapping[str, str], pictures: Mapping[str, Image]) -> Picture | None:
    """`action_of` is by state, and `pictures` by unit. None for one action, or too many to draw clearly."""
    actions = {action: [s for s in action_of if action_of[s] == action] for action in action_of.values()}
    if not 1 < len(actions) <= _MOST_NODES:
        return None
    nodes = []
    for action, own in actions.items():
        shown = project.states[f"{action}_s" if f"{action}_s" in own else own[0]]
        remarks = ["loops" if shown.body.loops else "plays once"]
        remarks += ["starts here"] * (action == action_of[project.initial_state.id])
        remarks += [count(len(own), "facing")] * (len(own) > 1)
        nodes.append(Node(action, ", ".join(remarks), pictures[shown.body.id]))
    drawn = (_arrow(edge, action_of) for edge in project.edges if not edge.ring)
    ways = Counter(way for way in drawn if way.source != way.target)
    arrows = [
        way._replace(label=f"{way.label} ({number} of {facings})") if number < facings else way
        for way, number in ways.items()
        for facings in [min(len(actions[way.source]), len(actions[way.target]))]
    ]
    return graph_picture(nodes, arrows)


def _arrow(edge: Edge, action_of: Mapping[str, str]) -> Arrow:
    label = edge.event or "at its end"
    if pivot := edge.transition:
        label += f": {pivot.unit.id}{' backwards' * (pivot.direction == 'reverse')}"
    return Arrow(action_of[edge.source.id], action_of[edge.target.id], label, bool(edge.event))
