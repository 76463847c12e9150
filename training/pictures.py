"""Frames as training handles them: 8-bit RGBA, with the colour multiplied by alpha."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from aval_continuity.features.images import Box

Picture = NDArray[np.uint8]  # rows, columns, 4
Frames = list[Picture]
Random = np.random.Generator
Choice = TypeVar("Choice")


def between(rng: Random, low: float, high: float) -> float:
    """Drawn evenly on a logarithmic scale."""
    return float(low * (high / low) ** rng.random())


def pick(rng: Random, weights: Mapping[Choice, float]) -> Choice:
    return list(weights)[rng.choice(len(weights), p=np.array([*weights.values()]) / sum(weights.values()))]


def premultiplied(straight: Picture) -> Picture:
    return np.asarray(cv2.cvtColor(straight, cv2.COLOR_RGBA2mRGBA), np.uint8)


def straight(picture: Picture) -> Picture:
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_mRGBA2RGBA), np.uint8)


def alpha_of(picture: Picture) -> Picture:
    """In all four channels."""
    return np.asarray(cv2.merge([cv2.extractChannel(picture, 3)] * 4), np.uint8)


def within_alpha(picture: NDArray[Any]) -> Picture:
    """A filter that overshoots can leave more colour than there is alpha."""
    return np.asarray(cv2.min(picture, alpha_of(picture)), np.uint8)


def is_opaque(picture: Picture) -> bool:
    return bool(picture[..., 3].min() == 255)


def flat(like: Picture, colour: ArrayLike) -> Picture:
    return np.tile(np.array(colour, np.uint8), (*like.shape[:2], 1))


def resized(picture: Picture, width: int, height: int) -> Picture:
    method = cv2.INTER_AREA if width < picture.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(picture, (width, height), interpolation=method), np.uint8)


def centred(picture: Picture, columns: int, rows: int) -> Picture:
    spare = rows - len(picture), columns - picture.shape[1]
    return np.pad(picture, (*((room // 2, room - room // 2) for room in spare), (0, 0)))


def on_a_wide_canvas(frames: Frames, rng: Random, rows: int, least: float) -> Frames:
    """In the middle of one with so many rows, at a size from the `least` share of those to all of them."""
    columns = 2 * int(rows * rng.uniform(0.5, 0.9))
    shrink = rows * rng.uniform(least, 1) / max(frames[0].shape)
    size = [max(int(side * shrink), 2) for side in frames[0].shape[1::-1]]
    return [centred(resized(frame, *size), columns, rows) for frame in frames]


def mixed(a: Picture, b: Picture, share: float) -> Picture:
    return np.asarray(cv2.addWeighted(a, 1 - share, b, share, 0), np.uint8)


def over(front: Picture, back: Picture) -> Picture:
    return np.asarray(cv2.add(front, cv2.multiply(back, ~alpha_of(front), scale=1 / 255)), np.uint8)


def recoloured(picture: Picture, matrix: ArrayLike, lift: ArrayLike = 0) -> Picture:
    """Each straight colour, from 0 to 1, is multiplied by the matrix, and then lifted."""
    whole = np.eye(4, dtype=np.float32)
    whole[:3, :3], whole[:3, 3] = matrix, lift
    return np.asarray(cv2.min(cv2.transform(picture, whole), alpha_of(picture)), np.uint8)


def warped(
    picture: Picture,
    about: Sequence[float] = (0, 0),
    shift: ArrayLike = (0, 0),
    zoom: ArrayLike = 1,
    degrees: float = 0,
) -> Picture:
    """`zoom` may differ across and down."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    linear = np.array([[cos, sin], [-sin, cos]]) * zoom
    matrix = np.column_stack([linear, np.add(about, shift) - linear @ np.array(about)])
    moved = cv2.warpAffine(picture, matrix, picture.shape[1::-1], None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    return within_alpha(moved)


def subject_box(frames: Sequence[Picture]) -> Box:
    """Around all that a few of the frames show on their first colour."""
    shown = np.zeros(frames[0].shape[:2], bool)
    for frame in frames[:: len(frames) // 4 + 1]:
        shown |= np.maximum.reduce(cv2.split(cv2.absdiff(frame, flat(frame, frame[0, 0])))) > 40
    x, y, width, height = cv2.boundingRect(shown.view(np.uint8))
    return (x, y, width, height) if min(width, height) > 3 else (0, 0, frames[0].shape[1], frames[0].shape[0])
