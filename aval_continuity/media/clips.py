"""A clip as an artist has it, before there is a project: a video, an animation or a folder of frames."""

import os
from collections.abc import Iterator
from pathlib import Path

from aval_continuity.errors import MediaError
from aval_continuity.media.clip import Clip
from aval_continuity.media.convert import Converter
from aval_continuity.media.endings import require_whole
from aval_continuity.media.movie import Movie
from aval_continuity.media.numbering import numbered_frames
from aval_continuity.media.png import common_size, pending_png
from aval_continuity.media.reader import Pending, read_start
from aval_continuity.project.document import case_hint

_ANIMATIONS = (b"GIF8", b"\x89PNG", b"RIFF")


def open_clip(path: Path, *, any_aspect: bool = False) -> Clip:
    """A file's kind is told by its content. Raises `MediaError`.

    With `any_aspect`, pixels need not be square, and the caller must heed `pixel_aspect`.
    """
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
        raise MediaError(path, f"not found.{case_hint(path)}")
    if path.is_dir():
        return _Folder(path)
    require_whole(path)
    if read_start(path, 64).startswith(_ANIMATIONS):
        from aval_continuity.media.animation import Animation  # late, since only these need Pillow

        return Animation(path)
    return Movie(path, any_aspect)


class _Folder(Clip):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._files = numbered_frames(path)
        self.size, self.holds = common_size(self._files), [1] * len(self._files)
        self._check_limits(self.length)

    def pictures(self) -> Iterator[Pending]:
        converter = Converter(*self.size)
        for number, file in enumerate(self._files):
            yield pending_png(file, converter, number)
