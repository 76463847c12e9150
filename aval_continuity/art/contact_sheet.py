"""A picture of what was understood: a labelled row of frames for each state."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from aval_continuity.art import compass
from aval_continuity.art.loop import Loop
from aval_continuity.features.cells import reduced
from aval_continuity.features.images import Image
from aval_continuity.media.convert import Original
from aval_continuity.media.encode import Picture
from aval_continuity.results.new_project import NewState
from aval_continuity.words import count

_MOST_FRAMES = 12  # in a row
_SIDE = 128  # pixels, of a frame's longer side
_GAP, _LINE, _ARROW = 6, 18, 18  # pixels
_FONT, _FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.45
_PAPER, _INK, _FAINT, _ACCENT = (32, 32, 36), (240, 240, 240), (165, 165, 170), (255, 190, 60)
_SQUARES = 0.56, 0.62  # the greys behind what is transparent: dark art and light art both show on them
_MOST_CHARACTERS = 34


class Row(NamedTuple):
    """`frames` are thumbnails, by frame number."""

    state: str
    facing: str | None
    lines: Sequence[str]
    frames: Mapping[int, Image]


def row_of(state: NewState, loop: Loop, holds: Sequence[int]) -> Row:
    """Its first and last frames, and others evenly between. `holds` is how long each picture lasts."""
    start, end = state.range
    wanted = np.linspace(start, end - 1, min(end - start, _MOST_FRAMES)).round().astype(int).tolist()
    frames: dict[int, Image] = {}
    first = 0
    for picture, hold in zip(loop.frames(), holds, strict=True):
        frames |= {number: _thumbnail(picture) for number in wanted if first <= number < first + hold}
        if (first := first + hold) >= end:
            break
    guess = ["facing is a guess"] * (state.facings_from == "likeness")
    return Row(state.id, state.facing, [state.origin, count(end - start, "frame"), *guess], frames)


def _thumbnail(frame: Original) -> Image:
    """Small art is enlarged by a whole number, so that its pixels stay square."""
    height, width = frame.shape[:2]
    scale = _SIDE // max(width, height) or _SIDE / max(width, height)
    return reduced(frame, (max(round(width * scale), 1), max(round(height * scale), 1)))


def contact_sheet(rows: Sequence[Row]) -> Picture:
    height, width = next(iter(rows[0].frames.values())).shape[:2]
    labels = [[row.state, *map(_short, row.lines)] for row in rows]
    text = max(cv2.getTextSize(line, _FONT, _FONT_SCALE, 1)[0][0] for lines in labels for line in lines)
    left, across = text + 2 * _ARROW + 6 * _GAP, max(width, 2 * _LINE) + _GAP
    down = max(height + _LINE, _LINE * max(map(len, labels))) + _GAP
    sheet = np.full(
        (down * len(rows) + _GAP, left + across * max(len(r.frames) for r in rows), 3), _PAPER, np.uint8
    )
    squares = np.take(_SQUARES, (np.indices((height, width)) // 8).sum(axis=0) % 2)[..., None]
    for position, (row, lines) in enumerate(zip(rows, labels, strict=True)):
        top = _GAP + position * down
        for number, line in enumerate(lines, 1):
            _write(sheet, line, 2 * _GAP, top + number * _LINE - 4, _INK if number == 1 else _FAINT)
        if row.facing:
            _point(sheet, row.facing, np.array([left - _ARROW - 2 * _GAP, top + _ARROW + _GAP]))
        for column, (number, frame) in enumerate(row.frames.items()):
            x = left + column * across
            flat = frame[..., :3] + squares * (1 - frame[..., 3:])
            sheet[top : top + height, x : x + width] = np.rint(255 * flat.clip(0, 1))
            _write(sheet, str(number), x, top + height + _LINE - 4, _FAINT)
    return np.asarray(cv2.cvtColor(sheet, cv2.COLOR_RGB2RGBA), np.uint8)


def _short(line: str) -> str:
    """Its end, in the letters that the font has."""
    plain = "".join(letter if " " <= letter <= "~" else "?" for letter in line)
    return plain if len(plain) <= _MOST_CHARACTERS else f"...{plain[3 - _MOST_CHARACTERS :]}"


def _write(sheet: Picture, text: str, x: int, y: int, colour: tuple[int, int, int]) -> None:
    cv2.putText(sheet, text, (x, y), _FONT, _FONT_SCALE, colour, 1, cv2.LINE_AA)


def _point(sheet: Picture, facing: str, centre: NDArray[np.int_]) -> None:
    """An arrow, the way that the subject should be facing."""
    angle = 2 * np.pi * compass.POINTS.index(facing) / len(compass.POINTS)
    reach = np.rint(_ARROW * np.array([np.sin(angle), -np.cos(angle)])).astype(int)
    cv2.arrowedLine(
        sheet, (centre - reach).tolist(), (centre + reach).tolist(), _ACCENT, 2, cv2.LINE_AA, 0, 0.35
    )
