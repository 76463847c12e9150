"""A drawing of a small graph: pictures on an ellipse, with a labelled arrow for each way between them."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.art.drawing import ACCENT, FAINT, INK, LINE, PAPER, arrow, blank, paste, width_of, write
from aval_continuity.features.images import Image, Values
from aval_continuity.media.encode import Picture

_LONGEST_ARROW = 330  # pixels, between neighbours
_MARGIN, _BESIDE = 12, 14  # pixels; the second lies between an arrow and the line through its ends


class Node(NamedTuple):
    name: str
    remark: str
    picture: Image


class Arrow(NamedTuple):
    """It is taken on an event, or else by itself."""

    source: str
    target: str
    label: str
    on_event: bool


def graph_picture(nodes: Sequence[Node], arrows: Sequence[Arrow]) -> Picture:
    """The first node is at the left, and the others follow clockwise."""
    height, width = nodes[0].picture.shape[:2]
    text = max(width_of(line) for node in nodes for line in (node.name, node.remark))
    half = np.array([max(width, text) / 2, height / 2 + LINE]) + _MARGIN
    radius = (_LONGEST_ARROW + half[0]) / (2 * np.sin(np.pi / len(nodes)))
    angles = 2 * np.pi * np.arange(len(nodes)) / len(nodes)
    places = -radius * np.column_stack([1.2 * np.cos(angles), 0.7 * np.sin(angles)])
    places += half + _MARGIN - places.min(axis=0)
    sheet = blank(*np.ceil(places.max(axis=0) + half + _MARGIN).astype(int).tolist())
    centres = {node.name: place for node, place in zip(nodes, places, strict=True)}
    for node, (x, y) in zip(nodes, places.astype(int).tolist(), strict=True):
        top = y - height // 2 - LINE
        paste(sheet, node.picture, x - width // 2, top)
        for row, (line, colour) in enumerate(((node.name, INK), (node.remark, FAINT)), 1):
            write(sheet, line, x - width_of(line) // 2, top + height + row * LINE - 3, colour)
    ends = [_ends(centres[each.source], centres[each.target], half) for each in arrows]
    for each, (start, end) in zip(arrows, ends, strict=True):
        arrow(sheet, start, end, ACCENT if each.on_event else FAINT)
    for each, (start, end) in zip(arrows, ends, strict=True):
        x, y = (start + 0.35 * (end - start) - (width_of(each.label) / 2, 0)).astype(int).tolist()
        cv2.rectangle(sheet, (x - 3, y - 9), (x + width_of(each.label) + 3, y + 9), PAPER, cv2.FILLED)
        write(sheet, each.label, x, y + 4, ACCENT if each.on_event else FAINT)
    return sheet


def _ends(source: Values, target: Values, half: Values) -> tuple[Values, Values]:
    """From the rim of one box to that of the other, kept to the left so that the way back has room."""
    along = (target - source) / np.linalg.norm(target - source)
    rim, aside = along / np.max(np.abs(along) / half), _BESIDE * np.array([along[1], -along[0]])
    return source + rim + aside, target - rim + aside
