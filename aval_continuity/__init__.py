"""Find the seams that will glitch in an AVAL project."""

from aval_continuity.api import check
from aval_continuity.errors import ContinuityError, MediaError, OutputError, ProjectError, UsageError
from aval_continuity.project import Project, load_project
from aval_continuity.results import Finding, Report, SeamResult
from aval_continuity.version import __version__

__all__ = [
    "ContinuityError",
    "Finding",
    "MediaError",
    "OutputError",
    "Project",
    "ProjectError",
    "Report",
    "SeamResult",
    "UsageError",
    "__version__",
    "check",
    "load_project",
]
