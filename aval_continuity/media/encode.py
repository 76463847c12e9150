"""Write RGBA frames as a video."""

import io
import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

Picture = NDArray[np.uint8]

# Each video names us as its writer. Unlike a title or a comment, that does not survive an edit of the video.
MARK = "avl-continuity preview"
MARK_REACH = 4 << 20  # bytes; in an MP4 it follows the index

_BT709, _SRGB_CURVE, _LIMITED_RANGE = 1, 13, 1  # ITU-T H.273


@dataclass(frozen=True)
class VideoFormat:
    container: str
    codec: str
    pixels: str
    options: dict[str, str] = field(default_factory=dict)
    container_options: dict[str, str] = field(default_factory=dict)

    @property
    def has_alpha(self) -> bool:
        return self.pixels != "yuv420p"

    @property
    def needs_even_sides(self) -> bool:
        return self.codec == "libx264"


FORMATS = {
    ".mp4": VideoFormat("mp4", "libx264", "yuv420p", {"crf": "16"}, {"movflags": "faststart"}),
    ".webm": VideoFormat(
        "webm", "libvpx-vp9", "yuva420p", {"crf": "18", "b": "0", "cpu-used": "4", "row-mt": "1"}
    ),
    ".apng": VideoFormat("apng", "apng", "rgba", {"pred": "mixed"}, {"plays": "0"}),
}


def write_video(path: Path, form: VideoFormat, pictures: Iterable[Picture], rate: Fraction) -> None:
    """One video frame for each picture."""
    _write(str(path.absolute()), form, pictures, rate)
    if form.container == "apng":
        _mark_png(path)


def small_video(pictures: Iterable[Picture], rate: Fraction) -> bytes:
    """An MP4 for a page."""
    options = {"crf": "22", "preset": "veryfast", "bf": "0"}
    _write(content := io.BytesIO(), VideoFormat("mp4", "libx264", "yuv420p", options), pictures, rate)
    return content.getvalue()


def _write(target: str | io.BytesIO, form: VideoFormat, pictures: Iterable[Picture], rate: Fraction) -> None:
    rest = iter(pictures)
    first = next(rest)
    with av.open(target, "w", form.container, container_options=form.container_options) as container:
        container.metadata["encoding_tool"] = MARK
        stream = container.add_stream(form.codec, rate, dict(form.options))
        assert isinstance(stream, av.VideoStream)
        context = stream.codec_context
        context.height, context.width, context.pix_fmt = first.shape[0], first.shape[1], form.pixels
        is_yuv, scaler = form.pixels != "rgba", VideoReformatter()
        if is_yuv:
            context.colorspace = context.color_primaries = _BT709
            context.color_trc, context.color_range = _SRGB_CURVE, _LIMITED_RANGE
        for number, picture in enumerate(chain([first], rest)):
            frame = av.VideoFrame.from_ndarray(picture, format="rgba")
            if is_yuv:
                frame = scaler.reformat(
                    frame, format=form.pixels, dst_colorspace=_BT709, dst_color_range=_LIMITED_RANGE
                )
            frame.pts, frame.time_base = number, 1 / rate
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def _mark_png(path: Path) -> None:
    """FFmpeg writes no metadata to an APNG, so a text chunk goes in before the closing one."""
    text = b"Software\0" + MARK.encode()
    with path.open("r+b") as file:
        end = file.seek(-12, os.SEEK_END)
        closing = file.read()
        file.seek(end)
        file.write(len(text).to_bytes(4) + b"tEXt" + text + zlib.crc32(b"tEXt" + text).to_bytes(4) + closing)
