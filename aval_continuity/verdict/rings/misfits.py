"""States that are too unlike the rest of their ring, or too like one other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aval_continuity.features.figure import Figure
from aval_continuity.features.images import Values, distances
from aval_continuity.features.ring_profile import Layout
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.rings.traits import Oddness

_UNLIKE = Threshold(1.7, "times the largest other cut, for both of a state's cuts")
_ALIKE = Threshold(0.025, "RMS between two states' mean pictures, added to that cut", "visible")
_UNLIKE_BY_HEIGHT = Threshold(1.55, "times the largest other cut, between a state's layers and any other's")
_ALIKE_BY_HEIGHT = Threshold(0.015, "RMS between two states' layers, added to that cut", "visible")
_LEAST_CUTS = 10  # to go by; in a small ring or an open one, a state may have no near neighbour
_FLIPPED = Threshold(2, "times as like its twin as like the mirror image of its twin")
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
        """Two states that should be each other's mirror image face the same way, and no other two do."""
        (apart, flipped), strengths = self.portraits, np.zeros(self.layout.states)
        twins = {
            (a, b)
            for a in self.layout.trusted
            if (b := self.layout.twin(a)) in self.layout.trusted and b and a < b
        }
        alike = {
            pair: float(np.log((flipped[pair] + _ALIKE / 3) / (apart[pair] + _ALIKE / 3))) for pair in twins
        }
        if len(alike) > 1:
            *others, pair = sorted(alike, key=alike.__getitem__)
            if np.median([alike[other] for other in others]) < 0:
                strengths[min(pair, key=self._leans_with_ring)] = max(alike[pair] / np.log(_FLIPPED), 0)
        return Oddness(np.zeros_like(strengths), strengths)

    def _leans_with_ring(self, state: int) -> float:
        """Positive if its parts lie to the same sides as its neighbours' do."""

        def sides(position: int) -> Values:
            figure = self.figures[position]
            return np.append(figure.parts[0], figure.across[:3] - figure.across[3])

        return sum(float(sides(state) @ sides(other)) for other in self._neighbours(state))

    def copy(self) -> Oddness:
        """Too little change: one pair of states is the same, and no other is.

        Its size is the original's position.
        """
        found = Oddness(np.zeros(self.layout.states), np.zeros(self.layout.states))
        apart = distances(np.array([figure.picture for figure in self.figures]))
        pairs = sorted(
            ((a, b) for a in self.layout.trusted for b in self.layout.trusted if a < b),
            key=lambda pair: apart[pair],
        )
        if len(self.layout.trusted) > 3 and apart[pairs[0]] < _COPY * apart[pairs[1]]:
            likeness, mirrored = self.portraits

            def misfit(state: int) -> float:
                twin = self.layout.twin(state)
                near = [likeness[state, other] for other in self._neighbours(state) if other not in pairs[0]]
                return float(np.mean(near or [0]) + (mirrored[state, twin] if twin is not None else 0))

            original, copy = sorted(pairs[0], key=misfit)
            if self.layout.twin(original) == copy:
                copy, original = sorted(pairs[0], key=self._leans_with_ring)
            found.sizes[copy], found.strengths[copy] = original, np.inf
        return found
