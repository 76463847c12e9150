"""A picture of what was understood: the graph, and a labelled row of frames for each part of it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.art.drawing import ACCENT, FAINT, INK, LINE, arrow, blank, paste, width_of, write
from aval_continuity.features.cells import reduced
from aval_continuity.features.images import Image
from aval_continuity.media.convert import Original
from aval_continuity.media.encode import Picture
from aval_continuity.project import compass

_SIDE = 128  # pixels, of a frame's longer side
_GAP, _ARROW = 6, 18  # pixels
_MOST_CHARACTERS = 34


class Row(NamedTuple):
    """`frames` are thumbnails, by frame number."""

    title: str
    facing: str | None
    lines: Sequence[str]
    frames: Mapping[int, Image]


def thumbnail(frame: Original) -> Image:
    """Small art is enlarged by a whole number, so that its pixels stay square."""
    height, width = frame.shape[:2]
    scale = _SIDE // max(width, height) or _SIDE / max(width, height)
    return reduced(frame, (max(round(width * scale), 1), max(round(height * scale), 1)))


def contact_sheet(rows: Sequence[Row], graph: Picture | None) -> Picture:
    height, width = np.max(
        [frame.shape[:2] for row in rows for frame in row.frames.values()], axis=0
    ).tolist()
    labels = [[row.title, *map(_short, row.lines)] for row in rows]
    text = max(width_of(line) for lines in labels for line in lines)
    left, across = text + 2 * _ARROW + 6 * _GAP, max(width, 2 * LINE) + _GAP
    down = max(height + LINE, LINE * max(map(len, labels))) + _GAP
    above, drawn = (0, 0) if graph is None else graph.shape[:2]
    sheet = blank(
        max(left + across * max(len(r.frames) for r in rows), drawn), above + down * len(rows) + _GAP
    )
    if graph is not None:
        sheet[:above, (sheet.shape[1] - drawn) // 2 :][:, :drawn] = graph
    for position, (row, lines) in enumerate(zip(rows, labels, strict=True)):
        top = above + _GAP + position * down
        for number, line in enumerate(lines, 1):
            write(sheet, line, 2 * _GAP, top + number * LINE - 4, INK if number == 1 else FAINT)
        if row.facing:
            _point(sheet, row.facing, (left - _ARROW - 2 * _GAP, top + _ARROW + _GAP))
        for column, (number, frame) in enumerate(row.frames.items()):
            paste(sheet, frame, left + column * across, top)
            write(sheet, str(number), left + column * across, top + height + LINE - 4, FAINT)
    return np.asarray(cv2.cvtColor(sheet, cv2.COLOR_RGB2RGBA), np.uint8)


def _short(line: str) -> str:
    """Its end, in the letters that the font has."""
    plain = "".join(letter if " " <= letter <= "~" else "?" for letter in line)
    return plain if len(plain) <= _MOST_CHARACTERS else f"...{plain[3 - _MOST_CHARACTERS :]}"


def _point(sheet: Picture, facing: str, centre: tuple[int, int]) -> None:
    """An arrow, the way that the subject should be facing."""
    angle = 2 * np.pi * compass.POINTS.index(facing) / len(compass.POINTS)
    reach = _ARROW * np.array([np.sin(angle), -np.cos(angle)])
    arrow(sheet, centre - reach, centre + reach, ACCENT)
