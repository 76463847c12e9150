"""From a decoder's frame to 8-bit straight RGBA at canvas size, as `avl compile` gets there."""

import threading
from typing import Any, cast

import av
import av.filter
import cv2
import numpy as np
from av.video.plane import VideoPlane
from numpy.typing import NDArray

import aval_kernels
from aval_continuity.media.frame import Frame
from aval_continuity.media.planes import Planes, fixed_point_matrix, planes_of
from aval_continuity.media.tags import buffer_options, has_known_matrix, make_usable, yuv_matrix

Original = NDArray[Any]  # straight RGBA, (rows, columns, 4), of 8 or 16 bits

# PyAV 19 tells the filter where a frame's chroma sits, and 18 does not. Stating it gives both the same bytes.
_SCALE_OPTIONS = (
    "flags=lanczos+accurate_rnd+full_chroma_int:in_chroma_loc=center"
    ":in_range=auto:out_range=full:in_color_matrix=auto:out_color_matrix=bt709"
)
_LEAST_SIDE = 18  # pixels; in a smaller picture the filter takes fewer weights than our kernel does
_MARGIN = 12  # pixels; chroma is doubled from three samples to each side, and differently at an edge
# PNG's 16-bit layouts: which sample gives red, green, blue and, if there is one, alpha.
_DEEP_LAYOUTS = {
    "gray16be": [0, 0, 0],
    "ya16be": [0, 0, 0, 1],
    "rgb48be": [0, 1, 2],
    "rgba64be": [0, 1, 2, 3],
}


class Converter:
    """Safe to call from several threads: each keeps filter graphs of its own."""

    def __init__(self, width: int, height: int) -> None:
        self._size = width, height
        self._local = threading.local()

    def from_rgb(self, frame: av.VideoFrame) -> Frame:
        """Every flavour becomes plain RGBA first, so all give the same result."""
        rgba = original_rgb(frame)
        rgba = rgba if rgba.dtype == np.uint8 else _round_to_bytes(rgba)
        if (frame.width, frame.height) != self._size:
            rgba = self._filter(av.VideoFrame.from_ndarray(rgba, format="rgba"), self._size)
        return Frame.from_rgba(rgba)

    def as_aval(self, frame: av.VideoFrame) -> Frame:
        make_usable(frame)
        return Frame.from_rgba(self._filter(frame, self._size))

    def from_yuv(self, frame: av.VideoFrame) -> Frame:
        make_usable(frame)
        planes = planes_of(frame, matrix := yuv_matrix(frame))
        is_plain = (frame.width, frame.height) == self._size and min(self._size) >= _LEAST_SIDE
        if planes and planes.is_even and is_plain and has_known_matrix(frame):
            return _converted(planes, fixed_point_matrix(frame, matrix), frame.format.components[0].bits)
        return Frame.from_rgba(self._filter(frame, self._size))

    def original_yuv(self, frame: av.VideoFrame) -> Original:
        make_usable(frame)
        deep = self._deep(frame, (frame.width, frame.height))
        if frame.format.components[0].bits > 8:
            return deep.copy()
        rgba = _round_to_bytes(deep)
        if len(frame.planes) == 4:  # the filter widens alpha by a shift, which would make 255 into 254
            rgba[..., 3:] = _samples(frame.planes[3], "u1", 1)
        return rgba

    def _filter(self, frame: av.VideoFrame, size: tuple[int, int]) -> NDArray[np.uint8]:
        return _round_to_bytes(self._deep(frame, size))

    def _deep(self, frame: av.VideoFrame, size: tuple[int, int]) -> NDArray[np.uint16]:
        source = buffer_options(frame)
        # Graphs are kept, not made for each frame: one is slow to make, and only the collector frees it.
        graphs, key = self._local.__dict__, f"{source} {size}"
        if key not in graphs:
            graph = graphs[key] = av.filter.Graph()
            graph.threads = 1
            graph.link_nodes(
                graph.add("buffer", source),
                graph.add("scale", f"{size[0]}:{size[1]}:{_SCALE_OPTIONS}"),
                graph.add("format", "rgba64le"),
                graph.add("buffersink"),
            ).configure()
        graphs[key].vpush(frame)
        return _samples(graphs[key].vpull().planes[0], "<u2", 4)


def _converted(planes: Planes, matrix: list[int], bits: int) -> Frame:
    part, left, top = planes.busy_part(_MARGIN)
    pixels = aval_kernels.to_rgba([plane for plane, _, _ in part.each()], matrix, bits)
    return Frame(pixels, left, top, int(pixels[0, 0]))


def _samples(plane: VideoPlane, dtype: str, channels: int) -> NDArray[Any]:
    """A view of a plane as (rows, columns, channels)."""
    size = np.dtype(dtype).itemsize
    shape, strides = (plane.height, plane.width, channels), (plane.line_size, channels * size, size)
    return np.ndarray(shape, dtype, cast(Any, plane), strides=strides)


def _round_to_bytes(deep: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """AVAL's `(v * 255 + 32767) // 65535`, which is v / 257 to the nearest whole number."""
    return cast(NDArray[np.uint8], cv2.convertScaleAbs(deep, alpha=1 / 257))


def original_rgb(frame: av.VideoFrame) -> Original:
    make_usable(frame)
    layout = _DEEP_LAYOUTS.get(frame.format.name)
    if layout is None:
        rgba = frame if frame.format.name == "rgba" else frame.reformat(format="rgba", threads=1)
        return _samples(rgba.planes[0], "u1", 4)
    deep = np.full((frame.height, frame.width, 4), 65535, np.uint16)
    deep[..., : len(layout)] = _samples(frame.planes[0], ">u2", max(layout) + 1)[..., layout]
    return deep
