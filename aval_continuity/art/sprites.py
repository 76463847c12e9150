"""Put packed sprites back as they were drawn: upright, untrimmed, and on one canvas."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.art.atlas_file import Size, Sprite, Trim
from aval_continuity.errors import MediaError
from aval_continuity.media.convert import Original
from aval_continuity.media.still import read_header, read_image


class Texture:
    """A sheet's image, decoded when it is first wanted. `described_in` is its JSON."""

    def __init__(self, path: Path, stated: Size | None, described_in: Path) -> None:
        self.path, self.described_in = path, described_in
        self.size = read_header(path).size
        if stated and (stated.w, stated.h) != self.size:
            raise MediaError(
                described_in,
                f"it describes a {stated.w}×{stated.h} sheet, but {path.name} is "
                f"{self.size[0]}×{self.size[1]}. Export the two together.",
            )

    @cached_property
    def pixels(self) -> Original:
        return read_image(self.path)


class Packed(NamedTuple):
    sprite: Sprite
    texture: Texture

    @property
    def trim(self) -> Trim:
        """Where its pixels were, before trimming."""
        frame = self.sprite.frame
        stated = self.sprite.sprite_source_size
        # Some packers give the untrimmed size here. A smaller one means padding, which Aseprite counts.
        return (
            Trim(min(stated.w, frame.w), min(stated.h, frame.h), stated.x, stated.y)
            if stated
            else Trim(frame.w, frame.h, 0, 0)
        )

    @property
    def source(self) -> Size:
        return self.sprite.source_size or Size(self.trim.w, self.trim.h)

    def check(self) -> None:
        sprite, (width, height) = self.sprite, self.texture.size
        across, down = (
            (sprite.frame.h, sprite.frame.w) if sprite.rotated else (sprite.frame.w, sprite.frame.h)
        )
        if sprite.frame.x + across > width or sprite.frame.y + down > height:
            fault = f"lies outside {self.texture.path.name}. Export the two together."
        elif sprite.trimmed and not (sprite.sprite_source_size and sprite.source_size):
            fault = "is trimmed, but lacks spriteSourceSize or sourceSize, so its place is not known."
        else:
            return
        raise MediaError(self.texture.described_in, f"the frame {sprite.filename!r} {fault}")

    def pixels(self) -> Original:
        frame, trim = self.sprite.frame, self.trim
        below = self.texture.pixels[frame.y :, frame.x :]
        upright = (
            np.rot90(below[: frame.w, : frame.h]) if self.sprite.rotated else below[: frame.h, : frame.w]
        )
        pixels = upright[(frame.h - trim.h) // 2 :, (frame.w - trim.w) // 2 :][: trim.h, : trim.w]
        if not self.sprite.vertices:
            return pixels
        # Outlines are packed closer than their rectangles, so a rectangle may show part of a neighbour.
        inside = np.zeros(pixels.shape[:2], np.uint8)
        cv2.fillPoly(inside, [np.array(self.sprite.vertices, np.int32)], (1,), offset=(-trim.x, -trim.y))
        return np.asarray(pixels * inside[..., None])


class Canvas:
    """Holds all these sprites. If their sizes differ and each has a pivot, the pivots meet."""

    def __init__(self, sprites: Sequence[Packed]) -> None:
        self.by_pivots = len({packed.source for packed in sprites}) > 1
        corners = []
        for packed in sprites:
            packed.check()
            (x, y), trim, source = self._origin(packed, sprites), packed.trim, packed.source
            corners += [(x, y), (x + source.w, y + source.h)]
            corners += [(x + trim.x, y + trim.y), (x + trim.x + trim.w, y + trim.y + trim.h)]
        xs, ys = zip(*corners, strict=True)
        self._left, self._top = min(xs), min(ys)
        self.size: tuple[int, int] = max(xs) - self._left, max(ys) - self._top

    def _origin(self, packed: Packed, others: Sequence[Packed] = ()) -> tuple[int, int]:
        if not self.by_pivots:
            return 0, 0
        own = packed.source
        if pivot := packed.sprite.pivot or packed.sprite.anchor:
            return -round(pivot.x * own.w), -round(pivot.y * own.h)
        other = next(other for other in others if other.source != own)
        raise MediaError(
            packed.texture.described_in,
            f"{packed.sprite.filename!r} is {own.w}×{own.h} and {other.sprite.filename!r} is "
            f"{other.source.w}×{other.source.h}, and no pivot says how they line up. "
            "Export them at one size or with pivots, or choose among the loops with --only.",
        )

    def restored(self, packed: Packed) -> Original:
        picture = np.zeros((self.size[1], self.size[0], 4), packed.texture.pixels.dtype)
        (x, y), trim = self._origin(packed), packed.trim
        picture[y + trim.y - self._top :, x + trim.x - self._left :][: trim.h, : trim.w] = packed.pixels()
        return picture
