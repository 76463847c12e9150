"""`scale`: the character grows or shrinks on a turn."""

import math

import numpy as np

from aval_continuity.results import Finding, Size
from aval_continuity.verdict.lineup import SIZE_VARIES, Lineup
from aval_continuity.verdict.smoothness import SIZE, Misses, misses, odd_ones

_LEAST = math.log(1.1)
_SCORE = 1.5  # standard errors


def in_ring(lineup: Lineup, trusted: list[int]) -> dict[int, Finding]:
    """Findings by position in the ring."""
    sizes = np.array([figure.size for figure in lineup.figures])

    def judge(states: list[int]) -> Misses:
        found = misses(sizes, lineup.ring.cyclic, SIZE, states, SIZE_VARIES)
        return Misses(found.size, found.score / _SCORE * (np.abs(found.size) > _LEAST))

    findings = {}
    for index, logarithm in odd_ones(judge, trusted, lineup.ring.cyclic).items():
        figure, factor = lineup.figures[index], math.exp(logarithm)
        body, percent = figure.body.id, round(abs(factor - 1) * 100)
        pixels = figure.height * lineup.stage.cell * abs(1 - 1 / factor)
        message = (
            f"{body} is {percent}% {'larger' if factor > 1 else 'smaller'} than the ring suggests "
            f"({pixels:.0f} pixels in height), so the subject changes size on a turn."
        )
        fix = f"Scale {body} to {100 / factor:.0f}%, or render it with the camera of its neighbours."
        findings[index] = Finding("scale", message, fix, body, Size(percent, "percent"), figure.region)
    return findings
