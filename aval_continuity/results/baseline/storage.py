"""Read a baseline: a JSON report, or the folder of a batch."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

import msgspec
import xxhash

from aval_continuity.errors import BaselineError
from aval_continuity.results import Report, Summary, migrations
from aval_continuity.words import printable

T = TypeVar("T")

BATCH_FILE = "batch.json"
_MAKE_ONE = "Give a report from check -o report.json, or the --out folder of a batch."


class Earlier(NamedTuple):
    """A project as the baseline has it. `report` is None if it lacks the project, or could not check it."""

    report: Report | None
    page: Path | None = None


class _Row(msgspec.Struct):
    path: str
    summary: Summary | None = None
    report: str | None = None
    page: str | None = None


class _Shard(msgspec.Struct):
    count: int


class _Batch(msgspec.Struct, rename="camel"):
    batch_version: Literal["1.0"]
    shard: _Shard | None
    projects: list[_Row]


class _Versions(msgspec.Struct, rename="camel"):
    report_version: str | None = None
    batch_version: str | None = None


@dataclass(frozen=True)
class EarlierBatch:
    """Its projects are read one at a time, as they are asked for."""

    folder: Path
    rows: dict[str, _Row]

    @property
    def digest(self) -> str:
        """Tells one baseline from another, for shards that must share theirs."""
        digest = xxhash.xxh3_64(msgspec.json.encode(list(self.rows.values())))
        for report in (row.report for row in self.rows.values() if row.report):
            with suppress(OSError):  # that is an error of its own project, when its turn comes
                digest.update(self._file(report).read_bytes())
        return digest.hexdigest()

    def project(self, path: str) -> Earlier:
        row = self.rows.get(path)
        if row is None or row.report is None:
            return Earlier(None)
        page = self._file(row.page) if row.page else None
        return Earlier(_read(self._file(row.report), Report), page)

    def could_not_check(self, path: str) -> bool:
        return path in self.rows and self.rows[path].report is None

    def _file(self, name: str) -> Path:
        if printable(name) != name or Path(name).is_absolute() or ".." in Path(name).parts:
            raise BaselineError(self.folder / BATCH_FILE, f"{name!r} is not a file of this baseline.")
        return self.folder / name


def load_batch(path: Path) -> EarlierBatch:
    """`path` is a batch's folder, or its `batch.json`. Raises `BaselineError`."""
    file = _file_of(path)
    if not _is_batch(file):
        raise BaselineError(path, "this is one project's report. A batch's baseline is a batch's folder.")
    batch = _read(file, _Batch)
    if batch.shard and batch.shard.count > 1:
        raise BaselineError(path, "this is one shard of a batch. Use the folder that merge makes of them.")
    return EarlierBatch(file.parent, {row.path: row for row in batch.projects})


def load_earlier(path: Path, project: Path) -> Earlier:
    """From a report, whose page is beside it under the same name; or from a batch that has this project."""
    if not _is_batch(file := _file_of(path)):
        return Earlier(_read(file, Report), _page_beside(file))
    batch, place = load_batch(path), Path(os.path.abspath(project))  # noqa: PTH100 - links keep their names

    def likelihood(root: Path) -> tuple[int, int]:
        return sum(os.path.exists(root / name) for name in batch.rows), -len(root.parts)  # noqa: PTH110

    # A new project's path may end with another's, so the batch is laid where most of its projects are found.
    if (name := place.relative_to(max(place.parents, key=likelihood)).as_posix()) not in batch.rows:
        raise BaselineError(path, f"no project in this batch is {project}.")
    return batch.project(name)


def files_at_risk(baseline: Path | None, outputs: Iterable[Path]) -> list[Path]:
    """A report and its page; or a batch, and those of `outputs` that would replace a file in its folder."""
    if baseline is None:
        return []
    folder = Path(os.path.realpath(batch_folder(baseline)))
    if not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        return [baseline, _page_beside(baseline)]
    inside = (path for path in outputs if folder in Path(os.path.realpath(path)).parents)
    return [baseline, *filter(os.path.exists, inside)]


def batch_folder(baseline: Path) -> Path:
    """The folder, for a baseline that is named by its `batch.json`. Any other is returned as it is."""
    return baseline.parent if baseline.name.lower() == BATCH_FILE else baseline


def _page_beside(report: Path) -> Path:
    return report.with_suffix(".html")


def _file_of(path: Path) -> Path:
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
        raise BaselineError(path, f"there is no such baseline. {_MAKE_ONE}")
    if path.is_dir() and not (path / BATCH_FILE).exists():
        raise BaselineError(path, f"it has no {BATCH_FILE}, so it is not a finished batch. {_MAKE_ONE}")
    return path / BATCH_FILE if path.is_dir() else path


def _is_batch(file: Path) -> bool:
    found = _read(file, _Versions)
    version = found.report_version or found.batch_version
    if version is None:
        raise BaselineError(file, f"this is not a report. {_MAKE_ONE}")
    if version != "1.0":
        raise BaselineError(file, f"a newer release wrote this (format {version!r}). Upgrade avl-continuity.")
    return found.report_version is None


def _read(file: Path, kind: type[T]) -> T:
    try:
        return migrations.converted(json.loads(file.read_bytes()), kind)
    except OSError as error:
        raise BaselineError(file, f"cannot read this baseline: {error.strerror}.") from error
    except msgspec.ValidationError as error:
        reason = f"this baseline is damaged, or from a newer release ({error}). {_MAKE_ONE}"
        raise BaselineError(file, reason) from error
    except (ValueError, RecursionError) as error:
        raise BaselineError(file, f"this baseline is not JSON ({error}). {_MAKE_ONE}") from error
