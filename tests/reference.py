"""Slow, obvious twins of the kernels and of AVAL's rule, in float64."""

from itertools import pairwise

import numpy as np


def linear(rgba):
    """Linear-light premultiplied RGBA, from 0 to 1."""
    value = rgba / 255
    colour, alpha = value[..., :3], value[..., 3:]
    light = np.where(colour <= 0.04045, colour / 12.92, ((colour + 0.055) / 1.055) ** 2.4)
    return np.concatenate([light * alpha, alpha], axis=-1)


def difference(a, b):
    squares = (linear(a) - linear(b)) ** 2
    return np.sqrt(squares[..., :3].mean()), np.sqrt(squares[..., 3].mean()), np.array_equal(a, b)


def visible(rgba):
    return np.where(rgba[..., 3:] > 0, rgba, 0)


def reduce(rgba, cell):
    height, width = rgba.shape[:2]
    return linear(rgba).reshape(height // cell, cell, width // cell, cell, 4).mean(axis=(1, 3))


def window(unit, side, way):
    """Source frames from a seam's side outwards (`way` 1) or up to it (-1), in playing order."""
    step = way * (1 if side.direction == "forward" else -1)
    frames = [side.frame + step * offset for offset in range(5)]
    return [frame for frame in frames if unit.start <= frame < unit.end][::way]


def metrics(before, after):
    colour, alpha, identical = difference(before[-1], after[0])
    near = [difference(a, b) for run in (before, after) for a, b in pairwise(run)] or [(0, 0)]
    near_colour, near_alpha = max(d[0] for d in near), max(d[1] for d in near)
    return {
        "boundaryRms": colour,
        "alphaBoundaryRms": alpha,
        "neighborP95": near_colour,
        "alphaNeighborP95": near_alpha,
        "identicalBoundary": identical,
        "repeatedEndpointPause": bool(identical and max(near_colour, near_alpha) > 1 / 255),
    }
