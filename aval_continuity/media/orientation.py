"""Whether a video asks to be mirrored when it is shown."""

import struct

import av
import av.filter
from av.sidedata.sidedata import Type

from aval_continuity.media.tags import buffer_options, make_usable


def is_mirrored(frame: av.VideoFrame) -> bool:
    """`frame.rotation` cannot tell: it is 0 for a vertical flip, and 180 for a horizontal one.

    This clears the frame's colour tags, as conversion does.
    """
    make_usable(frame)
    # PyAV crashes on listing side data that includes an ICC profile, so it is read from a copy without.
    graph = av.filter.Graph()
    graph.threads = 1
    graph.link_nodes(
        graph.add("buffer", buffer_options(frame)),
        graph.add("sidedata", "mode=delete:type=ICC_PROFILE"),
        graph.add("buffersink"),
    ).configure()
    graph.vpush(frame)
    matrix = graph.vpull().side_data.get(Type.DISPLAYMATRIX)
    if matrix is None:
        return False
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    return bool(a * d < b * c)  # a negative determinant
