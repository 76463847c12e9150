"""The exposure, hue and place of those parts of a subject that its motion usually leaves alone.

A mean over the whole subject wavers with every limb. These hardly do, so a slight jump in them is plain.
"""

import cv2
import numpy as np

from aval_continuity.features.images import DARK, LUMA, Image, median

_STEADIEST = 0.5  # of the subject's cells, from which its exposure is taken
_NOISE = 0.02  # sRGB; added to a cell's usual change
_STAYS = (0.65, 0.8)  # of the frames, in which the subject is in those cells: from no trust to full
_KEPT = 0.25  # of a frame's detail, that the mean frame must have for its place to count in full
_MOST_CELLS = 600


def exposure_and_hue(images: Image, covers: Image, cover: Image, usual: Image) -> tuple[Image, Image]:
    """For each frame, the median over the steadiest cells of the logarithm of its colour over the usual one.

    `covers` is how much of each cell the subject is in some frames, and `cover` their median. `usual` is how
    much the cell usually changes. A subject that travels is nowhere for long, and gets 0.
    """
    cells = np.flatnonzero(cover >= 0.7 * cover.max())
    cells = cells[np.argsort(usual.ravel()[cells], kind="stable")[: int(_STEADIEST * len(cells)) + 1]]
    pixels = images.reshape(len(images), -1, 4).take(cells[:: len(cells) // _MOST_CELLS + 1], axis=1)
    planes = pixels.transpose(2, 0, 1).copy()  # (4, frames, cells)
    alpha, colours = planes[3], planes[:3] / np.maximum(planes[3], 1e-3)
    luma = (LUMA @ colours.reshape(3, -1)).reshape(1, *alpha.shape)
    logs = np.log(np.concatenate([luma, colours]) + np.float32(DARK))
    logs[1:] -= logs[0]
    logs -= median(logs, axis=1)[:, None]
    found = median(logs * (alpha > 0.3 * cover.max()), axis=2).T
    stays = (covers.reshape(len(covers), -1)[:, cells] > 0.3 * covers.max()).mean()
    found = found * np.float32(np.interp(stays, _STAYS, (0, 1)))
    return found[:, :1], found[:, 1:]


def place(images: Image, offsets: Image, cover: Image, usual: Image) -> Image:
    """Each frame's shift in cells, to first order, by weighted least squares on the mean frame's slopes.

    `offsets` are the images, flat and `centred`.
    """
    rows = images.reshape(len(images), -1)
    mean = (np.full(len(rows), 1 / len(rows), np.float32) @ rows).reshape(images.shape[1:])
    weights = np.repeat(np.square(_NOISE / (usual + _NOISE)) * (cover + 0.01), 4).reshape(mean.shape)
    slopes, own = (_slopes(image) for image in (mean, images[len(images) // 2]))
    weighted = (slopes * weights).reshape(2, -1)
    (xx, xy), (yx, yy) = np.vecdot(weighted[:, None], slopes.reshape(2, -1)).tolist()
    damping = 0.01 * (xx + yy) + 1e-6
    inverse = np.array([[yy + damping, -xy], [-yx, xx + damping]]) / (
        (xx + damping) * (yy + damping) - xy * yx
    )
    shifts = np.vecdot(offsets[:, None], weighted) @ inverse.T
    # Where all of it travels, as a scrolling texture does, the mean keeps none of a frame's detail.
    kept = (xx + yy) / max(float(np.vdot(own * weights, own)), 1e-9)
    return np.asarray(shifts * min(kept / _KEPT, 1) ** 2, np.float32)


def _slopes(image: Image) -> Image:
    return np.array([cv2.Sobel(image, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1))])
