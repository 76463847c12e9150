"""A body that is longer or shorter than its ring's others: is it retimed, or are frames spare or missing?"""

from collections import Counter

import numpy as np

from aval_continuity.measure.plan import SAMPLES
from aval_continuity.verdict.lineup import Lineup

_CLOSER = 0.02  # correlation


def surpluses(lineup: Lineup) -> dict[str, int]:
    """Frames too many (or, negative, too few) by unit id, for bodies that keep the others' pace."""
    figures = [figure for figure in lineup.figures if figure.body.loops]
    lengths = Counter(figure.body.length for figure in figures).most_common(2)
    if len(lengths) < 2 or lengths[0][1] == lengths[1][1]:
        return {}
    usual, found = lengths[0][0], {}
    for index, figure in enumerate(lineup.figures):
        length = figure.body.length
        shared = min(length, usual)
        if length == usual or not figure.body.loops or max(length, usual) > min(SAMPLES, 1.5 * shared):
            continue
        models = [(i, other) for i, other in enumerate(lineup.figures) if other.body.length == usual]
        near = [other for i, other in models if lineup.adjacent(i, index)] or [other for _, other in models]
        frame_for_frame = [
            figure.gait.first(shared).against(other.gait.first(shared)).at(0) for other in near
        ]
        stretched = [figure.gait.against(other.gait).at(0) for other in near]
        if np.mean(frame_for_frame) > max(float(np.mean(stretched)) + _CLOSER, 0.15):
            found[figure.body.id] = length - usual
    return found
