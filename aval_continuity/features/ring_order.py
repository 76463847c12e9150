"""The order in which a ring's states turn most smoothly.

Pictures of neighbouring facings are little more alike than those of opposite ones. But the head, the feet
and each coloured part of a solid thing go round in a circle, and its two sides mirror each other. A wrong
order breaks all of that.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, permutations

import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.figure import Figure
from aval_continuity.features.images import Values, distances, median
from aval_continuity.features.ring_profile import Spectrum, covariance

Orders = NDArray[np.intp]  # (orders, states)

_ACROSS: Spectrum = (0.07, 0.016, 0.008, 0.004)
_DOWN: Spectrum = (0.04, 0.028, 0.009, 0.005)
_FLOOR = 1.5  # a measure that hardly varies, beside the others of its kind, has no say
_LEAST_SPREAD = 0.004  # of the subject's height: below this, a ring's states do not differ in that measure
_WORTH_A_SEARCH = 0.03  # if single moves gain less than this, the order is not far wrong
_FOR_MOVING_ALL = 0.28  # of roughness
_MOST_TO_LIST, _SHAKES = 8, 30
_WEIGHTS = np.array([0.04, 0.13, 0.17, 0.28, 0.03, 0.35])  # of the terms
_WEIGHTS_IF_OPEN = np.array([0.1, 0.1, 0.2, 0.2, 0.4, 0])  # part of a circle, or a zoom, may have no mirror


def portrait_distances(figures: Sequence[Figure]) -> tuple[Values, Values]:
    """How unlike each state is to each other, and to each other's mirror image, as an RMS."""
    portraits = np.array([figure.portrait for figure in figures])
    both = distances(np.concatenate([portraits, portraits[:, :, ::-1]])) / np.sqrt(portraits[0].size)
    return both[: len(figures), : len(figures)], both[: len(figures), len(figures) :]


class RingOrder:
    """It reads only shapes, each about its own centre, so a facing that has moved is still itself."""

    def __init__(self, figures: Sequence[Figure], cyclic: bool, height: float) -> None:
        self._cyclic, self._states = cyclic, len(figures)
        self._apart, self._mirrored = portrait_distances(figures)
        # The ways to write the present order: from each state on, and then the same backwards.
        turned = (np.arange(len(figures)) - np.arange(len(figures) if cyclic else 1)[:, None]) % len(figures)
        self._spellings = np.concatenate([turned, len(figures) - 1 - turned])
        across, down, parts = (
            np.array([getattr(f, name) for f in figures]) / height for name in ("across", "down", "parts")
        )
        across, down = (values - values.mean(axis=1, keepdims=True) for values in (across, down))
        self._tracks = [(across, _ACROSS), (down, _DOWN), (parts[:, 0], _ACROSS), (parts[:, 1], _DOWN)]

    def terms(self, orders: Orders) -> Values:
        """(terms, orders): logarithms of each track's roughness, and the gaps to neighbours and twins."""
        found = []
        for measures, spectrum in self._tracks:
            values = measures - measures.mean(axis=0)
            floor = _FLOOR * values.var(axis=0).mean() + (_LEAST_SPREAD * spectrum[0] / spectrum[-1]) ** 2
            matrix = _precision(self._states, self._cyclic, spectrum)
            found.append(
                np.log((values[orders] * (matrix @ values[orders])).sum(axis=1) + floor).mean(axis=1)
            )
        steps = self._apart[orders, np.roll(orders, -1, axis=1)][:, : self._states - (not self._cyclic)]
        found.append(np.log(np.square(steps).mean(axis=1) + 1e-5) / 2)
        logs = np.log(self._mirrored + 0.1 * median(self._mirrored.ravel()) + 1e-3)
        # A state that faces the viewer is its own twin, and a weapon in one hand makes it a poor one.
        twins = self._spellings[len(self._spellings) // 2 :]
        own, other = orders[:, None], orders[:, twins]
        found.append(logs[own, other].mean(axis=2, where=twins != np.arange(self._states)).min(axis=1))
        return np.array(found)

    def roughness(self, orders: Orders) -> Values:
        """With a charge for each state that is moved beyond a swap: of so many orders, one fits by chance."""
        charge = _FOR_MOVING_ALL * np.maximum(self._moved(orders) - 2, 0) / self._states
        return np.asarray((_WEIGHTS if self._cyclic else _WEIGHTS_IF_OPEN) @ self.terms(orders) + charge)

    def _moved(self, orders: Orders) -> NDArray[np.intp]:
        """How many states are out of their present places, however each order is written."""
        return np.asarray((orders[:, None] != self._spellings).sum(axis=2).min(axis=1))

    def best(self) -> tuple[list[int], float]:
        """The smoothest order that can be found, written to be most like the present one; and its gain."""
        present = np.arange(self._states)
        order, roughness = self._improved(present)
        as_it_is = float(self.roughness(present[None])[0])
        if roughness < as_it_is - _WORTH_A_SEARCH:
            order, roughness = self._searched(order, roughness)
        nearest = max(order[self._spellings], key=lambda spelling: int((spelling == present).sum()))
        return nearest.tolist(), as_it_is - roughness

    def _improved(self, order: NDArray[np.intp]) -> tuple[NDArray[np.intp], float]:
        while True:
            orders = order[_moves(self._states)]
            roughness = self.roughness(orders)
            if roughness.min() > roughness[0] - 1e-9:
                return order, float(roughness[0])
            order = orders[roughness.argmin()]

    def _searched(self, order: NDArray[np.intp], roughness: float) -> tuple[NDArray[np.intp], float]:
        """Every order, if there are few enough.

        Otherwise the best so far is shaken and improved, again and again.
        """
        if self._states <= _MOST_TO_LIST:
            orders = np.array(
                [
                    o
                    for o in permutations(range(self._states))
                    if not (self._cyclic and o[0]) and o[self._cyclic] < o[-1]
                ]
            )
            every = self.roughness(orders)
            return orders[every.argmin()], float(every.min())
        shaker = np.random.default_rng(0)
        for _ in range(_SHAKES):
            shaken, places = order.copy(), shaker.choice(self._states, self._states // 2, replace=False)
            shaken[places] = order[shaker.permutation(places)]
            order, roughness = min((order, roughness), self._improved(shaken), key=lambda found: found[1])
        return order, roughness


@cache
def _precision(states: int, cyclic: bool, spectrum: Spectrum) -> Values:
    return np.asarray(np.linalg.inv(covariance(states, cyclic, spectrum)) * spectrum[0] ** 2, np.float64)


@cache
def _moves(states: int) -> Orders:
    """No change; and then every swap of two states, reversal of a run, and move of one state."""
    plain = list(range(states))
    found = [plain]
    for a, b in combinations(plain, 2):
        before, run, after = plain[:a], plain[a : b + 1], plain[b + 1 :]
        for changed in ([b, *run[1:-1], a], run[::-1], [*run[1:], a], [b, *run[:-1]]):
            found.append(before + changed + after)
    return np.array(list(dict.fromkeys(map(tuple, found))))
