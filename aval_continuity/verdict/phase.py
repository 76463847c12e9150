"""`phase`: the stride jumps on a turn, because a facing runs ahead or a portal is on the wrong frame."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from aval_continuity.measure.plan import samples
from aval_continuity.project import Point, Seam
from aval_continuity.results import Finding, Size
from aval_continuity.verdict.gait import Agreement
from aval_continuity.verdict.lazy import lazy
from aval_continuity.verdict.lineup import Figure, Lineup
from aval_continuity.verdict.passage import STILL, distances
from aval_continuity.verdict.phrases import frame_name
from aval_continuity.words import count

# How much each of a gait's signals says, between neighbours and between facings further apart.
_NEAR = np.array([1.0, 0.5, 1.0, 1.5])
_FAR = np.array([0.0, 0.0, 0.2, 0.5])

# Correlations.
_RELATED = 0.15  # below this, two bodies do not share a cycle, and have no phase to compare
_CLEARLY_BETTER = 0.2  # than no shift, when a body is set against the whole ring
_CLEARLY_BETTER_FOR_A_PAIR = 0.6
_HALF_CYCLE_DOUBT = 0.5  # on top of either: a left stride and a right one look alike


class Phases:
    """How far ahead each body of a ring runs, in cycles. All are in step until shown otherwise."""

    def __init__(self, lineup: Lineup, trusted: list[int]) -> None:
        self._lineup = lineup
        figures = self._figures = lineup.figures
        moving = [i for i in trusted if figures[i].body.loops and figures[i].gait.motion > STILL]
        self._leads = dict.fromkeys(moving, 0.0)
        self._between = cache(lambda a, b: figures[a].gait.against(figures[b].gait))
        for _ in range(len(moving) // 2):
            shifts = {i: _better_shift(self._with_ring(i), figures[i], self._needed(i)) for i in moving}
            index = max(shifts, key=lambda i: shifts[i][0] if not self._leads[i] else 0)
            if not shifts[index][0] or self._leads[index]:
                break
            self._leads[index] = -shifts[index][1]

    @lazy
    def _relatedness(self) -> float:
        """How well the ring's bodies agree as a whole."""
        return float(np.mean([self._with_ring(index).at(-lead) for index, lead in self._leads.items()]))

    def _needed(self, index: int) -> float:
        neighbours = sum(self._lineup.adjacent(index, other) for other in self._leads)
        return _CLEARLY_BETTER if neighbours == 2 and len(self._leads) > 4 else 2 * _CLEARLY_BETTER

    def _with_ring(self, index: int) -> Agreement:
        others = [other for other in self._leads if other != index]
        return Agreement.pooled(
            [self._between(other, index).advanced(-self._leads[other]) for other in others],
            [_NEAR if self._lineup.adjacent(index, other) else _FAR for other in others],
        )

    def find(self, seam: Seam, source: int, target: int) -> Finding | None:
        if seam.kind == "cut" or source not in self._leads or target not in self._leads:
            return None
        pair = Agreement.pooled([self._between(source, target)], [_NEAR])
        figure = self._figures[source]
        gap = self._leads[target] - self._leads[source]
        odd = next((index for index in (source, target) if self._leads[index]), None)
        if odd is None:
            gap = -_better_shift(pair, figure, _CLEARLY_BETTER_FOR_A_PAIR)[1]
        taken = (seam.origin.index + 1) / figure.period
        error = _wrapped(gap - taken)
        frames = round(error * figure.period)
        if not frames:
            return None
        better = (seam.origin.index + frames) % figure.body.length
        if not gap and not self._portal_is_wrong(pair, source, taken, error):
            return None
        if odd is not None and not round(_wrapped(taken) * figure.period):
            return self._body_finding(odd)
        if self._same_picture(seam.origin, better):
            return None
        message = (
            f"The stride jumps {count(abs(frames), 'frame')} {'ahead' if frames > 0 else 'back'} "
            f"on a turn from {frame_name(seam.origin)}."
        )
        fix = f"Leave from frame {better} instead: a portal is the last frame shown before the turn."
        return Finding("phase", message, fix, figure.body.id, Size(abs(frames), "frames"))

    def _portal_is_wrong(self, pair: Agreement, source: int, taken: float, error: float) -> bool:
        """Between bodies in step the last frame is right, unless the pictures favour the author's portal."""
        ring = self._with_ring(source)
        favour = min(float(pair.at(-taken) - pair.at(0)), float(ring.at(taken) - ring.at(0)))
        return max(float(pair.at(0)), self._relatedness) > _RELATED and favour < 0.03 + error**2

    def _same_picture(self, origin: Point, index: int) -> bool:
        """As in a hold, or on the way back in a ping-pong: then either frame is as good a portal."""
        stage, keys = (
            self._lineup.stage,
            [*samples(origin.unit), Point(origin.unit, origin.unit.length - 1).key],
        )
        other = Point(origin.unit, index).key
        if other not in keys:
            return False
        around = [origin.key, other, *origin.run(-2, 2, wrap=True)]
        apart = distances(stage.seen(around, 1.0))
        return bool(apart[0, 1] < 0.25 * np.diag(apart, 1)[2:].max())

    def _body_finding(self, index: int) -> Finding:
        figure = self._figures[index]
        frames = round(self._leads[index] * figure.period)
        body, way = figure.body.id, "ahead of" if frames > 0 else "behind"
        amount = count(abs(frames), "frame")
        message = f"{body} is {amount} {way} the rest of the ring, so the stride jumps on a turn."
        fix = f"Export {body} again, starting from what is now its frame {-frames % figure.body.length}."
        return Finding("phase", message, fix, body, Size(abs(frames), "frames"))


def _wrapped(cycles: float) -> float:
    return (cycles + 0.5) % 1 - 0.5


def _better_shift(agreement: Agreement, figure: Figure, needed: float) -> tuple[float, float]:
    """By how much the best shift beats none, and that shift; or zeros, if it does not clearly."""
    steps = max(round(figure.period), 1)
    shifts: NDArray[np.float64] = (np.arange(steps) / steps + 0.5) % 1 - 0.5
    scores = agreement.at(shifts)
    best = int((scores - _HALF_CYCLE_DOUBT * np.clip((np.abs(shifts) - 0.3) / 0.1, 0, 1)).argmax())
    gain = float(scores[best] - scores[0])
    if gain < needed + _HALF_CYCLE_DOUBT * (abs(shifts[best]) > 0.4) or scores[best] < _RELATED:
        return 0.0, 0.0
    return gain, float(shifts[best])
