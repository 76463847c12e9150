"""What lies beyond the canvas, for frames that are to be moved."""

from collections.abc import Callable, Sequence
from itertools import islice

from aval_continuity.mending.draft import Draft
from aval_continuity.mending.filling import edges_reached
from aval_continuity.mending.mends import Situation
from aval_continuity.mending.pictures import Surround
from aval_continuity.mending.pixels import fills_canvas
from aval_continuity.project import Point


def surround_of(
    situation: Situation, draft: Draft, name: str, ends: Sequence[int], stays: Callable[[Point], bool]
) -> Surround:
    """A frame that `stays` near each of a run's `ends`, since the camera may have moved between those.

    A bust runs off the canvas where those reach its edge too. Across a cut, that is only where feet stand.
    """
    project, draw, points = situation.project, situation.painter.draw, list[Point]()
    unit = project.units[name]
    for end in ends:
        near = [Point(unit, n) for n in (end, end - 1, end + 1) if 0 <= n < unit.length]
        points += islice(filter(stays, [*near, *(point for point, _ in situation.joined(name, end))]), 1)
    points = points or list(filter(stays, [Point(project.initial_state.body, 0)]))
    plates, own = tuple(dict.fromkeys(filter(None, map(draft.at, points)))), draw(draft.cuts[name][ends[0]])
    if fills_canvas(own):
        return Surround(edges_reached(own), plates)
    if any(seam.is_cut and seam.touches(name) for seam in situation.seams):
        return Surround()
    return Surround(frozenset(e for p in plates for e in edges_reached(draw(p)) & edges_reached(own)), plates)
