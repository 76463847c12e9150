"""Some pictures side by side, small, and cropped to where they matter."""

from collections.abc import Iterable
from functools import reduce

import cv2
import numpy as np

from aval_continuity.features.images import Image, Values
from aval_continuity.mending.painter import Painter
from aval_continuity.mending.pictures import Picture
from aval_continuity.mending.pixels import box_around, cropped, premultiplied, softened, within

SIDE = 160  # pixels


class View:
    """It holds all that differs among `pictures`; with `whole`, all that differs from their corner too."""

    def __init__(self, painter: Painter, pictures: Iterable[Picture], *, whole: bool = False) -> None:
        self._painter = painter
        self._seen: dict[Picture, Image] = {}
        drawn = [painter.draw(picture) for picture in dict.fromkeys(pictures)]
        spread = cv2.absdiff(reduce(cv2.max, drawn), reduce(cv2.min, drawn))
        if whole:
            spread = cv2.max(spread, cv2.absdiff(drawn[0], np.full_like(drawn[0], drawn[0][0, 0])))
        self.box = box_around(np.asarray(spread / np.float32(255), np.float32), 0.12)
        self._scale = painter.scale(drawn[0])

    def __getitem__(self, picture: Picture) -> Image:
        if picture not in self._seen:
            self._seen[picture] = within(self.close_up(picture), SIDE)
        return self._seen[picture]

    def close_up(self, picture: Picture) -> Image:
        return premultiplied(cropped(self._painter.draw(picture), self.box))

    def apart(self, a: Picture, b: Picture) -> float:
        return difference(self[a], self[b])

    @property
    def corner(self) -> Values:
        """On the canvas, as `size` is."""
        return np.divide(self.box[:2], self._scale)

    @property
    def size(self) -> Values:
        return np.divide(self.box[2:], self._scale)


def difference(a: Image, b: Image) -> float:
    """RMS, from 0 to 1, without the finest noise."""
    return float(cv2.norm(softened(a - b, 0.7)) / np.sqrt(a.size))
