"""How far a subject's tones slide from one frame to another, whatever its pose.

Limbs change how much there is of each tone, but not the tones. A change of exposure moves them all along
the logarithm's axis, so it shows as a shift between two histograms.
"""

import cv2
import numpy as np

from aval_continuity.features.images import Image, Values

_SMOOTHING = 1.5  # bins
_REACH = 12  # bins; a larger shift is plain in other measures


def slides(histograms: Image, width: float) -> Values:
    """(frames, frames), from (frames, bins) whose bins have this `width`.

    The shift that maximises Bhattacharyya's coefficient, times the cube of the share of the mismatch that it
    removes: a change of exposure removes nearly all, and one tone that is taken for another does not.
    """
    roots = np.sqrt(cv2.GaussianBlur(histograms, (13, 1), _SMOOTHING, borderType=cv2.BORDER_CONSTANT))
    (frames, bins), shifts = roots.shape, np.arange(2 * _REACH + 1)
    padded = np.zeros((frames, bins + 2 * _REACH), np.float32)
    padded[:, _REACH:-_REACH] = roots
    shifted = padded.take(shifts[:, None] + np.arange(bins), axis=1)
    fits = (roots @ shifted.reshape(-1, bins).T).reshape(frames, frames, -1)
    best = fits[..., 1:-1].argmax(axis=2)
    firsts = best + np.arange(0, fits.size, shifts.size).reshape(best.shape)
    low, middle, high = (fits.take(firsts + side) for side in range(3))
    between = np.clip((low - high) / np.minimum(2 * (low - 2 * middle + high), -1e-9), -1, 1)  # by a parabola
    peak, unshifted = middle - (low - high) * between / 4, fits[..., _REACH]
    own = np.sqrt(unshifted.diagonal())
    removed = np.clip((peak - unshifted) / np.maximum(own[:, None] * own - unshifted, 1e-5), 0, 1)
    return np.asarray(np.abs(best + 1 - _REACH + between) * removed**3 * width, np.float64)
