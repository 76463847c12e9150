"""Arrange the collected pictures by unit and by seam."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from msgspec import structs

from aval_continuity.measure.measurements import Measurements
from aval_continuity.measure.plan import plan_for
from aval_continuity.measure.poster import poster_of
from aval_continuity.measure.thumbnails import Compressed, ThumbnailCollector
from aval_continuity.measure.work import Observer
from aval_continuity.operations.judging import Judging
from aval_continuity.operations.mended_takes import mended, mended_frames
from aval_continuity.project import Point, Project, Seam, Unit
from aval_continuity.project.seams import WINDOW, FrameKey
from aval_continuity.results.examination import Take, Thumbnails
from aval_continuity.verdict import aval_rule

_MOST_SHOWN = 48  # frames of a unit that the page can play


def frames_to_show(units: Iterable[Unit]) -> Iterator[FrameKey]:
    """Spread evenly through each unit: all its frames, unless it is long."""
    for unit in units:
        taken = min(unit.length, _MOST_SHOWN)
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
    poster = poster_of(compressed.pictures[at] for unit in _pictured(first) for at in units[unit].values())
    return Thumbnails(
        compressed.view, compressed.media_type, compressed.pictures, units, takes[0], encodings, poster
    )


def _pictured(version: Judging) -> list[str]:
    """The units to take a poster from: where the worst fault is, or else where playback starts."""
    findings = sorted((f for result in version.results for f in result.findings), key=lambda f: -f.harm)
    return [*(f.unit for f in findings[:1] if f.unit), version.project.initial_state.body.id]


def _takes(version: Judging, positions: Mapping[FrameKey, int], prefix: str) -> dict[str, tuple[Take, ...]]:
    own = {
        (source.removeprefix(prefix), n): at
        for (source, n), at in positions.items()
        if source.startswith(prefix)
    }
    measured = version.measured
    return {
        seam.id: tuple(
            structs.replace(
                _take(origin, seam.entry, measured, own),
                mended=mended(version.project, seam, origin, result.findings, own),
            )
            for origin in _ways(seam, measured)
        )
        for seam, result in zip(version.seams, version.results, strict=True)
    }


def _ways(seam: Seam, measured: Measurements) -> list[Point]:
    """Where the seam is left from. The page expects a hard cut's worst frame first, and then its best."""
    if seam.kind != "cut":
        return [seam.origin]
    cut, body = aval_rule.hard_cut(measured, seam), seam.origin.unit
    return [Point(body, way.frame - body.start) for way in (cut.worst, cut.best)]


def _take(origin: Point, entry: Point, measured: Measurements, positions: Mapping[FrameKey, int]) -> Take:
    """A loop plays on round its end, where AVAL's rule stops. Its own seam has had those frames measured."""
    sides = (
        (origin.unit, origin.run(1 - WINDOW, 0, wrap=True)),
        (entry.unit, entry.run(0, WINDOW - 1, wrap=True)),
    )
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
