"""What `init` understood, and what it made of it."""

from fractions import Fraction
from pathlib import Path
from typing import Literal

from msgspec import Struct

from aval_continuity.project.switch_starter import Role
from aval_continuity.results.model import Report
from aval_continuity.results.waits import EventWait

FacingsFrom = Literal["words", "degrees", "numbers", "likeness", "option"]
RoleFrom = Literal["name", "ends", "order", "take", "option", "still"]
ProjectKind = Literal["loop", "hover", "toggle"]


class NewState(Struct, frozen=True):
    """`origin` says where in the art its frames are. `range` is its body's, in its source."""

    id: str
    action: str
    facing: str | None
    facings_from: FacingsFrom | None
    origin: str
    range: tuple[int, int]
    once: bool = False
    pingpong: bool = False


class NewPart(Struct, frozen=True):
    """A unit of a hover or a toggle. `role_from` says how its `role` was known."""

    unit: str
    role: Role
    role_from: RoleFrom
    plays: Literal["loop", "once", "reversible"]
    origin: str
    range: tuple[int, int]


class NewProject(Struct, frozen=True):
    """`path` is the project file, and `report` its first check. `notes` has each guess and omission.

    A hover or a toggle has `parts`, and the `waits` of its events.
    """

    path: Path
    contact_sheet: Path
    size: tuple[int, int]
    frame_rate: Fraction
    states: tuple[NewState, ...]
    notes: tuple[str, ...]
    report: Report
    kind: ProjectKind = "loop"
    parts: tuple[NewPart, ...] = ()
    waits: tuple[EventWait, ...] = ()
