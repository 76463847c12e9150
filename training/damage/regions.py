"""Where in a picture an operation is done."""

import cv2
import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import Image, Values
from training.damage.operations import Effect, Stage
from training.pictures import between, pick

Mask = NDArray[np.bool_]

SMALL = "spot", "speck", "lettering", "stray", "caption", "line"  # in these, any operation is a `pop`


def some_region(stage: Stage, operation: str, *, held_out: bool) -> str:
    if operation in ("erase", "fill", "stranger"):
        regions = {"whole": 3, "side": 1.5, "band": 0.6, "glow": 0.7, "spot": 4, "speck": 1, "lettering": 0.7}
        extra = {"stray": 3, "caption": 1, "line": 0.7, "border": 0.8, "scatter": 1.2}
        return pick(stage.rng, regions | (extra if operation == "fill" and not held_out else {}))
    local = 0 if operation in ("matted", "dark edges", "shadow lost") else 1
    return pick(stage.rng, {"whole": 14, "side": local, "band": local / 2, "glow": local / 2, "spot": local})


def within(effect: Effect, region: str, stage: Stage) -> Effect:
    if region == "whole":
        return effect
    mask = _mask(region, stage)
    return lambda p, amount: np.asarray(cv2.blendLinear(effect(p, amount), p, mask, 1 - mask), np.uint8)


def _mask(region: str, stage: Stage) -> Image:
    rng, (left, top, width, height), (x, y) = stage.rng, stage.box, stage.somewhere()
    down, across = np.indices(stage.sample.shape[:2], np.float32)
    along = (down - top) / height if rng.random() < 0.6 else (across - left) / width
    along, at = along if rng.random() < 0.5 else 1 - along, rng.uniform(0.15, 0.6)
    radii = between(rng, 0.03, 0.2) * stage.height * rng.uniform(0.7, 1.3, 2) + 0.5
    apart = np.abs([(across - x) / radii[0], (down - y) / radii[1]])
    if region == "lettering":
        return _lettered(stage, "A3x"[rng.integers(3) :], np.array([x - 5, y]))
    if region in _OF_THE_CANVAS:
        return np.asarray(_OF_THE_CANVAS[region](stage), np.float32)
    shapes = {
        "side": along < at,
        "band": np.abs(along - at) < between(rng, 0.03, 0.15),
        "glow": np.exp(-np.square(apart / 2.5).sum(axis=0)),
        "spot": np.linalg.norm(apart, rng.choice([2, np.inf]), axis=0) < 1,
        "speck": (np.hypot(across - x, down - y) < rng.uniform(1.5, 5)) & (rng.random(down.shape) < 0.5),
    }
    return np.asarray(shapes[region], np.float32)


def _lettered(stage: Stage, text: str, corner: Values) -> Image:
    mask, size = np.zeros(stage.sample.shape[:2], np.uint8), stage.height / stage.rng.uniform(110, 250)
    cv2.putText(mask, text, (int(corner[0]), int(corner[1])), 0, size, 255)
    return np.asarray(mask / 255, np.float32)


def _anywhere(stage: Stage) -> Values:
    """Across and down. Overlays favour the corners."""
    return np.asarray(stage.rng.beta(0.6, 0.6, 2).clip(0.04, 0.96) * stage.sample.shape[1::-1], np.float64)


def _stray(stage: Stage) -> Mask:
    radii = between(stage.rng, 0.025, 0.12) * stage.height * stage.rng.uniform(0.6, 1.5, 2) + 0.5
    apart = np.abs(np.indices(stage.sample.shape[:2]).T[..., ::-1] - _anywhere(stage)) / radii
    return np.asarray(np.linalg.norm(apart, stage.rng.choice([2, np.inf]), axis=2).T < 1)


def _caption(stage: Stage) -> Mask:
    return _lettered(stage, "00:12 v3"[stage.rng.integers(6) :], _anywhere(stage) * (0.7, 1)) > 0


def _line(stage: Stage) -> Mask:
    axis, half = int(stage.rng.random() < 0.3), max(between(stage.rng, 0.004, 0.03) * stage.height, 0.5)
    return np.asarray(np.abs(np.indices(stage.sample.shape[:2])[axis] - stage.somewhere()[1 - axis]) <= half)


def _border(stage: Stage) -> Mask:
    """Of one side, of two, or all round."""
    (rows, columns), (down, across) = stage.sample.shape[:2], np.indices(stage.sample.shape[:2])
    inwards = np.array([down, rows - 1 - down, across, columns - 1 - across])
    sides = pick(stage.rng, {(0, 1): 2, (2, 3): 1, (0, 1, 2, 3): 1, (int(stage.rng.integers(4)),): 3})
    return np.asarray(inwards[list(sides)].min(axis=0) < between(stage.rng, 0.015, 0.15) * rows)


def _scatter(stage: Stage) -> Mask:
    """A renderer's fireflies, or a decoder's lost blocks."""
    side, shape = max(round(between(stage.rng, 0.008, 0.12) * stage.height), 1), stage.sample.shape[:2]
    blocks = stage.rng.random([size // side + 1 for size in shape]) < between(stage.rng, 0.004, 0.08)
    return np.asarray(blocks.repeat(side, 0).repeat(side, 1)[: shape[0], : shape[1]])


# Regions that take no notice of the subject. Like the `extra` operations, they are only trained on.
_OF_THE_CANVAS = {"stray": _stray, "caption": _caption, "line": _line, "border": _border, "scatter": _scatter}
