"""The latest check of a project, done again when its files change."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from aval_continuity.errors import ContinuityError
from aval_continuity.operations.check import examine
from aval_continuity.operations.workspace import Workspace
from aval_continuity.project import Project, load_playable
from aval_continuity.project.stamps import Stamps, stamps_of
from aval_continuity.results.examination import Examination

if TYPE_CHECKING:
    from aval_continuity.measure.run import Progress

_PAUSE = 0.4  # seconds between two looks at the files, and that an export must pause for


class Check(NamedTuple):
    """`revision` counts the checks that found something different."""

    revision: int
    project: Project
    found: Examination


class _Inputs(NamedTuple):
    project: Project
    stamps: Stamps

    def have_changed(self) -> bool:
        try:
            is_edited = not self.project.encoding and self.project.path.read_bytes() != self.project.content
        except OSError:
            return True
        return is_edited or stamps_of(self.project).shows_other_media(self.stamps)


class LatestCheck:
    """`check` is the last that worked. If there has been one since that did not, `error` says why."""

    def __init__(
        self, path: Path, compiled: Path | None, jobs: int | None, progress: "Progress | None"
    ) -> None:
        """Raises what `check` does."""
        self._path, self._compiled, self._jobs = path, compiled, jobs
        self._workspace, self._lock = Workspace(), threading.Lock()
        self._inputs: _Inputs | None = None
        self.error: str | None = None
        self.is_checking = False
        self.check = Check(1, *self._examine(progress))

    def is_current(self) -> bool:
        """Whether the files are those that `check` is of."""
        inputs = self._inputs
        return not (self.is_checking or self.error or inputs is None or inputs.have_changed())

    def catch_up(self) -> None:
        """Returns once there is a check, or an error, for the files as they were when it was called."""
        with self._lock:
            if self._inputs and not self._inputs.have_changed():
                return
            self.is_checking = self._inputs is not None  # a file that cannot be read is only tried again
            try:
                project, found = self._examine(None)
                last = self.check
                is_same = (project.content, found) == (last.project.content, last.found)
                self.check, self.error = Check(last.revision + (not is_same), project, found), None
            except (ContinuityError, OSError) as error:
                self.error = str(error)
            except Exception as error:  # the page must not go on as if all were well
                self.error = f"the check failed unexpectedly: {error!r}"
            finally:
                self.is_checking = False

    def follow(self, stop: threading.Event, changed: Callable[[], None]) -> None:
        """Until `stop` is set. `changed` is called when there is another revision or another error."""
        told, seen = (self.check.revision, self.error), None
        while not stop.wait(_PAUSE):
            inputs = self._inputs
            earlier, seen = seen, inputs and stamps_of(inputs.project).files
            if seen == earlier:
                self.catch_up()
            if told != (told := (self.check.revision, self.error)):
                changed()

    def close(self) -> None:
        """A check that is under way keeps its scratch files, which go with the process."""
        if self._lock.acquire(blocking=False):
            self._workspace.close()

    def _examine(self, progress: "Progress | None") -> tuple[Project, Examination]:
        self._inputs = None
        project = load_playable(self._path, self._compiled)
        self._inputs = _Inputs(project, stamps_of(project))
        found = examine(project, pictures=True, jobs=self._jobs, progress=progress, workspace=self._workspace)
        return project, found
