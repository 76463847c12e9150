"""What `init` understood, and what it made of it."""

from fractions import Fraction
from pathlib import Path
from typing import Literal

from msgspec import Struct

from aval_continuity.results.model import Report

FacingsFrom = Literal["words", "degrees", "numbers", "likeness", "option"]


class NewState(Struct, frozen=True):
    """`origin` says where in the art its frames are. `range` is its body's, in a source of the same id."""

    id: str
    action: str
    facing: str | None
    facings_from: FacingsFrom | None
    origin: str
    range: tuple[int, int]


class NewProject(Struct, frozen=True):
    """`path` is the project file, and `report` its first check. `notes` has each guess and omission."""

    path: Path
    contact_sheet: Path
    size: tuple[int, int]
    frame_rate: Fraction
    states: tuple[NewState, ...]
    notes: tuple[str, ...]
    report: Report
