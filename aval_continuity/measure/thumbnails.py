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
from aval_continuity.measure import pixels
from aval_continuity.measure.crops import Spot, place_crop, shrunk
from aval_continuity.measure.picture_files import (
    JPEG,
    PNG,
    WEBP,
    Packed,
    Picture,
    compressed,
    is_opaque,
    resized,
)
from aval_continuity.measure.store import ArrayStore
from aval_continuity.media import Frame, Pending
from aval_continuity.project.seams import FrameKey
from aval_continuity.results import Region

_LONGEST_SIDE = 960  # pixels of canvas, once reduced
_MEMORY = 128 << 20
# Bytes of compressed pictures, which base64 makes a third larger.
_LEAST_BUDGET, _BUDGET_A_PICTURE, MOST_BUDGET = 6_000_000, 17_000, 16_000_000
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


class _Kept(NamedTuple):
    """`to_srgb` is that of a picture that is kept `Packed`."""

    box: Box  # in cells
    is_opaque: bool
    to_srgb: NDArray[np.float32] | None = None


class ThumbnailCollector:
    """An observer for `measure`. Equal pictures are kept once."""

    def __init__(self, width: int, height: int) -> None:
        self._canvas = width, height
        self._cell = math.ceil(max(width, height) / _LONGEST_SIDE)
        self._store = ArrayStore(_MEMORY)
        self._names: dict[FrameKey, bytes] = {}
        self._kept: dict[bytes, _Kept] = {}
        self._settled = 0, "", 1.0  # how many pictures the last `compress` had, their format and their scale
        self._encoded: dict[tuple[Any, ...], bytes] = {}  # by the last `compress`
        self._lock = threading.Lock()

    def __call__(self, keys: Sequence[FrameKey], pending: Pending) -> None:
        """Video that will be reduced need not be converted first."""
        planes, size = pending.planes, (self._canvas[0] // self._cell, self._canvas[1] // self._cell)
        fits = planes and planes.is_common and planes.colour[0].shape[::-1] == self._canvas
        if planes and fits and self._cell > 1 and min(size) and not (size[0] | size[1]) % 2:
            reduced = Packed.of(planes.colour, planes.to_srgb, size).samples
            kept = _Kept((0, 0, *size), True, planes.to_srgb)
        else:
            reduced, x, y = self._reduce(pending.load())
            kept = _Kept((x, y, reduced.shape[1], reduced.shape[0]), is_opaque(reduced))
        digest = xxhash.xxh3_128(
            repr(kept.box).encode() + (b"" if kept.to_srgb is None else kept.to_srgb.tobytes())
        )
        digest.update(reduced.reshape(-1).data)
        name = digest.digest()
        with self._lock:
            self._names.update(dict.fromkeys(keys, name))
            if name not in self._kept:
                self._kept[name] = kept
                self._store.put(name, reduced)

    def forget(self, frames: Set[FrameKey]) -> None:
        self._names = {key: name for key, name in self._names.items() if key not in frames}
        for name in self._kept.keys() - set(self._names.values()):
            del self._kept[name]
            self._store.drop(name)

    def close(self) -> None:
        self._store.close()

    def _reduce(self, frame: Frame) -> tuple[Picture, int, int]:
        """The visible part, in straight alpha, and its corner in cells."""
        cell, (width, height) = self._cell, self._canvas
        if frame.fill >> 24:
            rgba, left, top = frame.rgba(width, height), 0, 0
        else:
            seen = pixels.visible(frame)
            (rows, columns), left, top = seen.pixels.shape, seen.x, seen.y
            if not seen.pixels.size:
                return np.zeros((0, 0, 4), np.uint8), 0, 0
            if cell == 1:
                return seen.pixels[..., None].view(np.uint8), left, top
            part = Frame(seen.pixels, left % cell, top % cell, 0)
            rgba = part.rgba(*(-(-side // cell) * cell for side in (part.x + columns, part.y + rows)))
        size = max(rgba.shape[1] // cell, 1), max(rgba.shape[0] // cell, 1)
        return resized(rgba, size), left // cell, top // cell

    def compress(self, jobs: int, only: Set[FrameKey] | None = None) -> Compressed:
        """Lossless if that fits the budget; otherwise as large as fits: JPEG, or WebP if any has alpha."""
        return self.compress_around((), jobs, only)[0]

    def compress_around(
        self, spots: Sequence[Spot], jobs: int, only: Set[FrameKey] | None = None
    ) -> tuple[Compressed, dict[str, Crop]]:
        """If the pictures are lossy, the `spots` first get lossless crops, by seam. The worst comes first."""
        keys = sorted(self._names if only is None else only)
        names = list(dict.fromkeys(self._names[key] for key in keys))
        view, earlier, self._encoded = self._view(names), self._encoded, {}

        def encoded(*how: Any) -> bytes:
            self._encoded[how] = self._encoded.get(how) or earlier.get(how) or self._encode(*how)
            return self._encoded[how]

        budget = min(max(_LEAST_BUDGET, _BUDGET_A_PICTURE * len(names)), MOST_BUDGET)
        sample = names[:: len(names) // _SAMPLED + 1]
        lossy = JPEG if all(self._kept[name][:2] == (view, True) for name in names) else WEBP
        media_type, scale = PNG if self._cell == 1 else lossy, 1.0
        if earlier and len(names) >= _NEARLY_AS_MANY * self._settled[0]:  # so that those pictures serve again
            media_type, scale = PNG if self._settled[1] == PNG else lossy, self._settled[2]
        with ThreadPoolExecutor(jobs) as pool:
            each: Callable[..., Iterable[bytes]] = pool.map if jobs > 1 else map
            cropped = None
            while True:
                if media_type != PNG and cropped is None:
                    cropped = self._cropped(spots, view, partial(each, lambda how: encoded(*how)))
                    budget = min(budget, MOST_BUDGET - sum(map(len, cropped[1].values())))
                encode = partial(encoded, view, media_type, scale)
                last_try = media_type != PNG and max(view[2:]) * scale <= _SMALLEST_SIDE
                size = sum(map(len, each(encode, sample))) * len(names) / max(len(sample), 1)
                if size <= budget or last_try:
                    pictures = tuple(each(encode, names))
                    if (size := sum(map(len, pictures))) <= budget or last_try:
                        break
                scale *= 0.9 * math.sqrt(budget / size) if media_type != PNG else 1
                media_type = lossy
        self._settled = len(names), media_type, scale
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
        return Compressed(self._region(view), media_type, every, positions), crops

    def _cropped(
        self, spots: Sequence[Spot], view: Box, encode: Callable[[list[Any]], Iterable[bytes]]
    ) -> tuple[dict[str, Box], dict[tuple[Box, bytes], bytes]]:
        """Each seam's box, and each picture by its box and name. They may take half of the most that fits."""
        boxes: dict[str, Box] = {}
        pictures: dict[tuple[Box, bytes], bytes] = {}
        if not spots:
            return boxes, pictures
        room, names = MOST_BUDGET // 2, [[self._names[key] for key in spot.frames] for spot in spots]

        def weight(box: Box) -> float:
            return sum(map(len, encode([(box, PNG, 1.0, name) for name in (names[0][0], names[0][-1])]))) / 2

        # Whole pictures are shared between seams, and crops are not. A crop is often the busiest part.
        size, each = view[2:], _SPARE * room / sum(map(len, names))
        if weight(view) * len(set(chain(*names))) > _SPARE * room:
            size = shrunk(size, each / weight(view))
            size = shrunk(size, each / weight(self._place(spots[0], view, size)))
        for spot, own in zip(spots, names, strict=True):
            box = view if size == view[2:] else self._place(spot, view, size)
            new = [name for name in dict.fromkeys(own) if (box, name) not in pictures]
            made = list(encode([(box, PNG, 1.0, name) for name in new]))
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
        boxes = [box for name in names if (box := self._kept[name].box)[2]] or [(0, 0, 1, 1)]
        left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
        right, bottom = max(box[0] + box[2] for box in boxes), max(box[1] + box[3] for box in boxes)
        return left, top, right - left, bottom - top

    def _picture(self, view: Box, name: bytes) -> Picture:
        (x, y, width, height), _, to_srgb = self._kept[name]
        own = self._store.get(name)
        if to_srgb is not None:
            own = np.asarray(
                cv2.cvtColor(Packed(own, to_srgb).rgb((width, height)), cv2.COLOR_RGB2RGBA), np.uint8
            )
        if (x, y, width, height) == view:
            return own
        picture = np.zeros((view[3], view[2], 4), np.uint8)
        left, top = max(x, view[0]), max(y, view[1])
        right, bottom = min(x + width, view[0] + view[2]), min(y + height, view[1] + view[3])
        if left < right and top < bottom:
            part = own[top - y : bottom - y, left - x : right - x]
            picture[top - view[1] : bottom - view[1], left - view[0] : right - view[0]] = part
        return picture

    def _encode(self, view: Box, media_type: str, scale: float, name: bytes) -> bytes:
        size = max(round(view[2] * scale), 1), max(round(view[3] * scale), 1)
        box, _, to_srgb = self._kept[name]
        if to_srgb is not None and box == view:
            return compressed(Packed(self._store.get(name), to_srgb).rgb(size), media_type)
        picture = self._picture(view, name)  # which has been through `resized`, and so hides no colour
        return compressed(picture if size == view[2:] else resized(picture, size), media_type)
