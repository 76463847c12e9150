"""Run a batch: answer from the cache what it can, hand out the rest, and write each result as it comes."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from aval_continuity.errors import ApprovalsError, ProjectError
from aval_continuity.farm.cache import Cache
from aval_continuity.farm.digests import content_digest
from aval_continuity.farm.folder import BatchFolder
from aval_continuity.farm.records import Row, row_path
from aval_continuity.farm.task import Executor, Job
from aval_continuity.project import Project, load_playable
from aval_continuity.project.document import is_compiled
from aval_continuity.report.formats import Checked, sarif_path
from aval_continuity.results.approvals.standing import apply_approvals
from aval_continuity.results.approvals.storage import Approvals, load_approvals
from aval_continuity.results.baseline.storage import EarlierBatch
from aval_continuity.results.examination import Examination
from aval_continuity.words import printable


@dataclass
class Coordinator:
    """`announce` is told of each row, and whether the cache answered for it."""

    root: Path
    folder: BatchFolder
    cache: Cache | None
    pages: bool
    announce: Callable[[Row, bool], None]
    baseline: EarlierBatch | None = None
    _rows: list[Row] = field(default_factory=list)
    _handed_out: dict[str, tuple[Project, Approvals]] = field(default_factory=dict)

    def run(self, paths: Sequence[str], execute: Executor) -> list[Row]:
        for job, done in execute(self._jobs(paths)):
            project, approvals = self._handed_out.pop(job.path)
            if done.payload is None:
                self._fail(project.path, done.error or "")
                continue
            if self.cache and job.digest and done.cacheable:
                self.cache.put(job.digest, self.pages, done.payload)
            self._record(project, approvals, done.payload, cached=False)
        if self.cache:
            self.cache.trim()
        return self._rows

    def _jobs(self, paths: Sequence[str]) -> Iterator[Job]:
        for path in paths:
            if self._name(self.root / path) != path:
                self._fail(self.root / path, f"{path!a} has a character that reports cannot hold. Rename it.")
                continue
            try:
                project = load_playable(self.root / path)
                approvals = load_approvals(project)
            except (ProjectError, ApprovalsError) as error:
                self._fail(self.root / path, str(error))
                continue
            digest = content_digest(project) if self.cache else None
            if self.cache and digest and (payload := self.cache.get(digest, self.pages)):
                self._record(project, approvals, payload, cached=True)
            else:
                self._handed_out[str(project.path)] = project, approvals
                pixels = project.width * project.height
                yield Job(
                    str(project.path), project.content, digest, self.pages, pixels, project.bundle is not None
                )

    def _record(self, project: Project, approvals: Approvals, payload: bytes, *, cached: bool) -> None:
        found = msgspec.msgpack.decode(payload, type=Examination)
        checked = Checked(project, apply_approvals(project, found.report, approvals), found.thumbnails)
        name = self._name(project.path)
        earlier = self.baseline.project(name) if self.baseline else None
        self._add(self.folder.add(name, checked.against(earlier)), cached)

    def _fail(self, path: Path, error: str) -> None:
        anywhere = printable(error.replace(f"{self.root}{os.sep}", ""))  # the same words in any checkout
        row = self.folder.add_error(self._name(path), anywhere, sarif_path(path), compiled=is_compiled(path))
        again = bool(self.baseline and self.baseline.could_not_check(row.path))
        self._add(msgspec.structs.replace(row, failed_before=again), False)

    def _add(self, row: Row, cached: bool) -> None:
        self._rows.append(row)
        self.announce(row, cached)

    def _name(self, path: Path) -> str:
        return row_path(path.relative_to(self.root).as_posix())
