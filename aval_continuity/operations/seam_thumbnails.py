"""Arrange the collected pictures by unit and by seam."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from aval_continuity.measure.measurements import Measurements
from aval_continuity.measure.run import Observer
from aval_continuity.measure.thumbnails import Compressed, ThumbnailCollector
from aval_continuity.operations.judging import Judging
from aval_continuity.project import Point, Project, Seam, Unit
from aval_continuity.project.seams import FrameKey
from aval_continuity.results.examination import Take, Thumbnails
from aval_continuity.verdict import aval_rule

_MOST_SHOWN = 48  # frames of a unit that the page can play


def frames_to_show(units: Iterable[Unit]) -> Iterator[FrameKey]:
    """Spread evenly through each unit: all its frames, unless it is long."""
    for unit in units:
        taken = min(unit.length, _MOST_SHOWN)
        yield from (Point(unit, index * unit.length // taken).key for index in range(taken))


def observer_for(collector: ThumbnailCollector, version: Project | None) -> Observer:
    """Every version but the first, which is None here, files its frames under its encoding's name."""
    prefix = _prefix(version)
    return lambda keys, frame: collector([(prefix + source, number) for source, number in keys], frame)


def _prefix(version: Project | None) -> str:
    return f"{version.encoding.name}/" if version and version.encoding else ""


def arrange_versions(versions: Sequence[Judging], compressed: Compressed) -> Thumbnails:
    """The first version has its whole units, for the dial. The others have only their seams."""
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
        _takes(version, positions, _prefix(version.project) * (version is not first)) for version in versions
    ]
    encodings = {
        version.project.encoding.name: found
        for version, found in zip(versions, takes, strict=True)
        if version.project.encoding
    }
    return Thumbnails(compressed.view, compressed.media_type, compressed.pictures, units, takes[0], encodings)


def _takes(version: Judging, positions: Mapping[FrameKey, int], prefix: str) -> dict[str, tuple[Take, ...]]:
    own = {
        (source.removeprefix(prefix), n): at
        for (source, n), at in positions.items()
        if source.startswith(prefix)
    }
    measured = version.measured
    return {
        seam.id: tuple(_take(origin, seam.entry, measured, own) for origin in _ways(seam, measured))
        for seam in version.seams
    }


def _ways(seam: Seam, measured: Measurements) -> list[Point]:
    """Where the seam is left from. The page expects a hard cut's worst frame first, and then its best."""
    if seam.kind != "cut":
        return [seam.origin]
    cut, body = aval_rule.hard_cut(measured, seam), seam.origin.unit
    return [Point(body, way.frame - body.start) for way in (cut.worst, cut.best)]


def _take(origin: Point, entry: Point, measured: Measurements, positions: Mapping[FrameKey, int]) -> Take:
    sides = (origin.unit, origin.lead_in()), (entry.unit, entry.lead_out())
    keys = [key for _, side in sides for key in side]
    changes = [measured.difference(*pair) for pair in pairwise(keys)]
    colour, alpha = aval_rule.yardsticks(aval_rule.metrics(measured, origin, entry))
    return Take(
        frames=tuple(positions[key] for key in keys),
        names=tuple(f"{unit.id}, frame {number - unit.start}" for unit, side in sides for _, number in side),
        entry=len(sides[0][1]),
        colour=tuple(round(change.colour / colour, 3) for change in changes),
        alpha=tuple(round(change.alpha / alpha, 3) for change in changes),
    )
