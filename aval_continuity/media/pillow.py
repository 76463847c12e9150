"""Open a picture with Pillow, within our limits and with our errors."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from aval_continuity.errors import MediaError
from aval_continuity.project import limits

TOO_LARGE = f"over the limit of {limits.SHEET_PIXELS:,} pixels"

_FORMATS = ("PNG", "GIF", "WEBP", "JPEG", "BMP", "TIFF", "TGA")
_FAILURES = (OSError, EOFError, SyntaxError, ValueError, IndexError, TypeError, struct.error)


@contextmanager
def opened(path: Path, content: bytes | None = None) -> Iterator[Image.Image]:
    """`content` stands in for the file's own. What fails within the block raises `MediaError`."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of sizes that we allow, and of odd metadata
            image = Image.open(path if content is None else BytesIO(content), formats=_FORMATS)
        with image:
            if image.width * image.height > limits.SHEET_PIXELS:
                raise MediaError(path, f"{image.width}×{image.height} is {TOO_LARGE}. Split it.")
            yield image
    except Image.DecompressionBombError as error:
        raise MediaError(path, f"it is {TOO_LARGE}. Split it.") from error
    except _FAILURES as error:
        reason = "not an image, or one that is damaged or cut short. Export or copy it again."
        raise MediaError(path, reason) from error


def in_rgba(image: Image.Image) -> Image.Image:
    """A copy with 8 bits a channel. Pillow itself would clip 16-bit grey, and not scale it."""
    if image.mode.startswith("I;16"):
        grey = np.asarray(image)
        alpha = np.where(grey == image.info.get("transparency", -1), 0, 255)
        return Image.fromarray(np.dstack([np.rint(grey / 257)] * 3 + [alpha]).astype(np.uint8))
    return image.convert("RGBA")
