"""What `suggest` finds."""

from msgspec import Struct

from aval_continuity.results.model import Code, Problem
from aval_continuity.results.waits import EventWait


class RangeSuggestion(Struct, frozen=True, rename="camel"):
    """A unit whose range is wrong, and one that was found to be sound."""

    unit: str
    current: tuple[int, int]
    suggested: tuple[int, int]
    reason: str


class Candidate(Struct, frozen=True):
    """A frame as a portal. `ratio` is its worst under AVAL's rule; `findings` is what it would get.

    `gap` is the windowed distance to what plays next, in ordinary steps. A ring's cuts have none.
    """

    frame: int
    sound: bool
    ratio: float
    findings: tuple[Code, ...]
    gap: float | None = None


class Wait(Struct, frozen=True):
    edge: str
    current: int
    suggested: int


class PortSuggestion(Struct, frozen=True, rename="camel"):
    """`ranking` has every frame, best first. `max_wait_frames` is the least that `suggested` allows."""

    unit: str
    port: str
    edges: tuple[str, ...]
    current: tuple[int, ...]
    suggested: tuple[int, ...]
    max_wait_frames: int
    ranking: tuple[Candidate, ...]


class Suggestions(Struct, frozen=True, rename="camel"):
    """`remaining` is what the corrected project still has to review: no range or portal will mend it.

    `events` has its waits, and `unmet` a sentence for each body that cannot give the wait that was wanted.
    """

    ranges: tuple[RangeSuggestion, ...]
    ports: tuple[PortSuggestion, ...]
    waits: tuple[Wait, ...]
    remaining: tuple[Problem, ...]
    events: tuple[EventWait, ...]
    unmet: tuple[str, ...]
