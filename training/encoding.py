"""Lossy video, as people deliver it."""

from typing import NamedTuple

import av
import cv2
import numpy as np

from training.pictures import Frames, Random, pick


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


def in_yuv(frames: Frames) -> list[av.VideoFrame]:
    return [
        av.VideoFrame.from_ndarray(
            np.asarray(cv2.cvtColor(frame, cv2.COLOR_RGBA2YUV_I420), np.uint8), format="yuv420p"
        )
        for frame in frames
    ]
