"""Arrange the collected pictures by unit and by seam."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import pairwise

from msgspec import structs

from aval_continuity.measure.crops import Spot
from aval_continuity.measure.intake import Observer
from aval_continuity.measure.measurements import Measurements
from aval_continuity.measure.plan import plan_for
from aval_continuity.measure.poster import poster_of
from aval_continuity.measure.thumbnails import Crop, ThumbnailCollector
from aval_continuity.operations.judging import Judging
from aval_continuity.operations.mended_takes import mended, mended_frames
from aval_continuity.project import Point, Project, Seam, Unit
from aval_continuity.project.bindings import bindings_of
from aval_continuity.project.seams import WINDOW, FrameKey
from aval_continuity.results.examination import CloseUp, Take, Thumbnails
from aval_continuity.verdict import aval_rule

_MOST_SHOWN, _MOST_TRIED = 48, 120  # frames of a unit that the page can play; and if it has bindings to try


def frames_to_show(project: Project) -> Iterator[FrameKey]:
    """Spread evenly through each unit: all its frames, unless it is long."""
    most = _MOST_TRIED if bindings_of(project) else _MOST_SHOWN
    for unit in project.units.values():
        taken = min(unit.length, most)
        yield from (Point(unit, index * unit.length // taken).key for index in range(taken))


def collect_mended(version: Judging) -> None:
    """Have the observer see the frames that remedies bring next to a seam."""
    wanted = {
        key
        for seam, result in zip(version.seams, version.results, strict=True)
        for origin in _ways(seam, version.measured)
        for key in mended_frames(version.project, seam, origin, result.findings)
    }
    version.measurer.run(plan_for((), (), wanted))


def observer_for(collector: ThumbnailCollector, version: Project | None) -> Observer:
    """Every version but the first, which is None here, files its frames under its encoding's name."""
    prefix = _prefix(version)
    return lambda keys, picture: collector([(prefix + source, number) for source, number in keys], picture)


def _prefix(version: Project | None) -> str:
    return f"{version.encoding.name}/" if version and version.encoding else ""


def arrange_versions(
    versions: Sequence[Judging], collector: ThumbnailCollector, jobs: int, only: Set[FrameKey] | None = None
) -> Thumbnails:
    """The first version has its whole units, for the dial. The others have only their seams."""
    prefixes = ["", *(_prefix(version.project) for version in versions[1:])]
    compressed, crops = collector.compress_around(_spots(versions, prefixes), jobs, only)
    first, positions = versions[0], dict(sorted(compressed.positions.items()))
    units = {
        unit.id: {
            number - unit.start: position
            for (source, number), position in positions.items()
            if source == unit.source and unit.start <= number < unit.end
        }
        for unit in first.project.units.values()
    }
    takes = [
        _takes(version, prefix, positions, crops) for version, prefix in zip(versions, prefixes, strict=True)
    ]
    encodings = {
        version.project.encoding.name: found
        for version, found in zip(versions, takes, strict=True)
        if version.project.encoding
    }
    poster = poster_of(compressed.pictures[at] for unit in _pictured(first) for at in units[unit].values())
    return Thumbnails(
        compressed.view, compressed.media_type, compressed.pictures, units, takes[0], encodings, poster
    )


def _pictured(version: Judging) -> list[str]:
    """The units to take a poster from: where the worst fault is, or else where playback starts."""
    findings = sorted((f for result in version.results for f in result.findings), key=lambda f: -f.harm)
    return [*(f.unit for f in findings[:1] if f.unit), version.project.initial_state.body.id]


def _spots(versions: Sequence[Judging], prefixes: Sequence[str]) -> list[Spot]:
    """Each seam with a finding in any version. A `pulse` comes first, since lossy pictures hide it."""
    frames: dict[str, list[FrameKey]] = defaultdict(list)
    found: dict[str, tuple[tuple[bool, int, float], Spot]] = {}
    for version, prefix in zip(versions, prefixes, strict=True):
        for seam, result in zip(version.seams, version.results, strict=True):
            sides = _sides(_ways(seam, version.measured)[0], seam.entry)
            before, after = ([(prefix + source, number) for source, number in keys] for _, keys in sides)
            frames[seam.id] += before + after
            for finding in result.findings:
                rank = finding.code == "pulse", finding.harm, finding.size.value if finding.size else 0
                if seam.id not in found or rank > found[seam.id][0]:
                    across = before[-2:][0], before[-1], after[0]
                    found[seam.id] = rank, Spot(seam.id, frames[seam.id], across, finding.region)
    return [spot for _, spot in sorted(found.values(), key=lambda pair: pair[0], reverse=True)]


def _takes(
    version: Judging, prefix: str, positions: Mapping[FrameKey, int], crops: Mapping[str, Crop]
) -> dict[str, tuple[Take, ...]]:
    own = {
        (source.removeprefix(prefix), n): at
        for (source, n), at in positions.items()
        if source.startswith(prefix)
    }
    measured, is_one_of_several = version.measured, version.project.bundle is not None
    takes = {}
    for seam, result in zip(version.seams, version.results, strict=True):
        ways = _ways(seam, measured)
        first, *others = (
            structs.replace(
                _take(origin, seam.entry, measured, own),
                mended=mended(version.project, seam, origin, result.findings, own),
                findings=result.findings if is_one_of_several else None,
                aval=result.aval.status if is_one_of_several else None,
            )
            for origin in ways
        )
        if crop := crops.get(seam.id):
            keys = (key for _, side in _sides(ways[0], seam.entry) for key in side)
            frames = tuple(crop.positions[prefix + source, number] for source, number in keys)
            first = structs.replace(first, close_up=CloseUp(crop.view, frames))
        takes[seam.id] = first, *others
    return takes


def _ways(seam: Seam, measured: Measurements) -> list[Point]:
    """Where the seam is left from. The page expects a hard cut's worst frame first, and then its best."""
    if seam.kind != "cut":
        return [seam.origin]
    cut, body = aval_rule.hard_cut(measured, seam), seam.origin.unit
    return [Point(body, way.frame - body.start) for way in (cut.worst, cut.best)]


def _sides(origin: Point, entry: Point) -> list[tuple[Unit, list[FrameKey]]]:
    """A loop plays on round its end, where AVAL's rule stops. Its own seam has had those frames measured."""
    return [
        (origin.unit, origin.run(1 - WINDOW, 0, wrap=True)),
        (entry.unit, entry.run(0, WINDOW - 1, wrap=True)),
    ]


def _take(origin: Point, entry: Point, measured: Measurements, positions: Mapping[FrameKey, int]) -> Take:
    sides = _sides(origin, entry)
    places = tuple((unit.id, number - unit.start) for unit, side in sides for _, number in side)
    keys = [key for _, side in sides for key in side]
    changes = [measured.difference(*pair) for pair in pairwise(keys)]
    colour, alpha = aval_rule.yardsticks(aval_rule.metrics(measured, origin, entry))
    return Take(
        frames=tuple(positions[key] for key in keys),
        names=tuple(f"{unit}, frame {index}" for unit, index in places),
        places=places,
        entry=len(sides[0][1]),
        colour=tuple(round(change.colour / colour, 3) for change in changes),
        alpha=tuple(round(change.alpha / alpha, 3) for change in changes),
    )
