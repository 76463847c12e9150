"""Find the seams that will glitch in an AVAL project."""

from aval_continuity.errors import (
    AbortError,
    ApprovalsError,
    BaselineError,
    ContinuityError,
    MediaError,
    OutputError,
    ProjectError,
    RouteError,
    StaleBundleError,
    UsageError,
)
from aval_continuity.operations.check import check
from aval_continuity.operations.fix import fix
from aval_continuity.operations.init import init
from aval_continuity.operations.loops import loops
from aval_continuity.project import Project, load_project
from aval_continuity.results import Finding, Report, SeamResult
from aval_continuity.results.new_project import NewProject
from aval_continuity.turns import Player
from aval_continuity.version import __version__

__all__ = [
    "AbortError",
    "ApprovalsError",
    "BaselineError",
    "ContinuityError",
    "Finding",
    "MediaError",
    "NewProject",
    "OutputError",
    "Player",
    "Project",
    "ProjectError",
    "Report",
    "RouteError",
    "SeamResult",
    "StaleBundleError",
    "UsageError",
    "__version__",
    "check",
    "fix",
    "init",
    "load_project",
    "loops",
]
