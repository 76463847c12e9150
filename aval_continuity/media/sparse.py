"""Convert only the pixels of a 4:4:4 frame that differ from its first.

Conversion costs more than decoding, and a character leaves most of its canvas empty. Without scaling or
subsampled chroma each pixel converts alone, so the busy ones can be packed onto a short tape, converted
there by the same filter, and put back. The result is the same, bit for bit.
"""

from collections.abc import Callable
from typing import Any, cast

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from numpy.typing import NDArray

from aval_continuity.media.frame import Frame

_RUN = 16  # pixels that move together
_TAPE = 1024, 32  # width and height; small enough to stay in the processor's cache
_TAPE_RUNS = _TAPE[0] * _TAPE[1] // _RUN
_LEAST_PIXELS = 4 * _TAPE[0] * _TAPE[1]
_MOST_BUSY = 0.7


def busy_runs(frame: av.VideoFrame) -> NDArray[np.bool_] | None:
    """For each row, which runs are not all the first pixel. None if the frame is better done whole."""
    size = _sample_bytes(frame)
    layouts = [(plane.width, plane.height, plane.line_size) for plane in frame.planes]
    line = layouts[0][2]
    alike = layouts == [(frame.width, frame.height, line)] * len(frame.format.components)
    if not alike or line % (_RUN * size) or frame.width * frame.height < _LEAST_PIXELS:
        return None
    busy = np.zeros((frame.height, line // (_RUN * size)), bool)
    for plane in frame.planes:
        words = _runs(plane, size).reshape(-1)
        first = np.frombuffer(words[:1].tobytes()[:size] * (8 // size), np.uint64)[0]
        np.logical_or(busy, (words != first).view(f"u{2 * size}").reshape(busy.shape), out=busy)
        busy[:, -(-frame.width // _RUN) :] = False  # padding
        if np.count_nonzero(busy) > _MOST_BUSY * busy.size:
            return None
    busy[0, 0] |= not busy.any()
    return busy


def convert_runs(
    frame: av.VideoFrame, busy: NDArray[np.bool_], convert: Callable[[av.VideoFrame], NDArray[np.uint8]]
) -> Frame:
    """`convert` takes a frame to RGBA of the same size."""
    size = _sample_bytes(frame)
    runs = np.append(0, np.flatnonzero(busy))  # the first run gives the fill
    rows, columns = np.divmod(runs, busy.shape[1])
    tape = av.VideoFrame(*_TAPE, frame.format.name)
    tape.colorspace, tape.color_range = frame.colorspace, frame.color_range
    planes = [(_runs(a, size), _runs(b, size)) for a, b in zip(frame.planes, tape.planes, strict=True)]
    pieces = []
    for piece in np.pad(runs, (0, -len(runs) % _TAPE_RUNS)).reshape(-1, _TAPE_RUNS):
        for source, target in planes:
            source.take(piece, axis=0, out=target, mode="clip")
        pieces.append(convert(tape).reshape(-1).view(f"V{4 * _RUN}"))
    converted = np.concatenate(pieces)[: len(rows)]
    fill = int(converted[:1].view(np.uint32)[0])
    left, top, width, height = cv2.boundingRect(busy.view(np.uint8))
    pixels = np.full((height, width * _RUN), fill, np.uint32)
    pixels.view(converted.dtype)[rows[1:] - top, columns[1:] - left] = converted[1:]
    return Frame(np.ascontiguousarray(pixels[:, : frame.width - left * _RUN]), left * _RUN, top, fill)


def _sample_bytes(frame: av.VideoFrame) -> int:
    return 1 if frame.format.components[0].bits <= 8 else 2


def _runs(plane: VideoPlane, size: int) -> NDArray[np.uint64]:
    """A view of a plane, padding and all, with a row for each run."""
    words = np.frombuffer(cast(Any, plane), np.uint64, plane.height * plane.line_size // 8)
    return words.reshape(-1, _RUN * size // 8)
