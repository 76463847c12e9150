"""`batch.json`."""

from typing import Literal

from msgspec import Struct, structs

from aval_continuity.results import FailOn, Report, Summary
from aval_continuity.results.work import LAPSED, Work, mending
from aval_continuity.words import printable


class ChangeCounts(Struct, frozen=True):
    """How many of each a report's `changes` has."""

    new: int
    worse: int
    cuts: int
    fixed: int

    @classmethod
    def of(cls, report: Report) -> "ChangeCounts | None":
        found = report.changes
        return cls(len(found.new), len(found.worse), len(found.cuts), len(found.fixed)) if found else None


def changed_work(report: Report) -> dict[str, tuple[Work, ...]]:
    """What is `new`, `worse` and `fixed`, where anything is."""
    if (changes := report.changes) is None:
        return {}
    problems = {
        "new": [problem for problem in report.problems if problem.id in changes.new],
        "worse": [problem for problem in report.problems if problem.id in changes.worse],
        "fixed": list(changes.fixed),
    }
    return {kind: tuple(mending(own)) for kind, own in problems.items() if own}


class Row(Struct, frozen=True, omit_defaults=True, rename="camel"):
    """One project. It has a `summary` or an `error`. The file names count from the batch's folder."""

    path: str
    summary: Summary | None = None
    error: str | None = None
    headline: str | None = None
    report: str | None = None
    page: str | None = None
    sarif: str | None = None
    work: tuple[Work, ...] = ()
    changes: ChangeCounts | None = None
    changed_work: dict[str, tuple[Work, ...]] = {}
    failed_before: bool = False  # the baseline could not check it either

    @property
    def has_changed(self) -> bool:
        """Since the baseline. Without one, every project has."""
        return any(structs.astuple(self.changes)) if self.changes else not self.failed_before

    @property
    def is_newly_uncheckable(self) -> bool:
        """In a batch with a baseline, which checked this project or lacks it."""
        return self.summary is None and not self.failed_before

    def fails(self, fail_on: FailOn | None) -> bool:
        if self.changes:
            new = self.changes
            return Summary(0, new.new + new.worse, new.cuts, 0).fails(fail_on)
        return bool(self.summary and self.summary.fails(fail_on))

    @property
    def files(self) -> list[str]:
        return [name for name in (self.report, self.page, self.sarif) if name]


class Shard(Struct, frozen=True, omit_defaults=True):
    """Shards merge only if they agree on all but `number`."""

    number: int
    count: int
    split: str
    code: str
    pages: bool
    baseline: str | None = None  # a digest of it


class Batch(Struct, frozen=True, rename="camel", omit_defaults=True):
    """`removed` is None without a baseline. With one, it lists the projects that only the baseline has."""

    batch_version: Literal["1.0"]
    shard: Shard | None
    summary: Summary
    errors: int
    projects: tuple[Row, ...]
    removed: tuple[str, ...] | None = None


def row_path(path: str) -> str:
    """As a report can hold it."""
    return printable(path).replace("\n", "\\n")


def batch_of(rows: list[Row], shard: Shard | None, removed: tuple[str, ...] | None = None) -> Batch:
    summaries = [row.summary for row in rows if row.summary]
    totals = (sum(getattr(summary, name) for summary in summaries) for name in Summary.__struct_fields__)
    projects = tuple(sorted(rows, key=lambda row: row.path))
    return Batch("1.0", shard, Summary(*totals), len(rows) - len(summaries), projects, removed)


def worst_first(batch: Batch) -> list[Row]:
    """What has changed since a baseline comes first. Then errors, and then by harm and amount of work."""

    def rank(row: Row) -> tuple[int, ...]:
        if row.summary is None:
            return (3 if row.failed_before else 0, 0)
        change = 0 if not row.changes or row.fails("review") else 1 if row.changes.cuts else 2
        harm = max((work.harm for work in row.work), default=0)
        amount = sum(work.count for work in row.work if work.harm == harm) * bool(harm)
        lapsed = sum(work.count for work in row.work if work.kind == LAPSED)
        summary = row.summary
        return (
            change if row.has_changed else 3,
            1,
            -harm,
            -amount,
            -summary.review,
            -lapsed,
            -summary.cut_review,
        )

    return sorted(batch.projects, key=rank)
