"""Tell a subject from the still backdrop of opaque footage."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

Images = NDArray[np.float32]

# On the square root of linear light, where 0.004 is about one 8-bit level.
_NOISE, _CLEARLY_DIFFERENT = 0.035, 0.09
_DARKEST_SHADOW, _SHADOW_TINT = 0.33, 0.09  # a shadow dims the three channels alike
_MOST_BORDER_MOVING = 0.35  # beyond this the whole scene moves, and nothing stands out


@dataclass(frozen=True)
class Backdrop:
    """`box` is the column, row, width and height of the subject in all frames together."""

    picture: Images
    border: Images
    box: tuple[int, int, int, int]

    @classmethod
    def behind(cls, light: Images, *, cropped: bool = False) -> "Backdrop | None":
        """None if the frames have transparency, or no still backdrop."""
        if light[..., 3].min() < 0.99 or min(light.shape[1:3]) < 8:
            return None
        border = np.median(_border(np.sqrt(light[..., :3])).mean(axis=1), axis=0)
        frames = _levelled(light, border)
        moving = _largest(frames.max(axis=0) - frames.min(axis=0)) > _CLEARLY_DIFFERENT
        if _border(moving[None]).mean() > _MOST_BORDER_MOVING:
            return None
        # What stands still may be subject too, if the border, carried across, explains all else.
        mean = frames.mean(axis=0)
        unexplained = _largest(np.abs(mean - _carried_across(mean))) > _CLEARLY_DIFFERENT
        plain = (
            cropped or _border(cv2.dilate(unexplained.astype(np.uint8), np.ones((5, 5)))[None]).mean() < 0.1
        )
        x, y, width, height = cv2.boundingRect((moving | (unexplained & plain)).astype(np.uint8))
        if not width:
            return None
        picture = mean.copy()
        rows, columns = slice(max(y - 1, 0), y + height + 1), slice(max(x - 2, 0), x + width + 2)
        guess = _carried_across(mean[rows])[:, columns] if cropped else _carried_across(mean[rows, columns])
        picture[rows, columns] = _revealed(frames[:, rows, columns], guess)
        return cls(picture, border, (x, y, width, height))

    def matte(self, light: Images) -> Images:
        """Like alpha, where a shadow on the backdrop counts as half transparent."""
        frames = _levelled(light, self.border)
        distance = _largest(np.abs(frames - self.picture))
        matte = np.clip((distance - _NOISE) / np.float32(_CLEARLY_DIFFERENT - _NOISE), 0, 1)
        dimming = frames / (self.picture + 1e-3)
        least, most = -_largest(-dimming), _largest(dimming)
        shadow = (most - least < _SHADOW_TINT) & (least > _DARKEST_SHADOW) & (most < 1)
        return np.where(shadow, matte / 2, matte)


def _largest(colours: Images) -> Images:
    return np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2])


def _border(frames: NDArray[np.generic]) -> Images:
    edges = frames[:, 0], frames[:, -1], frames[:, :, 0], frames[:, :, -1]
    return np.concatenate(edges, axis=1, dtype=np.float32)


def _levelled(light: Images, border: Images) -> Images:
    """Undo a change of exposure that took the backdrop with it."""
    frames = np.sqrt(light[..., :3])
    gain = (border + _NOISE) / (_border(frames).mean(axis=1) + _NOISE)
    return np.asarray(frames * gain[:, None, None], np.float32)


def _carried_across(picture: Images) -> Images:
    """Each row as a blend of its two ends, which keeps a horizon or a graded sky."""
    weight = np.linspace(0, 1, picture.shape[1], dtype=np.float32)[:, None]
    return picture[:, :1] * (1 - weight) + picture[:, -1:] * weight


def _revealed(frames: Images, guess: Images) -> Images:
    """The backdrop where some frame shows it, and the guess where the subject always hides it."""
    distance = _largest(np.abs(frames - guess))
    nearest = np.take_along_axis(frames, distance.argmin(axis=0)[None, ..., None], axis=0)[0]
    return np.where(distance.min(axis=0)[..., None] < _CLEARLY_DIFFERENT, nearest, guess)
