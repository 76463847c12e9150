"""One image, in any format that FFmpeg reads."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer

from aval_continuity.errors import MediaError
from aval_continuity.media.convert import Original, original_rgb
from aval_continuity.media.png import decode_png
from aval_continuity.media.reader import read_start
from aval_continuity.project import limits

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tga", ".tif", ".tiff")

# None of these demuxers opens another file.
_OPENING = {"format_whitelist": "png_pipe,apng,jpeg_pipe,webp_pipe,bmp_pipe,tiff_pipe,gif,image2"}
_TOO_LARGE = f"over the limit of {limits.SHEET_PIXELS:,} pixels"
_UNREADABLE = f"not an image, or one that is damaged, cut short or {_TOO_LARGE}. Export it again, as PNG."


class Header(NamedTuple):
    size: tuple[int, int]
    codec: str  # `apng` for a PNG that is animated


def read_header(path: Path) -> Header:
    with _opened(path) as container:
        stream = container.streams.video[0]
        return Header((stream.codec_context.width, stream.codec_context.height), stream.codec_context.name)


def read_image(path: Path) -> Original:
    with _opened(path) as container:
        stream = container.streams.video[0]
        if stream.codec_context.name == "png":  # which has checksums to verify
            return original_rgb(decode_png(path))
        frame = next(container.decode(stream), None)
        if frame is None or frame.is_corrupt:
            raise MediaError(path, _UNREADABLE)
        return original_rgb(frame)


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    read_start(path, 64)
    try:
        # Given an open file, FFmpeg takes no `%` in its name for a pattern.
        with path.open("rb") as file, av.open(file, "r", container_options=_OPENING) as container:
            stream = container.streams.video[0]
            if not stream.codec_context.width:
                raise MediaError(path, _UNREADABLE)
            if stream.codec_context.width * stream.codec_context.height > limits.SHEET_PIXELS:
                raise MediaError(
                    path,
                    f"{stream.codec_context.width}×{stream.codec_context.height} is {_TOO_LARGE}. Split it.",
                )
            yield container
    except av.FFmpegError as error:
        raise MediaError(path, _UNREADABLE) from error
