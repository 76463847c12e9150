"""One unit of one encoding in an `.avl` file, as a browser would show it."""

from collections.abc import Generator, Iterator, Sequence
from functools import partial
from typing import Any, cast

import av
import cv2
import numpy as np
from numpy.typing import NDArray

import aval_kernels
from aval_continuity.errors import MediaError
from aval_continuity.media.encode import Picture
from aval_continuity.media.frame import Frame
from aval_continuity.media.planes import Planes, planes_of
from aval_continuity.media.reader import Pending, Reader
from aval_continuity.project import Project
from aval_continuity.project.compiled.bundle import Encoding
from aval_continuity.project.compiled.manifest import Rectangle
from aval_continuity.results import SourceInfo

_DECODERS = {"av1": "libdav1d", "vp9": "vp9", "h265": "hevc", "h264": "h264"}
_FORMATS = {8: "yuv420p", 10: "yuv420p10le"}
_MATRIX, _LIMITED_RANGE = "bt709", 1  # the format fixes both, whatever a stream's tags say
_BLACK, _WHITE = 16, 235
_PADDING = 256  # pixels; more than any encoder adds to a side
_EXACT = 1, 2, 4  # times that a part of a picture can be stretched, with the very weights that the whole has
_MARGIN = 4  # pixels, within which chroma is doubled and a picture is stretched


class CompiledReader(Reader):
    def __init__(self, project: Project, encoding: Encoding, unit: str) -> None:
        super().__init__(project)
        self._encoding, self._unit = encoding, unit
        layout = encoding.rendition.alpha_layout
        self._colour, self._alpha = layout.color_rect, layout.alpha_rect
        rectangles = [rectangle for rectangle in (self._colour, self._alpha) if rectangle]
        self._least = max(r.x + r.width for r in rectangles), max(r.y + r.height for r in rectangles)
        self.info = SourceInfo(
            encoding.name, encoding.codec, self._colour.width, self._colour.height, _MATRIX
        )

    def read(self, wanted: Sequence[int]) -> Generator[Pending, None, None]:
        """The unit is decoded to its end, since only then is each chunk known to have given its frames."""
        chosen, canvas = set(wanted), (self._project.width, self._project.height)
        self._encoding.verify(self._unit)  # it may have been replaced since it was loaded
        for number, frame in enumerate(self._counted(self._decoded())):
            if number in chosen:
                planes = self._unpacked(frame)
                load, original = partial(_on_canvas, planes, canvas), partial(_as_encoded, planes)
                yield Pending([number], load, planes, original, is_key=frame.key_frame)

    def _decoded(self) -> Iterator[av.VideoFrame]:
        """A frame's `pts` is the number of the chunk that it came from."""
        decoder = cast(av.VideoCodecContext, av.CodecContext.create(_DECODERS[self._encoding.codec], "r"))
        decoder.thread_count = 1  # with more, what a damaged stream gives depends on timing
        most = (self._least[0] + _PADDING) * (self._least[1] + _PADDING)
        decoder.options = {"err_detect": "crccheck+explode", "max_pixels": str(most)}
        try:
            for number, content in enumerate(self._encoding.packets(self._unit)):
                packet = av.Packet(content)
                packet.pts = number
                yield from decoder.decode(packet)
            yield from decoder.decode(None)
        except av.FFmpegError as error:
            raise self._damaged(f"it does not decode as {self._encoding.codec} of its stated size") from error

    def _counted(self, frames: Iterator[av.VideoFrame]) -> Iterator[av.VideoFrame]:
        chunks = self._encoding.tracks[self._unit].chunks
        owners = {time: number for number, chunk in enumerate(chunks) for time in chunk.times}
        given, chunk, time = [0] * len(chunks), 0, -1
        for time, frame in enumerate(frames):
            chunk = (
                chunk if frame.pts is None else frame.pts
            )  # only a chunk's first frame is sure to be marked
            given[chunk] += 1
            if given[chunk] > chunks[chunk].frames:
                raise self._damaged(f"chunk {chunk} decodes to more frames than its {chunks[chunk].frames}")
            if owners[time] != chunk:
                raise self._damaged(f"chunk {owners[time]} does not decode to frame {time}, as it should")
            if frame.is_corrupt:
                raise self._damaged(f"frame {time} decodes with errors")
            yield frame
        if time + 1 in owners:
            raise self._damaged(f"chunk {owners[time + 1]} does not decode to frame {time + 1}, as it should")

    def _unpacked(self, frame: av.VideoFrame) -> Planes:
        bits = self._encoding.rendition.bit_depth
        frame.color_range = _LIMITED_RANGE
        planes = planes_of(frame, _MATRIX)
        if planes is None or frame.format.name != _FORMATS[bits]:
            raise self._damaged(f"its pictures are {frame.format.name}, not {_FORMATS[bits]}")
        if frame.width < self._least[0] or frame.height < self._least[1]:
            raise self._damaged(
                f"its pictures are {frame.width}×{frame.height}, too small for its rectangles"
            )
        luma, *chroma = planes.colour
        return Planes(
            (_part(luma, self._colour), *(_part(plane, self._colour, 2) for plane in chroma)),
            planes.to_srgb,
            _part(luma, self._alpha) if self._alpha else None,
            (_BLACK << bits - 8, _WHITE << bits - 8),
        )

    def _damaged(self, cause: str) -> MediaError:
        subject = f"unit {self._unit} of rendition {self._encoding.rendition.id}"
        return MediaError(self._encoding.file, f"{subject} is damaged: {cause}. Compile it again.")


def _part(plane: NDArray[Any], area: Rectangle, step: int = 1) -> NDArray[Any]:
    x, y = area.x // step, area.y // step
    return plane[y : y - (-area.height // step), x : x - (-area.width // step)]


def _on_canvas(planes: Planes, canvas: tuple[int, int]) -> Frame:
    """Colour and alpha are each stretched over the canvas, as a player's textures are."""
    height, width = planes.colour[0].shape
    times, left, top = canvas[0] // width, 0, 0
    if planes.is_even and times in _EXACT and canvas == (times * width, times * height):
        planes, left, top = planes.busy_part(_MARGIN)
        canvas = times * planes.colour[0].shape[1], times * planes.colour[0].shape[0]
    stretched = cv2.resize(_textures(planes), canvas, interpolation=cv2.INTER_LINEAR)
    frame = Frame.from_rgba(_shown(np.asarray(stretched, np.uint8), planes))
    return frame._replace(x=frame.x + times * left, y=frame.y + times * top) if frame.pixels.size else frame


def _as_encoded(planes: Planes) -> Picture:
    return _shown(_textures(planes), planes)


def _textures(planes: Planes) -> Picture:
    size = planes.colour[0].shape[::-1]
    blue, red = (
        np.asarray(cv2.resize(plane.astype(np.float32), size), np.float32) for plane in planes.colour[1:]
    )
    rgba = aval_kernels.shaded(planes.colour[0], blue, red, planes.to_srgb * 255)[..., None].view(np.uint8)
    if planes.alpha is not None:
        clear, opaque = planes.alpha_levels
        alpha = cv2.resize(np.maximum(planes.alpha.astype(np.float32) - clear, 0), size)
        rgba[..., 3] = cv2.convertScaleAbs(alpha, alpha=255 / (opaque - clear))
    return rgba


def _shown(rgba: Picture, planes: Planes) -> Picture:
    if planes.alpha is not None:
        words = rgba.view(np.uint32)
        words *= words >> 24 > 0
    return rgba
