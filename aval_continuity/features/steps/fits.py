"""How much of each step a movement or a grade of the whole picture explains, to first order.

Least squares on the slopes (Lucas and Kanade, 1981). Cells that usually change count for less.
"""

import numpy as np

import aval_kernels
from aval_continuity.features.images import Image, Values, median
from aval_continuity.features.steps.run import FrameRun
from aval_continuity.features.steps.scales import in_proportion

_SHIFT = ("across", "down")
_GRADE = ("gain", "red", "blue", "lift", "saturation", "curve")
_MODELS = {
    "shift": _SHIFT,
    "zoom": (*_SHIFT, "zoom"),
    "tilt": (*_SHIFT, "tilt"),
    "affine": (*_SHIFT, "zoom", "tilt", "stretch", "shear"),
    "gain": ("gain",),
    "grade": _GRADE,
    "recolouring": (*_GRADE, "hue"),
    "opacity": ("opacity",),
    "both": (*_SHIFT, "zoom", *_GRADE),
}
# What is read from each model, and the amount of it that is too slight to show.
_AMOUNTS = (
    ("shift", _SHIFT, 0.02),
    ("zoom", ("zoom",), 0.05),
    ("tilt", ("tilt",), 0.05),
    ("gain", ("gain",), 0.002),
    ("grade", ("red", "blue", "saturation"), 0.004),
)
_LEVELS = 1, 3  # times that the picture is halved: for slight movements, and for gross ones
_DRIFTED = 8  # steps on each side, over which a creep is summed


def fitted_numbers(run: FrameRun) -> list[Values]:
    names = (*aval_kernels.MOVEMENTS, *aval_kernels.GRADES)
    chosen = np.array([[name in model for name in names] for model in _MODELS.values()])
    found = []
    for level in _LEVELS:
        products = _products(run, level)
        amounts, left = _solved(products, chosen)
        found.append(np.log(left).reshape(run.size, -1).T)
        for model, parts, least in _AMOUNTS:
            amount = amounts[:, list(_MODELS).index(model), list(map(names.index, parts))] / least
            found += _amount_numbers(amount, run) if level == _LEVELS[0] or model in ("shift", "zoom") else []
    return found


def _products(run: FrameRun, level: int) -> Values:
    images = np.array([frame.halved(level) for frame in run.compared])
    weights = _weights(images, run)
    around = np.column_stack([run.frame_at(ticks) for ticks in range(-1, 3)])
    return aval_kernels.slope_products(images, around, weights) / max(float(np.square(weights).sum()), 1e-6)


def _weights(images: Image, run: FrameRun) -> Image:
    """Nothing where no frame shows anything."""
    steps = run.guides[: len(images) - 1]
    usual = aval_kernels.ranked_change(images, steps, max(min(int(steps.sum()) // 4, 5), 2) + 1)[-1]
    shown = images[..., 3].max(axis=0) > 0.01
    noise = 0.01 + (median(usual[shown]) if shown.any() else 0)
    return np.asarray(shown * noise / (usual + noise), np.float32)


def _solved(products: Values, chosen: Values) -> tuple[Values, Values]:
    """For each step and model: the amounts that fit the step, and the shares that are left unexplained.

    There is one share for the step's change, and one for its excess over the steps beside it.
    """
    slopes = chosen.shape[1]
    normal = products[:, None, :slopes, :slopes] * (chosen[:, :, None] * chosen[:, None])
    along = np.arange(slopes)
    normal[..., along, along] = normal[..., along, along] * 1.002 + 1e-7
    moments = products[:, None, :slopes, slopes:] * chosen[..., None]
    amounts = np.asarray(np.linalg.solve(normal, moments), np.float64)
    energy = np.diagonal(products, axis1=1, axis2=2)[:, None, slopes:] + 1e-6
    return amounts[..., 0], np.maximum(1 - (amounts * moments).sum(axis=2) / energy, 0) + 0.01


def _amount_numbers(amount: Values, run: FrameRun) -> list[Values]:
    """`amount` is (steps, parts). Its size; its excess over the steps beside; and how each side undoes it."""
    before, after = (
        np.array([amount[run.step_at(way * ticks)] for ticks in range(1, min(_DRIFTED, run.size - 1) + 1)])
        for way in (-1, 1)
    )
    excess = amount - (before[0] + after[0]) / 2
    sizes = np.log(np.linalg.norm([amount, excess], axis=2) + 1)
    drifts = np.array([before.mean(axis=0), after.mean(axis=0), np.median([*before, *after], axis=0)])
    undone = -_DRIFTED * (drifts * excess).sum(axis=2) / (np.square(excess).sum(axis=1) + 1)
    return [*in_proportion(sizes, run), np.arcsinh(2 * undone)]
