"""How long a project may keep an event waiting."""

from msgspec import Struct

from aval_continuity.project import Project
from aval_continuity.turns.routes import duration
from aval_continuity.words import count


class EventWait(Struct, frozen=True):
    """The most that `state` plays on after `event`, before it leaves.

    It waits for a portal or, if it `finishes`, for its last frame.
    """

    event: str
    state: str
    frames: int
    seconds: float
    finishes: bool


def event_waits(project: Project) -> tuple[EventWait, ...]:
    """By event, with the waits for a portal first."""
    waits = [
        EventWait(edge.event, edge.source.id, time.frames, time.seconds, edge.start.type == "finish")
        for edge in project.edges
        if edge.event
        for time in [duration(project, edge.source.body.least_wait(edge.exits))]
    ]
    events = list(dict.fromkeys(wait.event for wait in waits))
    return tuple(sorted(waits, key=lambda wait: (events.index(wait.event), wait.finishes)))


def overlong_waits(project: Project, most: int) -> list[str]:
    """A sentence for each body whose portals keep some edge waiting for more than `most` frames."""
    waits = {
        edge.source.body.id: time
        for edge in sorted(project.edges, key=lambda edge: edge.source.body.least_wait(edge.exits))
        if edge.start.source_port
        and (time := duration(project, edge.source.body.least_wait(edge.exits))).frames > most
    }
    return [
        f"No sound portals give --max-wait {most} in {unit}: the least is {count(time.frames, 'frame')} "
        f"({time.seconds:.2f} s). Shorten it, or have it pass the pose that it leaves from more often."
        for unit, time in waits.items()
    ]
