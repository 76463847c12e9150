"""`order`: two facings are swapped, so the character spins the wrong way."""

from itertools import combinations

import numpy as np

from aval_continuity.results import Finding, Size
from aval_continuity.verdict.lineup import Lineup
from aval_continuity.verdict.smoothness import ACROSS, DOWN, Spectrum, Values, precision
from aval_continuity.words import count

_LEAST_STATES = 5  # with fewer, a swap gives the same ring run backwards, or is one of too few orders
_SMOOTHER = 0.13  # how far the swap must lower the mean logarithm of roughness
_SMOOTHER_IF_SHORT = 0.3
_FLOOR = 1.5  # a measure that hardly varies, beside the others of its kind, has no say
_LEAST_SPREAD = 0.004  # of the subject's height: below this, a ring's states do not differ in that measure


def swapped(lineup: Lineup) -> tuple[int, int] | None:
    """The two positions whose exchange makes the ring clearly smoother, if there are any.

    Pictures of neighbouring facings are no more alike than those of opposite ones. But the head, the feet
    and each coloured part of a solid thing go round in a circle, and a swap breaks every one of those.
    """
    figures, states = lineup.figures, len(lineup.figures)
    if states < _LEAST_STATES:
        return None
    swaps = list(combinations(range(states), 2))
    orders = np.tile(np.arange(states), (len(swaps) + 1, 1))
    for order, (a, b) in zip(orders[1:], swaps, strict=True):
        order[[a, b]] = b, a

    def gains(measures: Values, spectrum: Spectrum) -> Values:
        values = (measures - measures.mean(axis=0)) / lineup.height
        matrix = precision(states, lineup.ring.cyclic, spectrum) * spectrum[0] ** 2
        floor = _FLOOR * values.var(axis=0).mean() + (_LEAST_SPREAD * spectrum[0] / spectrum[-1]) ** 2
        roughness = np.log((values[orders] * (matrix @ values[orders])).sum(axis=1) + floor).mean(axis=1)
        return np.asarray(roughness[0] - roughness[1:], np.float64)

    across, down, parts = (
        np.array([getattr(f, name) for f in figures]) for name in ("across", "down", "parts")
    )
    marks = gains(parts[:, 0], ACROSS) + gains(parts[:, 1], DOWN)
    everything = (gains(across, ACROSS) + gains(down, DOWN) + marks) / 4
    # One facing that is merely out of place must not pass for a swap, so shape alone has to agree.
    shape = gains(across - across.mean(axis=1, keepdims=True), ACROSS) + marks
    best = int(everything.argmax())
    needed = _SMOOTHER if states >= 8 else _SMOOTHER_IF_SHORT
    return swaps[best] if everything[best] > needed and shape[best] > needed / 2 else None


def finding(lineup: Lineup, a: int, b: int) -> Finding:
    ring = lineup.ring
    first, second = lineup.figures[a].body.id, lineup.figures[b].body.id
    apart = min(b - a, len(ring.states) - b + a) if ring.cyclic else b - a
    message = (
        f"{first} and {second} look swapped: each fits the other's place in the ring, "
        f"{count(apart, 'step')} away, so a turn through them spins the wrong way."
    )
    fix = (
        f"Exchange the footage of {first} and {second}, or {ring.states[a]} and {ring.states[b]} in the ring."
    )
    return Finding("order", message, fix, first, Size(apart, "steps"))
