"""Draw pictures from their recipes: reduced, to try them, or at their source's size and depth."""

import math
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import lru_cache

import cv2
import numpy as np

from aval_continuity.features.backdrop import Backdrop
from aval_continuity.features.images import Image
from aval_continuity.media.convert import Original
from aval_continuity.media.planes import Planes
from aval_continuity.media.reencode import WHITE
from aval_continuity.mending import guiding, retouch
from aval_continuity.mending.filling import moved_and_filled
from aval_continuity.mending.morph import dissolve, morph, noise_faded
from aval_continuity.mending.originals import Originals
from aval_continuity.mending.pictures import (
    Corrected,
    Deinterlaced,
    Delivered,
    Dissolved,
    Faded,
    Levelled,
    Morphed,
    Patched,
    Picture,
    Recoloured,
    Retextured,
    Unpremultiplied,
    Warped,
)
from aval_continuity.mending.pixels import (
    as_fractions,
    as_levels,
    box_around,
    conformed,
    cropped,
    feathered,
    from_premultiplied,
    premultiplied,
)
from aval_continuity.mending.subject_moves import backdrop_by_rows, subject_moved
from aval_continuity.results import Region

_MOST_REDUCED = 300_000  # pixels
_KEPT = 96 << 20  # bytes of reduced pictures
_KEPT_WHOLE = 10  # pictures: those that the next few frames are made of too
_BACKDROP_PIXELS = 12_000_000  # of the frames from which a backdrop is told


class Painter:
    """`size` is that of all it draws, in 8 bits. With none, a picture is like the frame that it is made of.

    What it returns is shared, and must not be changed.
    """

    def __init__(self, originals: Originals, size: tuple[int, int] | None = None) -> None:
        self.originals, self.size = originals, size
        self.canvas = originals.project.width, originals.project.height
        self.draw = lru_cache(_KEPT // (4 * math.prod(size)) if size else _KEPT_WHOLE)(self._draw)
        self.backdrop = lru_cache(1)(self._find_backdrop)

    def close(self) -> None:
        """Its caches refer to it, so they would outlast it."""
        self.draw.cache_clear()
        self.backdrop.cache_clear()

    @classmethod
    def reduced(cls, originals: Originals) -> "Painter":
        """By a whole number, which is quick."""
        width, height = originals.project.width, originals.project.height
        times = math.ceil(math.sqrt(width * height / _MOST_REDUCED))
        return cls(originals, (max(width // times, 1), max(height // times, 1)))

    def image(self, picture: Picture) -> Image:
        return premultiplied(self.draw(picture))

    def whole(self, picture: Picture) -> Original:
        """With all the rows that its source has."""
        if self.size is None:
            return self.draw(picture)
        with closing(Painter(self.originals)) as painter:
            return painter.draw(picture)

    def scale(self, pixels: Original) -> float:
        """Its pixels to one of the canvas."""
        return float(pixels.shape[1] / self.canvas[0])

    def _draw(self, picture: Picture) -> Original:
        if isinstance(picture, Delivered):
            return self._delivered(picture)
        if isinstance(picture, Deinterlaced) and self.size:
            return conformed(self.whole(picture), self.size, np.uint8)
        base = self.draw(picture.base)

        def like_base(other: Picture) -> Original:
            return conformed(self.draw(other), base.shape[1::-1], base.dtype)

        match picture:
            case Unpremultiplied():
                return retouch.unpremultiplied(base, picture.matte)
            case Morphed():
                return morph(base, like_base(picture.other), picture.share)
            case Dissolved(other=other, ends=(own, goal)):
                return dissolve(base, like_base(other), picture.share, like_base(own), like_base(goal))
            case Faded():
                return noise_faded(base, like_base(picture.own), like_base(picture.other), picture.share)
            case Recoloured():
                return picture.table.applied(base, picture.share)
            case Levelled():
                return retouch.levelled(base, picture.gains, picture.lifts)
            case Deinterlaced():
                return from_premultiplied(
                    guiding.deinterlaced(premultiplied(base), picture.field), base.dtype
                )
            case Retextured(share=share):
                return _retextured(base, like_base(picture.before), like_base(picture.after), share)
            case Patched():
                return _patched(base, like_base(picture.other), picture.region, self.scale(base))
            case Warped():
                return self._warped(picture, base, like_base)
        return self._corrected(picture, base, map(like_base, picture.surround.plates))

    def _delivered(self, frame: Delivered) -> Original:
        pending = self.originals[frame]
        planes = pending.planes
        if self.size and self.size != self.canvas and planes and planes.alpha is None:
            return _reduced(planes, self.size)
        if self.size:
            return conformed(pending.load().rgba(*self.canvas), self.size, np.uint8)
        if planes and planes.is_common and planes.colour[0].shape[::-1] == self.canvas:
            return pending.load().rgba(*self.canvas)  # the same pixels, several times sooner
        assert pending.original
        return np.ascontiguousarray(pending.original())

    def _corrected(self, picture: Corrected, base: Original, plates: Iterable[Original]) -> Original:
        pixels = retouch.graded(base, picture.correction)
        if not any(picture.correction.move):
            return pixels
        matrix = retouch.matrix_of(picture.correction, self.scale(base))
        if picture.scenery and (backdrop := self.backdrop(picture.scenery)):
            return subject_moved(pixels, matrix, backdrop)
        return moved_and_filled(pixels, matrix, picture.surround.edges, plates)

    def _warped(self, picture: Warped, base: Original, like_base: Callable[[Picture], Original]) -> Original:
        matrix = retouch.in_pixels(np.reshape(picture.matrix, (2, 3)), self.scale(base))
        if picture.scenery and (backdrop := self.backdrop(picture.scenery)):
            return subject_moved(base, matrix, backdrop)
        return retouch.moved_over(base, matrix, like_base(picture.plate))

    def _find_backdrop(self, scenery: tuple[Picture, ...]) -> Backdrop | None:
        most = max(_BACKDROP_PIXELS // self.draw(scenery[0])[..., 0].size, 3)
        chosen = scenery[:: math.ceil(len(scenery) / most)]
        return backdrop_by_rows(np.array([as_fractions(self.draw(picture)) for picture in chosen]))


def _reduced(planes: Planes, size: tuple[int, int]) -> Original:
    """Reducing first costs a fraction of converting first."""
    small = cv2.merge([cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in planes.colour])
    matrix = np.vstack([planes.to_srgb * WHITE, [0, 0, 0, 1]])
    return as_levels(np.asarray(cv2.transform(small.astype(np.float32), matrix), np.float32), np.uint8)


def _retextured(base: Original, before: Original, after: Original, share: float) -> Original:
    images = [premultiplied(each) for each in (base, before, after)]
    box, result = box_around(np.ptp(images, axis=0), 0.2), base.copy()
    own, *sides = (cropped(image, box) for image in images)
    cropped(result, box)[:] = from_premultiplied(
        guiding.retextured(own, sides[0], sides[1], share), base.dtype
    )
    return result


def _patched(base: Original, other: Original, region: Region, scale: float) -> Original:
    share, result = feathered(region, base.shape, scale), base.copy()
    box = box_around(share[..., None], 0.5)
    own, share = cropped(base, box), cropped(share, box)
    image = guiding.patched(premultiplied(own), premultiplied(cropped(other, box)), share)
    cropped(result, box)[:] = np.where(share[..., None] > 0, from_premultiplied(image, base.dtype), own)
    return result
