"""A batch's folder: each project's files as it ends, then the files that cover them all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from aval_continuity.errors import FarmError, OutputError, UsageError
from aval_continuity.farm.records import Batch, Row, worst_first
from aval_continuity.files import is_scratch, write_atomically
from aval_continuity.report import formats, sarif
from aval_continuity.report.html import render_html
from aval_continuity.report.json_format import to_json
from aval_continuity.report.junit import render_junit
from aval_continuity.report.markdown import render_markdown
from aval_continuity.report.names import headline, need_a_look, tally_line
from aval_continuity.report.outcome import Outcome
from aval_continuity.results import FailOn, Report

T = TypeVar("T")

BATCH_FILE = "batch.json"
PROJECTS = "projects"
CLAIM_FILE = f"{PROJECTS}/README.txt"
_CLAIM = b"avl-continuity writes this folder, and deletes old reports from it.\n"
_OVERALL_FILES = (BATCH_FILE, "junit.xml", "summary.md", "results.sarif", "index.html")
_SUFFIXES = {"json": ".report.json", "html": ".report.html", "sarif": ".report.sarif"}


def batch_headline(batch: Batch) -> str:
    statuses = [row.summary.status for row in batch.projects if row.summary]
    line = need_a_look(statuses.count("review"), len(batch.projects), "project")
    if unseen := statuses.count("cut-review"):
        line += f"; {unseen} {'has' if unseen == 1 else 'have'} only cuts to approve"
    return line + f"; {batch.errors} could not be checked" * bool(batch.errors)


class BatchFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def begin(self) -> None:
        """Claim the folder. A run that dies must not leave the last run's verdict for CI to publish."""
        claim = self.path / CLAIM_FILE
        try:
            if not (claim.is_file() and claim.read_bytes() == _CLAIM):
                taken = [self.path / name for name in _OVERALL_FILES] + sorted(claim.parent.glob("[!.]*"))
                if theirs := next((path for path in taken if path.exists()), None):
                    raise UsageError(
                        f"{theirs} is not from a batch, and would be at risk. Choose another --out."
                    )
                write_atomically(claim, _CLAIM)
            for name in _OVERALL_FILES:
                (self.path / name).unlink(missing_ok=True)
        except OSError as error:
            raise OutputError(f"{self.path}: cannot write there: {error.strerror}") from error

    def add(self, path: str, checked: formats.Checked) -> Row:
        names = {
            name: self._write(path, name, formats.render(name, checked))
            for name in _SUFFIXES
            if name != "html" or checked.thumbnails
        }
        report = checked.report
        return Row(
            path, report.summary, None, headline(report), names["json"], names.get("html"), names["sarif"]
        )

    def add_error(self, path: str, error: str, shown_path: str) -> Row:
        results = "".join(sarif.render_sarif([sarif.failure_of(error, shown_path)]))
        return Row(path, error=error, sarif=self._write(path, "sarif", results))

    def _write(self, path: str, format_name: str, text: str) -> str:
        name = f"{PROJECTS}/{path.removesuffix('.json')}{_SUFFIXES[format_name]}"
        file, content = self.path / name, text.encode()
        with suppress(OSError):
            if file.stat().st_size == len(content) and file.read_bytes() == content:
                return name  # reading costs far less than replacing
        write_atomically(file, content)
        return name

    def finish(self, batch: Batch, fail_on: FailOn | None) -> None:
        """`batch.json` goes last, so a folder that has one is complete."""
        ranked, title = worst_first(batch), batch_headline(batch)
        write_atomically(self.path / "junit.xml", render_junit(self._outcomes(batch.projects), fail_on))
        write_atomically(self.path / "summary.md", render_markdown(title, self._outcomes(ranked)))
        results = (r for row in ranked if row.sarif for r in self._sarif_results(row.sarif))
        write_atomically(self.path / "results.sarif", sarif.render_sarif(results))
        page = render_html(
            "index.html", ("base.css",), (), headline=title, tally=tally_line(batch.summary), rows=ranked
        )
        write_atomically(self.path / "index.html", page)
        self._sweep({name for row in batch.projects for name in row.files})
        write_atomically(self.path / BATCH_FILE, to_json(batch))

    def _outcomes(self, rows: Iterable[Row]) -> Iterator[Outcome]:
        """Read back one at a time, so that memory does not grow with the batch."""
        for row in rows:
            yield Outcome(row.path, self.read(row.report, Report) if row.report else None, row.error)

    def _sarif_results(self, name: str) -> list[sarif.Result]:
        return [result for run in self.read(name, _Sarif).runs for result in run.results]

    def read(self, name: str, kind: type[T]) -> T:
        try:
            return msgspec.json.decode((self.path / name).read_bytes(), type=kind)
        except OSError as error:
            raise FarmError(f"{self.path / name}: cannot read it: {error.strerror}") from error
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise FarmError(f"{self.path / name} is damaged, or from a newer release: {error}") from error

    def _sweep(self, current: set[str]) -> None:
        """Remove earlier runs' reports on projects that this one lacks, and what a killed run left."""
        stale = [entry.path for entry in os.scandir(self.path) if is_scratch(entry.name)]
        for parent, _, names in os.walk(self.path / PROJECTS):
            folder = Path(parent).relative_to(self.path).as_posix()
            ours = (name for name in names if is_scratch(name) or name.endswith(tuple(_SUFFIXES.values())))
            stale += [f"{parent}/{name}" for name in ours if f"{folder}/{name}" not in current]
        for path in stale:
            with suppress(OSError):
                Path(path).unlink()


class _Run(msgspec.Struct):
    results: list[sarif.Result]


class _Sarif(msgspec.Struct):
    runs: list[_Run]
