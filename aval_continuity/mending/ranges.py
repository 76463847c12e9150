"""The search of `loops`, in a project: other ranges for a broken loop, and the best frames to leave from."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from aval_continuity.features import closure
from aval_continuity.features.images import Image
from aval_continuity.features.joins import FAINT, Joins
from aval_continuity.measure.embeddings import Embeddings, embeddings_of
from aval_continuity.media import source_reader
from aval_continuity.media.movie import source_length
from aval_continuity.project import Edge, Project, Seam, Unit
from aval_continuity.remedies import AddFrames
from aval_continuity.thresholds import Threshold

_CLOSES = Threshold(0.6, "ordinary steps of gap, for a range to be offered in place of the author's")
_AS_GOOD = Threshold(1.3, "times the least gap, for that of a nearer end")
_NEARER = Threshold(0.5, "of a range's gap, for a longer one to be offered")
_MOST_OFFERED = 3
_FURTHEST = 600  # frames beyond each end of the range


def better_ranges(project: Project, unit: Unit, jobs: int) -> dict[tuple[int, int], float]:
    """Best first, each with its gap. Those that keep the first frame come first, since edges lead to it."""
    free = _free_frames(project, unit)
    vectors, contrasts = _embeddings(project, unit.source, free, jobs)
    start, end = unit.start - free.start, unit.end - free.start
    shot = next(shot for shot in closure.shots(vectors, contrasts) if (start + end) // 2 in shot)
    lengths = range(max(min(unit.length // 3, 6), 3), min(3 * unit.length, unit.length + _FURTHEST) + 1)
    found = [
        way
        for block in closure.closures_in(vectors, shot, lengths)
        for way in block
        if way.moves
        and way.gap < _CLOSES
        and (way.start, way.end) != (start, end)
        # It must be the author's motion, and not some part of it, or some other.
        and 2 * (min(way.end, end) - max(way.start, start)) >= min(way.length, unit.length)
        and (2 * way.length >= unit.length or closure.recurrence(vectors, way, [shot]) < _CLOSES)
    ]
    least = min((way.cost for way in found), default=0)
    found.sort(key=lambda w: (w.cost > 3 * least, w.start != start, abs(w.start - start) + abs(w.end - end)))
    return {(way.start + free.start, way.end + free.start): way.gap for way in found[:_MOST_OFFERED]}


def longer_range(project: Project, seam: Seam, remedy: AddFrames, jobs: int) -> tuple[int, int] | None:
    """Frames that are missing at one end of a unit may be in its source, where no unit plays them."""
    unit, origin, entry = project.units[remedy.unit], seam.origin, seam.entry
    if remedy.before not in (0, unit.length) or "reverse" in (origin.direction, entry.direction):
        return None
    free = _free_frames(project, unit)
    bounds = range(unit.end, free.stop + 1) if remedy.before else range(unit.start, free.start - 1, -1)
    if len(bounds) < 2:
        return None
    other = embedder(project, jobs)(entry.unit if remedy.before else origin.unit)
    joins = Joins([_embeddings(project, unit.source, free, jobs).vectors, other])
    ours, theirs = np.array(bounds) - free.start, np.array(joins.firsts[1:])
    gaps = joins.gaps(ours, theirs) if remedy.before else joins.gaps(theirs + origin.index + 1, ours)
    best = int((gaps.ravel() <= _AS_GOOD * gaps.min() + FAINT).argmax())
    if not best or gaps.flat[best] > _NEARER * gaps.flat[0]:
        return None
    return (unit.start, bounds[best]) if remedy.before else (bounds[best], unit.end)


def _free_frames(project: Project, unit: Unit) -> range:
    """The unit's frames, and those on each side that no other unit has."""
    length = source_length(project, unit.source)
    others = [other for other in project.units.values() if other.source == unit.source]
    reach = min(2 * unit.length, _FURTHEST)
    low = max(0, unit.start - reach, *(other.end for other in others if other.end <= unit.start))
    high = min(length, unit.end + reach, *(other.start for other in others if other.start >= unit.end))
    return range(low, max(high, unit.end))


def embedder(project: Project, jobs: int) -> Callable[[Unit], Image]:
    """Gives the embeddings of a unit's frames, and decodes each unit once."""
    return cache(lambda unit: _embeddings(project, unit.source, range(unit.start, unit.end), jobs).vectors)


def portal_gaps(body: Unit, edges: Sequence[Edge], embedded: Callable[[Unit], Image]) -> list[float]:
    """For each frame as a portal, the worst gap to what these edges play next, in ordinary steps."""
    ours = embedded(body)
    step = closure.windowed(ours[1:], ours[:-1]) if body.length > 1 else 0
    gaps = np.zeros(body.length)
    for edge in edges:
        unit = edge.transition.unit if edge.transition else edge.target.body
        theirs = embedded(unit)[:: -1 if edge.transition and edge.transition.direction == "reverse" else 1]
        gaps = np.maximum(
            gaps, [_gap(ours, body.loops, frame + 1, theirs, unit.loops) for frame in range(body.length)]
        )
    return [round(float(gap), 2) for gap in gaps / max(step, 1e-4)]


def _gap(ours: Image, we_loop: bool, after: int, theirs: Image, they_loop: bool) -> float:
    """Between our frames around `after` and theirs around the first; with none in common, the step itself."""
    taps = [
        tap
        for tap in closure.TAPS
        if (we_loop or 0 <= after + tap < len(ours)) and (they_loop or 0 <= tap < len(theirs))
    ]
    if not taps:
        return closure.windowed(ours[[after - 1]], theirs[:1])
    a, b = (
        frames.take(np.add(taps, first), 0, mode="wrap") for frames, first in ((ours, after), (theirs, 0))
    )
    return closure.windowed(a, b, [closure.TAPS[tap] for tap in taps])


def _embeddings(project: Project, source: str, frames: range, jobs: int) -> Embeddings:
    pictures = source_reader(project, source, threads=jobs).read(frames)
    return embeddings_of(pictures, (project.width, project.height), frames, jobs)
