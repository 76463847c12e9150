"""The same footage in another size, palette or medium, so that the scorer cannot know art by its look."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from training.art.loops import Footage
from training.art.scenes import Scene
from training.damage.operations import grainy, hue_turned
from training.pictures import Picture, Random, alpha_of, between, recoloured, resized

Style = Callable[[Picture], Picture]


def restyled(footage: Footage, rng: Random) -> Footage:
    """It may also play backwards."""
    styles = [make(rng, footage.at(0)) for make, chance in _STYLES if rng.random() < chance]
    backwards = rng.random() < 0.3

    @cache
    def at(time: float) -> Picture:
        picture = footage.at(footage.length - 1 - time if backwards else time)
        for style in styles:
            picture = style(picture)
        return picture

    return replace(footage, at=at)


def shrunk(footage: Footage, side: float) -> Footage:
    """To at most so many pixels each way."""
    rows, columns = footage.at(0).shape[:2]
    if (factor := side / max(rows, columns)) >= 1:
        return footage
    size = _even(columns * factor), _even(rows * factor)
    return replace(footage, at=lambda time: resized(footage.at(time), *size))


def with_noise(scene: Scene, rng: Random) -> Scene:
    """As a path tracer or a GIF's dither leaves it. Held frames may be one picture or each have their own."""
    levels, noisy = between(rng, 0.5, 5), dict[int, Picture]()
    is_renewed = rng.random() < 0.5

    def of(frame: Picture) -> Picture:
        if is_renewed or id(frame) not in noisy:
            noisy[id(frame)] = grainy(frame, levels, rng)
        return noisy[id(frame)]

    return replace(scene, units={name: list(map(of, frames)) for name, frames in scene.units.items()})


def exported_apart(scene: Scene, rng: Random) -> Scene:
    """Each unit has a grain and a cast of its own, no more than a pulse, as after several encodings."""
    levels, units = between(rng, 1, 6), {}
    for name, frames in scene.units.items():
        seed, matrix = rng.integers(1 << 32), np.diag(1 + rng.normal(0, 0.003) + rng.normal(0, 0.002, 3))
        units[name] = [
            grainy(recoloured(frame, matrix), levels, np.random.default_rng(seed)) for frame in frames
        ]
    return replace(scene, units=units)


def _even(side: float) -> int:
    return max(2 * round(side / 2), 8)


def _resizing(rng: Random, sample: Picture) -> Style:
    factor = min(between(rng, 0.5, 1.6), 200 / max(sample.shape))
    return lambda picture: resized(picture, _even(sample.shape[1] * factor), _even(sample.shape[0] * factor))


def _turning(rng: Random, sample: Picture) -> Style:
    turns, flips = rng.choice([0, 0, 1, 3]), rng.random() < 0.5
    return lambda picture: np.ascontiguousarray(np.rot90(picture[:, ::-1] if flips else picture, turns))


def _recolouring(rng: Random, sample: Picture) -> Style:
    turns, colour, gain = rng.random(), rng.choice([0, 1, 1, 1, 1.5]), between(rng, 0.5, 1.4)
    matrix = gain * (colour * np.eye(3) + (1 - colour) / 3)
    return lambda picture: recoloured(hue_turned(picture, turns), matrix)


def _pixel_art(rng: Random, sample: Picture) -> Style:
    """Few pixels and few colours, with a hard outline."""
    factor, step = min(between(rng, 22, 64) / len(sample), 1), np.uint8(rng.choice([8, 32, 48]))
    width, height, times = (
        _even(sample.shape[1] * factor),
        _even(len(sample) * factor),
        int(rng.choice([1, 1, 2, 3])),
    )

    def style(picture: Picture) -> Picture:
        small = resized(picture, width, height)
        solid = np.asarray(cv2.divide(small, alpha_of(small), scale=255), np.uint8) // step * step
        solid[..., 3] = 255
        return np.asarray((solid * (small[..., 3:] > 110)).repeat(times, 0).repeat(times, 1), np.uint8)

    return style


_STYLES = (_resizing, 0.35), (_turning, 0.4), (_recolouring, 0.5), (_pixel_art, 0.1)
