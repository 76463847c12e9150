"""The faults. Each changes one or two bodies of a sound ring."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import cv2
import numpy as np
from numpy.typing import ArrayLike

from aval_continuity.colours import SRGB_TO_LINEAR
from aval_continuity.results import Code
from benchmarks.accuracy.subjects import Clip


@dataclass(frozen=True)
class Change:
    """New clips and portal frames, by position in the ring."""

    clips: dict[int, Clip] = field(default_factory=dict)
    portals: dict[int, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Damage:
    """`shows_at` names the seams of the changed bodies where `code` must be given."""

    code: Code
    shows_at: Literal["loop", "steps", "exits"]
    apply: Callable[[list[Clip], int, np.random.Generator], Change]


def subject_box(clip: Clip) -> tuple[int, int, int, int]:
    """The typical x, y, width and height of what is nearly opaque."""
    boxes = [cv2.boundingRect((frame[..., 3] > 200).astype(np.uint8)) for frame in clip]
    x, y, width, height = np.median(boxes, axis=0).astype(int).tolist()
    return x, y, width, height


def expose(frame: Clip, stops: ArrayLike) -> Clip:
    """Scale each channel in linear light."""
    light = SRGB_TO_LINEAR[:, None] * np.exp2(np.broadcast_to(np.asarray(stops), 3))
    levels = np.column_stack([np.interp(light, SRGB_TO_LINEAR, np.arange(256)), np.arange(256)])
    return np.asarray(cv2.LUT(frame, np.rint(levels).astype(np.uint8)[:, None]), np.uint8)


def transform(clip: Clip, scale: float, centre: tuple[float, float], shift: tuple[int, int] = (0, 0)) -> Clip:
    matrix = cv2.getRotationMatrix2D(centre, 0, scale)
    matrix[:, 2] += shift

    def warp(frame: Clip) -> Clip:
        moved = cv2.warpAffine(cv2.cvtColor(frame, cv2.COLOR_RGBA2mRGBA), matrix, frame.shape[1::-1])
        return np.asarray(cv2.cvtColor(moved, cv2.COLOR_mRGBA2RGBA), np.uint8)

    return np.array([warp(frame) for frame in clip])


def _stall(clips: list[Clip], at: int, rng: np.random.Generator) -> Change:
    again = clips[at][:1].copy()
    noisy = again[..., :3] + rng.normal(0, 2.5, again[..., :3].shape) * (again[..., 3:] > 0)
    again[..., :3] = np.clip(np.rint(noisy), 0, 255)
    return Change({at: np.concatenate([clips[at], again])})


def _pop(clips: list[Clip], at: int, rng: np.random.Generator) -> Change:
    clip = clips[at].copy()
    x, y, width, height = subject_box(clip)
    side = max(round(0.15 * height), 2)
    left, top = x + rng.integers(max(width - side, 1)), y + rng.integers(height - side)
    colour = (
        rng.integers(256, size=3) if rng.random() < 0.5 else rng.permutation([255, 0, int(rng.integers(256))])
    )
    for frame, opacity in zip(clip, np.linspace(0, 1, len(clip)), strict=True):
        patch = frame[top : top + side, left : left + side]
        under = patch[..., 3:] / 255 * (1 - opacity)
        patch[..., :3] = np.rint(
            (colour * opacity + patch[..., :3] * under) / np.maximum(opacity + under, 1e-6)
        )
        patch[..., 3:] = np.rint((opacity + under) * 255)
    return Change({at: clip})


def _drift(clips: list[Clip], at: int, rng: np.random.Generator) -> Change:
    stops = np.linspace(0, 0.7 * rng.choice([-1, 1]), len(clips[at]))
    return Change({at: np.array([expose(*pair) for pair in zip(clips[at], stops, strict=True)])})


def _exposed(clips: list[Clip], at: int, stops: ArrayLike) -> Change:
    return Change({at: np.array([expose(frame, stops) for frame in clips[at]])})


def _offset(clips: list[Clip], at: int, rng: np.random.Generator) -> Change:
    distance = round(0.1 * subject_box(clips[at])[3]) * int(rng.choice([-1, 1]))
    shift = (distance, 0) if rng.random() < 0.7 else (0, distance)
    return Change({at: transform(clips[at], 1, (0, 0), shift)})


def _scale(clips: list[Clip], at: int, rng: np.random.Generator) -> Change:
    x, y, width, height = subject_box(clips[at])
    return Change({at: transform(clips[at], 1.2, (x + width / 2, y + height * float(rng.choice([0.5, 1]))))})


def _swap(clips: list[Clip], at: int, rng: np.random.Generator) -> Change:
    """Half the time east and west; otherwise any two."""
    other = (at + int(rng.integers(1, len(clips)))) % len(clips)
    a, b = (2, 6) if len(clips) == 8 and rng.random() < 0.5 else (at, other)
    return Change({a: clips[b], b: clips[a]})


def _quarter(clip: Clip) -> int:
    return round(len(clip) / 4)


DAMAGES = {
    "first frame repeated": Damage("stall", "loop", _stall),
    "first two frames repeated": Damage(
        "reversal", "loop", lambda clips, at, _: Change({at: np.concatenate([clips[at], clips[at][:2]])})
    ),
    "last two frames dropped": Damage("skip", "loop", lambda clips, at, _: Change({at: clips[at][:-2]})),
    "patch fades in": Damage("pop", "loop", _pop),
    "0.7 stop of drift": Damage("colour", "loop", _drift),
    "facing 1 stop brighter": Damage("colour", "steps", lambda clips, at, _: _exposed(clips, at, 1)),
    "facing tinted": Damage(
        "colour", "steps", lambda clips, at, rng: _exposed(clips, at, rng.permutation([0.35, 0, -0.35]))
    ),
    "facing a quarter cycle ahead": Damage(
        "phase", "steps", lambda clips, at, _: Change({at: np.roll(clips[at], -_quarter(clips[at]), axis=0)})
    ),
    "portal a quarter cycle early": Damage(
        "phase", "exits", lambda clips, at, _: Change(portals={at: len(clips[at]) - 1 - _quarter(clips[at])})
    ),
    "portal on frame 0": Damage("phase", "exits", lambda _, at, __: Change(portals={at: 0})),
    "facing moved 10%": Damage("offset", "steps", _offset),
    "facing 20% larger": Damage("scale", "steps", _scale),
    "two facings swapped": Damage("order", "steps", _swap),
}
