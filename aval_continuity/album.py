"""Arrange the collected pictures by unit and by seam."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from aval_continuity.classify import aval_rule
from aval_continuity.examination import Album, Take
from aval_continuity.measure.measurements import Measurements
from aval_continuity.measure.pictures import Compressed
from aval_continuity.project import Point, Project, Seam
from aval_continuity.project.seams import FrameKey


def build_album(
    project: Project, seams: Sequence[Seam], measured: Measurements, compressed: Compressed
) -> Album:
    positions = dict(sorted(compressed.positions.items()))
    units = {
        unit.id: {
            number - unit.start: position
            for (source, number), position in positions.items()
            if source == unit.source and unit.start <= number < unit.end
        }
        for unit in project.units.values()
    }
    takes = {
        seam.id: tuple(
            _take(label, origin, seam.entry, measured, positions) for label, origin in _ways(seam, measured)
        )
        for seam in seams
    }
    return Album(compressed.view, compressed.media_type, compressed.pictures, units, takes)


def _ways(seam: Seam, measured: Measurements) -> list[tuple[str, Point]]:
    if seam.kind != "cut":
        return [("", seam.origin)]
    cut, body = aval_rule.hard_cut(measured, seam), seam.origin.unit
    return [
        (label, Point(body, way.frame - body.start))
        for label, way in (("Worst", cut.worst), ("Best", cut.best))
    ]


def _take(
    label: str, origin: Point, entry: Point, measured: Measurements, positions: Mapping[FrameKey, int]
) -> Take:
    sides = (origin.unit, origin.lead_in()), (entry.unit, entry.lead_out())
    keys = [key for _, side in sides for key in side]
    changes = [measured.difference(*pair) for pair in pairwise(keys)]
    figures = aval_rule.metrics(measured, origin, entry)
    colour, alpha = (
        max(near, aval_rule.FLOOR) for near in (figures.neighbor_p95, figures.alpha_neighbor_p95)
    )
    return Take(
        label=label,
        frames=tuple(positions[key] for key in keys),
        names=tuple(f"{unit.id}, frame {number - unit.start}" for unit, side in sides for _, number in side),
        entry=len(sides[0][1]),
        colour=tuple(round(change.colour / colour, 3) for change in changes),
        alpha=tuple(round(change.alpha / alpha, 3) for change in changes),
    )
