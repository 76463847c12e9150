"""The move that makes some measures likeliest, under a mixture of Student's t models."""

import math

import numpy as np
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel

Values = NDArray[np.float64]
Forms = tuple[Values, Values, Values]

_SIDE = 80  # moves that are tried each way, up to the largest that any one measure asks for


def likeliest_moves(forms: Forms, prior: Values, costs: Values, power: float) -> tuple[Values, Values]:
    """For each group: the move x with the least surprise, and by how much that is less than with none.

    `forms` has a (models, groups), b (models, groups, measures) and c (models, measures). A measure's
    roughness is ax² - 2bx + c, which only rounding could make negative, plus its `prior`. A model's surprise
    is its cost, plus `power` times the logarithm of the product of those. The models' likelihoods are added.
    """
    a, b, c = (np.ascontiguousarray(form, np.float64) for form in forms)
    models, groups, measures = b.shape
    shapes = a.shape, c.shape, prior.shape, costs.shape
    if shapes != ((models, groups), (models, measures), (measures,), (models,)) or not models:
        raise ValueError("there must be a form for each model, group and measure, and at least one model")
    found, scratch = np.empty((2, groups)), (np.empty((models, 2 * _SIDE + 1)), np.empty(models))
    _search((a, b, c), prior, costs, float(power), scratch, found)
    return found[0], found[1]


@helper
def _multiply(a: float, b: Values, c: Values, prior: Values, step: float, products: Values) -> None:
    """The product of one model's roughnesses, after each move."""
    for move in range(products.size):
        products[move] = 1
    for measure in range(b.size):
        pull, unmoved, least = 2 * b[measure], c[measure], prior[measure]
        for move in range(products.size):
            x = (move - _SIDE) * step
            products[move] *= max((a * x - pull) * x + unmoved, 0.0) + least


@helper
def _surprise(products: Values, move: int, costs: Values, power: float, each: Values) -> float:
    least, total = math.inf, 0.0
    for model in range(costs.size):
        each[model] = costs[model] + power * math.log(products[model, move])
        least = min(least, each[model])
    for model in range(costs.size):
        total += math.exp(least - each[model])
    return least - math.log(total)


@helper
def _is_rival(products: Values, move: int, best: int) -> bool:
    """Logarithms are slow, and a move that is rougher under every model needs none."""
    is_rival = False
    for model in range(len(products)):
        is_rival |= products[model, move] < products[model, best]
    return is_rival


@kernel
def _search(
    forms: Forms, prior: Values, costs: Values, power: float, scratch: tuple[Values, Values], found: Values
) -> None:
    (a, b, c), (products, each) = forms, scratch
    models, groups, measures = b.shape
    for group in range(groups):
        step = 0.0
        for model in range(models):
            for measure in range(measures):
                step = max(step, abs(b[model, group, measure] / a[model, group]) / _SIDE)
        for model in range(models):
            _multiply(a[model, group], b[model, group], c[model], prior, step, products[model])
        best = _SIDE
        least = unmoved = _surprise(products, best, costs, power, each)
        for stride in (16, 1):  # a coarse pass leaves the fine one few rivals
            for move in range(0, 2 * _SIDE + 1, stride):
                if _is_rival(products, move, best):
                    surprise = _surprise(products, move, costs, power, each)
                    if surprise < least:
                        best, least = move, surprise
        found[0, group], found[1, group] = (best - _SIDE) * step, unmoved - least
