"""Read any clip as though a project listed it, to learn what `check` would say once it is converted."""

from collections.abc import Generator, Sequence

from aval_continuity.media.clips import open_clip
from aval_continuity.media.reader import Pending, Reader
from aval_continuity.project import Project
from aval_continuity.project.schema import VideoSource
from aval_continuity.results import SourceInfo


class ClipSource(VideoSource, frozen=True):
    """No project file can hold one."""


class ClipReader(Reader):
    def __init__(self, project: Project, source: ClipSource) -> None:
        super().__init__(project)
        self._clip = open_clip(project.media_path(source), any_aspect=True)
        self.info = SourceInfo(source.id, "png", *self._clip.size, matrix=None)

    def read(self, wanted: Sequence[int]) -> Generator[Pending, None, None]:
        chosen = set(wanted)
        for pending in self._clip.pictures():
            if numbers := [number for number in pending.numbers if number in chosen]:
                yield pending._replace(numbers=numbers, planes=None)  # a PNG would have none
            if pending.numbers[-1] >= wanted[-1]:
                return
