"""Grass that barely sways: footage on which key frames show."""

import cv2
import numpy as np

from tests.support import document, save

SIZE = 128, 96


def meadow(length=32, seed=1):
    """A sound loop, which is at its slowest where it joins."""
    grain = np.random.default_rng(seed).normal(size=(*SIZE[::-1], 3)).astype(np.float32)
    grass = 110 + 90 * cv2.GaussianBlur(grain[..., 0], (0, 0), 1)[..., None]
    grass = grass + 200 * cv2.GaussianBlur(grain, (0, 0), 6)
    y, x = np.mgrid[: SIZE[1], : SIZE[0]].astype(np.float32)
    frames = []
    for frame in range(length):
        sway = np.float32(2 * np.sin(np.pi * (frame + 0.5) / length) ** 6)
        picture = cv2.remap(
            grass, x + sway * np.sin(y / 9), y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
        )
        frames.append(np.dstack([picture.clip(0, 255), np.full(SIZE[::-1], 255)]).astype(np.uint8))
    return frames


def save_meadow(folder, frames=None):
    frames = frames or meadow()
    return save(folder, document(["idle"], len(frames), SIZE), frames)
