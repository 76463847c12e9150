"""Whether two state machines are the same, in all that compiling keeps."""

from collections.abc import Iterator

from aval_continuity.project.model import Edge, Project, Unit

Facts = dict[str, dict[str, object]]  # each thing, by name, and its properties


def differences(a: Project, b: Project, names: tuple[str, str]) -> Iterator[str]:
    """One line for each. `names` are what the lines call the two."""
    first, second = _facts(a), _facts(b)
    for thing in first | second:
        if thing not in first or thing not in second:
            yield f"{thing} is only in {names[thing in second]}"
            continue
        for key in first[thing] | second[thing]:
            values = [facts[thing].get(key, "none") for facts in (first, second)]
            if values[0] != values[1]:
                yield f"{thing}: {key} is {values[0]} in {names[0]}, but {values[1]} in {names[1]}"


def _facts(project: Project) -> Facts:
    facts: Facts = {
        "the canvas": {"its size": f"{project.width}×{project.height}"},
        "playback": {"frameRate": project.frame_rate, "initialState": project.initial_state.id},
    }
    for state in project.states.values():
        intro = state.intro.id if state.intro else "none"
        facts[f"state {state.id}"] = {"bodyUnit": state.body.id, "initialUnit": intro}
    facts |= {f"unit {unit.id}": _unit(unit) for unit in project.units.values()}
    return facts | {f"edge {edge.id}": _edge(edge) for edge in project.edges}


def _unit(unit: Unit) -> dict[str, object]:
    # `expand` makes a pivot a bridge or reversible, whichever its edges need.
    kind = "pivot" if unit.kind in ("bridge", "reversible") else unit.kind
    return {
        "its kind": "looping body" if unit.loops else kind,
        "the number of frames": unit.length,
        **{f"portalFrames of port {port}": list(portals) for port, portals in unit.ports.items()},
    }


def _edge(edge: Edge) -> dict[str, object]:
    pivot = edge.transition
    return {
        "from": edge.source.id,
        "to": edge.target.id,
        "start": edge.start.type,
        "sourcePort": edge.start.source_port or "none",
        "targetPort": edge.start.target_port,
        "maxWaitFrames": edge.start.max_wait_frames,
        "transition": f"{pivot.unit.id} {pivot.direction}" if pivot else "none",
        "trigger": f"the event {edge.event}"
        if edge.event
        else "completion"
        if edge.on_completion
        else "none",
    }
