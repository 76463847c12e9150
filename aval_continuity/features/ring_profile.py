"""How a measure should vary round a ring, and how far each state is from that.

As a solid thing turns, whatever is measured on it varies mostly once and twice a turn, and most characters
look much the same from the left as from the right. So a measure y is modelled as a Gaussian process
(Rasmussen and Williams, 2006, chapter 2) with the covariance

    K(i, j) = k(i - j) + symmetry * parity * k(i + j - axis)
    k(d) = sum of amplitude(n)² cos(2π n d / states)

and a scale that is unknown, which makes it a Student's t process. Its **surprise**, the negative log
likelihood, is

    log(det K) / 2 + (states - 1 + v) / 2 * log(y' K⁻¹ y + v * usual²)

A state is odd by as much as moving it alone lowers the surprise. An open ring also gets a steady trend, as
a zoom has.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import aval_kernels
from aval_continuity.features.images import Values

Spectrum = tuple[float, float, float, float]  # usual amplitudes at one to four times a turn

_SYMMETRIES = (0, 0.8, 0.97, 0.995)
_PRIOR_STATES = 1.5  # v: the usual roughness counts as much as this many states' own
_MEDIAN = 0.3  # the median roughness, as a share of what the spectra give
_OPEN_STATES_A_TURN = 8
_TREND = 3.0  # a step, in amplitudes of the first harmonic


@dataclass(frozen=True)
class Layout:
    """State i is the mirror image of state `axis - i`. Only the `trusted` states are modelled."""

    states: int
    cyclic: bool
    axis: int | None
    trusted: tuple[int, ...]

    def twin(self, state: int) -> int | None:
        if self.axis is None:
            return None
        return (self.axis - state) % self.states if self.cyclic else self.axis - state


class Misses(NamedTuple):
    """For each state or group: how far it is off, and by how much putting that right lowers the surprise."""

    sizes: Values
    gains: Values


def covariance(states: int, cyclic: bool, spectrum: Spectrum, axis: int = 0, mirrored: float = 0) -> Values:
    """`mirrored` is symmetry times parity. A constant, and in an open ring a trend, cost next to nothing."""
    position = np.arange(states)
    turn = states if cyclic else max(states, _OPEN_STATES_A_TURN)

    def kernel(apart: Values) -> Values:
        waves = sum(size**2 * np.cos(2 * np.pi * n * apart / turn) for n, size in enumerate(spectrum, 1))
        return np.asarray(waves + (apart % turn == 0) * spectrum[-1] ** 2)

    matrix = kernel(np.subtract.outer(position, position)) + mirrored * kernel(
        np.add.outer(position, position) - axis
    )
    matrix = matrix / (1 + abs(mirrored)) + (1000 * spectrum[0]) ** 2
    if not cyclic:
        centred = position - position.mean()
        matrix += np.outer(centred, centred) * (_TREND * spectrum[0]) ** 2
    return np.asarray(matrix, np.float64)


@lru_cache(256)
def _models(layout: Layout, spectrum: Spectrum, parity: int) -> tuple[Values, Values]:
    """For each degree of symmetry, the inverse of K, and half the logarithm of its determinant."""
    chosen = np.ix_(layout.trusted, layout.trusted)
    matrices = [
        covariance(layout.states, layout.cyclic, spectrum, layout.axis or 0, symmetry * parity)[chosen]
        for symmetry in (_SYMMETRIES if layout.axis is not None else (0,))
    ]
    return np.asarray(np.linalg.inv(matrices), np.float64), np.linalg.slogdet(matrices)[1] / 2


def misses(
    measures: Values,
    layout: Layout,
    spectrum: Spectrum,
    parity: int = 1,
    usual: ArrayLike = 1,
    groups: Values | None = None,
) -> Misses:
    """`measures` is (states, measures of one thing); a real fault moves them all alike.

    `parity` is -1 if a mirror negates them. `usual` is how much each tends to vary, as a multiple of
    `spectrum`. Each row of `groups` marks states that move together; by default, each moves alone.
    """
    trusted = list(layout.trusted)
    moved = (np.eye(layout.states) if groups is None else groups)[:, trusted]
    inverses, determinants = _models(layout, spectrum, parity)
    values = measures[trusted] - measures[trusted].mean(axis=0)
    pull = moved @ inverses @ values  # (models, groups, measures)
    stiffness = np.vecdot(moved @ inverses, moved) + 1e-12  # (models, groups)
    unmoved = (values * (inverses @ values)).sum(axis=1)  # (models, measures)
    prior = np.zeros(values.shape[1]) + _PRIOR_STATES * _MEDIAN * np.square(usual)
    power = (len(trusted) - 1 + _PRIOR_STATES) / (2 * values.shape[1])
    return Misses(*aval_kernels.likeliest_moves((stiffness, pull, unmoved), prior, determinants, power))


def mirror_axis(mirrored_apart: Values, cyclic: bool, trusted: Sequence[int]) -> int | None:
    """From how unlike each state is to each other's mirror image.

    An open ring can mirror only about its middle.
    """
    states = len(mirrored_apart)
    if not cyclic:
        return states - 1

    def unlikeness(axis: int) -> float:
        pairs = [(state, (axis - state) % states) for state in trusted if (axis - state) % states in trusted]
        return float(np.mean([np.log(mirrored_apart[pair] + 1e-3) for pair in pairs])) if pairs else np.inf

    return min(range(states), key=unlikeness)
