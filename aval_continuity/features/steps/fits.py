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
_MOST_PARTS = max(len(parts) for _, parts, _ in _AMOUNTS)
# Times that the picture is halved, for slight movements and for gross ones; and how many amounts are read.
_LEVELS = {1: len(_AMOUNTS), 3: 2}
_DRIFTED = 8  # steps on each side, over which a creep is summed
_SLOPES = (*aval_kernels.MOVEMENTS, *aval_kernels.GRADES)
_CHOSEN = np.array([[name in model for name in _SLOPES] for model in _MODELS.values()])


def fitted_numbers(run: FrameRun) -> list[Values]:
    found: list[Values] = []
    for level, taken in _LEVELS.items():
        amounts, left = _solved(_products(run, level))
        read = np.zeros((taken, _MOST_PARTS, run.size))
        for rows, (model, parts, least) in zip(read, _AMOUNTS, strict=False):
            rows[: len(parts)] = (
                amounts[:, list(_MODELS).index(model), list(map(_SLOPES.index, parts))].T / least
            )
        found.append(np.vstack([np.log(left).reshape(run.size, -1).T, _amount_numbers(read, run)]))
    return found


def _products(run: FrameRun, level: int) -> Values:
    images = np.array([frame.halved(level) for frame in run.compared])
    weights = _weights(images, run)
    around = run.frames_at((-1, 0, 1, 2)).T
    return aval_kernels.slope_products(images, around, weights) / max(float(np.square(weights).sum()), 1e-6)


def _weights(images: Image, run: FrameRun) -> Image:
    """Nothing where no frame shows anything."""
    steps = run.guides[: len(images) - 1]
    usual = aval_kernels.ranked_change(images, steps, max(min(int(steps.sum()) // 4, 5), 2) + 1)[-1]
    shown = images[..., 3].max(axis=0) > 0.01
    noise = 0.01 + (median(usual[shown]) if shown.any() else 0)
    return np.asarray(shown * noise / (usual + noise), np.float32)


def _solved(products: Values) -> tuple[Values, Values]:
    """For each step and model: the amounts that fit the step, and the shares that are left unexplained.

    There is one share for the step's change, and one for its excess over the steps beside it.
    """
    slopes = len(_SLOPES)
    amounts = aval_kernels.fit_models(products, _CHOSEN, (1.002, 1e-7))
    explained = np.einsum("fmst,fst->fmt", amounts, products[:, :slopes, slopes:])
    energy = products.diagonal(axis1=1, axis2=2)[:, None, slopes:] + 1e-6
    return amounts[..., 0], np.maximum(1 - explained / energy, 0) + 0.01


def _amount_numbers(amounts: Values, run: FrameRun) -> Values:
    """Of (amounts, parts, steps): the size, the excess over the steps beside, and how each side undoes it."""
    reach = min(_DRIFTED, run.size - 1)
    around = amounts[..., run.steps_at((*range(-1, -reach - 1, -1), *range(1, reach + 1)))]
    before, after = around[:, :, :reach], around[:, :, reach:]
    excess = amounts - (before[:, :, 0] + after[:, :, 0]) / 2
    squares = np.square([amounts, excess]).sum(axis=2).swapaxes(0, 1)
    drifts = np.array([before.sum(axis=2) / reach, after.sum(axis=2) / reach, median(around, axis=2)])
    undone = (drifts * excess).sum(axis=2).swapaxes(0, 1) * (-_DRIFTED / (squares[:, 1:] + 1))
    sizes = in_proportion(np.log(np.sqrt(squares) + 1), run)
    return np.concatenate([*sizes, np.arcsinh(2 * undone)], axis=1).reshape(-1, run.size)
