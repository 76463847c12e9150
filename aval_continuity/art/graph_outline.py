"""What the contact sheet shows of a project's graph: a node for each action, and the events between them."""

from collections import Counter
from collections.abc import Mapping, Sequence

from aval_continuity.art.contact_sheet import Row
from aval_continuity.art.graph_picture import Arrow, Node, graph_picture
from aval_continuity.media.encode import Picture
from aval_continuity.project import Edge, Project
from aval_continuity.results.new_project import NewState
from aval_continuity.words import count

_MOST_NODES = 8


def outline(project: Project, states: Sequence[NewState], rows: Sequence[Row]) -> Picture | None:
    """None for one action, or for more than can be drawn clearly."""
    action_of = {state.id: state.action for state in states}
    actions = {action: [s for s in states if s.action == action] for action in action_of.values()}
    if not 1 < len(actions) <= _MOST_NODES:
        return None
    frames = {row.title: list(row.frames.values()) for row in rows}
    nodes = []
    for action, own in actions.items():
        shown = project.states[next((state for state in own if state.facing == "s"), own[0]).id]
        pictures = frames.get(shown.body.id) or frames[shown.id]
        remarks = ["loops" if shown.body.loops else "plays once"]
        remarks += ["starts here"] * (action == action_of[project.initial_state.id])
        remarks += [count(len(own), "facing")] * (len(own) > 1)
        nodes.append(Node(action, ", ".join(remarks), pictures[len(pictures) // 2]))
    ways = Counter(_arrow(edge, action_of) for edge in project.edges if not edge.ring)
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
