"""Read any clip as though a project listed it, to learn what `check` would say once it is taken in."""

from collections.abc import Generator, Sequence

from aval_continuity.media.clip import Clip
from aval_continuity.media.movie import Movie
from aval_continuity.media.reader import Pending, Reader
from aval_continuity.project import Project
from aval_continuity.project.schema import VideoSource
from aval_continuity.results import SourceInfo


class ClipSource(VideoSource, frozen=True):
    """No project file can hold one."""

    clip: Clip


class ClipReader(Reader):
    def __init__(self, project: Project, source: ClipSource) -> None:
        super().__init__(project)
        self._clip = clip = source.clip
        codec = clip.codec if isinstance(clip, Movie) and clip.is_copied else "png"
        self.info = SourceInfo(source.id, codec, *clip.size, matrix=None)

    def read(self, wanted: Sequence[int]) -> Generator[Pending, None, None]:
        chosen = set(wanted)
        for pending in self._clip.pictures():
            if numbers := [number for number in pending.numbers if number in chosen]:
                planes = None if self.info.codec == "png" else pending.planes
                yield pending._replace(numbers=numbers, planes=planes)
            if pending.numbers[-1] >= wanted[-1]:
                return
