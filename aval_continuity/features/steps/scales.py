"""Sizes as logarithms, and against the same sizes in a run's other steps. The last axis is the steps."""

import numpy as np

from aval_continuity.features.images import Values
from aval_continuity.features.steps.run import FrameRun


def largest_other(values: Values, run: FrameRun) -> Values:
    ordered = np.sort(values[..., run.guides])
    second, first = ordered[..., -2, None], ordered[..., -1, None]
    return np.asarray(np.where((values == first) & run.guides, second, first), np.float64)


def usual(values: Values, run: FrameRun) -> Values:
    """(..., 1): a large step, but for the two largest, which may be one bad frame's."""
    ordered = np.sort(values[..., run.guides])
    steps = ordered.shape[-1]
    return ordered[..., max(min(int(0.7 * steps), steps - 3), 0), None]


def in_proportion(logs: Values, run: FrameRun) -> list[Values]:
    """As they are, over the largest other step's, and over the usual step's."""
    return [logs, logs - largest_other(logs, run), logs - usual(logs, run)]
