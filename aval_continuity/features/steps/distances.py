"""How far apart each two frames of a run are, by every measure."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

import aval_kernels
from aval_continuity.features.frame_features import FrameFeatures, Traits
from aval_continuity.features.images import (
    Image,
    Values,
    centred,
    distances,
    distances_within,
    median,
    ranked_at,
)
from aval_continuity.features.steps import steady_parts
from aval_continuity.features.steps.levels import slides

# Each is the distance between two frames' vectors of that name.
_PLAIN = "fine", "coarse", "broad", *Traits._fields
MEASURES = (*_PLAIN, "stillness", "untouched", "palette", "exposure", "hue", "place", "levels")

_USUAL = 0.7  # the quantile of a place's changes that counts as usual there
_STILL_CELL, _STILL_BIN = 0.02, 0.012  # added to the usual change, so that noise is not magnified
_SPARED = 2  # of a place's largest changes never count: they may be one bad frame's two steps
_UNSEEN = 1.5 / 255
_VICINITY = 2  # cells of `FrameFeatures.patches`: a change this near is precedent too


def distance_tables(frames: Sequence[FrameFeatures]) -> Values:
    """(measures, frames, frames), in the order of `MEASURES`.

    Three are weighted, so that they see what a plain difference misses beside moving limbs. For `stillness` a
    place counts in inverse proportion to how much it usually changes, and for `untouched` to how much it ever
    does. For `palette` a colour does.
    """
    images = np.array([frame.softened for frame in frames])
    offsets = centred(images.reshape(len(images), -1))
    fine = distances_within(offsets) * frames[0].scale_of(images[0])
    blurred = [[frame.coarse for frame in frames], [frame.broad for frame in frames]]
    traits = zip(*(frame.traits for frame in frames), strict=True)
    tables = [fine, *(distances(np.array(each)) for each in blurred), *_short_distances(list(traits))]
    moving = _moving(fine.diagonal(1))
    patches = np.array([frame.patches for frame in frames])
    changes = _largest_changes(patches, moving)
    rows = centred(patches.reshape(len(patches), -1))
    cells = frames[0].grid.area * patches[0].size / frames[0].image.size
    for change, noise in (
        (changes[-1], _STILL_CELL),
        (changes[min(len(changes) - 1, _SPARED)], _STILL_CELL / 2),
    ):
        usual = cv2.dilate(change, np.ones((2 * _VICINITY + 1,) * 2, np.uint8))
        tables.append(distances_within(rows * np.repeat(noise / (usual + noise), 4)) / np.sqrt(3 * cells))
    palettes = np.array([frame.palette for frame in frames])
    bins = np.sort(np.abs(palettes[1:] - palettes[:-1])[moving], axis=0)
    weights = np.divide(_STILL_BIN, (bins[-_usual_place(len(bins))] if len(bins) else 0) + _STILL_BIN)
    # In art of flat colours one level moves the whole histogram, so every step is given that much.
    unseen = np.linalg.norm((frames[0].palette_lifted(_UNSEEN) - palettes[0]) * weights)
    tables.append(np.hypot(distances(palettes * weights), unseen))
    levels = slides(np.array([frame.log_lumas for frame in frames]), aval_kernels.LOG_BIN)
    return np.array([*tables, *_steady_parts(frames, images, offsets, moving), levels])


def _short_distances(measures: Sequence[ArrayLike]) -> Values:
    """Each is (frames, numbers). They are taken together, which is several times quicker."""
    arrays = [np.asarray(vectors, np.float32) for vectors in measures]
    padded = np.zeros((len(arrays), len(arrays[0]), max(array.shape[1] for array in arrays)), np.float32)
    for rows, array in zip(padded, arrays, strict=True):
        rows[:, : array.shape[1]] = array
    return distances_within(centred(padded))


def _steady_parts(
    frames: Sequence[FrameFeatures], images: Image, offsets: Image, moving: NDArray[np.bool_]
) -> Values:
    grid, usual = frames[0].grid, _largest_changes(images, moving)[-1]
    covers = np.array(
        [
            cv2.resize(frame.cover, usual.shape[::-1], interpolation=cv2.INTER_AREA)
            for frame in frames[:: len(frames) // 10 + 1]
        ],
        np.float32,
    )
    cover = median(covers)
    heights = steady_parts.place(images, offsets, cover, usual) * (grid.rows / len(usual) / grid.height)
    tones = steady_parts.exposure_and_hue(images, covers, cover, usual)
    return _short_distances([*tones, heights])


def _largest_changes(images: Image, moving: NDArray[np.bool_]) -> Image:
    """Of each cell, from its largest down to its usual one."""
    return aval_kernels.ranked_change(images, moving, _usual_place(int(moving.sum())))


def _moving(sizes: Values) -> NDArray[np.bool_]:
    """Which steps do not hold a picture. With too few of those to say what is usual, all of them."""
    moving = sizes > 0.2 * ranked_at(sizes, 0.75)[0] if sizes.size else np.zeros(0, bool)
    return np.asarray(moving if moving.sum() > 3 else np.ones_like(moving))


def _usual_place(steps: int) -> int:
    """Which of so many changes is the usual one, counting the largest as the first."""
    return max(min(max(steps - int(_USUAL * steps), _SPARED + 1), steps), 1)


def paces(frames: Sequence[FrameFeatures], steps: int) -> Values:
    """The plain differences, less a slight change of exposure: a frozen picture that fades is frozen."""
    if not steps:
        return np.zeros(0)
    images = np.array([frame.softened for frame in frames])
    levels = np.array([frame.level for frame in (*frames, frames[0])][: steps + 1])
    apart = aval_kernels.levelled_distances(images, (levels[1:] / levels[:-1]).clip(0.9, 1.1))
    return np.asarray(apart.min(axis=1) * frames[0].scale_of(images[0]))
