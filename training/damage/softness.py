"""A video generator loses the fine detail of the picture that it was given."""

import cv2
import numpy as np

from training.art.scenes import Scene
from training.damage.faults import Fault
from training.pictures import Picture, Random, between, pick

_BLUR = 0.0035, 0.008  # of the frame's height


def softening(scene: Scene, rng: Random, stranger: Picture) -> Fault:
    """All through a clip, by degrees, or right after its first frame."""
    unit, span = str(rng.choice(list(scene.units))), pick(rng, {"whole": 3, "creep": 4, "after one": 1.5})
    frames = scene.units[unit]
    length, sigma = len(frames), max(between(rng, *_BLUR) * len(frames[0]), 0.6)
    amounts, steps = {
        "whole": (np.ones(length), (0, length)),
        "creep": (np.linspace(0, 1, length) ** between(rng, 0.6, 1.4), (length,)),
        "after one": (np.arange(length) > 0, (1, length)),
    }[span]
    soft = [
        np.asarray(cv2.GaussianBlur(frame, (0, 0), sigma * amount), np.uint8) if amount else frame
        for frame, amount in zip(frames, amounts.tolist(), strict=True)
    ]
    damaged = scene.with_unit(unit, soft)
    return Fault(
        "softer", span, ("mismatch",), "picture", unit, damaged, frozenset(steps), wraps=span != "whole"
    )
