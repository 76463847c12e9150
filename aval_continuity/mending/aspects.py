"""The two aspects in which shots may differ, each with a measure of how much a change to it shows."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from aval_continuity.features.images import LEVEL, Image, Values
from aval_continuity.mending.correction import (
    CUBE,
    CURVE_TERMS,
    MATRIX_TERMS,
    MOVE_TERMS,
    TONE_TERMS,
    Correction,
    move_of,
    move_terms,
    tone_terms,
)
from aval_continuity.mending.gaps import colours_in
from aval_continuity.mending.views import View
from aval_continuity.results import Code
from aval_continuity.thresholds import Threshold

_COLOURS = 96
_ZOOMS = Threshold(0.025, "of its size, by which a shot usually drifts")
_SHIFTS = Threshold(0.012, "of its side, by which it does")
_GAINS = Threshold(0.08, "of its brightness, by which it does")
_TINTS = Threshold(0.03, "of one channel, by which it does")
_BENDS = Threshold(0.005, "of any other number of a tone, by which it does")


class Aspect(NamedTuple):
    """Size and place, or colour. Numbers for it are compared by what they do to the `probes`.

    `weights` has each probe's share of that, and `least` is the smallest change that shows. Each row of
    `usual` is a way in which shots often drift, and `freedom` is in about how many ways a picture shows it.
    """

    name: str
    codes: tuple[Code, ...]
    probes: Values
    weights: Values
    terms: Callable[[Values], Values]
    least: float
    usual: Values
    freedom: int

    @classmethod
    def move(cls, view: View) -> "Aspect":
        points = view.corner + view.size * (np.indices((2, 2)).reshape(2, -1).T * 0.4 + 0.3)
        side = float(view.size.max())
        zoom = move_of((2, 2), -points.mean(axis=0))
        usual = np.vstack([_ZOOMS * zoom, _SHIFTS * side * np.eye(MOVE_TERMS)[1:3]])
        pixel = max(0.3, side / 1500)
        return cls("move", ("offset", "scale"), points, np.full(4, 1 / 4), move_terms, pixel, usual, 3)

    @classmethod
    def tone(cls, images: Sequence[Image]) -> "Aspect":
        """Colours that these do not show count for a little, since the rest of a clip may have them."""
        colours = np.vstack([colours_in(list(images), _COLOURS), CUBE])
        shares = np.repeat([0.99 / _COLOURS, 0.01 / len(CUBE)], [_COLOURS, len(CUBE)]) / 3
        each = np.eye(TONE_TERMS)
        gains, knees = each[:MATRIX_TERMS:5], each[CURVE_TERMS:]
        together = [_GAINS * channels.sum(axis=0) for channels in (gains, knees)]
        usual = np.vstack([*together, _TINTS * gains, _TINTS * knees, _BENDS * each])
        return cls("tone", ("colour",), colours, shares, tone_terms, 0.8 * LEVEL, usual, 6)

    def numbers(self, correction: Correction) -> Values:
        return np.array(getattr(correction, self.name), np.float64)

    def correction(self, numbers: Values) -> Correction:
        return Correction.of(**{self.name: numbers})

    def size(self, numbers: Values) -> float:
        """RMS: in pixels, or from 0 to 1 in each channel."""
        return float(np.linalg.norm(self.effects(numbers[:, None])))

    def effects(self, numbers: Values) -> Values:
        """For each column of numbers, one whose length is its `size`."""
        return self.weighted(self.terms(self.probes) @ numbers).reshape(-1, numbers.shape[1])

    def carried(self, numbers: Values, *, clipped: bool = True) -> Values:
        """The probes, with this change. If `clipped`, no colour is brighter than white."""
        probes = self.probes + self.terms(self.probes) @ numbers
        return np.minimum(probes, 1) if clipped and self.name == "tone" else probes

    def saturation(self, tone: Values) -> float:
        """What a tone multiplies that of the pictures by."""
        before, after = (np.ptp(each, axis=1).mean() for each in self.shown(tone))
        return float((after + LEVEL) / (before + LEVEL))

    def shown(self, tone: Values) -> tuple[Values, Values]:
        """The pictures' own colours, without a tone and with it."""
        return self.probes[:_COLOURS], self.carried(tone)[:_COLOURS]

    def terms_for(self, gap: Values) -> int:
        """How many of its numbers it takes to undo this. A curve costs time to draw."""
        if self.name == "move":
            return MOVE_TERMS if gap[-1] else MOVE_TERMS - 1
        burns = (self.carried(gap)[:_COLOURS] >= 1).any()
        return TONE_TERMS if burns or gap[MATRIX_TERMS:].any() else MATRIX_TERMS

    def simpler(self, numbers: Values) -> list[Values]:
        """A move by whole pixels; without its change of size; with an even one; and with one of one side."""
        if self.name != "move":
            return []
        middle, (across, down) = self.probes.mean(axis=0), Correction.of(numbers).factors
        shift = self.terms(middle[None])[0] @ numbers
        sizes = np.array([(1, 1), ((across + down) / 2,) * 2, (across, 1), (1, down)])
        return [move_of((1, 1), shift.round()), *(move_of(own, shift + (1 - own) * middle) for own in sizes)]

    def weighted(self, effects: Values) -> Values:
        return np.asarray((effects.T * np.sqrt(self.weights)).T)
