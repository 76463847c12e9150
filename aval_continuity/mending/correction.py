"""A change of size, place and colour that is the same all over the picture.

Both parts are linear in their numbers, so that many can be solved for at once, and made by degrees.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from aval_continuity import remedies
from aval_continuity.features import tone
from aval_continuity.features.images import Values

MOVE_TERMS, MATRIX_TERMS, CURVE_TERMS, TONE_TERMS = 4, 12, 14, 17
KNEE = 0.95  # the value above which a grade may bend, since what is burnt out stands for anything brighter
CUBE = np.indices((4, 4, 4)).reshape(3, -1).T * 0.27 + 0.1  # colours of every kind


class Correction(NamedTuple):
    """`move` is g, x, y and s: a point p of the canvas goes to `p + (g + s, g - s) * p + (x, y)`.

    `tone` has a 3×4 matrix, which adds its product with (red, green, blue, 1) to a colour. Then it has two
    numbers, which add so much of `v * log(v)` and `v * log(v) ** 2` to each value v: the first terms of
    `v ** gamma`. The last three are added to each channel at its brightest, and less and less down to the
    `KNEE`.
    """

    move: tuple[float, ...] = (0,) * MOVE_TERMS
    tone: tuple[float, ...] = (0,) * TONE_TERMS

    @classmethod
    def of(cls, move: Iterable[float] = (0,) * MOVE_TERMS, tone: Iterable[float] = ()) -> "Correction":
        return cls(tuple(map(float, move)), tuple(map(float, tone)) or cls().tone)

    @classmethod
    def for_remedy(cls, remedy: remedies.Retouch, share: float) -> "Correction":
        if isinstance(remedy, remedies.Shift | remedies.Scale):
            return cls.of(move_of(*remedy.movement(share)))
        assert isinstance(remedy, remedies.Grade)
        colours = np.indices((12, 12, 12)).reshape(3, -1).T / 12 + 0.01
        graded = tone.Grade(*remedy.terms).of_colours(colours.astype(np.float32), share)
        unclipped, used = (graded > 0) & (graded < 1), MATRIX_TERMS if remedy.gamma == 1 else CURVE_TERMS
        numbers = np.linalg.lstsq(tone_terms(colours)[unclipped, :used], (graded - colours)[unclipped], None)[
            0
        ]
        return cls.of(tone=np.pad(numbers.round(6), (0, TONE_TERMS - used)))

    def towards(self, other: "Correction", share: float) -> "Correction":
        return Correction.of(
            *(np.add(a, np.subtract(b, a) * share) for a, b in zip(self, other, strict=True))
        )

    @property
    def gain(self) -> float:
        """What it multiplies lengths by, or differences of colour."""
        return (1 + self.move[0]) * (1 + sum(self.tone[:MATRIX_TERMS:5]) / 3)

    @property
    def factors(self) -> Values:
        """What it multiplies widths and heights by."""
        growth, _, _, stretch = self.move
        return np.array([1 + growth + stretch, 1 + growth - stretch])

    def shift_of_middle(self, canvas: tuple[int, int]) -> Values:
        return np.asarray(move_terms(np.divide([canvas], 2))[0] @ self.move)

    def of_colours(self, colours: Values) -> Values:
        """They are not clipped."""
        return colours + tone_terms(colours) @ self.tone


def move_of(factors: ArrayLike, shift: ArrayLike) -> Values:
    """The numbers that scale about the canvas's corner, and then move. Each is across and down."""
    across, down = np.subtract(factors, 1)
    return np.hstack([(across + down) / 2, shift, (across - down) / 2])


def move_terms(points: Values) -> Values:
    """For points (n, 2), what each number of a move adds: (n, 2, 4)."""
    return np.dstack([points, np.broadcast_to(np.eye(2), (len(points), 2, 2)), points * (1, -1)])


def tone_terms(colours: Values) -> Values:
    """For colours (n, 3), what each number of a tone adds: (n, 3, 17)."""
    terms = np.zeros((len(colours), 3, TONE_TERMS))
    for channel in range(3):
        terms[:, channel, 4 * channel : 4 * channel + 3] = colours
        terms[:, channel, 4 * channel + 3] = 1
    terms[..., MATRIX_TERMS:] = curve_terms(colours)
    return terms


def curve_terms(colours: Values) -> Values:
    positive = np.maximum(colours, 1e-9)
    logarithms = np.log(positive)
    knees = ((colours - KNEE) / (1 - KNEE)).clip(0, 1)[..., None] * np.eye(3)
    return np.dstack([positive * logarithms, positive * logarithms**2, knees])
