"""From a decoder's frame to 8-bit straight RGBA at canvas size, as `avl compile` gets there."""

import threading
from typing import Any, cast

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from numpy.typing import NDArray

from aval_continuity.media.frame import Frame, busy_box
from aval_continuity.media.tags import make_usable

Box = tuple[int, int, int, int]  # x, y, width, height

_SCALE_OPTIONS = (
    "flags=lanczos+accurate_rnd+full_chroma_int"
    ":in_range=auto:out_range=full:in_color_matrix=auto:out_color_matrix=bt709"
)
# PNG's 16-bit layouts: which sample gives red, green, blue and, if there is one, alpha.
_DEEP_LAYOUTS = {
    "gray16be": [0, 0, 0],
    "ya16be": [0, 0, 0, 1],
    "rgb48be": [0, 1, 2],
    "rgba64be": [0, 1, 2, 3],
}
_MARGIN = 16  # pixels; wider than the reach of the Lanczos filter that spreads subsampled chroma
_WORTH_CROPPING = 320 * 320  # pixels; below this, a new filter graph costs more than it saves


class Converter:
    """Safe to call from several threads: each keeps a filter graph of its own."""

    def __init__(self, width: int, height: int) -> None:
        self._size = width, height
        self._local = threading.local()

    def from_rgb(self, frame: av.VideoFrame) -> Frame:
        """Every flavour becomes plain RGBA first, so all give the same result."""
        make_usable(frame)
        rgba = _plain_rgba(frame)
        if (frame.width, frame.height) != self._size:
            rgba = self._filter(av.VideoFrame.from_ndarray(rgba, format="rgba"), None)
        return Frame.from_rgba(rgba)

    def from_yuv(self, frame: av.VideoFrame) -> Frame:
        make_usable(frame)
        box = _worth_converting(frame) if (frame.width, frame.height) == self._size else None
        if box is None:
            return Frame.from_rgba(self._filter(frame, None))
        words = self._filter(frame, box).view(np.uint32)[..., 0]
        x, y = box[:2]
        # The box has its full margin on some side, and a pixel there is pure border.
        return Frame(words, x, y, int(words[0, 0] if x or y else words[-1, -1]))

    def _filter(self, frame: av.VideoFrame, box: Box | None) -> NDArray[np.uint8]:
        source = (
            f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:time_base=1/1"
            f":colorspace={frame.colorspace}:range={frame.color_range}"
        )
        if getattr(self._local, "key", None) != (source, box):
            self._local.graph = self._graph(source, box)
            self._local.key = source, box
        self._local.graph.vpush(frame)
        return _round_to_bytes(_samples(self._local.graph.vpull().planes[0], "<u2", 4))

    def _graph(self, source: str, box: Box | None) -> av.filter.Graph:
        graph = av.filter.Graph()
        graph.threads = 1
        width, height = box[2:] if box else self._size
        graph.link_nodes(
            graph.add("buffer", source),
            *([graph.add("crop", f"{width}:{height}:{box[0]}:{box[1]}")] if box else []),
            graph.add("scale", f"{width}:{height}:{_SCALE_OPTIONS}"),
            graph.add("format", "rgba64le"),
            graph.add("buffersink"),
        ).configure()
        return graph


def _samples(plane: VideoPlane, dtype: str, channels: int) -> NDArray[Any]:
    """A view of a plane as (rows, columns, channels)."""
    size = np.dtype(dtype).itemsize
    shape, strides = (plane.height, plane.width, channels), (plane.line_size, channels * size, size)
    return np.ndarray(shape, dtype, cast(Any, plane), strides=strides)


def _round_to_bytes(deep: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """AVAL's `(v * 255 + 32767) // 65535`, which is v / 257 to the nearest whole number."""
    return cast(NDArray[np.uint8], cv2.convertScaleAbs(deep, alpha=1 / 257))


def _plain_rgba(frame: av.VideoFrame) -> NDArray[np.uint8]:
    layout = _DEEP_LAYOUTS.get(frame.format.name)
    if layout is None:
        return _samples(frame.reformat(format="rgba", threads=1).planes[0], "u1", 4)
    deep = np.full((frame.height, frame.width, 4), 65535, np.uint16)
    deep[..., : len(layout)] = _samples(frame.planes[0], ">u2", max(layout) + 1)[..., layout]
    return _round_to_bytes(deep)


def _worth_converting(frame: av.VideoFrame) -> Box | None:
    """A box outside which the frame is one colour, or None to convert it all.

    Conversion costs more than decoding, and a character leaves most of its canvas empty.
    """
    width, height = frame.width, frame.height
    components = frame.format.components
    if width * height < _WORTH_CROPPING or len(frame.planes) != len(components):
        return None
    left, top, right, bottom = width, height, 0, 0
    for plane in frame.planes:
        if width % plane.width or height % plane.height:  # odd sizes stretch the chroma grid
            return None
        x, y, w, h = busy_box(_samples(plane, "u1" if components[0].bits <= 8 else "u2", 1)[..., 0])
        if w:
            across, down = width // plane.width, height // plane.height
            left, top = min(left, x * across), min(top, y * down)
            right, bottom = max(right, (x + w) * across), max(bottom, (y + h) * down)
        if (right - left, bottom - top) == (width, height):
            return None
    left, top = (
        max(min(low, high) // _MARGIN - 1, 0) * _MARGIN for low, high in ((left, right), (top, bottom))
    )
    right, bottom = (-(-edge // _MARGIN) * _MARGIN + _MARGIN for edge in (right, bottom))
    box = left, top, min(right, width) - left, min(bottom, height) - top
    return box if box[2] * box[3] < 0.9 * width * height else None
