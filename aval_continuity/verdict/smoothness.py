"""Find the one state that breaks a ring's smooth trend.

As a solid thing turns, whatever is measured on it varies mostly once and twice a turn. So each measure is
modelled as a Gaussian process with those harmonics, each state is predicted from all the others, and its
miss is weighed against how rough that same measure is elsewhere. An open ring also gets a steady trend,
which is the whole point of a zoom.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

Values = NDArray[np.float64]
Spectrum = tuple[float, float, float, float]  # usual amplitudes at one to four times a turn

# Between the median and the 90th percentile over the accuracy benchmark's tuning subjects.
ACROSS: Spectrum = (0.07, 0.016, 0.008, 0.004)  # subject heights
DOWN: Spectrum = (0.04, 0.028, 0.009, 0.005)  # subject heights
SIZE: Spectrum = (0.05, 0.07, 0.015, 0.01)  # natural logarithm
BRIGHTNESS: Spectrum = (0.2, 0.15, 0.05, 0.03)  # stops
TINT: Spectrum = (0.07, 0.05, 0.025, 0.012)  # stops

_LEAST_STATES = 3
_PRIOR_STATES = 1.0  # the usual roughness counts as much as this many states' own
_MEDIAN = 0.3  # the median roughness, as a share of what the spectra give
_OPEN_STATES_A_TURN = 8
_TREND = 3.0  # a step, in amplitudes of the first harmonic


@dataclass(frozen=True)
class Misses:
    """For each state: by how much it is off, and that in standard errors."""

    size: Values
    score: Values


@cache
def precision(states: int, cyclic: bool, spectrum: Spectrum) -> Values:
    """The matrix P for which `y @ P @ y` is the roughness of `y`. A constant has none."""
    position = np.arange(states) - (states - 1) / 2
    angle = (
        2
        * np.pi
        * np.subtract.outer(position, position)
        / (states if cyclic else max(states, _OPEN_STATES_A_TURN))
    )
    covariance = sum(amplitude**2 * np.cos(n * angle) for n, amplitude in enumerate(spectrum, 1))
    covariance += (1000 * spectrum[0]) ** 2 + np.eye(states) * spectrum[-1] ** 2
    if not cyclic:
        covariance += np.outer(position, position) * (_TREND * spectrum[0]) ** 2
    return np.asarray(np.linalg.inv(covariance), np.float64)


def misses(
    measures: Values, cyclic: bool, spectrum: Spectrum, trusted: list[int], usual: ArrayLike = 1
) -> Misses:
    """`measures` is (states, measures of one thing). States outside `trusted` are ignored, and score 0.

    `usual` is how much each measure tends to vary, as a multiple of `spectrum`.
    """
    whole = precision(len(measures), cyclic, spectrum)
    matrix = np.linalg.inv(np.linalg.inv(whole)[np.ix_(trusted, trusted)])
    values = measures[trusted] - measures[trusted].mean(axis=0)
    pull, stiffness = matrix @ values, np.diag(matrix)[:, None]
    miss = pull / stiffness
    rest = np.maximum((values * pull).sum(axis=0) - miss * pull, 0)
    weight = (
        stiffness * (len(trusted) - 2 + _PRIOR_STATES) / (rest + _PRIOR_STATES * _MEDIAN * np.square(usual))
    )
    size = (miss * weight).sum(axis=1) / weight.sum(axis=1)
    # A real fault moves every measure alike. Where they disagree, the error is that much larger.
    disagreement = (weight * (miss - size[:, None]) ** 2).mean(axis=1)
    result = Misses(np.zeros(len(measures)), np.zeros(len(measures)))
    result.size[trusted] = size
    result.score[trusted] = np.abs(size) * np.sqrt(weight.mean(axis=1) / (1 + disagreement))
    return result


def odd_ones(judge: Callable[[list[int]], Misses], trusted: list[int], cyclic: bool) -> dict[int, Values]:
    """The size of each clear miss, by state. `judge` scales its scores so that 1 is enough in a full ring.

    The worst state is set aside before looking again, since it makes its neighbours look wrong too.
    """
    remaining = list(trusted)
    found: dict[int, Values] = {}
    while len(remaining) >= _LEAST_STATES and len(remaining) > 2 * len(found):
        judged = judge(remaining)
        worst = int(judged.score.argmax())
        # Fewer states leave more room for chance, and an open ring's end has a neighbour on one side only.
        needed = 1.75 if len(remaining) < 5 else 1.25 if len(remaining) < 7 else 1
        if judged.score[worst] < needed * (1.4 if not cyclic and worst in (trusted[0], trusted[-1]) else 1):
            break
        found[worst] = judged.size[worst]
        remaining.remove(worst)
    return found
