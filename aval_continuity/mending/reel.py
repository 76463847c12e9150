"""A unit's frames at their own size and depth, and a new cut of them saved as a PNG sequence."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from aval_continuity.features.backdrop import Backdrop
from aval_continuity.features.images import Image
from aval_continuity.features.lazy import lazy
from aval_continuity.features.subject_grid import scattered
from aval_continuity.measure.run import FRAME_BUDGET
from aval_continuity.measure.store import ArrayStore
from aval_continuity.media import source_reader
from aval_continuity.media.convert import Original
from aval_continuity.mending.light import as_fractions, glimpse
from aval_continuity.mending.sequences import save_sequence
from aval_continuity.project import Project, Unit
from aval_continuity.project.schema import PngSource

Take = int | Callable[[], Original]  # a frame of the unit as it is, or how to make a new one

_BACKDROP_PIXELS = 12_000_000  # of the frames from which a backdrop is told


@dataclass
class Reel:
    """Frames count from the unit's start. Those before it, if they were asked for, are negative."""

    project: Project
    unit: Unit
    _store: ArrayStore

    def __getitem__(self, frame: int) -> Original:
        return self._store.get(frame)

    @lazy
    def glimpses(self) -> list[Image]:
        return [glimpse(self[frame]) for frame in range(self.unit.length)]

    @lazy
    def backdrop(self) -> Backdrop | None:
        most = int(np.clip(_BACKDROP_PIXELS // self[0][..., 0].size, 3, 24))
        return Backdrop.behind(
            np.array([as_fractions(self[n]) for n in scattered(range(self.unit.length), most)])
        )

    def save(self, takes: Sequence[Take]) -> PngSource:
        return save_sequence(self.project, self.unit.id, len(takes), map(self._picture, takes))

    def _picture(self, take: Take) -> Path | Original:
        old = self.project.sources[self.unit.source]
        if isinstance(take, int) and isinstance(old, PngSource):
            return self.project.media_path(old) / old.file_name(self.unit.start + take)
        return self[take] if isinstance(take, int) else take()


@contextmanager
def reel_of(project: Project, unit: Unit, lead_in: int = 0) -> Iterator[Reel]:
    with closing(ArrayStore(FRAME_BUDGET)) as store:
        for pending in source_reader(project, unit.source).read(range(unit.start - lead_in, unit.end)):
            assert pending.original
            pixels = np.array(pending.original())
            for number in pending.numbers:
                store.put(number - unit.start, pixels)
        yield Reel(project, unit, store)
