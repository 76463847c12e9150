"""Change in each part of the picture, against that place's own history."""

import numpy as np

import aval_kernels
from aval_continuity.features.images import Image, Values
from aval_continuity.features.steps.run import FrameRun
from aval_continuity.features.steps.scales import largest_other

# Times that the picture is halved: whether change is pooled, the cells within which it counts as precedent,
# and the change that is added to any precedent, so that noise is not magnified.
_LEVELS = {0: (True, 2, 0.02), 2: (False, 1, 0.008)}


def change_maps(run: FrameRun, level: int) -> tuple[Image, Image]:
    """(steps, rows, columns): each cell's change, and the largest near it."""
    pooled, reach, _ = _LEVELS[level]
    images = np.array([frame.halved(level) for frame in run.compared])
    return aval_kernels.change_maps(images, run.size, pooled=pooled, reach=reach)


def local_numbers(run: FrameRun) -> list[Values]:
    """For each of the kernel's comparisons: its peak and its RMS, and how wide and how scattered it is."""
    grid, found = run.frames[0].grid, []
    beside = run.steps_at((-2, -1, 1, 2)).T
    for level, (*_, floor) in _LEVELS.items():
        tallies = aval_kernels.surprises(*change_maps(run, level), beside, run.guides, floor)
        peak, plain, total, energy, x, y, moment = tallies.astype(np.float64).T
        area, weight = grid.area / 4**level, energy + floor**2
        sizes = np.log(np.vstack([peak + 0.1, np.sqrt(energy / area) + floor / 40]))
        scatter = np.maximum(moment / weight - (x * x + y * y) / weight**2, 0)
        widths = np.vstack([plain, total**2 / weight, scatter]) / area
        found.append(np.vstack([sizes, sizes - largest_other(sizes, run), np.log(widths + 0.002)]))
    return found
