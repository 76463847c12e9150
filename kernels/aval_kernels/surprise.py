"""How far each step's change stands above what the same places do at other times."""

import numba
import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel
from aval_kernels.image import Image

COMPARISONS, TALLIES = 8, 7
_MAPS = numba.types.Array(numba.float32, 3, "C", readonly=True)
_PLAINLY = f32(1.5)


def surprises(
    changes: Image, nearby: Image, beside: NDArray[np.intp], guides: NDArray[np.bool_], floor: float
) -> Image:
    """(steps, COMPARISONS, TALLIES), from maps that are (steps, rows, columns).

    `nearby` is the largest of `changes` around each cell. `beside` is (steps, 4): the two steps before each,
    and the two after. Only the `guides` count as a cell's history.

    A step's change is held against that cell's largest other change, its third largest, its mean, the steps
    beside, and the calmer side. Then come motion that stops at the step, starts there, and pauses for it.
    The tallies are the largest ratio (with `floor` added below), the cells where that is plain, and the sums
    of the excess e: e, e², e²x, e²y and e²(x² + y²).
    """
    steps = len(changes)
    if (
        changes.ndim != 3
        or nearby.shape != changes.shape
        or (beside.shape, guides.shape) != ((steps, 4), (steps,))
    ):
        raise ValueError("there must be two maps, four neighbours and one flag for each step")
    if steps and not 0 <= beside.min() <= beside.max() < steps:
        raise ValueError("a neighbour must be one of the steps")
    tallies = np.zeros((steps, COMPARISONS, TALLIES), np.float32)
    _tally(changes, nearby, beside, _history(nearby, np.flatnonzero(guides)), f32(floor), tallies)
    return tallies


@kernel(_MAPS, numba.intp[::1])
def _history(nearby: Image, guides: NDArray[np.intp]) -> Image:
    """Each cell's three largest changes, and its mean."""
    found = np.zeros((4, nearby.shape[1], nearby.shape[2]), np.float32)
    first, second, third, mean = found[0].ravel(), found[1].ravel(), found[2].ravel(), found[3].ravel()
    share = f32(1 / max(len(guides), 1))
    for step in guides:
        change = nearby[step].ravel()
        for at in range(change.size):
            new = change[at]
            third[at] = max(third[at], min(second[at], new))
            second[at] = max(second[at], min(first[at], new))
            first[at] = max(first[at], new)
            mean[at] += share * new
    return found


@helper
def _add(
    tally: Image, own: np.float32, usual: np.float32, floor: np.float32, x: np.float32, y: np.float32
) -> None:
    if own > tally[0] * (usual + floor):
        tally[0] = own / (usual + floor)
    if own > usual:
        excess = own - usual
        energy = excess * excess
        tally[1] += f32(own > _PLAINLY * (usual + floor))
        tally[2] += excess
        tally[3] += energy
        tally[4] += energy * x
        tally[5] += energy * y
        tally[6] += energy * (x * x + y * y)


@kernel(_MAPS, _MAPS, numba.intp[:, ::1], _MAPS, numba.float32, numba.float32[:, :, ::1])
def _tally(
    changes: Image, nearby: Image, beside: NDArray[np.intp], history: Image, floor: np.float32, tallies: Image
) -> None:
    steps, rows, columns = changes.shape
    for step in range(steps):
        earlier, last, following, later = beside[step, 0], beside[step, 1], beside[step, 2], beside[step, 3]
        t0, t1, t2, t3 = tallies[step, 0], tallies[step, 1], tallies[step, 2], tallies[step, 3]
        t4, t5, t6, t7 = tallies[step, 4], tallies[step, 5], tallies[step, 6], tallies[step, 7]
        for row in range(rows):
            y = f32(row - rows / 2)
            for at in range(columns):
                own, ended, begun = (
                    changes[step, row, at],
                    changes[last, row, at],
                    changes[following, row, at],
                )
                if own + ended + begun == 0:
                    continue
                x, around, largest = f32(at - columns / 2), nearby[step, row, at], history[0, row, at]
                before = max(nearby[earlier, row, at], nearby[last, row, at])
                after = max(nearby[following, row, at], nearby[later, row, at])
                _add(t0, own, history[1, row, at] if around == largest else largest, floor, x, y)
                _add(t1, own, history[2, row, at], floor, x, y)
                _add(t2, own, history[3, row, at], floor, x, y)
                _add(t3, own, max(before, after), floor, x, y)
                _add(t4, own, min(before, after), floor, x, y)
                _add(t5, ended, after, floor, x, y)
                _add(t6, begun, before, floor, x, y)
                _add(t7, min(ended, begun), around, floor, x, y)
