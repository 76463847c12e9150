"""How far each step's change stands above what the same places do at other times."""

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from aval_kernels.compiling import helper, loose_kernel
from aval_kernels.image import Image

COMPARISONS, TALLIES = 8, 7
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
    tallies, (rows, columns) = np.zeros((steps, COMPARISONS, TALLIES), np.float32), changes.shape[1:]
    places = np.empty((2, rows, columns), np.float32)
    places[0], places[1] = np.arange(rows)[:, None] - rows / 2, np.arange(columns) - columns / 2
    own, near = (np.ascontiguousarray(maps, np.float32).reshape(steps, -1) for maps in (changes, nearby))
    history, scratch = np.zeros((4, rows * columns), np.float32), np.empty((6, rows * columns), np.float32)
    _history(near, np.flatnonzero(guides), history)
    beside = np.ascontiguousarray(beside, np.intp)
    _tally((own, near, history), beside, float(floor), places.reshape(2, -1), scratch, tallies)
    return tallies


@loose_kernel
def _history(nearby: Image, guides: NDArray[np.intp], found: Image) -> None:
    """Each cell's three largest changes, and its mean."""
    first, second, third, mean, share = found[0], found[1], found[2], found[3], f32(1 / max(len(guides), 1))
    for guide in range(guides.size):
        change = nearby[guides[guide]]
        for at in range(change.size):
            new = change[at]
            third[at] = max(third[at], min(second[at], new))
            second[at] = max(second[at], min(first[at], new))
            first[at] = max(first[at], new)
            mean[at] += share * new


@helper
def _compare(changes: Image, usual: Image, floor: np.float32, places: Image, tally: Image) -> None:
    ys, xs = places[0], places[1]
    plain = total = energy = across = down = moment = f32(0)
    peak = np.int32(0)  # a float's bits are in its own order, and their maximum vectorises
    for at in range(changes.size):
        ratio, excess = changes[at] / (usual[at] + floor), max(changes[at] - usual[at], f32(0))
        peak = max(peak, f32(ratio).view(np.int32))
        plain, total = plain + f32(ratio > _PLAINLY), total + excess
        x, y = excess * xs[at], excess * ys[at]
        energy, across, down = energy + excess * excess, across + excess * x, down + excess * y
        moment += x * x + y * y
    for at, value in enumerate((np.int32(peak).view(f32), plain, total, energy, across, down, moment)):
        tally[at] = value


@loose_kernel
def _tally(
    maps: tuple[Image, Image, Image],
    beside: NDArray[np.intp],
    floor: float,
    places: Image,
    scratch: Image,
    tallies: Image,
) -> None:
    changes, nearby, history = maps
    other, before, after = scratch[0], scratch[1], scratch[2]
    busier, calmer, paused = scratch[3], scratch[4], scratch[5]
    for step in range(len(changes)):
        earlier, last, following, later = beside[step, 0], beside[step, 1], beside[step, 2], beside[step, 3]
        own, ended, begun, around = changes[step], changes[last], changes[following], nearby[step]
        for at in range(own.size):
            largest, second = history[0, at], history[1, at]
            other[at] = second if around[at] == largest else largest
        for at in range(own.size):
            before[at] = max(nearby[earlier, at], nearby[last, at])
            after[at] = max(nearby[following, at], nearby[later, at])
        for at in range(own.size):
            busier[at], calmer[at] = max(before[at], after[at]), min(before[at], after[at])
            paused[at] = min(ended[at], begun[at])
        out, added = tallies[step], f32(floor)
        _compare(own, other, added, places, out[0])
        _compare(own, history[2], added, places, out[1])
        _compare(own, history[3], added, places, out[2])
        _compare(own, busier, added, places, out[3])
        _compare(own, calmer, added, places, out[4])
        _compare(ended, after, added, places, out[5])
        _compare(begun, before, added, places, out[6])
        _compare(paused, around, added, places, out[7])
