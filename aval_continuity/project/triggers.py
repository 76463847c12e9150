"""Triggers that no player can honour. They do not affect seams, so a check only notes them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from aval_continuity.project.model import Edge
from aval_continuity.words import listing


def trigger_faults(edges: Sequence[Edge]) -> Iterator[str]:
    rivals: dict[tuple[str, str], list[str]] = defaultdict(list)
    instant: dict[str, str] = {}  # states that complete on their first frame, and where each then goes
    for edge in edges:
        body = edge.source.body
        if edge.on_completion and body.loops:
            yield f"edge {edge.id} waits for completion, but {body.id} loops and never completes"
        elif edge.on_completion or edge.event:
            rivals[edge.source.id, f"the event {edge.event}" if edge.event else "completion"].append(edge.id)
            if edge.on_completion and body.length == 1 and not edge.transition:
                instant[edge.source.id] = edge.target.id
    for (state, trigger), names in rivals.items():
        if len(names) > 1:
            yield f"edges {listing(names)} leave {state} on {trigger}, and only one can be taken"
    while instant:
        path = [next(iter(instant))]
        while path[-1] in instant:
            path.append(instant.pop(path[-1]))
        if circle := path[path.index(path[-1]) : -1]:
            yield f"{listing(circle)} have one frame each, and complete into one another without end"
