"""Take pictures back out of a review page."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import structs

from aval_continuity.project.seams import WINDOW, without_frame
from aval_continuity.results import Finding, Region, Report, SeamResult, migrations
from aval_continuity.results.examination import CloseUp, Take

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


class HeldUnit(msgspec.Struct):
    """`frames` has the position of each picture that a page holds of it."""

    loops: bool
    frames: dict[int, int]


class _Data(msgspec.Struct):
    view: Region
    seams: list[_Seam]
    units: dict[str, HeldUnit]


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


def before_of(
    page: Path, baseline: Report, report: Report, gone: Iterable[SeamResult], first_position: int
) -> Before | None:
    """The baseline's pictures of each seam that now looks different, numbered from `first_position`.

    `gone` adds seams that only the baseline has.
    None if there is no such seam, or no page that we can read: the baseline is its JSON, and pages are extra.
    """
    if not (changed := [*_counterparts(baseline, report), *((seam, seam) for seam in gone)]):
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

    def moved(frames: Iterable[int]) -> tuple[int, ...]:
        return tuple(positions.setdefault(at, first_position + len(positions)) for at in frames)

    for seam, old in changed:
        versions = stored[old.id] if old else {first_version: tuple(take_within(seam, data.units))}
        for version, found in versions.items():
            for take in (take for take in found if _is_whole(take, len(encoded))):
                findings = take.findings if take.findings is not None else _findings_in(old, version)
                own = structs.replace(
                    take,
                    frames=moved(take.frames),
                    close_up=take.close_up and CloseUp(take.close_up.view, moved(take.close_up.frames)),
                    mended=None,
                    places=(),
                    findings=findings,
                    aval=take.aval or (old and old.aval.status),
                )
                takes.setdefault(seam.id, {}).setdefault(version, []).append(own)
    return Before(data.view, [encoded[at] for at in positions], takes) if takes else None


def _pixels(seams: Iterable[_Seam | SeamResult]) -> dict[str, str]:
    return {seam.id: seam.fingerprint for seam in seams}


def _counterparts(baseline: Report, report: Report) -> Iterator[tuple[SeamResult, SeamResult | None]]:
    """Each seam that has changed, and what it was. A portal may have moved, and a fault inside was none."""
    now, before = _pixels(report.seams), {seam.id: seam for seam in baseline.seams}
    gone = [seam for seam in baseline.seams if seam.id not in now and seam.kind != "inside"]
    for seam in report.seams:
        moved = (old for old in gone if without_frame(old.id) == without_frame(seam.id))
        old = before.get(seam.id) or min(
            moved, key=lambda old: abs((old.from_.frame or 0) - (seam.from_.frame or 0)), default=None
        )
        if old.fingerprint != seam.fingerprint if old else seam.kind == "inside":
            yield seam, old


def _findings_in(seam: SeamResult | None, version: str) -> tuple[Finding, ...]:
    findings = seam.findings if seam else ()
    return tuple(finding for finding in findings if not finding.encodings or version in finding.encodings)


def take_within(seam: SeamResult, units: Mapping[str, HeldUnit]) -> Iterator[Take]:
    """The stretch of its unit where a fault inside one lies, or lay. It has no figures to plot.

    Of a long unit, a page holds only some frames, and then it is the nearest of those.
    """
    name = seam.to.unit
    if (unit := units.get(name)) and len(held := sorted(unit.frames)) > 1:
        entry = min(max(bisect_left(held, int(seam.id.rpartition("@")[2])), 1), len(held) - 1)
        span = [at for at in range(entry - WINDOW, entry + WINDOW) if unit.loops or 0 <= at < len(held)]
        places = tuple((name, held[at % len(held)]) for at in span)
        names = tuple(f"{name}, frame {frame}" for _, frame in places)
        yield Take(
            tuple(unit.frames[at] for _, at in places), names, span.index(entry), (), (), places=places
        )


def _is_whole(take: Take, pictures: int) -> bool:
    close = take.close_up.frames if take.close_up else take.frames
    fits = 0 < take.entry < len(take.frames) == len(take.names) == len(close)
    positions = (*take.frames, *close)
    return fits and len(take.colour) == len(take.alpha) and all(0 <= at < pictures for at in positions)
