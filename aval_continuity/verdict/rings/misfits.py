"""States that are too unlike the rest of their ring, or too like one other."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from aval_continuity.features.figure import Figure
from aval_continuity.features.images import Values, distances, row_sums
from aval_continuity.features.ring_profile import Layout
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.rings.traits import Oddness

_UNLIKE = Threshold(1.7, "times the largest other cut, for both of a state's cuts")
_ALIKE = Threshold(0.025, "RMS between two states' mean pictures, added to that cut", "visible")
_UNLIKE_BY_HEIGHT = Threshold(1.55, "times the largest other cut, between a state's layers and any other's")
_ALIKE_BY_HEIGHT = Threshold(0.015, "RMS between two states' layers, added to that cut", "visible")
_LEAST_CUTS = 10  # to go by; in a small ring or an open one, a state may have no near neighbour
_FLIPPED = Threshold(2, "times as like its twin as like the mirror image of its twin")
_TURNED = Threshold(1.25, "times as far from its neighbours as its mirror image is")
_TWO_SIDED = Threshold(0.7, "of the distance to its own mirror image, for that to its twin's")
_BENT = Threshold(1.3, "times as unlike the ring, height for height, after a change of size")
_PRESENT = 0.1  # of a figure's widest row
_COPY = Threshold(0.15, "of the smallest other distance between two states, for one to be a copy")


@dataclass(frozen=True)
class Misfits:
    """`portraits` is how unlike each state is to each other, and to each other's mirror image."""

    figures: Sequence[Figure]
    layout: Layout
    portraits: tuple[Values, Values]

    def _neighbours(self, state: int) -> list[int]:
        around = [
            (state + side) % self.layout.states if self.layout.cyclic else state + side for side in (-1, 1)
        ]
        return [other for other in around if other in self.layout.trusted]

    def unlike(self) -> Oddness:
        apart, strengths = self.portraits[0], np.zeros(self.layout.states)
        for state in self.layout.trusted:
            own = [apart[state, other] for other in self._neighbours(state)]
            if own and len(rest := self._cuts_without(state, apart)) > 2:
                strengths[state] = np.log(max(min(own) / (max(rest) + _ALIKE), 1)) / np.log(_UNLIKE)
        return Oddness(np.zeros_like(strengths), strengths)

    def unlike_by_height(self) -> Oddness:
        layers, strengths = np.array([figure.layers for figure in self.figures]), np.zeros(self.layout.states)
        apart = distances(layers) / np.sqrt(layers[0].size)
        for state in self.layout.trusted:
            nearest = min(apart[state, other] for other in self.layout.trusted if other != state)
            if self.layout.cyclic and len(rest := self._cuts_without(state, apart)) >= _LEAST_CUTS:
                strengths[state] = np.log(max(nearest / (max(rest) + _ALIKE_BY_HEIGHT), 1)) / np.log(
                    _UNLIKE_BY_HEIGHT
                )
        return Oddness(np.zeros_like(strengths), strengths)

    def _cuts_without(self, state: int, apart: Values) -> list[float]:
        return [apart[a, b] for a in self.layout.trusted for b in self._neighbours(a) if state not in (a, b)]

    def mirrored(self) -> Oddness:
        """The state whose mirror image would do most to meet its neighbours, and to make the sides match.

        An open ring may have only one side.
        """
        apart, flipped = np.add(self.portraits, _ALIKE / 3)
        gains, now = np.zeros(self.layout.states), self._lopsidedness(flipped)
        between = [state for state in self.layout.trusted if len(self._neighbours(state)) == 2]
        for state in between if self.layout.states > 3 else ():
            near = [other for other in self._neighbours(state) if other != self.layout.twin(state)]
            is_own = np.arange(self.layout.states) == state
            evener = now - self._lopsidedness(np.where(is_own ^ is_own[:, None], apart, flipped))
            gains[state] = np.log(apart[state, near].sum() / flipped[state, near].sum()) / np.log(_TURNED)
            gains[state] += (evener if self.layout.cyclic else min(evener, 0)) / np.log(_FLIPPED)
        return Oddness(np.zeros_like(gains), gains.clip(0) * (np.arange(len(gains)) == gains.argmax()))

    def has_two_sides(self) -> bool:
        """Whether the states are far more like their twins' mirror images than like their own."""
        flipped, states = self.portraits[1] + _ALIKE / 3, np.arange(self.layout.states)
        twins = [self.layout.twin(state) or 0 for state in states.tolist()]
        return bool(flipped[states, twins].mean() < _TWO_SIDED * flipped[states, states].mean())

    def _lopsidedness(self, flipped: Values) -> float:
        """The sum of the logarithms for each two twins, about the axis that makes it least."""
        states, trusted = self.layout.states, np.array(self.layout.trusted)
        twins = ((np.arange(states) if self.layout.cyclic else np.array([-1]))[:, None] - trusted) % states
        logs = np.log(flipped[trusted, twins] / self.portraits[1].mean())
        return float(logs.sum(axis=1, where=np.isin(twins, trusted)).min() / 2)

    def is_bent(self, state: int, changed: Figure) -> bool:
        """Whether the state, if `changed`, is less like the ring at the heights where it has anything now."""
        rows = [row_sums(figure.picture) for figure in self.figures]
        first, *_, last = np.flatnonzero(rows[state][:, 3] > _PRESENT * rows[state][:, 3].max()).repeat(2)
        twins = [other for other in self.layout.trusted if state != other == self.layout.twin(state)]
        models = [
            np.mean([rows[n] for n in each], axis=0) for each in (self._neighbours(state), twins) if each
        ]
        now, then = (
            min((np.abs(own - model)[first + 1 : last].sum() for model in models), default=0)
            for own in (rows[state], row_sums(changed.picture))
        )
        return bool(then > _BENT * now)

    def _leans_with_ring(self, state: int) -> float:
        """Positive if its parts lie to the same sides as its neighbours' do."""

        def sides(position: int) -> Values:
            figure = self.figures[position]
            return np.append(figure.parts[0], figure.across[:3] - figure.across[3])

        return sum(float(sides(state) @ sides(other)) for other in self._neighbours(state))

    def copies(self) -> dict[int, int]:
        """States that are the same as another, each with that one, where the rest are not.

        If all of them pair off, the subject is alike from both ends, or is drawn at half as many facings.
        """
        apart = distances(np.array([figure.picture for figure in self.figures]))
        pairs = sorted(combinations(self.layout.trusted, 2), key=apart.__getitem__)
        counts = range((len(self.layout.trusted) - 1) // 2, 0, -1)
        same = next((pairs[:n] for n in counts if apart[pairs[n - 1]] < _COPY * apart[pairs[n]]), [])
        if len(same) == 1:
            return dict([self._copy_first(same[0])])
        return {b: min(a for a, other in same if other == b) for _, b in sorted(same, key=max)}

    def _copy_first(self, pair: tuple[int, int]) -> tuple[int, int]:
        likeness, mirrored = self.portraits

        def fit(state: int) -> float:
            twin = self.layout.twin(state)
            near = [likeness[state, other] for other in self._neighbours(state) if other not in pair]
            return -float(np.mean(near or [0]) + (mirrored[state, twin] if twin is not None else 0))

        copy, original = sorted(
            pair, key=self._leans_with_ring if self.layout.twin(pair[0]) == pair[1] else fit
        )
        return copy, original
