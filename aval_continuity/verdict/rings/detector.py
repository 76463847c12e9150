"""Does a state fit its ring? A cut changes the picture by design, so each body is held against the others."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from aval_continuity import remedies
from aval_continuity.features import ring_profile
from aval_continuity.features.figure import Figure, figure_of
from aval_continuity.features.gait import Gait
from aval_continuity.features.images import Values
from aval_continuity.features.lazy import lazy
from aval_continuity.features.ring_order import RingOrder, portrait_distances
from aval_continuity.features.ring_profile import Layout
from aval_continuity.features.subject_grid import scattered
from aval_continuity.features.tone import Grade
from aval_continuity.project import Ring, Seam
from aval_continuity.remedies import Remedy
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.rings import backdrops
from aval_continuity.verdict.rings.misfits import Misfits
from aval_continuity.verdict.rings.strides import Lead, Strides, portal_error
from aval_continuity.verdict.rings.traits import ARCS, GAINS, LEAST, TONES, TRAITS, Oddness
from aval_continuity.verdict.steps.clip import ReducedClip

_BLEEDING = Threshold(1.3, "times both, for colour, where a backdrop bleeds into each facing differently")
_LEAST_PIXELS = Threshold(2.5, "pixels, since sprites are placed on whole ones", "geometry")
_WORN_BY_A_GRADE = "sharpness", "edges", "contrast", "picture"
_WORN_BY_A_MOVE = ("sharpness", "pace", "picture")
_WORN = Threshold(0.4, "of the strength in those measures, that counts against a retouch")
_RIVALRY = Threshold(0.25, "of a mirror twin's gain, if that is about as large, taken off a state's own")
_AT_AN_END = Threshold(1.5, "times the gain, for a state that has a neighbour on one side only")
_DIAGONAL = Threshold(0.95, "of the strengths across and down together")
_MOST_LIFT = Threshold(0.09, "sRGB, from 0 to 1; video range read as full range lifts by 0.063", "geometry")
_SOFTER = Threshold(0.25, "natural logarithm of sharpness")
_SMOOTHER = Threshold(0.09, "fall in the ring's roughness, for another order to be right")
_LEAST_TO_ORDER = (
    5  # states; with fewer, a swap gives the same ring run backwards, or is one of too few orders
)
_LEAST_TO_MODEL, _LEAST_FOR_ARCS = 3, 6
_BEYOND_ONE = Threshold(2.5, "log likelihood that moving several states must gain over moving one")
_SAMPLED = 24  # frames that stand for a body's usual place, size and colour

_FIGURES: WeakKeyDictionary[ReducedClip, Figure | None] = WeakKeyDictionary()
_GAITS: WeakKeyDictionary[ReducedClip, Gait] = WeakKeyDictionary()


class Arc(NamedTuple):
    strength: float
    trait: str
    states: list[int]


def figure_for(clip: ReducedClip) -> Figure | None:
    if clip not in _FIGURES:
        _FIGURES[clip] = figure_of([clip.features(frame) for frame in scattered(clip.frames, _SAMPLED)])
    return _FIGURES[clip]


def _gait_for(clip: ReducedClip) -> Gait:
    if clip not in _GAITS:
        # A frame that is missing keeps its time, and shows the one before.
        shown = [clip.frames[at - 1] for at in accumulate(slot.frame is not None for slot in clip.slots)]
        start = sum(remedy.frames for remedy in clip.applied if isinstance(remedy, remedies.StartAt))
        _GAITS[clip] = Gait.of(map(clip.features, shown), len(shown)).started(start)
    return _GAITS[clip]


class RingDetector:
    """`states` and `clips` are in the ring's order. The `doubted` states are no guide to the others."""

    def __init__(
        self, ring: Ring, states: Sequence[str], clips: Sequence[ReducedClip], doubted: frozenset[str]
    ) -> None:
        self.ring, self.states, self.clips, self.doubted = ring, states, clips, doubted
        self.grid = clips[0].grid
        found = [figure_for(clip) for clip in clips]
        self.trusted = tuple(i for i, figure in enumerate(found) if figure and states[i] not in doubted)
        stand_in = next((figure for figure in found if figure), None)
        self.figures = [figure or stand_in for figure in found if stand_in]

    def after(self, remedy: Remedy) -> "RingDetector":
        states = remedy.states if isinstance(remedy, remedies.Reorder) else self.states
        clips = [self.clips[self.states.index(state)].after(remedy) for state in states]
        return self if clips == self.clips else RingDetector(self.ring, states, clips, self.doubted)

    def doubting(self, state: int) -> "RingDetector":
        return RingDetector(self.ring, self.states, self.clips, self.doubted | {self.states[state]})

    @lazy
    def height(self) -> float:
        """The subject's usual height, in cells."""
        return float(np.median([figure.height for figure in self.figures]))

    @lazy
    def _portraits(self) -> tuple[Values, Values]:
        return portrait_distances(self.figures)

    @lazy
    def layout(self) -> Layout:
        axis = (
            ring_profile.mirror_axis(self._portraits[1], self.ring.cyclic, self.trusted)
            if self.figures
            else None
        )
        return Layout(len(self.clips), self.ring.cyclic, axis, self.trusted)

    @lazy
    def misfits(self) -> Misfits:
        return Misfits(self.figures, self.layout, self._portraits)

    @property
    def copies(self) -> dict[int, int]:
        """Each with its original."""
        return self.misfits.copies() if len(self.trusted) > _LEAST_TO_MODEL else {}

    def bends_outline(self, state: int, remedy: Remedy) -> bool:
        """Whether a change of size moves the parts that were in place, as when the rest is only cut off."""
        return self.misfits.is_bent(state, self.after(remedy).figures[state])

    @lazy
    def elsewhere(self) -> dict[int, Grade]:
        return backdrops.elsewhere(self.clips)

    @lazy
    def strides(self) -> Strides:
        return Strides(
            {i: _gait_for(self.clips[i]) for i in self.trusted if self.clips[i].unit.loops}, self.layout
        )

    @lazy
    def leads(self) -> list[Lead]:
        """All zero where every cut is a hard one, since those may leave at any point of the stride."""
        timed = any(step.mode == "cut" for step in self.ring.steps)
        return [self.strides.lead(state) if timed else Lead(0) for state in range(len(self.clips))]

    @lazy
    def best_order(self) -> tuple[list[int], float]:
        """Positions, and the strength of the case for that order."""
        states = len(self.clips)
        if states < _LEAST_TO_ORDER or len(self.trusted) < states or not self.grid.has_outline:
            return list(range(states)), 0
        order, gain = RingOrder(self.figures, self.ring.cyclic, self.height).best()
        return order, gain / (_SMOOTHER * (1 if states >= 8 else 1.6))

    @lazy
    def oddness(self) -> dict[str, Oddness]:
        states = len(self.clips)
        found = {"stride": Oddness(np.zeros(states), np.array([lead.strength for lead in self.leads]))}
        if len(self.trusted) < _LEAST_TO_MODEL:
            return found
        misfits = self.misfits
        outlined = ("across", "down", "size", "lean") * (not self.grid.has_outline)
        found |= {name: self._trait(name) for name in TRAITS if name not in outlined}
        # Blacks also rise where a facing hides its darkest part, or is blurred.
        is_lift = (np.abs(found["blacks"].sizes) < _MOST_LIFT) & (found["sharpness"].sizes > -_SOFTER)
        found["blacks"].strengths[~is_lift] = 0
        if self.grid.has_outline:  # a move along a diagonal is shared between the two
            both = np.hypot(found["across"].strengths, found["down"].strengths)
            found["layers"] = misfits.unlike_by_height()
            found["position"] = Oddness(np.zeros(states), both * _DIAGONAL)
        order, strength = self.best_order
        found["order"] = Oddness(np.zeros(states), strength * (np.array(order) != np.arange(states)))
        return found | {"picture": misfits.unlike(), "mirror": misfits.mirrored()}

    @lazy
    def strengths(self) -> Values:
        return np.asarray(np.max([odd.strengths for odd in self.oddness.values()], axis=0))

    def left_at(self, state: int) -> float:
        """The state's strength after its retouches. A move costs sharpness; a grade cannot undo clipping."""
        worn = {
            name
            for remedy in self.clips[state].applied
            if isinstance(remedy, remedies.Retouch)
            for name in (
                _WORN_BY_A_MOVE if isinstance(remedy, remedies.Shift | remedies.Scale) else _WORN_BY_A_GRADE
            )
        }
        return max(self.strength_in(state, name) * (_WORN if name in worn else 1) for name in self.oddness)

    def worst(self) -> int:
        """The state to explain first.

        A state and its mirror twin may look equally odd, so all measures vote.
        """
        votes = np.linalg.norm([odd.strengths for odd in self.oddness.values()], axis=0)
        return int(np.where(self.strengths >= 1, votes, 0).argmax())

    def strength_in(self, state: int, *names: str) -> float:
        return max(
            (float(self.oddness[name].strengths[state]) for name in names if name in self.oddness), default=0
        )

    @lazy
    def worst_arc(self) -> Arc | None:
        """Several states in a row that are off together, if that explains more than any one of them does."""
        states = len(self.clips)
        if not (self.ring.cyclic and _LEAST_FOR_ARCS <= len(self.trusted) == states):
            return None
        # Arcs of one state come first. Of a long ring, halves and quarters stand for the rest.
        lengths = sorted({1, 2, 3, states // 4, states // 2})
        arcs = [
            [(first + n) % states for n in range(length)] for length in lengths for first in range(states)
        ]
        groups, found = np.array([np.isin(range(states), arc) for arc in arcs], np.float64), []
        for name in (name for name in ARCS if name in self.oddness):
            misses, least = self._misses(name, groups)
            best = int(misses.gains.argmax())
            beyond = (misses.gains[best] - misses.gains[:states].max()) / _BEYOND_ONE
            strength = min(misses.gains[best] / ARCS[name], abs(misses.sizes[best]) / least, beyond)
            found.append(Arc(float(strength), name, arcs[best]))
        return max(found, default=None)

    def _misses(self, name: str, groups: Values | None = None) -> tuple[ring_profile.Misses, float]:
        """And the least miss that matters."""
        trait, least = TRAITS[name], float(LEAST[name])
        measures = np.array([getattr(figure, name) for figure in self.figures])
        if name in ("across", "down"):
            measures, least = (
                measures / self.height,
                max(least, _LEAST_PIXELS / (self.height * self.grid.cell)),
            )
        return ring_profile.misses(
            measures, self.layout, trait.spectrum, trait.parity, trait.usual, groups
        ), least

    def _trait(self, name: str) -> Oddness:
        found, least = self._misses(name)
        # Two sides that do not mirror each other make both look odd, which is less of a case against either.
        twins = [self.layout.twin(state) for state in range(len(self.clips))]
        rivals = np.array(
            [0 if twin in (None, state) else found.gains[twin] for state, twin in enumerate(twins)]
        )
        gains = found.gains - _RIVALRY * np.minimum(rivals, found.gains) * (rivals > 0.7 * found.gains)
        if name in TONES and self.grid.backdrop:
            gains, least = gains / _BLEEDING, least * _BLEEDING
        if not self.ring.cyclic:
            gains[[0, -1]] /= _AT_AN_END
        return Oddness(found.sizes, np.minimum(gains / GAINS[name], np.square(found.sizes / least)))

    def _ends(self, cut: Seam) -> tuple[int, int]:
        assert cut.edge
        return self.states.index(cut.edge.source.id), self.states.index(cut.edge.target.id)

    def favours(self, cut: Seam) -> bool:
        return self.strides.favours(*self._ends(cut), cut.origin.index)

    def stride_jump(self, cut: Seam) -> int:
        """By how many frames the stride jumps ahead at a cut between two bodies that are in step."""
        source, target = self._ends(cut)
        if cut.kind == "cut" or not self.strides.are_in_step(source, target):
            return 0
        return portal_error(self.clips[source], cut.origin.index, self.strides.period(source))

    def displacement(self, state: int) -> tuple[float, float]:
        """In pixels. An axis with no clear miss is left out, so that a fix names only what moved."""
        x, y = (
            float(self.oddness[name].sizes[state]) * (self.strength_in(state, name) > 0.25)
            for name in ("across", "down")
        )
        return x * self.height * self.grid.cell, y * self.height * self.grid.cell

    def expected_tones(self, state: int) -> dict[str, Values]:
        """The state's measures of colour, as the ring says that they should be."""
        return {name: getattr(self.figures[state], name) - self.oddness[name].sizes[state] for name in TONES}
