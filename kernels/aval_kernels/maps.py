"""Where each step changes the picture."""

import numpy as np
from numpy import float32 as f32

from aval_kernels.changes import largest_change
from aval_kernels.compiling import helper, loose_kernel
from aval_kernels.image import Image, flat, mirrored


def change_maps(images: Image, steps: int, *, pooled: bool, reach: int) -> tuple[Image, Image]:
    """Both (steps, rows, columns): each cell's change, and the largest within `reach` cells of it.

    The last step may lead round to the first image. A cell changes by as much as its channel that changes
    most. If `pooled`, that is averaged over three cells by three, with the picture mirrored at its edges.
    """
    if images.ndim != 4 or not images.size or not 0 <= steps <= len(images) or reach < 0:
        raise ValueError("there must be an image for each step, and a reach of 0 or more")
    changes, nearby = np.empty((2, steps, *images.shape[1:3]), np.float32)
    scratch = np.empty(images.shape[1:3], np.float32), np.zeros(images.shape[2] + 2 * reach + 2, np.float32)
    _maps(flat(images).reshape(*images.shape[:2], -1), pooled, reach, scratch, changes, nearby)
    return changes, nearby


@helper
def _pool(plain: Image, line: Image, pooled: Image) -> None:
    rows, columns = plain.shape
    for y in range(rows):
        above, own, below = plain[mirrored(y - 1, rows)], plain[y], plain[mirrored(y + 1, rows)]
        for x in range(columns):
            line[x + 1] = above[x] + own[x] + below[x]
        line[0], line[columns + 1] = line[1 + mirrored(-1, columns)], line[1 + mirrored(columns, columns)]
        for x in range(columns):
            pooled[y, x] = (line[x] + line[x + 1] + line[x + 2]) * f32(1 / 9)


@helper
def _raise(most: Image, values: Image) -> None:
    for x in range(most.size):
        most[x] = max(most[x], values[x])


@helper
def _dilate(changes: Image, reach: int, line: Image, nearby: Image) -> None:
    rows, columns = changes.shape
    for y in range(rows):
        for x in range(line.size):
            line[x] = 0
        for other in range(max(y - reach, 0), min(y + reach + 1, rows)):
            _raise(line[reach : reach + columns], changes[other])
        for x in range(columns):
            nearby[y, x] = line[x]
        for across in range(1, 2 * reach + 1):
            _raise(nearby[y], line[across:])


@loose_kernel
def _maps(
    images: Image, pooled: bool, reach: int, scratch: tuple[Image, Image], changes: Image, nearby: Image
) -> None:
    plain, line = scratch
    for step in range(len(changes)):
        a, b, first = images[step], images[(step + 1) % len(images)], plain if pooled else changes[step]
        for y in range(len(first)):
            largest_change(a[y], b[y], first[y])
        if pooled:
            _pool(plain, line, changes[step])
        _dilate(changes[step], reach, line, nearby[step])
