"""`batch` and `merge`."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec import structs

from aval_continuity.cli import shared
from aval_continuity.cli.gate import Gate
from aval_continuity.errors import UsageError
from aval_continuity.farm.records import Batch, Row, Shard, batch_of, row_path, worst_first
from aval_continuity.machine import threads_for
from aval_continuity.outputs import is_among, refuse_inputs
from aval_continuity.report.changes import change_phrases
from aval_continuity.report.names import tally_line
from aval_continuity.report.text import heading
from aval_continuity.results import FailOn
from aval_continuity.results.baseline.storage import BATCH_FILE, batch_folder, load_batch
from aval_continuity.words import count, listing, printable

if TYPE_CHECKING:
    from aval_continuity.farm.task import Done, Executor, Job

_MOST_LISTED = 20  # projects in the closing summary; the folder has them all

_out_option = click.option(
    "--out", type=shared.PATH, required=True, metavar="DIR", help="The folder for the reports."
)


def _withdraw(outputs: Sequence[Path], others: Sequence[Path]) -> None:
    from aval_continuity.farm.folder import BatchFolder

    for out in outputs:
        with suppress(UsageError):  # the bad argument is the error to show
            for path in others:
                _spare(path, out)
            BatchFolder(out).withdraw()


def _spare(baseline: Path | None, out: Path) -> None:
    """Raise if a batch in `out` would replace or sweep away any of the baseline."""
    from aval_continuity.farm.folder import OVERALL_FILES, PROJECTS

    if baseline:
        old, new = (Path(os.path.realpath(path)) for path in (batch_folder(baseline), out))
        if old == new or old.is_relative_to(new / PROJECTS) or new.is_relative_to(old / PROJECTS):
            raise UsageError(f"--out {out} would replace the baseline {baseline}. Choose another folder.")
        for name in OVERALL_FILES:
            refuse_inputs(out / name, [baseline])


@click.command(cls=Gate, output="out", withdraw=_withdraw)
@click.argument(
    "places", metavar="PATH...", type=shared.PATH, nargs=-1, required=True, callback=shared.expand_wildcards
)
@_out_option
@shared.baseline_option
@shared.force_option
@click.option(
    "--glob",
    "patterns",
    multiple=True,
    metavar="PATTERN",
    help="The names of project files. May be repeated.  [default: motion.json]",
)
@click.option("--bundles", is_flag=True, help="Also check each folder of .avl files.")
@click.option("--no-pages", is_flag=True, help="Skip each project's review page.")
@click.option("--shard", metavar="I/N", help="Check only share I of N, counted from 1.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 1e6, min_open=True),
    default=600,
    show_default=True,
    metavar="SECONDS",
    help="The longest that one project may take.",
)
@click.option("--cache-dir", type=shared.PATH, metavar="DIR", help="[default: the user's cache folder]")
@click.option("--cache-size", type=click.IntRange(1), default=2048, show_default=True, metavar="MB")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
@shared.fail_on_option
@click.option(
    "--jobs", "-j", type=click.IntRange(1, 256), metavar="N", help="Worker processes.  [default: what fits]"
)
def batch(
    places: tuple[Path, ...],
    out: Path,
    baseline: Path | None,
    force: bool,
    patterns: tuple[str, ...],
    bundles: bool,
    no_pages: bool,
    shard: str | None,
    scheduler: str | None,
    timeout: float,
    cache_dir: Path | None,
    cache_size: int,
    no_cache: bool,
    fail_on: FailOn | None,
    jobs: int | None,
) -> int:
    """Check many projects, into one folder of reports.

    It checks every motion.json under the PATHs.
    """
    from aval_continuity.farm import cache, digests, discovery, shards
    from aval_continuity.farm.coordinator import Coordinator
    from aval_continuity.farm.folder import BatchFolder

    _spare(baseline, out)
    for place in places:
        if is_among(place, [out, out / BATCH_FILE]):  # with no projects, it was meant as a baseline
            refuse_inputs(out / BATCH_FILE, [place])
            discovery.find_projects([place], patterns, bundles=bundles)
    folder = BatchFolder(out, force)
    with folder.renewing():
        earlier = load_batch(baseline) if baseline else None
        found = discovery.find_projects(places, patterns, bundles=bundles)
        paths, stamp = found.paths, None
        if shard is not None:
            number, total = shards.parse_shard(shard)
            paths, split = shards.share_of(found, number, total)
            stamp = Shard(
                number, total, split, digests.code_digest(), not no_pages, earlier.digest if earlier else None
            )
        store = None
        if not no_cache:
            store = cache.Cache(cache_dir or cache.default_folder(), cache_size << 20, shared.tell)
        execute = _executor([str(found.root / path) for path in paths], scheduler, jobs, timeout)
        folder.claim([found.root / path for path in found.paths])
        with _announcing(len(paths)) as announce:
            rows = Coordinator(found.root, folder, store, not no_pages, announce, earlier).run(paths, execute)
        removed = tuple(sorted(earlier.rows.keys() - set(map(row_path, found.paths)))) if earlier else None
        folder.finish(result := batch_of(rows, stamp, removed), fail_on)
    if others := found.passed_over:
        shared.tell(
            f"note: passed over {count(len(others), 'project file')} under other names, "
            f"such as {others[0]}. --glob chooses the names to check."
        )
    return _conclude(result, out, fail_on)


@click.command(cls=Gate, output="out", withdraw=_withdraw)
@click.argument(
    "places", metavar="DIR...", type=shared.PATH, nargs=-1, required=True, callback=shared.expand_wildcards
)
@_out_option
@shared.force_option
@shared.fail_on_option
def merge(places: tuple[Path, ...], out: Path, force: bool, fail_on: FailOn | None) -> int:
    """Join the folders that `batch --shard` wrote into one."""
    from aval_continuity.farm import merging

    return _conclude(merging.merge(places, out, fail_on, force), out, fail_on)


@contextmanager
def _announcing(total: int) -> Iterator[Callable[[Row, bool], None]]:
    done = 0

    def announce(row: Row, cached: bool) -> None:
        nonlocal done
        done += 1
        if progress:
            progress(done, total)
        else:
            shared.tell(f"[{done}/{total}] {row.path}: {_outcome(row)}{' (cached)' * cached}")

    with shared.progress_bar("Checking projects") as progress:
        yield announce


def _executor(files: list[str], scheduler: str | None, jobs: int | None, timeout: float) -> "Executor":
    if scheduler is not None:
        from aval_continuity.farm import cluster

        return partial(cluster.run_on_cluster, address=scheduler, files=files, timeout=timeout)

    def locally(waiting: Iterable["Job"]) -> Iterator[tuple["Job", "Done"]]:
        """A batch that is all cached never gets past the first line, and pays for no pool."""
        if first := next(rest := iter(waiting), None):
            from aval_continuity.farm import local, resources

            workers = min(jobs or resources.default_workers(), len(files))
            threads = max(threads_for(jobs) // workers, 1)  # spare cores go to threads
            memory = math.inf if jobs else resources.memory()
            yield from local.run_locally(
                chain([first], rest), count=workers, threads=threads, memory=memory, timeout=timeout
            )

    return locally


def _outcome(row: Row) -> str:
    if row.summary is None:
        return f"error: {printable(row.error or '')}"
    if row.changes and row.has_changed:
        return listing(list(change_phrases(*structs.astuple(row.changes)).values()))
    unseen = f"{count(row.summary.cut_review, 'cut')} to approve"
    return f"{row.summary.status}, {unseen if row.summary.status == 'cut-review' else row.headline}"


def _conclude(result: Batch, out: Path, fail_on: FailOn | None) -> int:
    from aval_continuity.farm.summary import batch_headline, removed_line

    gate = fail_on or "review"
    flagged = [
        row
        for row in worst_first(result)
        if row.error or (row.has_changed if row.changes else row.fails(gate))
    ]
    lines = [heading(batch_headline(result))]
    lines += [f"  {row.path} — {_outcome(row)}" for row in flagged[:_MOST_LISTED]]
    lines += [f"  and {len(flagged) - _MOST_LISTED} more"] * (len(flagged) > _MOST_LISTED)
    lines += [removed_line(result)] * bool(result.removed)
    lines += [tally_line(result.summary), printable(f"Reports: {out / 'index.html'}")]
    shared.emit("\n".join(lines) + "\n")
    failed = any(row.fails(fail_on) for row in result.projects)
    return shared.COULD_NOT_CHECK if result.errors else shared.FAILED if failed else 0
