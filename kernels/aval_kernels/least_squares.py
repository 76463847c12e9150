"""Many small linear fits, each to some of the same slopes."""

import numpy as np
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel

Values = NDArray[np.float64]


def fit_models(products: Values, chosen: NDArray[np.bool_], damping: tuple[float, float]) -> Values:
    """(fits, models, slopes, targets): how much of each slope explains each target, or 0 if it is not chosen.

    `products` is (fits, slopes + targets, slopes + targets), and `chosen` is (models, slopes). Each slope's
    product with itself is first multiplied by `damping[0]`, and then has `damping[1]` added.
    """
    (fits, rows, columns), (models, slopes) = products.shape, chosen.shape
    if not slopes < rows == columns:
        raise ValueError("there must be a product for each two slopes or targets")
    amounts, scratch = np.zeros((fits, models, slopes, rows - slopes)), np.empty((slopes, rows))
    given = np.ascontiguousarray(products, np.float64)
    _fit(given, np.ascontiguousarray(chosen, np.uint8), damping, scratch, amounts)
    return amounts


@helper
def _eliminate(system: Values, chosen: NDArray[np.uint8]) -> None:
    """Gauss-Jordan. The matrix is positive definite, so no rows need be exchanged."""
    for pivot in range(chosen.size):
        for row in range(chosen.size):
            if chosen[pivot] and chosen[row] and row != pivot:
                factor = system[row, pivot] / system[pivot, pivot]
                for column in range(pivot + 1, system.shape[1]):
                    system[row, column] -= factor * system[pivot, column]


@kernel
def _fit(
    products: Values, chosen: NDArray[np.uint8], damping: tuple[float, float], system: Values, amounts: Values
) -> None:
    fits, models, slopes, targets = amounts.shape
    for fit in range(fits):
        for model in range(models):
            for row in range(slopes):
                for column in range(slopes + targets):
                    system[row, column] = products[fit, row, column]
                system[row, row] = system[row, row] * damping[0] + damping[1]
            _eliminate(system, chosen[model])
            for row in range(slopes):
                for target in range(targets * chosen[model, row]):
                    amounts[fit, model, row, target] = system[row, slopes + target] / system[row, row]
