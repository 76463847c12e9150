"""Join the folders of a batch's shards into one."""

import os
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from aval_continuity.errors import FarmError
from aval_continuity.farm.folder import BATCH_FILE, PROJECTS, BatchFolder
from aval_continuity.farm.records import Batch, Shard, batch_of
from aval_continuity.farm.shards import MOST_SHARDS
from aval_continuity.files import refuse_overwrite, replacing
from aval_continuity.results import FailOn, Report
from aval_continuity.words import listing, printable

_MUST_AGREE = {
    "count": "the number of shards",
    "split": "the projects that they split",
    "code": "the version of avl-continuity",
    "pages": "--no-pages",
}


def merge(places: Sequence[Path], out: Path, fail_on: FailOn | None) -> Batch:
    """Nothing is written unless the shards are all there, once each, from one batch."""
    refuse_overwrite(out, places)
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

    merged, batch = BatchFolder(out), batch_of([row for _, row in rows], None)
    merged.begin()
    for folder, row in rows:
        for name in row.files:
            with replacing(out / name) as scratch:
                shutil.copyfile(folder.path / name, scratch)
    merged.finish(batch, fail_on)
    return batch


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
