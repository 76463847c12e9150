"""What one check of a project leaves for the next, so that only what has changed is done again."""

import os
from collections.abc import Hashable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from aval_continuity.measure.run import DECODED_BUDGET, Measurer, measuring
from aval_continuity.measure.thumbnails import ThumbnailCollector
from aval_continuity.project import Project
from aval_continuity.project.schema import PngSource
from aval_continuity.project.seams import FrameKey, frames_of
from aval_continuity.project.stamps import stamps_of

_WATCHING_BUDGET = 768 << 20  # bytes of decoded video, so that a portal can move without a second decode

Tools = tuple[Measurer, ThumbnailCollector]


@contextmanager
def afresh(project: Project, jobs: int, pictures: bool, budget: int = DECODED_BUDGET) -> Iterator[Tools]:
    with (
        closing(ThumbnailCollector(project.width, project.height)) as collector,
        measuring(project, jobs, collector if pictures else None, budget) as measurer,
    ):
        yield measurer, collector


class Workspace:
    def __init__(self, budget: int = _WATCHING_BUDGET) -> None:
        self._budget, self._open = budget, ExitStack()
        self._last: Tools | None = None
        self._setting: Hashable = None
        self._origins: dict[FrameKey, Hashable] = {}

    @contextmanager
    def resumed(self, project: Project, jobs: int, pictures: bool) -> Iterator[Tools]:
        """Both know only frames that are as they were. After a failure, nothing is kept."""
        origins = _origins(project)
        setting = project.path, project.width, project.height, project.claims_opaque, pictures
        if self._last is None or setting != self._setting:
            self.close()
            self._last = self._open.enter_context(afresh(project, jobs, pictures, self._budget))
            self._setting = setting
        measurer, collector = replace(self._last[0], project=project, jobs=jobs), self._last[1]
        gone = {key for key, origin in self._origins.items() if origins.get(key) != origin}
        unchanged = {source for source, _ in origins} - {source for source, _ in gone & origins.keys()}
        measurer.results.forget(gone, project.sources, unchanged)
        measurer.decoded.forget(gone)
        collector.forget(gone)
        self._origins = origins
        measurer.decoded.wanted = {
            key for edge in project.edges if edge.start.source_port for key in frames_of(edge.source.body)
        }
        try:
            yield measurer, collector
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._open.close()
        self._last, self._origins = None, {}


def _origins(project: Project) -> dict[FrameKey, Hashable]:
    """For each frame of a unit, something that changes whenever its picture may."""
    stamps, origins = stamps_of(project).files, dict[FrameKey, Hashable]()
    for name, source in project.sources.items():
        place = project.media_path(source)
        keys = sorted(
            {key for unit in project.units.values() if unit.source == name for key in frames_of(unit)}
        )
        if not isinstance(source, PngSource):
            origins |= dict.fromkeys(keys, (source, project.frame_rate, stamps.get(str(place), object())))
        elif keys:
            paths = (f"{place}{os.sep}{source.file_name(number)}" for number in range(source.frame_count))
            files = {number: (path, stamps.get(path, object())) for number, path in enumerate(paths)}
            origins |= {key: files.pop(key[1]) for key in keys}
            origins[keys[0]] = origins[keys[0]], *files.values()  # reading one frame vets the unused ones too
    return origins
