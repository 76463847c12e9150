"""Decode sources with PyAV: forward only, each opened once, into the pixels that AVAL would encode."""

from aval_continuity.media.clip_reader import ClipReader, ClipSource
from aval_continuity.media.compiled import CompiledReader
from aval_continuity.media.frame import Frame
from aval_continuity.media.png import PngReader
from aval_continuity.media.reader import Pending, Reader
from aval_continuity.media.video import VideoReader
from aval_continuity.project import Project
from aval_continuity.project.schema import PngSource

__all__ = ["Frame", "Pending", "Reader", "source_reader"]


def source_reader(project: Project, source_id: str, *, threads: int = 1) -> Reader:
    """A reader for one source. A missing file raises `MediaError` here, before anything is decoded."""
    if project.encoding:
        return CompiledReader(project, project.encoding, source_id)
    source = project.sources[source_id]
    if isinstance(source, PngSource):
        return PngReader(project, source)
    if isinstance(source, ClipSource):
        return ClipReader(project, source)
    return VideoReader(project, source, threads)
