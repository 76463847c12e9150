"""A new project whose footage has been written, and whose file has not."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from aval_continuity.art.contact_sheet import Row
from aval_continuity.art.loop import Loop
from aval_continuity.project import Project
from aval_continuity.results.new_project import NewPart, NewState, ProjectKind


class Draft(NamedTuple):
    """`media` has the art of each source, and `holds` the frames that each of its pictures lasts."""

    project: Project
    media: Mapping[str, Loop]
    holds: Mapping[Loop, list[int]]
    states: Sequence[NewState]
    rows: Sequence[Row]
    kind: ProjectKind = "loop"
    parts: Sequence[NewPart] = ()
