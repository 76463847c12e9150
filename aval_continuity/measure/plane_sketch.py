"""A sketch made straight from a decoder's planes.

YUV is linear in sRGB values, so it can be averaged first.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

import aval_kernels
from aval_continuity.features.images import Box, Image
from aval_continuity.features.sketch import FULL, Sketch, SketchPlace, shift_for
from aval_continuity.media.planes import Planes

Plane = NDArray[Any]


def sketch_of_planes(planes: Planes, canvas: tuple[int, int]) -> Sketch:
    """Planes of another size than the canvas are scaled to it."""
    height, width = planes.colour[0].shape
    fill = _first_colour(planes) if planes.alpha is None else (0, 0, 0, 0)
    x, y, columns, rows = _on_canvas(_busy(planes), (width, height), canvas)
    if not columns:
        return Sketch(np.zeros((0, 0, 4), np.uint16), SketchPlace(0, 0, 0, fill, 0, 0))
    shift = shift_for(columns * rows)
    # Whole cells, and whole samples of chroma. Less than a cell is left over at the canvas's far edges.
    step = max(1 << shift, 2)
    left, top = x - x % step, y - y % step
    right, bottom = (
        max(min(-(-end // step) * step, side >> shift << shift), 1)
        for end, side in zip((x + columns, y + rows), canvas, strict=True)
    )
    size = max((right - left) >> shift, 1), max((bottom - top) >> shift, 1)
    box = left, top, max(right - left, 1), max(bottom - top, 1)
    cells = _cells(planes, box, size) if (width, height) == canvas else _scaled(planes, canvas, box, size)
    return Sketch(cells, SketchPlace(left >> shift, top >> shift, shift, fill, size[1], size[0]))


def whole_picture(planes: Planes, size: tuple[int, int]) -> Image:
    """All of it, in `size` square cells; less what is left over at its far edges."""
    height, width = planes.colour[0].shape
    cell = min(width // size[0], height // size[1])
    return np.asarray(
        _cells(planes, (0, 0, cell * size[0], cell * size[1]), size) / np.float32(FULL), np.float32
    )


def _first_colour(planes: Planes) -> tuple[int, ...]:
    y, u, v = (plane.item(0, 0) for plane in planes.colour)
    srgb = (a * y + b * u + c * v + d for a, b, c, d in planes.to_srgb.tolist())
    return *(int(min(max(value, 0), 1) * FULL + 0.5) for value in srgb), FULL


def _on_canvas(box: Box, size: tuple[int, int], canvas: tuple[int, int]) -> Box:
    """The least box of the canvas that holds this one of the planes."""
    left, top = (box[axis] * canvas[axis] // size[axis] for axis in (0, 1))
    right, bottom = (-(-(box[axis] + box[axis + 2]) * canvas[axis] // size[axis]) for axis in (0, 1))
    return left, top, right - left, bottom - top


def _scaled(planes: Planes, canvas: tuple[int, int], box: Box, size: tuple[int, int]) -> NDArray[np.uint16]:
    """`box` need not fall on whole samples, and to round it would make a still subject shake.

    So the whole canvas is reduced to cells, and the box is cut from those.
    """
    (height, width), cell = planes.colour[0].shape, max(box[2] // size[0], 1)
    columns, rows = (max(side // cell, 1) for side in canvas)
    whole = (
        min(round(columns * cell * width / canvas[0]), width),
        min(round(rows * cell * height / canvas[1]), height),
    )
    cells = _cells(planes, (0, 0, max(whole[0], 1), max(whole[1], 1)), (columns, rows))
    left, top = min(box[0] // cell, columns - size[0]), min(box[1] // cell, rows - size[1])
    return cells[top : top + size[1], left : left + size[0]].copy()


def _busy(planes: Planes) -> Box:
    """The box outside which every pixel is clear, or like the first."""
    luma = planes.colour[0]
    if planes.alpha is None and planes.is_even:
        left, top, right, bottom = planes.busy_edges()
        return left, top, right - left, bottom - top
    if planes.alpha is not None:
        marks = planes.alpha > planes.alpha_levels[0]
    elif all((edge != luma[0, 0]).any() for edge in (luma[0], luma[-1], luma[:, 0], luma[:, -1])):
        return 0, 0, luma.shape[1], luma.shape[0]
    else:
        marks = luma != luma[0, 0]
        chroma = np.logical_or(*(plane != plane[0, 0] for plane in planes.colour[1:])).view(np.uint8)
        marks |= cv2.resize(chroma, luma.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
    x, y, width, height = cv2.boundingRect(marks.view(np.uint8))
    return x, y, width, height


def _cells(planes: Planes, box: Box, size: tuple[int, int]) -> NDArray[np.uint16]:
    luma = planes.colour[0]

    def part(plane: Plane) -> Plane:
        down, across = (round(whole / own) for whole, own in zip(luma.shape, plane.shape, strict=True))
        x, y, width, height = box
        return plane[y // down : -(-(y + height) // down), x // across : -(-(x + width) // across)]

    colour = [part(plane) for plane in planes.colour]
    cell = box[2] // size[0]
    is_whole = colour[0].shape == (cell * size[1], cell * size[0]) and not (cell | box[0] | box[1]) % 2
    if planes.is_common and is_whole:
        return aval_kernels.reduce_planes(colour[0], colour[1], colour[2], cell=cell, to_srgb=planes.to_srgb)
    if planes.alpha is None:
        cover = np.ones(size[::-1], np.float32)
    else:
        clear, opaque = planes.alpha_levels
        alpha = ((part(planes.alpha).astype(np.float32) - clear) / (opaque - clear)).clip(0, 1)
        colour = [
            alpha * cv2.resize(plane, alpha.shape[::-1], interpolation=cv2.INTER_LINEAR) for plane in colour
        ]
        cover = _averaged(alpha, size)
    srgb = cv2.transform(cv2.merge([*(_averaged(plane, size) for plane in colour), cover]), planes.to_srgb)
    image = np.dstack([np.minimum(np.maximum(srgb, 0), cover[..., None]), cover])
    return np.asarray(image * FULL + 0.5, np.uint16)


def _averaged(plane: Plane, size: tuple[int, int]) -> NDArray[np.float32]:
    """Halving is OpenCV's fast case, so it goes first.

    The last halving is in floats, to keep what lies between levels.
    """
    while (
        min(plane.shape[1] / size[0], plane.shape[0] / size[1]) >= 4
        and not (plane.shape[0] | plane.shape[1]) % 2
    ):
        plane = cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    method = cv2.INTER_AREA if plane.shape[1] >= size[0] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(plane.astype(np.float32), size, interpolation=method), np.float32)
