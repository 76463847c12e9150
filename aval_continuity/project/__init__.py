"""Read and validate a project file, expand its rings and list its seams. No pixels."""

from aval_continuity.project.compiled.load import load_playable
from aval_continuity.project.load import ProjectLike, as_project, load_project, parse_project
from aval_continuity.project.model import Edge, Project, Ring, Start, State, Transition, Unit
from aval_continuity.project.seams import Point, Seam, list_seams

__all__ = [
    "Edge",
    "Point",
    "Project",
    "ProjectLike",
    "Ring",
    "Seam",
    "Start",
    "State",
    "Transition",
    "Unit",
    "as_project",
    "list_seams",
    "load_playable",
    "load_project",
    "parse_project",
]
