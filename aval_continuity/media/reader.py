"""What the readers of both kinds of source share."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import NamedTuple

from aval_continuity.errors import MediaError
from aval_continuity.media.convert import Converter, Original
from aval_continuity.media.frame import Frame
from aval_continuity.media.planes import Planes
from aval_continuity.project import Project, limits
from aval_continuity.project.document import case_hint
from aval_continuity.project.magic import LFS_ADVICE, LFS_SIGNATURE
from aval_continuity.results import SourceInfo


class Pending(NamedTuple):
    """A picture, and the wanted frames that show it (several when it is held).

    `load` does the rest of the work, and may be called on any thread. A YUV picture also has its `planes`.
    `original` is like `load`, but keeps the picture's own size and depth. A source's picture also has
    `as_aval`, which takes AVAL's own slow way even if the picture is RGB.
    """

    numbers: Sequence[int]
    load: Callable[[], Frame]
    planes: Planes | None = None
    original: Callable[[], Original] | None = None
    as_aval: Callable[[], Frame] | None = None
    is_key: bool = False

    def is_opaque(self, loaded: Frame | None = None) -> bool:
        """A picture whose planes tell is not converted."""
        if (planes := self.planes) and (planes.alpha is None or planes.alpha.min() == planes.alpha_levels[1]):
            return True
        frame = loaded or self.load()
        return bool(frame.pixels.min(initial=frame.fill) >> 24 == 255)


class Reader(ABC):
    """`info` and `notes` are complete once `read` has run to its end."""

    info: SourceInfo

    def __init__(self, project: Project) -> None:
        self.notes: list[str] = []
        self._project = project
        self._converter = Converter(project.width, project.height)

    @abstractmethod
    def read(self, wanted: Sequence[int]) -> Generator[Pending, None, None]:
        """Yield the frames in `wanted`, which is sorted and not empty, and stop after the last."""

    def _locate(self, path: Path) -> Path:
        """The absolute path of something that exists inside the project's folder."""
        resolved = Path(os.path.realpath(path))
        if not resolved.is_relative_to(os.path.realpath(self._project.path.parent)):
            raise MediaError(path, "a link leads outside the project's folder. Copy the media into it.")
        if not os.path.exists(resolved):  # noqa: PTH110 - Path.exists raises on a name that is too long
            advice = case_hint(path) or f" Export it, or correct the source in {self._project.path.name}."
            raise MediaError(path, f"not found.{advice}")
        return resolved

    def _check_size(self, path: Path, width: int, height: int) -> None:
        canvas = self._project.width, self._project.height
        size, wanted = f"{width}×{height}", f"{canvas[0]}×{canvas[1]}"
        if max(width, height) > limits.SIDE_PIXELS:
            raise MediaError(path, f"{size} is over the limit of {limits.SIDE_PIXELS} pixels a side.")
        if width * canvas[1] != height * canvas[0]:
            reason = f"{size} has another aspect ratio than the {wanted} canvas"
        elif width < canvas[0]:
            reason = f"{size} is smaller than the {wanted} canvas, and AVAL does not scale up"
        else:
            return
        raise MediaError(path, f"{reason}. Export it at {wanted}, or change the canvas.")


def read_start(path: Path, size: int = -1) -> bytes:
    """The first `size` bytes of a media file, or all of it."""
    try:
        if not path.is_file():
            raise MediaError(path, "not a file. Correct the source's path.")
        with path.open("rb", buffering=0) as file:
            content = file.read(size)
    except OSError as error:
        raise MediaError(path, f"cannot read it: {error.strerror}.") from error
    if content.startswith(LFS_SIGNATURE):
        raise MediaError(path, LFS_ADVICE)
    return content
