"""`offset`: the character jumps sideways, up or down on a turn."""

import numpy as np

from aval_continuity.results import Finding, Size
from aval_continuity.verdict.lineup import ACROSS_VARIES, Lineup
from aval_continuity.verdict.smoothness import ACROSS, DOWN, Misses, misses, odd_ones
from aval_continuity.words import count, listing

_LEAST = 0.06  # of the subject's height
_LEAST_PIXELS = 1.5  # sprites are placed on whole pixels
_SCORE = 2.2  # standard errors


def in_ring(lineup: Lineup, trusted: list[int]) -> dict[int, Finding]:
    """Findings by position in the ring."""
    figures, height, cyclic = lineup.figures, lineup.height, lineup.ring.cyclic
    across, down = (
        np.array([f.across for f in figures]) / height,
        np.array([f.down for f in figures]) / height,
    )
    pixels = height * lineup.stage.cell

    def judge(states: list[int]) -> Misses:
        x, y = misses(across, cyclic, ACROSS, states, ACROSS_VARIES), misses(down, cyclic, DOWN, states)
        # An axis with no clear miss of its own is left out, so that the fix names only what moved.
        shift = np.column_stack([axis.size * (axis.score > _SCORE * 0.6) for axis in (x, y)])
        large = np.hypot(*shift.T) > max(_LEAST, _LEAST_PIXELS / pixels)
        return Misses(shift * pixels, np.maximum(x.score, y.score) / _SCORE * large)

    findings = {}
    for index, shift in odd_ones(judge, trusted, cyclic).items():
        body, distance = figures[index].body.id, float(np.hypot(*shift))
        message = (
            f"{body} stands {_way(*shift)} from where the rest of the ring puts it "
            f"({distance / pixels:.0%} of its height), so the subject jumps on a turn."
        )
        fix = f"Move the artwork of {body} {_way(*-shift)}."
        findings[index] = Finding(
            "offset", message, fix, body, Size(round(distance), "pixels"), figures[index].region
        )
    return findings


def _way(x: float, y: float) -> str:
    moves = (round(abs(x)), "right" if x > 0 else "left"), (round(abs(y)), "down" if y > 0 else "up")
    return listing([f"{count(pixels, 'pixel')} {way}" for pixels, way in moves if pixels])
