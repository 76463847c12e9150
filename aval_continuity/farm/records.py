"""`batch.json`. Shards keep these, so every later release must still read format 1."""

from typing import Literal

from msgspec import Struct

from aval_continuity.results import Summary


class Row(Struct, frozen=True, omit_defaults=True):
    """One project. It has a `summary` or an `error`. The file names count from the batch's folder."""

    path: str
    summary: Summary | None = None
    error: str | None = None
    headline: str | None = None
    report: str | None = None
    page: str | None = None
    sarif: str | None = None

    @property
    def files(self) -> list[str]:
        return [name for name in (self.report, self.page, self.sarif) if name]


class Shard(Struct, frozen=True):
    """Shards merge only if they agree on all but `number`."""

    number: int
    count: int
    split: str
    code: str
    pages: bool


class Batch(Struct, frozen=True, rename="camel"):
    batch_version: Literal["1.0"]
    shard: Shard | None
    summary: Summary
    errors: int
    projects: tuple[Row, ...]


def batch_of(rows: list[Row], shard: Shard | None) -> Batch:
    summaries = [row.summary for row in rows if row.summary]
    totals = (sum(getattr(summary, name) for summary in summaries) for name in Summary.__struct_fields__)
    projects = tuple(sorted(rows, key=lambda row: row.path))
    return Batch("1.0", shard, Summary(*totals), len(rows) - len(summaries), projects)


def worst_first(batch: Batch) -> list[Row]:
    def rank(row: Row) -> tuple[int, ...]:
        return (1, -row.summary.review, -row.summary.cut_review) if row.summary else (0,)

    return sorted(batch.projects, key=rank)
