"""Small lights that an artist lays over a loop. Unlike a blot, they keep time, come in numbers, or swell."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aval_continuity.features.images import Image, Values
from training.damage.operations import Stage
from training.pictures import Frames, Picture, Random, between, over, pick


class _Light(NamedTuple):
    """`sizes` has its radius in each frame, in pixels. A `power` under 1 makes a star of a disc."""

    place: tuple[float, float]
    sizes: Values
    power: float
    colour: Values
    softness: float

    def drawn(self, grid: Image, frame: int) -> Picture:
        offsets = np.abs(grid - np.reshape(self.place[::-1], (2, 1, 1))) / self.sizes[frame]
        apart = (offsets**self.power).sum(axis=0) ** (1 / self.power)
        return np.asarray(((1 - apart) / self.softness).clip(0, 1)[..., None] * self.colour, np.uint8)


def with_lights(frames: Frames, stage: Stage) -> Frames:
    rng, length = stage.rng, len(frames)
    beats = [beat for beat in range(2, length // 2 + 1) if length % beat == 0]
    kind = pick(rng, {"lamp": 3 * bool(beats), "flash": 1.5 * bool(beats), "glint": 2, "twinkles": 2.5})
    if kind in ("lamp", "flash"):
        beat = int(rng.choice(beats))
        is_lit = (np.arange(length) + rng.integers(beat)) % beat < rng.integers(1, min(beat // 2, 3) + 1)
        courses = [is_lit * (between(rng, 0.025, 0.07) if kind == "lamp" else between(rng, 0.08, 0.2))]
    elif kind == "glint":
        courses = [_swell(rng, length, int(rng.integers(3, 7))) * between(rng, 0.05, 0.18)]
    else:
        lasts, size = int(rng.integers(1, 5)), between(rng, 0.025, 0.08)
        courses = [
            _swell(rng, length, lasts) * size for _ in range(int(length * between(rng, 0.5, 2) / lasts) + 3)
        ]
    hue = rng.permutation([255, rng.uniform(0, 255), rng.uniform(0, 100)])
    colour = np.append(hue if kind == "lamp" else [255, *np.sort(rng.uniform((170, 60), 255))[::-1]], 255)
    power, softness = 2 if kind == "lamp" else float(rng.choice([0.5, 0.7, 2])), between(rng, 0.1, 1)
    grid, lit = np.indices(frames[0].shape[:2], np.float32), list(frames)
    for course in courses:
        light = _Light(stage.somewhere(), course * stage.height + 0.7, power, colour, softness)
        for frame in np.flatnonzero(course).tolist():
            lit[frame] = over(light.drawn(grid, frame), lit[frame])
    return lit


def caret(stage: Stage) -> Callable[[Picture, float], Picture]:
    """Draws on a picture, at a phase in cycles, a small bar that is lit for half of the time."""
    rng, (x, y) = stage.rng, stage.somewhere()
    width, height = (between(rng, *span) * stage.height + 0.5 for span in ((0.01, 0.06), (0.04, 0.2)))
    rows, columns = (
        slice(max(round(at - size), 0), round(at + size)) for at, size in ((y, height), (x, width))
    )
    colour = np.append(rng.choice(np.array([[255] * 3, [0] * 3, rng.integers(0, 256, 3)])), 255)
    beats, start = rng.choice([1, 1, 2]), rng.choice([0, 0, 0.5, rng.random()])

    def drawn(picture: Picture, phase: float) -> Picture:
        lit = picture.copy()
        lit[rows, columns] = colour
        return lit if (beats * phase + start + 1e-6) % 1 < 0.5 else picture

    return drawn


def _swell(rng: Random, length: int, lasts: int) -> Values:
    """From nothing to 1 and back, somewhere in a loop."""
    ticks = (np.arange(length) + rng.integers(length)) % length
    return np.asarray(np.sin(np.pi * (ticks + 1) / (min(lasts, length) + 1)) * (ticks < lasts))
