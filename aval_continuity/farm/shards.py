"""Split projects among machines that cannot talk to each other."""

import heapq
import os
import re
from typing import NamedTuple

import xxhash

from aval_continuity.errors import ProjectError, UsageError
from aval_continuity.farm.discovery import Found
from aval_continuity.project import load_playable

MOST_SHARDS = 10_000
_OVERHEAD_A_FRAME = 200_000  # pixels that cost as much as handling and classifying any frame


class Share(NamedTuple):
    """`split` is equal on two machines only if they divided the same projects."""

    paths: list[str]
    split: str


def parse_shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,5})/([0-9]{1,5})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= MOST_SHARDS:
        raise UsageError(f"--shard takes I/N, with I from 1 to N and N at most {MOST_SHARDS}, not {text!r}")
    return int(match[1]), int(match[2])


def share_of(found: Found, number: int, count: int) -> Share:
    """Heaviest project first, each to the lightest shard so far. Decodes nothing."""
    digest, weights = xxhash.xxh3_64(), []
    for path in found.paths:
        pixels, content = 1, b""
        try:
            project = load_playable(found.root / path)
            frames = sum(unit.length for unit in project.units.values())
            frames *= len(project.bundle.encodings) if project.bundle else 1
            pixels, content = frames * (project.width * project.height + _OVERHEAD_A_FRAME), project.content
        except ProjectError:
            pass  # the shard that gets it will report it
        digest.update(b"\0".join([os.fsencode(path), content.replace(b"\r", b""), b""]))
        weights.append((-pixels, path))
    loads, mine = [(0, shard) for shard in range(1, count + 1)], []
    for weight, path in sorted(weights):
        load, shard = loads[0]
        heapq.heapreplace(loads, (load - weight, shard))
        if shard == number:
            mine.append(path)
    return Share(sorted(mine), digest.hexdigest())
