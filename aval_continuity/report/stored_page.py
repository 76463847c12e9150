"""Take pictures back out of a review page."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from aval_continuity.project.seams import WINDOW
from aval_continuity.results import Region, Report, SeamResult, migrations
from aval_continuity.results.baseline.comparison import place_of
from aval_continuity.results.examination import Take

_HEAD_BYTES = 64 << 10
_POSTER = re.compile(rb'<link rel="icon" href="(data:image/webp;base64,[A-Za-z0-9+/=]+)">')
_PARTS = re.compile(
    rb'<script type="application/json" id="data">([^<]*)</script>\s*'
    rb'<script type="text/plain" id="pictures">([A-Za-z0-9+/= ]*)</script>'
)


class _Seam(msgspec.Struct):
    id: str
    fingerprint: str
    versions: dict[str, tuple[Take, ...]]


class _Unit(msgspec.Struct):
    length: int
    loops: bool
    frames: dict[int, int]


class _Data(msgspec.Struct):
    view: Region
    seams: list[_Seam]
    units: dict[str, _Unit]


class Before(NamedTuple):
    """By seam and version, the takes of a baseline. They index `pictures`, which are base64, of `view`."""

    view: Region
    pictures: list[bytes]
    takes: dict[str, dict[str, list[Take]]]


def poster_of(page: Path) -> str | None:
    """A page's icon is a small picture of its project, as a data URL."""
    with page.open("rb") as file:
        found = _POSTER.search(file.read(_HEAD_BYTES))
    return found[1].decode() if found else None


def before_of(page: Path, baseline: Report, report: Report, first_position: int) -> Before | None:
    """The baseline's pictures of each seam that now looks different, numbered from `first_position`.

    None if there is no such seam, or no page that we can read: the baseline is its JSON, and pages are extra.
    """
    if not (changed := list(_counterparts(baseline, report))):
        return None
    try:
        if not (parts := _PARTS.search(page.read_bytes())):
            return None
        data = msgspec.convert(migrations.page(msgspec.json.decode(parts[1])), _Data, str_keys=True)
        encoded = parts[2].split()
    except (OSError, msgspec.DecodeError):
        return None
    stored = {seam.id: seam.versions for seam in data.seams}
    if not (stored and all(stored.values())) or _pixels(data.seams) != _pixels(
        baseline.seams
    ):  # a page of some other run
        return None
    first_version = next(iter(stored[data.seams[0].id]))  # the one whose whole units a page holds
    positions: dict[int, int] = {}
    takes: dict[str, dict[str, list[Take]]] = {}
    for seam, old in changed:
        versions = stored[old.id] if old else {first_version: tuple(_within(seam, data))}
        for version, found in versions.items():
            for take in (take for take in found if _is_whole(take, len(encoded))):
                frames = [positions.setdefault(at, first_position + len(positions)) for at in take.frames]
                own = takes.setdefault(seam.id, {}).setdefault(version, [])
                own.append(msgspec.structs.replace(take, frames=tuple(frames), mended=None))
    return Before(data.view, [encoded[at] for at in positions], takes) if takes else None


def _pixels(seams: Iterable[_Seam | SeamResult]) -> dict[str, str]:
    return {seam.id: seam.fingerprint for seam in seams}


def _counterparts(baseline: Report, report: Report) -> Iterator[tuple[SeamResult, SeamResult | None]]:
    """Each seam that has changed, and what it was. A portal may have moved, and a fault inside was none."""
    now, before = _pixels(report.seams), {seam.id: seam for seam in baseline.seams}
    gone = [seam for seam in baseline.seams if seam.id not in now and seam.kind != "inside"]
    for seam in report.seams:
        moved = (old for old in gone if place_of(old.id) == place_of(seam.id))
        old = before.get(seam.id) or min(
            moved, key=lambda old: abs((old.from_.frame or 0) - (seam.from_.frame or 0)), default=None
        )
        if old.fingerprint != seam.fingerprint if old else seam.kind == "inside":
            yield seam, old


def _within(seam: SeamResult, data: _Data) -> Iterator[Take]:
    """The same stretch of the unit, if the page holds all its frames. It has no figures to plot."""
    name, entry = seam.to.unit, int(seam.id.rpartition("@")[2])
    if (unit := data.units.get(name)) and entry < unit.length:
        span = [at for at in range(entry - WINDOW, entry + WINDOW) if unit.loops or 0 <= at < unit.length]
        frames = [at % unit.length for at in span]
        if all(frame in unit.frames for frame in frames):
            names = tuple(f"{name}, frame {frame}" for frame in frames)
            yield Take(tuple(unit.frames[frame] for frame in frames), names, span.index(entry), (), ())


def _is_whole(take: Take, pictures: int) -> bool:
    fits = 0 < take.entry < len(take.frames) == len(take.names) and len(take.colour) == len(take.alpha)
    return fits and all(0 <= position < pictures for position in take.frames)
