"""Tell a subject from the still backdrop of opaque footage."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

import aval_kernels
from aval_continuity.features.images import Box, Image, median
from aval_continuity.features.lazy import lazy

# On an image's scale, where 0.004 is one 8-bit level.
_NOISE, _CLEARLY_DIFFERENT = 0.035, 0.09
_DARKEST_SHADOW, _SHADOW_TINT = 0.33, 0.09  # a shadow dims the three channels alike
_SAME_BACKDROP = 0.008
_MOST_BORDER_MOVING = 0.35  # beyond this the whole scene moves, and nothing stands out


@dataclass(frozen=True)
class Backdrop:
    """`box` is the column, row, width and height of the subject in all frames together.

    Pictures here are planar, (channel, row, column), which numpy handles several times faster.
    """

    picture: Image
    border: Image
    box: Box
    plain: bool  # each row is a blend of its two ends

    @classmethod
    def behind(cls, images: Image, *, cropped: bool = False, detailed: bool = False) -> "Backdrop | None":
        """None if the frames have transparency, or no still backdrop.

        If `cropped`, little but the subject is left. A `detailed` backdrop is taken from where they show it.
        """
        if images[..., 3].min() < 0.99 or min(images.shape[1:3]) < 8:
            return None
        frames = _planar(images)
        border = median(_border(frames))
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
        if detailed:
            return cls(_scenery(frames, mean, moving), border, (x, y, width, height), plain=False)
        picture = mean.copy()
        rows, columns = slice(max(y - 1, 0), y + height + 1), slice(max(x - 2, 0), x + width + 2)
        guess = (
            _carried_across(mean[:, rows])[..., columns]
            if cropped
            else _carried_across(mean[:, rows, columns])
        )
        picture[:, rows, columns] = _revealed(frames[..., rows, columns], guess, _CLEARLY_DIFFERENT)
        return cls(picture, border, (x, y, width, height), bool(plain))

    def reach(self, images: Iterable[Image]) -> Box:
        """`box`, grown to hold all that any of these images shows in front of the backdrop."""
        x, y, width, height = self.box
        shown = np.zeros(self.picture.shape[1:], np.uint8)
        shown[y : y + height, x : x + width] = 1
        for image in images:
            aval_kernels.mark_standing_out(
                image, self.picture, self.border, _NOISE, _CLEARLY_DIFFERENT, shown
            )
        x, y, width, height = cv2.boundingRect(shown)
        return x, y, width, height

    @lazy
    def image(self) -> Image:
        return np.dstack([*self.picture, np.ones_like(self.picture[0])])

    def is_alike_in(self, a: Image, b: Image) -> bool:
        """Whether two images have the same backdrop, to judge by their edges."""
        return bool(_border(np.abs(_planar(a) - _planar(b))).max() < _SAME_BACKDROP)

    def matte(self, image: Image) -> Image:
        """Like alpha, where a shadow on the backdrop counts as half transparent."""
        shadow = _DARKEST_SHADOW, _SHADOW_TINT
        return aval_kernels.matte(image, self.picture, self.border, _NOISE, _CLEARLY_DIFFERENT, shadow)


def _planar(images: Image) -> Image:
    return np.ascontiguousarray(np.moveaxis(images[..., :3], -1, -3))


def _largest(colours: Image) -> Image:
    return np.asarray(colours.max(axis=-3), np.float32)


def rim(images: NDArray[Any]) -> NDArray[Any]:
    """The outermost cells of each planar image."""
    return np.concatenate([images[..., 0, :], images[..., -1, :], images[..., 0], images[..., -1]], axis=-1)


def _border(images: NDArray[Any]) -> Image:
    return np.asarray(rim(images).mean(axis=-1), np.float32)


def _levelled(frames: Image, border: Image) -> Image:
    """Undo a change of exposure that took the backdrop with it."""
    return np.asarray(frames * ((border + _NOISE) / (_border(frames) + _NOISE))[..., None, None], np.float32)


def _carried_across(picture: Image) -> Image:
    """Each row as a blend of its two ends, which keeps a horizon or a graded sky."""
    weight = np.linspace(0, 1, picture.shape[-1], dtype=np.float32)
    return picture[..., :1] * (1 - weight) + picture[..., -1:] * weight


def _scenery(frames: Image, mean: Image, moving: NDArray[np.bool_]) -> Image:
    """A backdrop with detail of its own. The subject is what moves, and whatever that encloses."""
    reach = cv2.morphologyEx(np.pad(moving, 1).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    reach[[0, -1]] = reach[:, [0, -1]] = 0
    hidden = cv2.floodFill(reach, None, (0, 0), (2,))[1][1:-1, 1:-1] != 2
    guess = np.array(
        [cv2.inpaint(255 * plane, hidden.view(np.uint8), 3, cv2.INPAINT_NS) / 255 for plane in mean]
    )
    # A colour is the backdrop's if it is near those around, and stays the same whenever it shows.
    rough = _largest(np.abs(mean - np.array([cv2.blur(plane, (7, 7)) for plane in guess])))
    allowed = _CLEARLY_DIFFERENT + 2 * float(np.quantile(rough[~hidden], 0.9)) if not hidden.all() else 1
    repeats = np.array([(_largest(np.abs(frames - frame)) < _NOISE / 2).sum(axis=0) for frame in frames])
    return _revealed(np.where(repeats[:, None] > 1, frames, np.inf), guess, allowed)


def _revealed(frames: Image, guess: Image, within: float) -> Image:
    """The backdrop where some frame shows it, and the guess where the subject always hides it."""
    picture, nearest = guess.copy(), np.full(guess.shape[1:], within, np.float32)
    for frame in frames:
        distance = _largest(np.abs(frame - guess))
        np.copyto(picture, frame, where=distance < nearest)
        np.minimum(nearest, distance, out=nearest)
    return picture
