"""Sizes as logarithms, and against the same sizes in a run's other steps. The last axis is the steps."""

import numpy as np

from aval_continuity.features.images import Values
from aval_continuity.features.steps.run import FrameRun


def largest_other(values: Values, run: FrameRun) -> Values:
    return _largest_other(values, _ordered(values, run), run)


def usual(values: Values, run: FrameRun) -> Values:
    """(..., 1): a large step, but for the two largest, which may be one bad frame's."""
    return _usual(_ordered(values, run))


def in_proportion(logs: Values, run: FrameRun) -> list[Values]:
    """As they are, over the largest other step's, and over the usual step's."""
    ordered = _ordered(logs, run)
    return [logs, logs - _largest_other(logs, ordered, run), logs - _usual(ordered)]


def _ordered(values: Values, run: FrameRun) -> Values:
    ordered = values.compress(run.guides, axis=-1)
    ordered.sort()
    return ordered


def _largest_other(values: Values, ordered: Values, run: FrameRun) -> Values:
    second, first = ordered[..., -2, None], ordered[..., -1, None]
    return np.asarray(np.where((values == first) & run.guides, second, first), np.float64)


def _usual(ordered: Values) -> Values:
    steps = ordered.shape[-1]
    return ordered[..., max(min(int(0.7 * steps), steps - 3), 0), None]
