"""Keep a reduced copy of each decoded frame, and compress them all to fit a page."""

import math
import threading
from collections.abc import Callable, Iterable, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import cv2
import numpy as np
import xxhash
from msgspec.structs import astuple
from numpy.typing import NDArray

from aval_continuity.features.images import Box
from aval_continuity.measure.crops import Spot, place_crop, shrunk
from aval_continuity.measure.store import ArrayStore
from aval_continuity.media import Frame
from aval_continuity.project.seams import FrameKey
from aval_continuity.results import Region

Picture = NDArray[np.uint8]

_LONGEST_SIDE = 960  # pixels of canvas, once reduced
_MEMORY = 128 << 20
# Bytes of compressed pictures, which base64 makes a third larger.
_LEAST_BUDGET, _BUDGET_A_PICTURE, _MOST_BUDGET = 6_000_000, 17_000, 16_000_000
_SPARE = 0.8  # of the room for crops is planned for, since some pictures weigh more than those tried
_SAMPLED = 8
_NEARLY_AS_MANY = 0.8
_SMALLEST_SIDE = 24


class Crop(NamedTuple):
    view: Region
    positions: dict[FrameKey, int]


class Compressed(NamedTuple):
    view: Region
    media_type: str
    pictures: tuple[bytes, ...]
    positions: dict[FrameKey, int]


class ThumbnailCollector:
    """An observer for `measure`. Equal pictures are kept once."""

    def __init__(self, width: int, height: int) -> None:
        self._canvas = width, height
        self._cell = math.ceil(max(width, height) / _LONGEST_SIDE)
        self._store = ArrayStore(_MEMORY)
        self._names: dict[FrameKey, bytes] = {}
        self._corners: dict[bytes, tuple[int, int, int, int]] = {}  # x, y, width and height, in cells
        self._settled = 0, "", 1.0  # how many pictures the last `compress` had, their format and their scale
        self._encoded: dict[tuple[Any, ...], bytes] = {}  # by the last `compress`
        self._lock = threading.Lock()

    def __call__(self, keys: Sequence[FrameKey], frame: Frame) -> None:
        reduced, x, y = self._reduce(frame)
        name = xxhash.xxh3_128_digest(repr((x, y, reduced.shape)).encode() + reduced.tobytes())
        with self._lock:
            self._names.update(dict.fromkeys(keys, name))
            if name not in self._corners:
                self._corners[name] = x, y, reduced.shape[1], reduced.shape[0]
                self._store.put(name, reduced)

    def forget(self, frames: Set[FrameKey]) -> None:
        self._names = {key: name for key, name in self._names.items() if key not in frames}
        for name in self._corners.keys() - set(self._names.values()):
            del self._corners[name]
            self._store.drop(name)

    def close(self) -> None:
        self._store.close()

    def _reduce(self, frame: Frame) -> tuple[Picture, int, int]:
        """The visible part, in straight alpha, and its corner in cells."""
        cell, (width, height) = self._cell, self._canvas
        if frame.fill >> 24:
            rgba, left, top = frame.rgba(width, height), 0, 0
        else:
            x, y, columns, rows = cv2.boundingRect((frame.pixels >> 24).astype(np.uint8))
            if not columns:
                return np.zeros((0, 0, 4), np.uint8), 0, 0
            left, top = frame.x + x, frame.y + y
            part = Frame(frame.pixels[y : y + rows, x : x + columns], left % cell, top % cell, 0)
            rgba = part.rgba(*(-(-side // cell) * cell for side in (part.x + columns, part.y + rows)))
        size = max(rgba.shape[1] // cell, 1), max(rgba.shape[0] // cell, 1)
        return resized(rgba, size), left // cell, top // cell

    def compress(self, jobs: int, only: Set[FrameKey] | None = None) -> Compressed:
        """Lossless if that fits the budget; otherwise WebP, as large as fits."""
        return self.compress_around((), jobs, only)[0]

    def compress_around(
        self, spots: Sequence[Spot], jobs: int, only: Set[FrameKey] | None = None
    ) -> tuple[Compressed, dict[str, Crop]]:
        """If the pictures are WebP, the `spots` first get lossless crops, by seam. The worst comes first."""
        keys = sorted(self._names if only is None else only)
        names = list(dict.fromkeys(self._names[key] for key in keys))
        view, earlier, self._encoded = self._view(names), self._encoded, {}

        def encoded(*how: Any) -> bytes:
            self._encoded[how] = self._encoded.get(how) or earlier.get(how) or self._encode(*how)
            return self._encoded[how]

        budget = min(max(_LEAST_BUDGET, _BUDGET_A_PICTURE * len(names)), _MOST_BUDGET)
        sample = names[:: len(names) // _SAMPLED + 1]
        suffix, scale = ".png" if self._cell == 1 else ".webp", 1.0
        if earlier and len(names) >= _NEARLY_AS_MANY * self._settled[0]:  # so that those pictures serve again
            _, suffix, scale = self._settled
        with ThreadPoolExecutor(jobs) as pool:
            cropped = None
            while True:
                if suffix == ".webp" and cropped is None:
                    cropped = self._cropped(spots, view, partial(pool.map, lambda how: encoded(*how)))
                    budget = min(budget, _MOST_BUDGET - sum(map(len, cropped[1].values())))
                encode = partial(encoded, view, suffix, scale)
                last_try = suffix == ".webp" and max(view[2:]) * scale <= _SMALLEST_SIDE
                size = sum(map(len, pool.map(encode, sample))) * len(names) / max(len(sample), 1)
                if size <= budget or last_try:
                    pictures = tuple(pool.map(encode, names))
                    if (size := sum(map(len, pictures))) <= budget or last_try:
                        break
                scale *= 0.9 * math.sqrt(budget / size) if suffix == ".webp" else 1
                suffix = ".webp"
        self._settled = len(names), suffix, scale
        position = {name: index for index, name in enumerate(names)}
        boxes, lossless = cropped or ({}, {})
        place = {how: index for index, how in enumerate(lossless, len(names))}
        crops = {
            spot.seam: Crop(self._region(box), {key: place[box, self._names[key]] for key in spot.frames})
            for spot in spots
            if (box := boxes.get(spot.seam))
        }
        positions = {key: position[self._names[key]] for key in keys}
        every = (*pictures, *lossless.values())
        return Compressed(self._region(view), f"image/{suffix[1:]}", every, positions), crops

    def _cropped(
        self, spots: Sequence[Spot], view: Box, encode: Callable[[list[Any]], Iterable[bytes]]
    ) -> tuple[dict[str, Box], dict[tuple[Box, bytes], bytes]]:
        """Each seam's box, and each picture by its box and name. They may take half of the most that fits."""
        boxes: dict[str, Box] = {}
        pictures: dict[tuple[Box, bytes], bytes] = {}
        if not spots:
            return boxes, pictures
        room, names = _MOST_BUDGET // 2, [[self._names[key] for key in spot.frames] for spot in spots]

        def weight(box: Box) -> float:
            return (
                sum(map(len, encode([(box, ".png", 1.0, name) for name in (names[0][0], names[0][-1])]))) / 2
            )

        # Whole pictures are shared between seams, and crops are not. A crop is often the busiest part.
        size, each = view[2:], _SPARE * room / sum(map(len, names))
        if weight(view) * len(set(chain(*names))) > _SPARE * room:
            size = shrunk(size, each / weight(view))
            size = shrunk(size, each / weight(self._place(spots[0], view, size)))
        for spot, own in zip(spots, names, strict=True):
            box = view if size == view[2:] else self._place(spot, view, size)
            new = [name for name in dict.fromkeys(own) if (box, name) not in pictures]
            made = list(encode([(box, ".png", 1.0, name) for name in new]))
            if (room := room - sum(map(len, made))) < 0:
                break
            boxes[spot.seam] = box
            pictures |= {(box, name): picture for name, picture in zip(new, made, strict=True)}
        return boxes, pictures

    def _place(self, spot: Spot, view: Box, size: tuple[int, int]) -> Box:
        x, y, width, height = (side // self._cell for side in astuple(spot.region)) if spot.region else view
        across = [self._picture(view, self._names[key]) for key in spot.across]
        return place_crop(view, size, (x, y, width, height), across)

    def _region(self, box: Box) -> Region:
        return Region(*(side * self._cell for side in box))

    def _view(self, names: Sequence[bytes]) -> tuple[int, int, int, int]:
        """The box, in cells, that holds all that is ever visible."""
        boxes = [box for box in map(self._corners.__getitem__, names) if box[2]] or [(0, 0, 1, 1)]
        left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
        right, bottom = max(box[0] + box[2] for box in boxes), max(box[1] + box[3] for box in boxes)
        return left, top, right - left, bottom - top

    def _picture(self, view: Box, name: bytes) -> Picture:
        x, y, width, height = self._corners[name]
        picture = np.zeros((view[3], view[2], 4), np.uint8)
        left, top = max(x, view[0]), max(y, view[1])
        right, bottom = min(x + width, view[0] + view[2]), min(y + height, view[1] + view[3])
        if left < right and top < bottom:
            part = self._store.get(name)[top - y : bottom - y, left - x : right - x]
            picture[top - view[1] : bottom - view[1], left - view[0] : right - view[0]] = part
        return picture

    def _encode(self, view: Box, suffix: str, scale: float, name: bytes) -> bytes:
        size = max(round(view[2] * scale), 1), max(round(view[3] * scale), 1)
        picture = resized(self._picture(view, name), size)
        options = [cv2.IMWRITE_WEBP_QUALITY, 88] if suffix == ".webp" else [cv2.IMWRITE_PNG_COMPRESSION, 4]
        return cv2.imencode(suffix, cv2.cvtColor(picture, cv2.COLOR_RGBA2BGRA), options)[1].tobytes()


def resized(rgba: Picture, size: tuple[int, int]) -> Picture:
    """Averaged while premultiplied, so that hidden colour neither bleeds in nor reaches the page."""
    if size == rgba.shape[1::-1]:
        return np.where(rgba[..., 3:] > 0, rgba, np.uint8(0))
    small = cv2.resize(cv2.cvtColor(rgba, cv2.COLOR_RGBA2mRGBA), size, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.cvtColor(small, cv2.COLOR_mRGBA2RGBA), np.uint8)
