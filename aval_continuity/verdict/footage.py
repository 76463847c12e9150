"""A project's reduced frames, as clips on a common grid; and conclusions that last while they do."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import partial
from itertools import permutations
from typing import Any, Generic, NamedTuple, Protocol, TypeVar, cast

from aval_continuity.features.lazy import lazy
from aval_continuity.features.sketch import FULL
from aval_continuity.features.subject_grid import Rasters, SubjectGrid
from aval_continuity.measure.measurements import CloseUps, Measurements
from aval_continuity.project import Project, Seam, Unit
from aval_continuity.project.seams import FrameKey, frames_of
from aval_continuity.verdict import aval_rule
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.context import StepContext, prior_of

_RASTERS = 320  # that are kept for the next grid with the same cells; each takes up to 0.4 MB

_FLAT = FULL // 50  # within which a sketch is one colour

T = TypeVar("T")


class Task(NamedTuple, Generic[T]):
    """Work that reads the frames of these units alone, and so can be done as soon as they are decoded."""

    units: Collection[Unit]
    work: Callable[[], T]


class Look(Protocol):
    """What `see` makes of a seam, from the `frames` near it at their full size. It is remembered."""

    def __call__(
        self, seam: Seam, see: Callable[[Seam, CloseUps], T], frames: Callable[[Seam], list[FrameKey]]
    ) -> T: ...


class Footage:
    """`is_noise` says whether a close look at a seam finds only that its noise is renewed."""

    def __init__(
        self, project: Project, measured: Measurements, is_noise: Callable[[Seam], bool], look: Look
    ) -> None:
        self.project, self.measured, self.is_noise, self.look = project, measured, is_noise, look
        self._rasters = Rasters(measured.sketch, _RASTERS)
        self._blank: dict[Unit, bool] = {}
        self._last: ReducedClip | None = None

    def once(self, name: Hashable, units: Sequence[Unit], judge: Callable[[], T]) -> T:
        """Call `judge`, which looks at these units alone; or, if they are as it last saw them, repeat it."""
        name = name, *units, frozenset(shared for shared in self._overlaps if shared[0] in units)
        if name not in self.measured.conclusions:
            self.measured.remember(name, units, judge())
        return cast(T, self.measured.conclusions[name])

    def task(self, name: Hashable, units: Sequence[Unit], judge: Callable[[], T]) -> Task[T]:
        """To call it `once`."""
        return Task(units, partial(self.once, name, units, judge))

    def do_all(self, tasks: Iterable[Task[Any]]) -> None:
        """In the order that their frames are decoded, so that judging can keep up with it."""
        order = {name: place for place, name in enumerate(self.project.sources)}
        for task in sorted(tasks, key=lambda task: max((order[u.source], u.end) for u in task.units)):
            task.work()

    def clips(self, units: Sequence[Unit], *, turning: bool = False) -> list[ReducedClip]:
        """As they are, on one grid."""
        measured = self.measured
        keys = [key for unit in units for key in frames_of(unit)]
        places = (measured.places[key] for key in keys)
        grid = SubjectGrid((measured.width, measured.height), keys, places, self._rasters, turning=turning)
        return [ReducedClip(unit, grid) for unit in units]

    def clip(self, unit: Unit) -> ReducedClip:
        """On a grid of its own. Tasks for one unit come together, and share it."""
        if self._last is None or self._last.unit is not unit:
            (self._last,) = self.clips([unit])
        return self._last

    def context(self, seam: Seam, source: ReducedClip, target: ReducedClip) -> StepContext:
        figures = None if seam.kind == "inside" else aval_rule.metrics(self.measured, seam.origin, seam.entry)
        return StepContext(seam, source, target, figures, prior=prior_of(seam), overlaps=self._overlaps)

    @lazy
    def in_rings(self) -> set[Unit]:
        return {unit for ring in self.project.rings for unit in self.project.bodies_of(ring)}

    @lazy
    def _overlaps(self) -> set[tuple[Unit, range]]:
        """As when a range's end has been taken to be its last frame."""
        return {
            shared
            for a, b in permutations(self.project.units.values(), 2)
            if a.source == b.source and a.start < b.start < a.end < b.end
            for shared in ((a, range(b.start - a.start, a.length)), (b, range(a.end - b.start)))
        }

    def shows_nothing(self, unit: Unit) -> bool:
        """Whether every frame is empty; or is one flat colour, in a project that has pictures elsewhere."""
        if unit not in self._blank:
            self._blank[unit] = self._is_blank(unit)
        return self._blank[unit]

    def is_clear_in_part(self, frame: FrameKey) -> bool:
        cells, place = self.measured.sketch(frame)
        return bool(cells[..., 3].min(initial=place.fill[3]) < FULL)

    def _is_blank(self, unit: Unit) -> bool:
        fills = {self.measured.places[key].fill for key in frames_of(unit)}
        if self._has_detail(unit) or max(map(_spread, zip(*fills, strict=True))) > _FLAT:
            return False
        return max(fill[3] for fill in fills) < _FLAT or any(
            map(self._has_detail, self.project.units.values())
        )

    def _has_detail(self, unit: Unit) -> bool:
        sketches = map(self.measured.sketch, frames_of(unit))
        return any(
            cells.size and abs(cells.astype(int) - place.fill).max() > _FLAT for cells, place in sketches
        )


def _spread(values: Sequence[int]) -> int:
    return max(values) - min(values)
