"""Mistakes of an export, which spoil all of one clip alike."""

from collections.abc import Callable

import cv2
import numpy as np

from training.art.scenes import Scene
from training.art.widgets import lettering, some_word, stamped
from training.damage.faults import Fault
from training.pictures import Frames, Picture, Random, between, pick, recoloured, resized, within_alpha

_Change = Callable[[Picture], Picture]


def some_export(scene: Scene, rng: Random, stranger: Picture) -> Fault:
    """`scene` has no ground, since an export spoils that too."""
    unit, name = str(rng.choice(list(scene.units))), pick(rng, _WEIGHTS)
    make, codes = _MISTAKES[name]
    change = make(scene.units[unit][0], rng)
    return of_whole_clip(scene, unit, name, codes, list(map(change, scene.units[unit])))


def of_whole_clip(scene: Scene, unit: str, name: str, codes: tuple[str, ...], frames: Frames) -> Fault:
    ends = frozenset((0, len(frames)))
    return Fault(name, "whole", codes, "picture", unit, scene.with_unit(unit, frames), ends, wraps=False)


def _watermark(sample: Picture, rng: Random) -> _Change:
    """Mostly in a corner, and light unless that is."""
    corner = rng.choice([0, 1, 1], 2) + rng.uniform(-1, 1, 2) * 0.06
    across, down = (corner.clip(0.01, 0.99) if rng.random() < 0.85 else rng.random(2)).tolist()
    under = sample[int(down * len(sample)), int(across * sample.shape[1]), :3].mean()
    level = rng.uniform(40, 160) if under > 170 else 255
    mark = lettering(some_word(rng), between(rng, 0.025, 0.07) * len(sample), (level,) * 3, rng)
    mark = (mark * rng.uniform(0.3, 1)).astype(np.uint8)
    return lambda picture: stamped(picture, mark, across, down)


def _softer(sample: Picture, rng: Random) -> _Change:
    """Blurred, or enlarged from a smaller render."""
    size, sigma = sample.shape[1::-1], between(rng, 0.003, 0.016) * min(sample.shape[:2]) + 0.25
    small = [max(round(side / (2.4 * sigma)), 4) for side in size]
    if rng.random() < 0.5:
        return lambda picture: np.asarray(cv2.GaussianBlur(picture, (0, 0), sigma), np.uint8)
    return lambda picture: within_alpha(
        cv2.resize(resized(picture, *small), size, interpolation=cv2.INTER_CUBIC)
    )


def _sharper(sample: Picture, rng: Random) -> _Change:
    sigma, amount = between(rng, 0.006, 0.018) * min(sample.shape[:2]), between(rng, 0.7, 2.2)
    return lambda p: within_alpha(
        cv2.addWeighted(p, 1 + amount, cv2.GaussianBlur(p, (0, 0), sigma), -amount, 0)
    )


def _other_matrix(sample: Picture, rng: Random) -> _Change:
    """Encoded by BT.601 and decoded by BT.709, or the reverse."""
    lumas = rng.permutation([[0.299, 0.587, 0.114], [0.2126, 0.7152, 0.0722]])
    written, read = ([y, (np.eye(3)[2] - y) / (1 - y[2]), (np.eye(3)[0] - y) / (1 - y[0])] for y in lumas)
    matrix = np.linalg.solve(read, written)
    return lambda picture: recoloured(picture, matrix)


def _other_range(sample: Picture, rng: Random) -> _Change:
    gain, lift = (219 / 255, 16 / 255) if rng.random() < 0.5 else (255 / 219, -16 / 219)
    return lambda picture: recoloured(picture, gain * np.eye(3), lift)


def _bars(sample: Picture, rng: Random) -> _Change:
    axis = int(rng.integers(2))
    places, side = np.indices(sample.shape[:2])[axis], sample.shape[axis]
    is_bar = np.minimum(places, side - 1 - places) < between(rng, 0.01, 0.12) * side
    return lambda picture: np.where(is_bar[..., None], np.array([0, 0, 0, 255], np.uint8), picture)


_MISTAKES = {
    "watermark": (_watermark, ("pop",)),
    "softer": (_softer, ("mismatch",)),
    "sharper": (_sharper, ("mismatch",)),
    "other matrix": (_other_matrix, ("colour",)),
    "other range": (_other_range, ("colour",)),
    "bars": (_bars, ("mismatch", "pop")),
}
_WEIGHTS = {"watermark": 4, "softer": 3, "sharper": 1.5, "other matrix": 2, "other range": 0.7, "bars": 0.5}
