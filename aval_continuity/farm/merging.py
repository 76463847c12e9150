"""Join the folders of a batch's shards into one."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from aval_continuity.errors import FarmError
from aval_continuity.farm.folder import PROJECTS, BatchFolder
from aval_continuity.farm.records import Batch, Row, Shard, batch_of
from aval_continuity.farm.shards import MOST_SHARDS
from aval_continuity.outputs import refuse_inputs
from aval_continuity.results import FailOn, Report
from aval_continuity.results.baseline.storage import BATCH_FILE
from aval_continuity.words import listing, printable

_MUST_AGREE = {
    "count": "the number of shards",
    "split": "the projects that they split",
    "code": "the version of avl-continuity",
    "pages": "--no-pages",
    "baseline": "--baseline",
}


def merge(places: Sequence[Path], out: Path, fail_on: FailOn | None, force: bool = False) -> Batch:
    """Nothing is written unless the shards are all there, once each, from one batch."""
    refuse_inputs(out, places)
    merged = BatchFolder(out, force)
    with merged.renewing():
        rows, removed = _rows_of(places)
        merged.claim()
        for folder, row in rows:
            for name in row.files:
                merged.put(name, (folder.path / name).read_bytes())
        merged.finish(batch := batch_of([row for _, row in rows], None, removed), fail_on)
    return batch


def _rows_of(places: Sequence[Path]) -> tuple[list[tuple[BatchFolder, Row]], tuple[str, ...] | None]:
    """And the projects that only the baseline has, which every shard lists alike."""
    for place in places:
        if place.is_dir() and not (place / BATCH_FILE).exists():
            raise FarmError(
                f"{place} has no {BATCH_FILE}: that shard failed, or has not finished. Run it again."
            )
    folders = [BatchFolder(place) for place in places]
    batches = [folder.read(BATCH_FILE, Batch) for folder in folders]
    _check_complete([_shard_of(batch, place) for batch, place in zip(batches, places, strict=True)])
    rows = [(folder, row) for folder, batch in zip(folders, batches, strict=True) for row in batch.projects]
    if len({row.path for _, row in rows}) < len(rows):
        raise FarmError("two shards list the same project. Run the shards again.")
    for folder, row in rows:
        for name in row.files:
            _check_file(folder.path, name)
        if row.report:
            folder.read(row.report, Report)
    return rows, batches[0].removed


def _shard_of(batch: Batch, place: Path) -> Shard:
    if batch.shard is None or not 1 <= batch.shard.number <= batch.shard.count <= MOST_SHARDS:
        raise FarmError(f"{place} is not a shard: it was not written by batch --shard")
    return batch.shard


def _check_complete(shards: Sequence[Shard]) -> None:
    first, problems = min(shards, key=lambda shard: shard.number), []
    for shard in shards:
        if differing := [
            what for name, what in _MUST_AGREE.items() if getattr(shard, name) != getattr(first, name)
        ]:
            problems.append(
                f"shard {shard.number} does not match shard {first.number} in {listing(differing)}"
            )
    given = Counter(shard.number for shard in shards)
    problems += [f"shard {number} is repeated" for number in sorted(given) if given[number] > 1]
    problems += [
        f"shard {n} of {first.count} is missing" for n in range(1, first.count + 1) if n not in given
    ]
    if problems:
        raise FarmError("\n  ".join(["cannot merge:", *problems]))


def _check_file(folder: Path, name: str) -> None:
    """A shard's file names come from another machine, and must not lead out of its folder."""
    real = Path(os.path.realpath(folder / name)) if printable(name) == name else folder
    named_plainly = name.startswith(f"{PROJECTS}/") and ".." not in Path(name).parts
    if not (named_plainly and real.is_relative_to(os.path.realpath(folder)) and real.is_file()):
        raise FarmError(f"{folder}: the shard lacks its file {name!r}. Copy the whole folder.")
