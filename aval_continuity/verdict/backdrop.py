"""Tell a subject from the still backdrop of opaque footage."""

from dataclasses import dataclass
from typing import Any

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
    """`box` is the column, row, width and height of the subject in all frames together.

    Pictures here are planar, (channel, row, column), which numpy handles several times faster.
    """

    picture: Images
    border: Images
    box: tuple[int, int, int, int]

    @classmethod
    def behind(cls, light: Images, *, cropped: bool = False) -> "Backdrop | None":
        """None if the frames have transparency, or no still backdrop."""
        if light[..., 3].min() < 0.99 or min(light.shape[1:3]) < 8:
            return None
        frames = _planar(light)
        border = np.median(_border(frames), axis=0)
        frames = _levelled(frames, border)
        moving = _largest(frames.max(axis=0) - frames.min(axis=0)) > _CLEARLY_DIFFERENT
        if _border(moving) > _MOST_BORDER_MOVING:
            return None
        # What stands still may be subject too, if the border, carried across, explains all else.
        mean = frames.mean(axis=0)
        unexplained = _largest(np.abs(mean - _carried_across(mean))) > _CLEARLY_DIFFERENT
        plain = cropped or _border(cv2.dilate(unexplained.astype(np.uint8), np.ones((5, 5)))) < 0.1
        x, y, width, height = cv2.boundingRect((moving | (unexplained & plain)).astype(np.uint8))
        if not width:
            return None
        picture = mean.copy()
        rows, columns = slice(max(y - 1, 0), y + height + 1), slice(max(x - 2, 0), x + width + 2)
        guess = (
            _carried_across(mean[:, rows])[..., columns]
            if cropped
            else _carried_across(mean[:, rows, columns])
        )
        picture[:, rows, columns] = _revealed(frames[..., rows, columns], guess)
        return cls(picture, border, (x, y, width, height))

    def matte(self, light: Images) -> Images:
        """Like alpha, where a shadow on the backdrop counts as half transparent."""
        frames = _levelled(_planar(light), self.border)
        distance = _largest(np.abs(frames - self.picture))
        matte = np.clip((distance - _NOISE) / np.float32(_CLEARLY_DIFFERENT - _NOISE), 0, 1)
        dimming = frames / (self.picture + 1e-3)
        least, most = dimming.min(axis=0), _largest(dimming)
        shadow = (most - least < _SHADOW_TINT) & (least > _DARKEST_SHADOW) & (most < 1)
        return np.where(shadow, matte / 2, matte)


def _planar(light: Images) -> Images:
    return np.sqrt(np.ascontiguousarray(np.moveaxis(light[..., :3], -1, -3)))


def _largest(colours: Images) -> Images:
    return np.asarray(colours.max(axis=-3), np.float32)


def _border(images: NDArray[Any]) -> Images:
    """The mean of each image's outermost cells."""
    edges = images[..., 0, :], images[..., -1, :], images[..., 0], images[..., -1]
    return np.asarray(np.concatenate(edges, axis=-1).mean(axis=-1), np.float32)


def _levelled(frames: Images, border: Images) -> Images:
    """Undo a change of exposure that took the backdrop with it."""
    return np.asarray(frames * ((border + _NOISE) / (_border(frames) + _NOISE))[..., None, None], np.float32)


def _carried_across(picture: Images) -> Images:
    """Each row as a blend of its two ends, which keeps a horizon or a graded sky."""
    weight = np.linspace(0, 1, picture.shape[-1], dtype=np.float32)
    return picture[..., :1] * (1 - weight) + picture[..., -1:] * weight


def _revealed(frames: Images, guess: Images) -> Images:
    """The backdrop where some frame shows it, and the guess where the subject always hides it."""
    picture, nearest = guess.copy(), np.full(guess.shape[1:], _CLEARLY_DIFFERENT, np.float32)
    for frame in frames:
        distance = _largest(np.abs(frame - guess))
        np.copyto(picture, frame, where=distance < nearest)
        np.minimum(nearest, distance, out=nearest)
    return picture
