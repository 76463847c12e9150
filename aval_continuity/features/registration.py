"""The shift and zoom that take one image to another."""

from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.features.images import Image, warped

_LEAST_SIDE = 12  # cells, of the coarsest level
_ITERATIONS = 8
_OUTLIER = 0.06  # a residual this large counts half: it is a limb, not the whole picture


class Movement(NamedTuple):
    """Scale by `exp(zoom)` about the image's centre, and then move by `x`, `y` cells."""

    x: float = 0
    y: float = 0
    zoom: float = 0

    def is_a_zoom(self, height: float) -> bool:
        """Whether the ends of a subject of this height move by more than a slight share of the shift."""
        return bool(abs(self.zoom) * height / 2 > 0.15 * np.hypot(self.x, self.y))

    def apply(self, image: Image, method: int = cv2.INTER_LANCZOS4) -> Image:
        centre = image.shape[1] / 2, image.shape[0] / 2
        return warped(image, (self.x, self.y), float(np.exp(self.zoom)), centre, method)


def register(a: Image, b: Image, start: tuple[float, float] = (0, 0), *, zoom: bool = True) -> Movement:
    """The movement of `a` that best matches `b`, looked for from no movement and from the shift `start`.

    Gauss-Newton on the squared difference, coarse to fine (Lucas and Kanade, 1981), with Cauchy weights.
    """
    levels = [(a, b)]
    while min(levels[-1][0].shape[:2]) >= 2 * _LEAST_SIDE:
        levels.append((_halved(levels[-1][0]), _halved(levels[-1][1])))
    found = []
    for x, y in {(0.0, 0.0), start if np.hypot(*start) > 2 else (0.0, 0.0)}:
        movement = Movement(x, y)
        for first, second in reversed(levels):
            ratio = first.shape[1] / a.shape[1]
            moved = _refined(
                first, second, Movement(movement.x * ratio, movement.y * ratio, movement.zoom), zoom
            )
            movement = Movement(moved.x / ratio, moved.y / ratio, moved.zoom)
        found.append(movement)
    return min(found, key=lambda movement: cv2.norm(movement.apply(a, cv2.INTER_LINEAR), b, cv2.NORM_L1))


def _halved(image: Image) -> Image:
    return np.asarray(
        cv2.resize(cv2.blur(image, (3, 3)), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.float32
    )


def _refined(a: Image, b: Image, movement: Movement, zoom: bool) -> Movement:
    rows, columns = a.shape[:2]
    across, down = (cv2.Sobel(b, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    x, y = (np.arange(side, dtype=np.float32) + 0.5 - side / 2 for side in (columns, rows))
    outwards = (across * x[None, :, None] + down * y[:, None, None]) * np.float32(zoom / rows)
    slopes = np.stack([across, down, outwards]).reshape(3, -1)
    busy = np.flatnonzero(np.abs(slopes[0]) + np.abs(slopes[1]) > 0.002)
    slopes = slopes[:, busy]
    for _ in range(_ITERATIONS):
        residual = (movement.apply(a, cv2.INTER_LINEAR) - b).ravel()[busy]
        weighted = slopes / (1 + np.square(residual / _OUTLIER))
        step = (
            np.linalg.solve(weighted @ slopes.T + 1e-4 * np.eye(3), weighted @ residual).clip(-2, 2).tolist()
        )
        movement = Movement(movement.x + step[0], movement.y + step[1], movement.zoom + step[2] / rows)
        if np.abs(step).max() < 0.02:
            break
    return movement
