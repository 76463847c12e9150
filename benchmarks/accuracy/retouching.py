"""Things that can be done to frames, to damage them."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from aval_continuity.colours import SRGB_TO_LINEAR
from benchmarks.accuracy.subjects import Clip

Random = np.random.Generator
Colours = NDArray[np.float64]


def subject_box(clip: Clip) -> tuple[int, int, int, int]:
    """The typical x, y, width and height of what is nearly opaque."""
    boxes = [cv2.boundingRect((frame[..., 3] > 0.78 * clip[..., 3].max()).astype(np.uint8)) for frame in clip]
    x, y, width, height = np.median(boxes, axis=0).astype(int).tolist()
    return x, y, width, height


def expose(frame: Clip, stops: ArrayLike) -> Clip:
    """Scale each channel in linear light."""
    light = SRGB_TO_LINEAR[:, None] * np.exp2(np.broadcast_to(np.asarray(stops), 3))
    levels = np.column_stack([np.interp(light, SRGB_TO_LINEAR, np.arange(256)), np.arange(256)])
    return np.asarray(cv2.LUT(frame, np.rint(levels).astype(np.uint8)[:, None]), np.uint8)


def transform(
    clip: Clip,
    scale: float,
    centre: tuple[float, float],
    shift: tuple[float, float] = (0, 0),
    degrees: float = 0,
) -> Clip:
    matrix = cv2.getRotationMatrix2D(centre, degrees, scale)
    matrix[:, 2] = np.add(matrix[:, 2], shift)

    def warp(frame: Clip) -> Clip:
        moved = cv2.warpAffine(
            cv2.cvtColor(frame, cv2.COLOR_RGBA2mRGBA),
            matrix,
            frame.shape[1::-1],
            borderMode=cv2.BORDER_REPLICATE,
        )
        return np.asarray(cv2.cvtColor(moved, cv2.COLOR_mRGBA2RGBA), np.uint8)

    return np.array([warp(frame) for frame in clip])


def centre_of(clip: Clip) -> tuple[float, float]:
    x, y, width, height = subject_box(clip)
    return x + width / 2, y + height / 2


def some_way(clip: Clip, heights: float, rng: Random) -> tuple[int, int]:
    """A shift of so many of the subject's heights, and at least two pixels, along an axis or a diagonal."""
    distance, angle = max(heights * subject_box(clip)[3], 2), rng.integers(8) * np.pi / 4
    return round(distance * np.cos(angle)), round(distance * np.sin(angle))


def recolour(frames: Clip, change: Callable[[Colours], Colours]) -> Clip:
    """`change` works on sRGB values from 0 to 1."""
    colours = np.rint(np.clip(change(frames[..., :3] / 255), 0, 1) * 255).astype(np.uint8)
    return np.concatenate([colours, frames[..., 3:]], axis=-1)


def saturate(frames: Clip, factor: float) -> Clip:
    return recolour(frames, lambda c: (grey := c.mean(axis=-1, keepdims=True)) + (c - grey) * factor)


def grainy(frames: Clip, levels: float, rng: Random) -> Clip:
    return recolour(frames, lambda c: c + rng.normal(0, levels / 255, c.shape))


def blur(frame: Clip, sigma: float) -> Clip:
    soft = cv2.GaussianBlur(cv2.cvtColor(frame, cv2.COLOR_RGBA2mRGBA), (0, 0), sigma)
    return np.asarray(cv2.cvtColor(soft, cv2.COLOR_mRGBA2RGBA), np.uint8)


def with_glow(frame: Clip) -> Clip:
    alpha = frame[..., 3:] / 255
    glow = np.clip(cv2.GaussianBlur(alpha, (0, 0), len(frame) / 20)[..., None] * 1.5, 0, 0.6) * (1 - alpha)
    colour = (frame[..., :3] * alpha + np.array((140, 220, 255)) * glow) / np.maximum(alpha + glow, 1e-6)
    return np.asarray(np.rint(np.dstack([colour, (alpha + glow) * 255])), np.uint8)


def other_picture(like: Clip, rng: Random) -> Clip:
    """One opaque frame of coloured clouds."""
    clouds = cv2.resize(
        rng.integers(256, size=(5, 7, 4), dtype=np.uint8), like.shape[2:0:-1], interpolation=cv2.INTER_CUBIC
    )
    return np.asarray(clouds | np.array([0, 0, 0, 255], np.uint8))


def patched(clip: Clip, heights: float, opacities: ArrayLike, rng: Random) -> Clip:
    """With a square of some colour, somewhere on the subject."""
    clip = clip.copy()
    x, y, width, height = subject_box(clip)
    side = max(round(heights * height), 2)
    left, top = x + rng.integers(max(width - side, 1)), y + rng.integers(max(height - side, 1))
    colour = (
        rng.integers(256, size=3) if rng.random() < 0.5 else rng.permutation([255, 0, int(rng.integers(256))])
    )
    for frame, opacity in zip(clip, np.broadcast_to(opacities, len(clip)), strict=True):
        patch = frame[top : top + side, left : left + side]
        under = patch[..., 3:] / 255 * (1 - opacity)
        patch[..., :3] = np.rint(
            (colour * opacity + patch[..., :3] * under) / np.maximum(opacity + under, 1e-6)
        )
        patch[..., 3:] = np.rint((opacity + under) * 255)
    return clip
