"""One image, in any of the usual formats."""

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aval_continuity.errors import MediaError
from aval_continuity.media.convert import Original, original_rgb
from aval_continuity.media.endings import require_whole
from aval_continuity.media.pillow import TOO_LARGE, in_rgba, opened
from aval_continuity.media.png import common_size, decode_png
from aval_continuity.media.png_chunks import leading_chunks
from aval_continuity.media.reader import read_start
from aval_continuity.project import limits

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tga", ".tif", ".tiff")


class Header(NamedTuple):
    size: tuple[int, int]
    animated: bool


def read_header(path: Path) -> Header:
    require_whole(path)
    if not _is_png(path):
        with opened(path) as image:
            return Header(
                image.size, image.format in ("GIF", "WEBP") and getattr(image, "is_animated", False)
            )
    width, height = common_size([path])
    if width * height > limits.SHEET_PIXELS:
        raise MediaError(path, f"{width}×{height} is {TOO_LARGE}. Split it.")
    return Header((width, height), int.from_bytes(leading_chunks(path).get(b"acTL", b"")[:4]) > 1)


def read_image(path: Path) -> Original:
    read_header(path)
    if _is_png(path):  # as `check` reads it, and at its own depth
        return original_rgb(decode_png(path))
    with opened(path) as image, warnings.catch_warnings(action="ignore"):
        return np.array(in_rgba(image))


def _is_png(path: Path) -> bool:
    return read_start(path, 64).startswith(b"\x89PNG")
