"""A batch's folder: each project's files as it ends, then the files that cover them all."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import structs

from aval_continuity.errors import FarmError, OutputError
from aval_continuity.farm.records import Batch, ChangeCounts, Row, changed_work, worst_first
from aval_continuity.farm.summary import batch_headline, index_of
from aval_continuity.files import identity, is_scratch, write_atomically
from aval_continuity.outputs import Output, foreign
from aval_continuity.report import formats, sarif
from aval_continuity.report.json_format import to_json
from aval_continuity.report.junit import render_junit
from aval_continuity.report.markdown import render_markdown
from aval_continuity.report.names import headline
from aval_continuity.report.outcome import Outcome
from aval_continuity.results import FailOn, Report, migrations
from aval_continuity.results.baseline.storage import BATCH_FILE
from aval_continuity.results.work import work_of

T = TypeVar("T")

PROJECTS = "projects"
CLAIM_FILE = f"{PROJECTS}/README.txt"
_CLAIM = b"avl-continuity writes this folder, and deletes old reports from it.\n"
OVERALL_FILES = (BATCH_FILE, "junit.xml", "summary.md", "results.sarif", "index.html")
_SUFFIXES = {"json": ".report.json", "html": ".report.html", "sarif": ".report.sarif"}


class BatchFolder:
    def __init__(self, path: Path, force: bool = False) -> None:
        self.path, self._force = path, force
        self._written: set[str] = set()

    @contextmanager
    def renewing(self) -> Iterator[None]:
        """A run, from its first step. One that fails leaves nothing of an earlier run for CI to publish."""
        self._withdraw_overall()  # now, since a run that is killed cannot do it later
        try:
            yield
        except BaseException:
            self.withdraw()
            raise

    def withdraw(self) -> None:
        self._withdraw_overall()
        self._sweep()

    def claim(self, inputs: Sequence[Path] = ()) -> None:
        """Raises `UsageError` if a batch here would put someone's files at risk."""
        for name in OVERALL_FILES:
            self._output(name).vet(inputs)
        if not self._is_claimed():
            claim = self.path / CLAIM_FILE
            if not self._force and (theirs := min(claim.parent.glob("[!.]*"), default=None)):
                raise foreign(theirs)
            write_atomically(claim, _CLAIM)

    def add(self, path: str, checked: formats.Checked) -> Row:
        stem = _stem(path, bool(checked.project.bundle))
        index = "../" * (stem.count("/") + 1) + "index.html"
        names = {
            name: self._write(stem, name, formats.render(name, checked, index=index))
            for name in _SUFFIXES
            if name != "html" or checked.thumbnails
        }
        report = checked.report
        files = names["json"], names.get("html"), names["sarif"]
        changes = ChangeCounts.of(report), changed_work(report)
        return Row(path, report.summary, None, headline(report), *files, work_of(report), *changes)

    def add_error(self, path: str, error: str, shown_path: str, *, compiled: bool = False) -> Row:
        results = "".join(sarif.render_sarif([sarif.failure_of(error, shown_path)]))
        return Row(path, error=error, sarif=self._write(_stem(path, compiled), "sarif", results))

    def put(self, name: str, content: bytes) -> None:
        """One of a project's files."""
        self._written.add(name)
        file = self.path / name
        with suppress(OSError):
            if file.stat().st_size == len(content) and file.read_bytes() == content:
                return  # reading costs far less than replacing
        self._output(name).write(content)

    def _write(self, stem: str, format_name: str, text: str) -> str:
        name = f"{PROJECTS}/{stem}{_SUFFIXES[format_name]}"
        self.put(name, text.encode())
        return name

    def finish(self, batch: Batch, fail_on: FailOn | None) -> None:
        """`batch.json` goes last, so a folder that has one is complete."""
        ranked, title = worst_first(batch), batch_headline(batch)
        listed = batch.projects if batch.removed is None else ranked
        self._output("junit.xml").write(render_junit(self._outcomes(listed), fail_on))
        leading = [row for row in ranked if row.has_changed or row.error]
        folded = [row for row in ranked if not (row.has_changed or row.error)]
        self._output("summary.md").write(
            render_markdown(title, self._outcomes(leading), self._outcomes(folded))
        )
        results = (r for row in ranked if row.sarif for r in self._sarif_results(row.sarif))
        self._output("results.sarif").write(sarif.render_sarif(results))
        self._output("index.html").write(index_of(self._with_work(batch), self.path))
        self._sweep()
        self._output(BATCH_FILE).write(to_json(batch))

    def _with_work(self, batch: Batch) -> Batch:
        rows = (
            structs.replace(row, work=migrations.work(row.work, partial(self.read, row.report, Report)))
            if row.report and row.summary and row.summary.fails("cut-review")
            else row
            for row in batch.projects
        )
        return structs.replace(batch, projects=tuple(rows))

    def _outcomes(self, rows: Iterable[Row]) -> Iterator[Outcome]:
        """Read back one at a time, so that memory does not grow with the batch."""
        for row in rows:
            yield Outcome(row.path, self.read(row.report, Report) if row.report else None, row.error)

    def _sarif_results(self, name: str) -> list[sarif.Result]:
        stored = (result for run in self.read(name, _Sarif).runs for result in run.results)
        try:
            return list(migrations.sarif_results(stored, sarif.line_hash))
        except (LookupError, TypeError, AttributeError) as error:
            raise FarmError(f"{self.path / name} is damaged: a result is not as we write them") from error

    def read(self, name: str, kind: type[T]) -> T:
        try:
            return migrations.converted(msgspec.json.decode((self.path / name).read_bytes()), kind)
        except OSError as error:
            raise FarmError(f"{self.path / name}: cannot read it: {error.strerror}") from error
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise FarmError(f"{self.path / name} is damaged, or from a newer release: {error}") from error

    def _output(self, name: str) -> Output:
        return Output(self.path / name, formats.REPORT, self._force)

    def _is_claimed(self) -> bool:
        try:
            return (claim := self.path / CLAIM_FILE).is_file() and claim.read_bytes() == _CLAIM
        except OSError:
            return False

    def _withdraw_overall(self) -> None:
        for name in OVERALL_FILES:
            self._output(name).withdraw()

    def _sweep(self) -> None:
        """Remove the reports on projects that this run has not written, and what a killed run left."""
        if not self._is_claimed():
            return
        scratch = [entry.path for entry in os.scandir(self.path) if is_scratch(entry.name)]
        reports: set[str] = set()
        for parent, _, names in os.walk(self.path / PROJECTS):
            folder = Path(parent).relative_to(self.path).as_posix()
            scratch += [f"{parent}/{name}" for name in names if is_scratch(name)]
            reports.update(f"{folder}/{name}" for name in names if name.endswith(tuple(_SUFFIXES.values())))
        # A disk that ignores letter case lists a renamed project's new reports under their old spelling.
        respelt = {identity(self.path / name) for name in self._written - reports}
        for name in reports - self._written:
            if identity(self.path / name) not in respelt:
                with suppress(OutputError):
                    self._output(name).withdraw()
        for path in scratch:
            with suppress(OSError):
                Path(path).unlink()


def _stem(path: str, compiled: bool) -> str:
    """A bundle may be a folder `hero` beside a project `hero.json`."""
    return f"{path}.bundle" if compiled else path.removesuffix(".json")


class _Run(msgspec.Struct):
    results: list[sarif.Result]


class _Sarif(msgspec.Struct):
    runs: list[_Run]
