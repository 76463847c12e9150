"""Whether two actions agree on which way is which. Each may turn smoothly, from another start."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from aval_continuity.features.figure import Figure
from aval_continuity.features.images import Values, distances
from aval_continuity.project.links import Link
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes import mismatch
from aval_continuity.verdict.finding_log import Found

_ALL_NEARER = Threshold(0.9, "of the difference between two actions, once all of one is turned or reflected")
_TWO_NEARER = Threshold(0.72, "of the difference at two facings, once those are exchanged")


def disagreements(links: Sequence[Link], ours: Sequence[Figure], theirs: Sequence[Figure]) -> list[Found]:
    """`ours` are the figures of the links' loops, and `theirs` those of the others."""
    # What all of an action's facings share, such as a crouch, says nothing of which is which.
    portraits = (np.array([figure.portrait for figure in figures]) for figures in (ours, theirs))
    apart = distances(np.concatenate([each - each.mean(axis=0) for each in portraits]))
    order = _better_order(apart[len(links) :, : len(links)])
    if not (moved := [at for at, like in enumerate(order) if at != like]):
        return []
    finding = mismatch.of_facings([(links[at].other, links[order[at]].loop) for at in moved])
    return [(seam, finding) for at in moved for seam in links[at].seams]


def _better_order(apart: Values) -> list[int]:
    """For each row, the column that it is like, if some simple slip fits far better than none."""
    plain = np.arange(len(apart))
    turned = ((start + way * plain) % len(plain) for way in (1, -1) for start in plain)
    best = min(turned, key=lambda order: float(apart[plain, order].sum()))
    if apart[plain, best].sum() < _ALL_NEARER * apart.trace():
        return [*best.tolist()]
    order = plain.tolist()
    for a, b in combinations(range(len(apart)), 2):
        exchanged, now = apart[a, b] + apart[b, a], apart[a, a] + apart[b, b]
        if (order[a], order[b]) == (a, b) and exchanged < _TWO_NEARER * now:
            order[a], order[b] = b, a
    return [*order]
