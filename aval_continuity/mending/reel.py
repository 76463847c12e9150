"""A unit's frames at their own size and depth, and a new cut of them saved as a PNG sequence."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import count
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
from aval_continuity.media.png import write_png
from aval_continuity.mending.light import as_fractions, glimpse
from aval_continuity.project import Project, Unit
from aval_continuity.project.schema import PngSource

Take = int | Callable[[], Original]  # a frame of the unit as it is, or how to make a new one

FOLDER = "fixed"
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
        """In a new folder beside the project. A PNG that is not changed is copied byte for byte."""
        project, unit = self.project, self.unit
        names = (unit.id[:50] + f"-{number}" * (number > 1) for number in count(1))
        root = project.path.parent
        name = next(
            n for n in names if not (root / FOLDER / n).exists() and f"{FOLDER}.{n}" not in project.sources
        )
        source = PngSource(
            f"{FOLDER}.{name}",
            f"{FOLDER}/{name}",
            "frame-",
            max(len(str(len(takes))), 4),
            ".png",
            0,
            len(takes),
        )
        (folder := root / source.directory).mkdir(parents=True)
        for number, take in enumerate(takes):
            self._write(take, folder / source.file_name(number))
        return source

    def _write(self, take: Take, path: Path) -> None:
        old = self.project.sources[self.unit.source]
        if isinstance(take, int) and isinstance(old, PngSource):
            shutil.copyfile(self.project.media_path(old) / old.file_name(self.unit.start + take), path)
        else:
            write_png(path, self[take] if isinstance(take, int) else take())


@contextmanager
def reel_of(project: Project, unit: Unit, lead_in: int = 0) -> Iterator[Reel]:
    with closing(ArrayStore(FRAME_BUDGET)) as store:
        for pending in source_reader(project, unit.source).read(range(unit.start - lead_in, unit.end)):
            assert pending.original
            pixels = np.array(pending.original())
            for number in pending.numbers:
                store.put(number - unit.start, pixels)
        yield Reel(project, unit, store)
