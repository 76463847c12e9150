"""Lossy video, as people deliver it."""

from fractions import Fraction
from typing import NamedTuple

import av
import cv2
import numpy as np

from training.pictures import Frames, Random, pick

_DECODERS = {"libx264": "h264", "libx265": "hevc", "libvpx-vp9": "vp9"}


class Codec(NamedTuple):
    encoder: str
    options: dict[str, str]


def some_codec(rng: Random) -> Codec:
    """Key frames may fall inside a unit too."""
    encoder, quality = pick(rng, {"libx264": 16, "libvpx-vp9": 2, "libx265": 1}), rng.uniform(10, 30)
    options = {
        "libx264": {"crf": f"{quality:.0f}", "preset": "veryfast"},
        "libx265": {
            "crf": f"{quality:.0f}",
            "preset": "ultrafast",
            "x265-params": "log-level=none:pools=none:frame-threads=1",
        },
        "libvpx-vp9": {"crf": f"{1.4 * quality:.0f}", "b": "0", "deadline": "realtime", "cpu-used": "6"},
    }
    return Codec(encoder, options[encoder] | {"threads": "1", "g": str(rng.choice([12, 30, 250, 250, 250]))})


def encoded_and_decoded(frames: Frames, codec: Codec) -> Frames:
    encoder = av.CodecContext.create(codec.encoder, "w")
    assert isinstance(encoder, av.VideoCodecContext)
    encoder.height, encoder.width = frames[0].shape[:2]
    encoder.pix_fmt, encoder.time_base, encoder.options = "yuv420p", Fraction(1, 15), dict(codec.options)
    pictures = in_yuv(frames)
    for time, picture in enumerate(pictures):
        picture.pts = time
    packets = [packet for picture in (*pictures, None) for packet in encoder.encode(picture)]
    decoder = av.CodecContext.create(_DECODERS[codec.encoder], "r")
    assert isinstance(decoder, av.VideoCodecContext)
    decoder.thread_count = 1
    decoded = (picture for packet in (*packets, None) for picture in decoder.decode(packet))
    return [
        np.asarray(cv2.cvtColor(picture.to_ndarray(), cv2.COLOR_YUV2RGBA_I420), np.uint8)
        for picture in decoded
    ]


def in_yuv(frames: Frames) -> list[av.VideoFrame]:
    return [
        av.VideoFrame.from_ndarray(
            np.asarray(cv2.cvtColor(frame, cv2.COLOR_RGBA2YUV_I420), np.uint8), format="yuv420p"
        )
        for frame in frames
    ]
