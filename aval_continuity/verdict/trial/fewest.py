"""The fewest changes to units that would close the gaps at all their joins."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from aval_continuity.features.images import Values

_BEAM = 12  # sets of each size, that are each tried with one change more
_CLEAR = 2.5  # standard errors, within which a number counts as 0


class Change(NamedTuple):
    """`effects` has the share of it that is in each gap. No two in a set change the same `ends`."""

    ends: frozenset[Hashable]
    effects: Values
    cost: float


def fewest(changes: Sequence[Change], gaps: Values, noise: Values, stakes: Values) -> dict[int, Values]:
    """Positions in `changes`, with the numbers of each. `gaps` and `noise` are (joins, numbers).

    A join that is left open by r times its noise costs log(1 + r²) times its stake. So one that nothing
    explains cannot drag the others with it.
    """
    effects, weights = np.array([change.effects for change in changes]), noise.T**-2

    def fitted(chosen: frozenset[int]) -> tuple[float, dict[int, Values]]:
        rows = effects[order := sorted(chosen)]
        weighted = rows * weights[:, None]  # (numbers, changes, joins)
        normal = weighted @ rows.T + 1e-9 * np.eye(len(rows))
        amounts = np.linalg.solve(normal, weighted @ gaps.T[..., None])[..., 0].T
        left = np.log1p(np.square((gaps - rows.T @ amounts) / noise).mean(axis=1)) @ stakes
        amounts *= np.square(amounts) * normal.diagonal(axis1=1, axis2=2).T > _CLEAR**2
        return float(left) + sum(changes[at].cost for at in order), dict(zip(order, amounts, strict=True))

    best = beam = [fitted(frozenset())]
    while beam:
        grown = {
            frozenset((*chosen, at))
            for _, chosen in beam
            for at, change in enumerate(changes)
            if all(changes[other].ends.isdisjoint(change.ends) for other in chosen)
        }
        hopeful = (each for each in grown if sum(changes[at].cost for at in each) < best[0][0])
        beam = sorted(map(fitted, sorted(hopeful, key=sorted)), key=lambda found: found[0])[:_BEAM]
        best = sorted(best + beam, key=lambda found: found[0])[:1]
    return best[0][1]
