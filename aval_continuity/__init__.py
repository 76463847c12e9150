"""Find the seams that will glitch in an AVAL project.

Each name is imported when it is first used: the program cannot answer Ctrl-C until this file has run.
"""

import importlib

TYPE_CHECKING = False  # without importing `typing`
if TYPE_CHECKING:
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
    from aval_continuity.operations.preview import preview
    from aval_continuity.operations.suggest import suggest
    from aval_continuity.operations.update import update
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
    "preview",
    "suggest",
    "update",
]

_MODULES = {
    **{name: "errors" for name in __all__ if name.endswith("Error")},
    **{
        name: f"operations.{name}"
        for name in ("check", "fix", "init", "loops", "preview", "suggest", "update")
    },
    **dict.fromkeys(("Project", "load_project"), "project"),
    **dict.fromkeys(("Finding", "Report", "SeamResult"), "results"),
    "NewProject": "results.new_project",
    "Player": "turns",
    "__version__": "version",
}

if not TYPE_CHECKING:  # or a type checker would take any misspelt name for one of ours

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
