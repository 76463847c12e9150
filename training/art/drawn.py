"""Eases, colours and backdrops, drawn at random."""

from collections.abc import Callable

import numpy as np

from aval_continuity.features.images import Image
from training.pictures import Picture, Random, flat, mixed, over, pick, resized

Wave = Callable[[float], float]
Drawing = Callable[[float], Picture]  # at a time in cycles

FINE = 4  # bits of a coordinate that are fractions of a pixel

EASES: dict[str, Wave] = {
    "linear": lambda t: t,
    "smooth": lambda t: t * t * (3 - 2 * t),
    "smoother": lambda t: t**3 * (10 - 15 * t + 6 * t * t),
    "in": lambda t: t**2.5,
    "out": lambda t: 1 - (1 - t) ** 2.5,
    "back": lambda t: 1 + 2.7 * (t - 1) ** 3 + 1.7 * (t - 1) ** 2,
}


def wave(rng: Random) -> Wave:
    """From 0 to 1 and back, once a cycle, with no jump. It may rest for a part of it."""
    ease = EASES[pick(rng, {"smooth": 6, "smoother": 2, "linear": 1, "out": 1.5, "in": 1})]
    busy, top = (rng.uniform(0.4, 1) if rng.random() < 0.3 else 1), rng.choice([0.5, rng.uniform(0.3, 0.7)])

    def at(time: float) -> float:
        along = min(time % 1 / busy, 1)
        return ease(along / top if along < top else (1 - along) / (1 - top))

    return at


def some_colour(rng: Random) -> Image:
    return np.asarray(rng.choice([np.full(3, 255), *rng.integers(30, 256, (3, 3))]), np.float32)


def backdrop(rng: Random, like: Picture, scenery: Picture) -> Picture:
    """Opaque: black, white, one colour, a gradient, or a picture."""
    kind = pick(rng, {"black": 2, "white": 1.5, "colour": 2.5, "gradient": 2, "scenery": 2.5})
    level = {"black": 0, "white": 255}.get(kind, rng.integers(0, 256, 3))
    ground = flat(like, np.append(np.broadcast_to(level, 3), 255))
    if kind == "gradient":
        corners = rng.integers(0, 256, (2, rng.integers(1, 3), 3))
        ground[..., :3] = mixed(
            ground[..., :3].copy(), resized(corners.astype(np.uint8), *like.shape[1::-1]), 0.5
        )
    elif kind == "scenery":
        ground = mixed(ground, over(resized(scenery, *like.shape[1::-1]), ground), rng.uniform(0.3, 1))
    return ground
