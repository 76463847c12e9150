"""How the finest detail of a picture changes: noise, softness, combing and blocks, which reducing hides.

Each frame has swatches at the same places. Motion changes what some of them show, each in its own way. A
fault of rendering or encoding changes most of them alike, and leaves their coarse pattern as it was.
"""

import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

import aval_kernels
from aval_continuity.features.images import Image
from aval_continuity.thresholds import Threshold

_LEAST_CANVAS = 40_000  # pixels; of fewer, the reduced frames keep nearly all
_MOST, _FEWEST = 120, 8  # swatches: of a canvas, and for a change to be told
FLOOR, _COARSE_FLOOR = 0.5, 3  # levels, added before each logarithm
_OF_NOISE = 0.02  # of the RMS of a second difference, by which white noise changes a swatch's mean
_DETAILED = 1.5  # levels RMS, below which a swatch shows only rounding
_SAME_PATTERN = Threshold(0.25, "logarithm of the ratio of two swatches' contrasts, that show one thing")
_SAME_LEVEL = Threshold(32, "levels between the means of two swatches that show one thing")
_COMPARABLE = Threshold(0.4, "of the swatches with detail, that must show one thing in both frames")
_SHOWS = Threshold(6, "levels RMS of a second difference, in a quarter of the swatches", "visible")
_ADDED = Threshold(0.7, "of the gain in busy swatches, that flat ones have too if it is noise", "geometry")
_BLOCKY = Threshold(1.3, "times the change in the amount of detail, for blocks to be what is seen")
# Each is the logarithm of a ratio, and about half as much again as any step of sound footage has.
PLAIN = np.array(
    [
        Threshold(0.6, "change in the amount of fine detail"),
        Threshold(0.6, "change in the detail down the picture, over that across"),
        Threshold(0.22, "change in how few edges hold the detail"),
    ]
)

Look = Literal["softer", "sharper", "cleaner", "noisier", "combed", "blocky"]


class Swatches(NamedTuple):
    """Those of two pictures of another `size` cannot be compared."""

    size: tuple[int, int]
    numbers: Image
    is_key: bool = False


def lost_grain(frames: Sequence[Swatches]) -> float:
    """The logarithm of how much more grain a key frame has than most. A codec may drop it from the rest."""
    keys = [at for at, (frame, then) in enumerate(pairwise(frames)) if frame.is_key and not then.is_key]
    if not keys or len({frame.size for frame in frames}) > 1:
        return 0
    amounts = np.sort(SwatchTraits.of(np.array([frame.numbers for frame in frames])).amount, axis=1)
    grain = np.log(amounts[:, amounts.shape[1] // 4] + _DETAILED)
    return max(float((grain[keys] - np.median(grain)).max()), 0)


@cache
def corners_on(canvas: tuple[int, int]) -> NDArray[np.intp]:
    """Of its swatches, in an even grid. A small canvas has none."""
    side, pixels = aval_kernels.SWATCH, math.prod(canvas)
    pitch = max(math.ceil(math.sqrt(pixels / _MOST)), side) | 1  # odd, to keep out of step with any blocks
    lines = [np.arange((size - side) % pitch // 2, size - side + 1, pitch) for size in canvas]
    return np.stack(np.meshgrid(*lines), axis=-1).reshape(-1, 2)[: None if pixels > _LEAST_CANVAS else 0]


def look_of(odd: Image, usual: Image) -> Look:
    """How one frame's swatches differ from another's. Combing and blocks change the amount of detail too."""
    old, new = SwatchTraits.of(usual[None]), SwatchTraits.of(odd[None])
    amount, combing, blocks = changes_between(old, new)[0].tolist()
    if amount > 0 and combing >= max(min(amount, 1), abs(blocks)):
        return "combed"
    less, more = (each.amount[_comparable(old, new)] for each in ((old, new) if amount > 0 else (new, old)))
    gains = (more - less)[np.argsort(less)]
    flat, *_, busy = (np.median(part) if part.size else 0 for part in np.array_split(gains, 4))
    is_added = flat > _ADDED * busy  # noise is spread evenly, and so has no blocks
    if blocks > _BLOCKY * abs(amount) or (is_added and min(blocks, amount) > _BLOCKY / 2):
        return "blocky"
    if is_added and blocks * np.sign(amount) < _BLOCKY / 2:
        return "noisier" if amount > 0 else "cleaner"
    return "sharper" if amount > 0 else "softer"


class SwatchTraits(NamedTuple):
    """Each is (frames, swatches). `logs` has a third axis, in the order of `PLAIN`."""

    amount: Image
    level: Image
    contrast: Image
    logs: Image

    @classmethod
    def of(cls, swatches: Image) -> "SwatchTraits":
        across, down, size, level, contrast = np.moveaxis(swatches, -1, 0)
        amount = np.hypot(across, down) / math.sqrt(2)
        whole, *ways, mean = np.log(np.array([amount, across, down, size]) + FLOOR)
        return cls(amount, level, contrast, np.stack([whole, ways[1] - ways[0], whole - mean], axis=-1))

    def at(self, frames: NDArray[np.intp]) -> "SwatchTraits":
        return SwatchTraits(*(values[frames] for values in self))


def changes_between(old: SwatchTraits, new: SwatchTraits) -> Image:
    """(steps, 3): the median change of each trait, less its standard error, over what is `PLAIN`.

    They are 0 where the two frames show other things, or have no detail to speak of.
    """
    comparable, most = _comparable(old, new), np.maximum(old.amount, new.amount)
    counts = comparable.sum(axis=1)
    is_told = counts >= np.maximum(_COMPARABLE * (most > _DETAILED).sum(axis=1), _FEWEST)
    is_seen = 4 * (comparable & (most > _SHOWS)).sum(axis=1) >= counts
    logs = new.logs - old.logs - _gains(old, new)[..., None] * (np.arange(len(PLAIN)) == 0)
    low, median, high = _quartiles(logs, comparable[..., None])
    error = (high - low) / np.sqrt(np.maximum(counts, 1))[:, None]
    least = np.sign(median) * (abs(median) - error).clip(0)
    return np.asarray(np.where((is_told & is_seen)[:, None], least / PLAIN, 0), np.float32)


def _quartiles(values: Image, counted: NDArray[np.bool_]) -> list[Image]:
    """Over the swatches that are `counted`, which are 0 if none is."""
    counts, ordered = counted.sum(axis=1, keepdims=True), np.sort(np.where(counted, values, np.inf), axis=1)
    found = (np.take_along_axis(ordered, counts * quarter // 4, axis=1) for quarter in (1, 2, 3))
    return [np.where(counts, each, 0)[:, 0] for each in found]


def _gains(old: SwatchTraits, new: SwatchTraits) -> Image:
    """In contrast, as logarithms."""
    floor = _least_contrast(old, new)
    return np.asarray(np.log((new.contrast + floor) / (old.contrast + floor)), np.float32)


def _least_contrast(old: SwatchTraits, new: SwatchTraits) -> Image:
    """Noise alone gives a flat swatch a little."""
    return np.asarray(_COARSE_FLOOR + np.maximum(old.amount, new.amount) / 4, np.float32)


def _comparable(old: SwatchTraits, new: SwatchTraits) -> NDArray[np.bool_]:
    is_alike = (abs(_gains(old, new)) < _SAME_PATTERN) & (abs(new.level - old.level) < _SAME_LEVEL)
    return is_alike & (np.maximum(old.amount, new.amount) > _DETAILED)


def motion_between(old: SwatchTraits, new: SwatchTraits) -> Image:
    """In levels, by which the means of most swatches with a pattern change, beyond what noise would do."""
    noise = np.maximum(old.amount, new.amount) * _OF_NOISE
    changes = (abs(new.level - old.level) - noise).clip(0)
    return _quartiles(changes, new.contrast > _least_contrast(old, new))[1]
