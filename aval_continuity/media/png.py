"""PNG sequences."""

import os
import struct
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path

import av
import cv2

from aval_continuity.errors import MediaError
from aval_continuity.media.aval_sequence import sequence_objections
from aval_continuity.media.convert import Converter, Original, original_rgb
from aval_continuity.media.endings import whole_png
from aval_continuity.media.numbering import numbering_hint
from aval_continuity.media.reader import Pending, Reader, read_start
from aval_continuity.project import Project
from aval_continuity.project.aval_notes import source_note
from aval_continuity.project.magic import media_kind
from aval_continuity.project.schema import PngSource
from aval_continuity.results import SourceInfo

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_HEADER = struct.Struct(">8s4x4sII")
_DAMAGED = "this PNG is damaged or cut short. Export it again."
_DENSITY_ROUNDING = 0.01  # editors round the two pixels-per-metre figures separately


class PngReader(Reader):
    def __init__(self, project: Project, source: PngSource) -> None:
        super().__init__(project)
        self._source = source
        self._folder = project.media_path(source)
        try:
            is_link = {entry.name: entry.is_symlink() for entry in os.scandir(self._locate(self._folder))}
        except OSError as error:
            raise MediaError(self._folder, f"cannot list this folder: {error.strerror}.") from error
        if source.file_name(0) not in is_link and (hint := numbering_hint(source, is_link.keys())):
            raise MediaError(self._path(0), f"not found. {hint}")
        for frame in range(source.frame_count):
            if is_link.get(source.file_name(frame), True):
                self._locate(self._path(frame))

    def read(self, wanted: Sequence[int]) -> Generator[Pending, None, None]:
        paths = list(map(self._path, range(self._source.frame_count)))
        self._check_size(paths[0], *_size(paths[0]))
        size = common_size(paths)
        self.info = SourceInfo(self._source.id, "png", *size, matrix=None)
        if refused := list(sequence_objections(self._folder, self._source)):
            self.notes = [source_note(self._source.id, refused)]
        for frame in wanted:
            yield pending_png(paths[frame], self._converter, frame)

    def _path(self, frame: int) -> Path:
        return self._folder / self._source.file_name(frame)


def pending_png(path: Path, converter: Converter, number: int) -> Pending:
    return Pending(
        [number],
        load=lambda: converter.from_rgb(decode_png(path)),
        original=lambda: original_rgb(decode_png(path)),
        as_aval=lambda: converter.as_aval(decode_png(path)),
    )


def decode_png(path: Path) -> av.VideoFrame:
    content = read_start(path)
    if not whole_png(content):  # the decoder accepts a file that stops between chunks
        raise MediaError(path, _DAMAGED)
    decoder = av.CodecContext.create("png", "r")
    decoder.thread_count = 1
    decoder.options = {"err_detect": "crccheck+explode"}
    try:
        frames = decoder.decode(av.Packet(content))
    except av.FFmpegError as error:
        raise MediaError(path, _DAMAGED) from error
    if not frames or frames[0].is_corrupt:
        raise MediaError(path, _DAMAGED)
    if abs(float(decoder.sample_aspect_ratio or 1) - 1) > _DENSITY_ROUNDING:
        raise MediaError(path, "its pixels are not square. Export it with a 1:1 pixel aspect.")
    return frames[0]


def write_png(path: Path, rgba: Original) -> None:
    """Without loss, at the picture's own depth."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".png", cv2.cvtColor(rgba, cv2.COLOR_RGBA2BGRA))[1].tobytes())


def common_size(paths: Iterable[Path]) -> tuple[int, int]:
    """From the headers alone. Raises `MediaError` unless all have one size."""
    rest = iter(paths)
    size = _size(first := next(rest))
    for path in rest:
        if (other := _size(path)) != size:
            raise MediaError(
                path,
                f"{other[0]}×{other[1]}, but {first.name} is {size[0]}×{size[1]}. "
                "Export every frame at one size.",
            )
    return size


def _size(path: Path) -> tuple[int, int]:
    header = read_start(path, 64)
    if len(header) >= _HEADER.size:
        signature, chunk, width, height = _HEADER.unpack_from(header)
        if (signature, chunk) == (_SIGNATURE, b"IHDR"):
            return width, height
    if header.startswith(_SIGNATURE):
        raise MediaError(path, _DAMAGED)
    really = f" but {kind}" if (kind := media_kind(header)) else ""
    raise MediaError(path, f"not a PNG{really}, whatever its name says. Export it as PNG.")
