"""Reduce a picture for a page, and compress it."""

import io
import struct
import zlib
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]  # straight RGBA; or RGB, which is opaque

PNG, JPEG, WEBP = "image/png", "image/jpeg", "image/webp"
_JPEG_QUALITY, _WEBP_QUALITY = 82, 88
_FLAT = 1 / 6  # of its bytes, that the quickest PNG leaves of a picture that a slower one can shrink further
_SPRITE = 128 * 128  # pixels


class Packed(NamedTuple):
    """Opaque 4:2:0, which takes less room than RGBA: the rows of Y, and below them U beside V."""

    samples: NDArray[np.uint8]
    to_srgb: NDArray[np.float32]

    @classmethod
    def of(cls, planes: tuple[Picture, ...], to_srgb: NDArray[np.float32], size: tuple[int, int]) -> "Packed":
        """Both sides of `size` must be even."""
        packed = cls(np.empty((size[1] * 3 // 2, size[0]), np.uint8), to_srgb)
        for plane, part in zip(planes, packed.planes, strict=True):
            part[:] = cv2.resize(plane, part.shape[::-1], interpolation=cv2.INTER_AREA)
        return packed

    @property
    def planes(self) -> list[Picture]:
        height = len(self.samples) * 2 // 3
        return [self.samples[:height], *np.hsplit(self.samples[height:], 2)]

    def rgb(self, size: tuple[int, int]) -> Picture:
        yuv = cv2.merge([_averaged(plane, size) for plane in self.planes])
        return np.asarray(cv2.transform(yuv, self.to_srgb * 255), np.uint8)


def is_opaque(rgba: Picture) -> bool:
    return bool(rgba.view(np.uint32).min(initial=0xFFFFFFFF) >> 24 == 255)


def resized(rgba: Picture, size: tuple[int, int]) -> Picture:
    """Averaged while premultiplied, so that hidden colour neither bleeds in nor reaches the page."""
    if is_opaque(rgba):
        return _averaged(rgba, size)
    if size == rgba.shape[1::-1]:
        words = rgba.view(np.uint32)
        return (words * (words >> 24 > 0)).view(np.uint8)
    small = _averaged(np.asarray(cv2.cvtColor(rgba, cv2.COLOR_RGBA2mRGBA), np.uint8), size)
    return np.asarray(cv2.cvtColor(small, cv2.COLOR_mRGBA2RGBA), np.uint8)


def _averaged(picture: Picture, size: tuple[int, int]) -> Picture:
    """OpenCV averages quickly only by whole numbers. What is left after that is less than a halving."""
    (height, width), times = picture.shape[:2], min(picture.shape[1] // size[0], picture.shape[0] // size[1])
    if times > 1:
        whole = picture[: height - height % times, : width - width % times]
        picture = np.asarray(
            cv2.resize(whole, None, fx=1 / times, fy=1 / times, interpolation=cv2.INTER_AREA), np.uint8
        )
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR), np.uint8)


def compressed(picture: Picture, media_type: str) -> bytes:
    """A JPEG is made in a tenth of the time of a WebP, but has no alpha."""
    if media_type == WEBP:
        from PIL import Image  # OpenCV cannot be told to hurry

        file = io.BytesIO()
        Image.fromarray(picture).save(file, "WEBP", quality=_WEBP_QUALITY, method=2)
        return file.getvalue()
    is_clear = picture.shape[2] == 4 and not is_opaque(picture)
    if media_type == PNG and is_clear and picture.size <= 4 * _SPRITE:
        return _unfiltered_png(picture)
    turned = cv2.cvtColor(picture, cv2.COLOR_RGBA2BGRA if is_clear else cv2.COLOR_RGBA2BGR)
    if media_type == JPEG:
        options = [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
        return cv2.imencode(".jpg", turned, options)[1].tobytes()
    if not is_clear and (quick := cv2.imencode(".png", turned)[1]).size > _FLAT * turned.size:
        return quick.tobytes()
    return cv2.imencode(".png", turned, [cv2.IMWRITE_PNG_COMPRESSION, 4])[1].tobytes()


def _unfiltered_png(rgba: Picture) -> bytes:
    """A sprite has few smooth runs, so a search for each row's filter would triple the time and save little.

    OpenCV before 4.12 cannot be told to leave that out.
    """

    def chunk(content: bytes) -> bytes:
        return (len(content) - 4).to_bytes(4) + content + zlib.crc32(content).to_bytes(4)

    height, width = rgba.shape[:2]
    rows = np.zeros((height, 1 + 4 * width), np.uint8)  # each begins with its filter
    rows[:, 1:] = rgba.reshape(height, -1)
    header = struct.pack(">4sII5B", b"IHDR", width, height, 8, 6, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(rows.data, 2)) + chunk(b"IEND")
    )
