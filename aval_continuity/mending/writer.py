"""Write a draft as a project. The folder holds only what the latest draft needs."""

import math
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

import cv2
from av import VideoFrame

from aval_continuity.files import identity
from aval_continuity.measure.run import Progress
from aval_continuity.media import source_reader
from aval_continuity.media.convert import Original
from aval_continuity.media.reencode import Coarsening, VideoForm, frame_like, write_like
from aval_continuity.mending.draft import Cut, Draft
from aval_continuity.mending.originals import Originals
from aval_continuity.mending.painter import Painter
from aval_continuity.mending.pictures import Delivered, Picture
from aval_continuity.mending.sequences import FOLDER, free_name, sequence_named, write_frames
from aval_continuity.project import Project, parse_project
from aval_continuity.project.document import DEFAULT_NAME
from aval_continuity.project.editing import with_order, with_sources
from aval_continuity.project.schema import PngSource, Source, Timing, VideoSource
from aval_continuity.threads import ahead

_GROWTH = 6  # times the size of the project's media, that its copy should stay within
_HALVES, _COARSEST = 7, 16  # steps of the quantiser: that about halve a video, and the most that are taken
_DOUBLES = 9  # steps that about double the loss, some of which is rounding
_LOSS = 0.95  # levels, RMS, that an untouched frame may lose

T = TypeVar("T")


class Writer:
    def __init__(self, originals: Originals, folder: Path, jobs: int, progress: Progress | None) -> None:
        self._originals, self._jobs, self._progress = originals, jobs, progress
        self._original = originals.project
        self._copy = parse_project(folder / DEFAULT_NAME, self._original.content)
        self._names: dict[str, str] = {}
        self._written: dict[str, tuple[Picture, ...]] = {}
        self._done = self._total = 0
        self._form_of = cache(VideoForm.of)

    def project_of(self, draft: Draft) -> Project:
        """As it would be written."""
        project = self._copy
        for ring, states in draft.orders.items():
            project = with_order(project, ring, states)
        units, sources = [], []
        for name, cut in draft.cuts.items():
            if numbers := cut.delivered:
                units.append(replace(cut.unit, start=numbers.start, end=numbers.stop))
            else:
                sources.append(self._source_for(name, len(cut)))
                units.append(replace(cut.unit, source=sources[-1].id, start=0, end=len(cut)))
        return with_sources(project, sources, units, project.frame_rate)

    def write(self, draft: Draft) -> Project:
        """All but the project file. Only the frames that differ from the last draft's are drawn."""
        project = self.project_of(draft)
        new = {name: cut for name, cut in draft.cuts.items() if not cut.delivered}
        stale = [cut for name, cut in new.items() if self._written.get(name) != cut.pictures]
        remove_unused(project)
        self._copy_files(project)
        self._done, self._total = 0, sum(map(len, stale))
        for cut in stale:
            self._write(cut, project, 0)
        self._shrink([cut for cut in stale if self._can_shrink(cut, project)], project)
        self._originals.close()  # to make room for the check
        self._written = {name: cut.pictures for name, cut in new.items()}
        return project

    def _write(self, cut: Cut, project: Project, steps: int) -> None:
        """A video is coarser by so many `steps` of its quantiser."""
        source = project.sources[project.units[cut.unit.id].source]
        if isinstance(source, PngSource):
            write_frames(project, source, self._drawn(cut, self._as_png))
        else:
            like = self._form(cut.unit.id)
            frames = self._drawn(cut, partial(self._as_video, like))
            coarser = Coarsening(steps, spares_first=isinstance(cut[0], Delivered))
            write_like(like, project.media_path(source), frames, project.frame_rate, coarser)

    def _can_shrink(self, cut: Cut, project: Project) -> bool:
        is_video = isinstance(project.sources[project.units[cut.unit.id].source], VideoSource)
        return is_video and self._form(cut.unit.id).can_be_coarser

    def _shrink(self, cuts: Sequence[Cut], project: Project) -> None:
        """If the copy has come out too large, these give way, as far as their untouched frames can."""
        excess = _size(project.media_files()) - _GROWTH * _size(self._original.media_files()) if cuts else 0
        own = _size(project.media_path(project.sources[project.units[cut.unit.id].source]) for cut in cuts)
        if excess <= 0:
            return
        wanted = min(math.ceil(_HALVES * math.log2(own / max(own - excess, 1))) + 2, _COARSEST)
        for cut in cuts:
            steps = wanted
            while True:
                self._total += len(cut)
                self._write(cut, project, steps)
                if not steps or (loss := self._loss(cut, project)) <= _LOSS:
                    break
                steps = max(steps - math.ceil(_DOUBLES * math.log2(loss / _LOSS)), 0)

    def _loss(self, cut: Cut, project: Project) -> float:
        """The most that any untouched frame has lost, RMS, in levels."""
        size, losses = (project.width, project.height), [0.0]
        untouched = {n: picture for n, picture in enumerate(cut.pictures) if isinstance(picture, Delivered)}
        reader = source_reader(project, project.units[cut.unit.id].source, threads=self._jobs)
        for written in reader.read(range(max(untouched, default=-1) + 1)) if untouched else ():
            if picture := untouched.get(written.numbers[0]):
                new, old = (each.load().rgba(*size) for each in (written, self._originals[picture]))
                losses.append(cv2.norm(new, old) / math.sqrt(3 * math.prod(size)))
        return max(losses)

    def _source_for(self, unit: str, length: int) -> Source:
        if unit not in self._names:
            self._names[unit] = free_name(self._original, unit, self._names.values())
        name = self._names[unit]
        if isinstance(self._original.sources[self._original.units[unit].source], PngSource):
            return sequence_named(name, length)
        return VideoSource(f"{FOLDER}.{name}", f"{FOLDER}/{name}{self._form(unit).suffix}", Timing("exact"))

    def _form(self, unit: str) -> VideoForm:
        original = self._original
        return self._form_of(original.media_path(original.sources[original.units[unit].source]))

    def _copy_files(self, project: Project) -> None:
        files = dict(zip(self._copy.media_files(), self._original.media_files(), strict=True))
        files[project.approvals_path] = self._original.approvals_path
        for target in (*project.media_files(), project.approvals_path):
            # A source that no unit uses need not be there.
            if target in files and files[target].exists() and not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(files[target], target)

    def _as_png(self, painter: Painter, picture: Picture) -> Path | Original:
        """One that is as it was delivered is its own file."""
        if not isinstance(picture, Delivered):
            return painter.draw(picture)
        source = self._original.sources[picture.source]
        assert isinstance(source, PngSource)
        return self._original.media_path(source) / source.file_name(picture.number)

    def _as_video(self, like: VideoForm, painter: Painter, picture: Picture) -> VideoFrame:
        """One that is as it was delivered keeps its planes."""
        planes = self._originals[picture].planes if isinstance(picture, Delivered) else None
        return frame_like(like, planes or painter.draw(picture))

    def _drawn(self, cut: Cut, draw: Callable[[Painter, Picture], T]) -> Iterator[T]:
        with closing(Painter(self._originals)) as painter:
            for frame in ahead(partial(draw, painter), cut.pictures, self._jobs):
                yield frame
                self._done += 1
                if self._progress:
                    self._progress(self._done, self._total)


def _size(files: Iterable[Path]) -> int:
    return sum(file.stat().st_size for file in set(files) if file.exists())


def remove_unused(project: Project) -> None:
    """Frames of changes that were not kept, and sources that have been replaced."""
    # A disk may ignore letter case, or spell accents its own way.
    used = set(map(identity, (project.path, project.approvals_path, *project.media_files())))
    for path in sorted(project.path.parent.rglob("*"), reverse=True):
        if path.is_file() and identity(path) not in used:
            path.unlink()
        elif path.is_dir() and not any(path.iterdir()):
            path.rmdir()
