"""How far apart each two frames of a run are, by every measure."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from aval_continuity.features import steady_parts
from aval_continuity.features.images import Image, Values, distances, largest_change
from aval_continuity.features.look import Look

# Each is the distance between two frames' vectors of that name.
_PLAIN = "fine coarse broad centre spread area brightness tint contrast sharpness".split()  # noqa: SIM905
MEASURES = (*_PLAIN, "stillness", "untouched", "palette", "exposure", "hue", "place")

_USUAL = 0.7  # the quantile of a place's changes that counts as usual there
_STILL_CELL, _STILL_BIN = 0.02, 0.012  # added to the usual change, so that noise is not magnified
_UNSEEN = 1.5 / 255
_VICINITY = 2  # cells of `Look.patches`: a change this near is precedent too


def step_measures(looks: Sequence[Look]) -> Values:
    """(measures, frames, frames), in the order of `MEASURES`.

    Three are weighted, so that they see what a plain difference misses beside moving limbs. For `stillness` a
    place counts in inverse proportion to how much it usually changes, and for `untouched` to how much it ever
    does. For `palette` a colour does.
    """
    tables = [distances(np.array([getattr(look, name) for look in looks])) for name in _PLAIN]
    moving = _moving(np.diag(tables[0], 1))
    patches = np.array([look.patches for look in looks])
    changes = np.sort(_changes(patches)[moving], axis=0)
    cells = looks[0].grid.area * patches[0].size / looks[0].image.size
    for share, noise in (_USUAL, _STILL_CELL), (1, _STILL_CELL / 2):
        usual = cv2.dilate(_usual(changes, share), np.ones((2 * _VICINITY + 1,) * 2, np.uint8))
        tables.append(distances(patches * (noise / (usual + noise))[..., None]) / np.sqrt(3 * cells))
    palettes = np.array([look.palette for look in looks])
    usual = _usual(np.abs(np.diff(palettes, axis=0))[moving])
    weights = _STILL_BIN / (usual + _STILL_BIN)
    # In art of flat colours one level moves the whole histogram, so every step is given that much.
    unseen = np.linalg.norm((looks[0].palette_lifted(_UNSEEN) - palettes[0]) * weights)
    tables.append(np.hypot(distances(palettes * weights), unseen))
    return np.array(tables + _steady_parts(looks, moving))


def _steady_parts(looks: Sequence[Look], moving: NDArray[np.bool_]) -> list[Values]:
    images, grid = np.array([look.softened for look in looks]), looks[0].grid
    usual = _usual(_changes(images)[moving])
    covers = np.array(
        [
            cv2.resize(look.cover, usual.shape[::-1], interpolation=cv2.INTER_AREA)
            for look in looks[:: len(looks) // 10 + 1]
        ],
        np.float32,
    )
    cover = np.asarray(np.median(covers, axis=0), np.float32)
    heights = steady_parts.place(images, cover, usual) * (grid.rows / len(usual) / grid.height)
    tones = steady_parts.exposure_and_hue(images, covers, usual)
    return [distances(vectors) for vectors in (*tones, heights)]


def _changes(images: Image) -> Image:
    """For each step and cell, the change in whichever channel changes most."""
    tall = images.reshape(-1, *images.shape[2:])
    rows = images.shape[1]
    return largest_change(tall[rows:], tall[:-rows]).reshape(-1, *images.shape[1:3])


def _moving(sizes: Values) -> NDArray[np.bool_]:
    """Which steps do not hold a picture. With too few of those to say what is usual, all of them."""
    moving = sizes > 0.2 * np.quantile(sizes, 0.75) if sizes.size else np.zeros(0, bool)
    return np.asarray(moving if moving.sum() > 3 else np.ones_like(moving))


def _usual(changes: Image, share: float = _USUAL) -> Image:
    if not len(changes):
        return np.zeros(changes.shape[1:], np.float32)
    rank = max(min(int(share * len(changes)), len(changes) - 3), 0)  # never one bad frame's two steps
    return np.asarray(np.sort(changes, axis=0)[rank], np.float32)


def pose_change(a: Look, b: Look) -> Image:
    """The plain difference, less a slight and even change of exposure: a frozen picture that fades is
    frozen.
    """
    first, second = (np.array(cv2.sumElems(look.fine)) + 1e-6 for look in (a, b))
    gain = np.clip(second[:3].sum() / second[3] / (first[:3].sum() / first[3]), 0.9, 1.1)
    plain, levelled = b.fine - a.fine, b.fine - a.fine * np.array([gain, gain, gain, 1], np.float32)
    return min(plain, levelled, key=cv2.norm)


def gathered(change: Image) -> float:
    """The part of a change that stands above the rest: noise is spread thinly, but motion gathers."""
    sizes = np.abs(change).ravel()
    above = np.maximum(sizes - 2 * np.sqrt(sizes @ sizes / sizes.size), 0)
    return float(np.sqrt(above @ above / above.size) + 0.05 * sizes.mean())
