"""A grade of any shape, which can change a subject's colours and leave those of its backdrop.

It is smooth in colour and knows nothing of place, so unlike a matte it has no edge.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from aval_continuity.features.images import LEVEL, Image, straight
from aval_continuity.media.convert import Original
from aval_continuity.mending.pixels import as_fractions, as_levels, softened

_SIDE = 17  # entries along each channel
_ROUNDS = 6
_FEW = 2  # pixels, that count for as much as the colours around theirs
_OUTLIER = 8 * LEVEL  # a miss this large counts half, in the last round


@dataclass(frozen=True, eq=False)
class ColourTable:
    """`changes` has what is added to a colour, by its red, green and blue."""

    changes: Image

    @classmethod
    def between(cls, ours: Image, theirs: Image) -> "ColourTable":
        """Most pixels of the two premultiplied images show the same things."""
        pairs = [softened(image, 0.5).reshape(-1, 4) for image in (ours, theirs)]
        both = np.minimum(pairs[0][:, 3], pairs[1][:, 3]) > 0.5
        colours, wanted = (straight(pixels[both]).clip(0, 1) for pixels in pairs)
        cells = np.rint(colours * (_SIDE - 1)).astype(int) @ [_SIDE**2, _SIDE, 1]
        table = cls(np.zeros((_SIDE, _SIDE, _SIDE, 3), np.float32))
        for left in reversed(range(_ROUNDS if both.any() else 0)):
            misses = wanted - colours - table._at(colours[:, None])[:, 0]
            weights = 1 / (1 + np.square(misses).sum(axis=1) / (_OUTLIER * 1.6**left) ** 2)
            sums = [np.bincount(cells, weights * each, _SIDE**3) for each in (*misses.T, 1)]
            near = _spread(np.array(sums, np.float32).T.reshape(_SIDE, _SIDE, _SIDE, 4), 0.6)
            far = _spread(near, 2)
            around = far[..., :3] / (far[..., 3:] + 1e-3)
            table = cls(table.changes + (near[..., :3] + _FEW * around) / (near[..., 3:] + _FEW))
        return table

    def applied(self, pixels: Original, share: float) -> Original:
        image = as_fractions(pixels)
        image[..., :3] += self._at(image[..., :3]) * np.float32(share) * (image[..., 3:] > 0)
        return as_levels(image, pixels.dtype)

    def _at(self, colours: Image) -> Image:
        """For (rows, columns, 3). Green and blue are interpolated within each plane of red."""
        if len(colours) > 1 << 14:  # more than OpenCV can map at once
            return np.vstack([self._at(part) for part in np.array_split(colours, 2)])
        red, green, blue = cv2.split(colours * np.float32(_SIDE - 1))
        plane, planes = np.minimum(np.floor(red), _SIDE - 2), self.changes.reshape(-1, _SIDE, 3)
        low, high = (
            cv2.remap(planes, blue, green + (plane + n) * _SIDE, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
            for n in (0, 1)
        )
        return np.asarray(low + (high - low) * (red - plane)[..., None], np.float32)


def _spread(cube: Image, sigma: float) -> Image:
    """Blurred along its three axes. An entry keeps its own weight."""
    entries = np.arange(_SIDE)
    blur = np.exp(-np.square(np.subtract.outer(entries, entries) / sigma) / 2)
    for _ in range(3):
        cube = np.moveaxis(np.tensordot(blur, cube, 1), 0, 2)
    return np.asarray(cube, np.float32)
