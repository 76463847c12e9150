"""Other orders of a window's frames, that would make a shorter path through them."""

import numpy as np

from aval_continuity.features.images import Values
from aval_continuity.verdict.steps.window import Window


def apart_in(window: Window) -> Values:
    """(frames, frames): sharp and blurred differences together, since sharp ones soon level off."""
    return np.asarray(np.sqrt(window.tables[0] * window.tables[1]))


def best_partner(window: Window, shot: int) -> int | None:
    """The frame that this one would best change places with, if that shortens the path."""
    apart, shots = apart_in(window), np.arange(len(window.shots))

    def length(partner: int) -> float:
        order = shots.copy()
        order[[shot, partner]] = partner, shot
        return float(apart[order[window.starts], order[window.ends]].sum())

    partner = min(shots.tolist(), key=length)
    return partner if length(partner) < length(shot) else None


def shortest_round(apart: Values) -> list[int]:
    """From frame 0: the best of the nearest-neighbour rounds, each improved by 2-opt (Croes, 1958)."""
    rounds = [_untangled(apart, _greedy(apart, first)) for first in range(0, len(apart), len(apart) // 8 + 1)]
    best = min(rounds, key=lambda order: float(apart[order, np.roll(order, -1)].sum()))
    best = np.roll(best, -int(best.argmin()))
    return [0, *best[1:][:: 1 if (np.diff(best) > 0).mean() >= 0.5 else -1].tolist()]


def _greedy(apart: Values, first: int) -> list[int]:
    order, left = [first], set(range(len(apart))) - {first}
    while left:
        order.append(min(left, key=apart[order[-1]].__getitem__))
        left.remove(order[-1])
    return order


def _untangled(apart: Values, start: list[int]) -> np.ndarray:
    order = np.array(start)
    while True:
        following = np.roll(order, -1)
        steps = apart[order, following]
        gains = np.triu(
            steps[:, None] + steps - apart[np.ix_(order, order)] - apart[np.ix_(following, following)], 2
        )
        if gains.max() < 1e-6:
            return order
        a, b = np.unravel_index(gains.argmax(), gains.shape)
        order[a + 1 : b + 1] = order[a + 1 : b + 1][::-1]
