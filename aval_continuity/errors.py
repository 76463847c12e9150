"""Everything that we raise on purpose."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


class ContinuityError(Exception):
    """The work could not be done. The message says why and what to do."""


class UsageError(ContinuityError):
    """An argument makes no sense for this project."""


class OutputError(ContinuityError):
    """A file could not be written."""


@dataclass(frozen=True)
class ProjectIssue:
    """One thing wrong in a project file, at a JSON path such as `$.rings[0].states[2]`."""

    path: str
    message: str


class ProjectError(ContinuityError):
    """A project file cannot be used. `issues` holds all that is wrong with it."""

    def __init__(self, file: Path, issues: Sequence[ProjectIssue]) -> None:
        super().__init__(file, issues)
        self.file = file
        self.issues = tuple(issues)

    def __str__(self) -> str:
        lines = [f"{issue.path}: {issue.message}" if issue.path else issue.message for issue in self.issues]
        if len(lines) == 1:
            return f"{self.file}: {lines[0]}"
        return "\n  ".join([f"{self.file} has {len(lines)} problems:", *lines])


class _FileError(ContinuityError):
    def __init__(self, file: Path, reason: str) -> None:
        super().__init__(file, reason)
        self.file = file
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.file}: {self.reason}"


class MediaError(_FileError):
    """A video or image cannot be measured."""


class ApprovalsError(_FileError):
    """The approvals file is damaged, or was written by a newer release. It is never overwritten."""


class BaselineError(_FileError):
    """A baseline is missing or damaged, or is not a report."""


class ExpansionError(ContinuityError):
    """AVAL's compiler would refuse the expanded project, for these `reasons`."""

    def __init__(self, file: Path, reasons: Sequence[str]) -> None:
        super().__init__(file, reasons)
        self.file = file
        self.reasons = tuple(reasons)

    def __str__(self) -> str:
        return "\n  ".join(
            [f"{self.file}: nothing written, since avl compile would refuse it:", *self.reasons]
        )


class StaleBundleError(ContinuityError):
    """A bundle was not compiled from this project as it is now. `differences` says how that shows."""

    _MOST_SHOWN = 12

    def __init__(self, bundle: Path, project: Path, differences: Sequence[str]) -> None:
        super().__init__(bundle, project, differences)
        self.bundle = bundle
        self.project = project
        self.differences = tuple(differences)

    def __str__(self) -> str:
        lead = f"{self.bundle} is stale, or is not compiled from {self.project}. Compile it again."
        more = len(self.differences) - self._MOST_SHOWN
        return "\n  ".join([lead, *self.differences[: self._MOST_SHOWN], *[f"and {more} more"] * (more > 0)])


class FarmError(ContinuityError):
    """A batch could not run, or its shards do not belong together."""


class RouteError(ContinuityError):
    """No edge and no ring leads to the state that was asked for."""


class AbortError(ContinuityError):
    """A request gave way to a later one."""
