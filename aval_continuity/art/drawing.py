"""The colours and strokes of the contact sheet."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from aval_continuity.features.images import Image
from aval_continuity.media.encode import Picture

Colour = tuple[int, int, int]

PAPER, INK, FAINT, ACCENT = (32, 32, 36), (240, 240, 240), (165, 165, 170), (255, 190, 60)
LINE = 18  # pixels

_FONT, _FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.45
_SQUARES = 0.56, 0.62  # the greys behind what is transparent: dark art and light art both show on them


def blank(width: int, height: int) -> Picture:
    return np.full((height, width, 3), PAPER, np.uint8)


def width_of(text: str) -> int:
    return int(cv2.getTextSize(text, _FONT, _FONT_SCALE, 1)[0][0])


def write(sheet: Picture, text: str, x: int, y: int, colour: Colour) -> None:
    cv2.putText(sheet, text, (x, y), _FONT, _FONT_SCALE, colour, 1, cv2.LINE_AA)


def paste(sheet: Picture, frame: Image, x: int, y: int) -> None:
    height, width = frame.shape[:2]
    squares = np.take(_SQUARES, (np.indices((height, width)) // 8).sum(axis=0) % 2)[..., None]
    flat = frame[..., :3] + squares * (1 - frame[..., 3:])
    sheet[y : y + height, x : x + width] = np.rint(255 * flat.clip(0, 1))


def arrow(sheet: Picture, start: ArrayLike, end: ArrayLike, colour: Colour) -> None:
    ends = np.rint(np.array([start, end])).astype(int)
    head = 12 / max(float(np.linalg.norm(ends[1] - ends[0])), 12)
    cv2.arrowedLine(sheet, ends[0].tolist(), ends[1].tolist(), colour, 2, cv2.LINE_AA, 0, head)
