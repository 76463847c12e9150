"""One small picture that stands for a project."""

from collections.abc import Iterable

import cv2
import numpy as np

from aval_continuity.measure.picture_files import resized

_SIDE = 96
_QUALITY = 70  # about 2 kB, so that an index can hold a thousand


def poster_of(pictures: Iterable[bytes]) -> bytes:
    """The first of these thumbnails that shows anything, cropped to what it shows, as WebP."""
    shown = np.zeros((1, 1, 4), np.uint8)
    for encoded in pictures:
        decoded = cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_UNCHANGED)
        assert decoded is not None
        picture = np.asarray(
            cv2.cvtColor(decoded, cv2.COLOR_BGR2BGRA) if decoded.shape[2] == 3 else decoded, np.uint8
        )
        x, y, width, height = cv2.boundingRect(picture[..., 3].copy())
        if width:
            scale = min(_SIDE / max(width, height), 1)
            size = max(round(width * scale), 1), max(round(height * scale), 1)
            shown = resized(picture[y : y + height, x : x + width].copy(), size)
            break
    return cv2.imencode(".webp", shown, [cv2.IMWRITE_WEBP_QUALITY, _QUALITY])[1].tobytes()
