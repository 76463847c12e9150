"""Match shots: the likeliest drifts, in all units at once, to have left the gaps that are read at the joins.

Each set of drifts is weighed by its marginal likelihood (as in MacKay's Bayesian interpolation), so one that
explains only noise loses to having none. Amounts are taken to be normal, and errors to have Student's tails.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from aval_continuity.features.images import Values
from aval_continuity.mending.aspects import Aspect
from aval_continuity.mending.correction import Correction
from aval_continuity.mending.drifts import Drift
from aval_continuity.mending.joins import Reading
from aval_continuity.project import Point, Seam
from aval_continuity.thresholds import Threshold

_TAIL = Threshold(12, "degrees of freedom of a reading's error; with fewer, it is more often far out")
_AGAIN = Threshold(2, "nats, for each drift in a unit that has one already")
_FREER = Threshold(3, "times as far, that a drift may go once it is chosen, so that all of it is undone")
_FURTHER = Threshold(
    1.25, "times as far from right; a clip that is off, mistaken for one that creeps, stays at 1"
)
_AS_WELL = Threshold(3, "nats, by which one set may leave larger gaps than another, and do as well")
_TRIED = 100  # sets of drifts of each size, about
_MOST = 12  # drifts; any others get their turn when these are mended
_AHEAD = 2  # drifts beyond the best set so far
_ROUNDS = 3


class Undoing(NamedTuple):
    """The numbers that correct the `first` and the `last` of some frames."""

    unit: str
    frames: range
    first: Values
    last: Values


class Match(NamedTuple):
    """The numbers that undo each of some drifts, and the `risk` that they would do more harm than good."""

    aspect: Aspect
    undone: Mapping[Drift, Values]
    risk: float = 0

    def at(self, unit: str, frame: int) -> Values:
        none = self.aspect.numbers(Correction())
        return sum((drift.share(unit, frame) * own for drift, own in self.undone.items()), none)

    def closes(self, seam: Seam) -> bool:
        """Whether it changes one side against the other, by enough to show."""
        origin, entry = (self.at(point.unit.id, point.index) for point in (seam.origin, seam.entry))
        return self.aspect.size(origin - entry) > self.aspect.least

    def undoings(self) -> Iterator[Undoing]:
        """Those whose correction would show."""
        stretches = [each for drift in self.undone for each in drift.stretches]
        for unit in dict.fromkeys(each.unit for each in stretches):
            runs = [each.frames for each in stretches if each.unit == unit]
            for first, end in pairwise(sorted({end for run in runs for end in (run.start, run.stop)})):
                ends = self.at(unit, first), self.at(unit, end - 1)
                if max(map(self.aspect.size, ends)) > self.aspect.least:
                    yield Undoing(unit, range(first, end), *ends)


class _Fit(NamedTuple):
    """`cost` is in nats, and `miss` its part for the gaps left. `amounts` has a row for each one `chosen`."""

    cost: float
    chosen: tuple[int, ...]
    amounts: Values
    miss: float


def likeliest(drifts: Sequence[Drift], readings: Sequence[Reading], aspect: Aspect) -> Match:
    if not (drifts and readings):
        return Match(aspect, {})
    ways = _ways(aspect, readings)
    fits = _sparing_reference(drifts, _searched(drifts, _Equations(drifts, readings, ways, exactly=False)))
    if not (chosen := [drifts[n] for n in fits[0].chosen]):
        return Match(aspect, {})
    wide = _FREER * ways
    (exact,) = _Equations(chosen, readings, wide, exactly=True).fitted([tuple(range(len(chosen)))])
    undone = dict(zip(chosen, exact.amounts @ wide.T, strict=True))
    return Match(aspect, undone, _risk(drifts, fits, aspect.effects(ways)))


def _searched(drifts: Sequence[Drift], equations: "_Equations") -> list[_Fit]:
    """The best first. Sets are built up from none; and cut down from many, as some help only together."""
    numbers = range(len(drifts))
    fits = beam = equations.fitted([()])
    while len(beam[0].chosen) < min(len(fits[0].chosen) + _AHEAD, len(drifts), _MOST):
        wider = {tuple(sorted((*fit.chosen, n))) for fit in beam for n in numbers if n not in fit.chosen}
        beam = sorted(equations.fitted(list(wider)))[: max(_TRIED // len(drifts), 1)]
        fits = sorted(fits + beam)
    many = sorted(sorted(numbers, key=lambda n: (-_breadth(drifts[n]), drifts[n].rarity))[:_MOST])
    while len(many) > 1:
        fits.append(min(equations.fitted(list(combinations(many, len(many) - 1)))))
        many = list(fits[-1].chosen)
    return sorted({fit.chosen: fit for fit in fits}.values())


def _breadth(drift: Drift) -> float:
    return sum(sum(each.ends) for each in drift.stretches)


def _sparing_reference(drifts: Sequence[Drift], fits: Sequence[_Fit]) -> list[_Fit]:
    """No gap can tell a change to it from one to all the rest. So it stays, if as few others do as well."""
    sparing = {fit.chosen: fit.miss for fit in fits if not any(drifts[n].of_reference for n in fit.chosen)}

    def is_needless(fit: _Fit) -> bool:
        return any(
            len(own) <= len(fit.chosen) and miss < fit.miss + _AS_WELL for own, miss in sparing.items()
        )

    return [fit for fit in fits if fit.chosen in sparing or not is_needless(fit)]


def _risk(drifts: Sequence[Drift], fits: Sequence[_Fit], effects: Values) -> float:
    """The chance of the fits by which the first would leave the frames plainly further from right."""
    stretches = (each for drift in drifts for each in drift.stretches)
    places = dict.fromkeys((s.unit, s.frames[n]) for s in stretches for n in (0, len(s.frames) // 2, -1))
    shares = np.array([[drift.share(*place) for drift in drifts] for place in places])
    changes = [shares[:, list(fit.chosen)] @ fit.amounts @ effects.T for fit in fits]
    is_worse = [np.linalg.norm(change - changes[0]) > _FURTHER * np.linalg.norm(change) for change in changes]
    return float(np.average(is_worse, weights=np.exp([fits[0].cost - fit.cost for fit in fits])))


def _ways(aspect: Aspect, readings: Sequence[Reading]) -> Values:
    """A column for each way in which a drift may go, as far as it may: as most do, or as these gaps do."""
    gaps = np.array([reading.gap for reading in readings])
    used = max(reading.aspect.terms_for(reading.gap) for reading in readings)
    samples = np.vstack([aspect.usual, gaps / np.sqrt(len(gaps))])
    _, sizes, ways = np.linalg.svd(samples[:, :used], full_matrices=False)
    return np.pad(ways.T * sizes, ((0, samples.shape[1] - used), (0, 0)))


class _Equations:
    """They say that each probe, and what a gap makes of it, are to come out the same.

    `exactly`, those would do so best if both sides were made black. So drifts are chosen by what they do
    halfway between the two, where they simply add up.
    """

    def __init__(
        self, drifts: Sequence[Drift], readings: Sequence[Reading], ways: Values, *, exactly: bool
    ) -> None:
        def rows(reading: Reading) -> Values:
            # What a gap burns out matters only where that side is to be brought back.
            aspect, is_undone = reading.aspect, any(_share(drift, reading.entry) > 0.5 for drift in drifts)
            theirs = aspect.carried(reading.gap, clipped=is_undone)
            sides = (aspect.probes, theirs) if exactly else [(aspect.probes + theirs) / 2] * 2
            origin, entry = (aspect._replace(probes=probes).effects(ways) for probes in sides)
            wanted = aspect.weighted(theirs - aspect.probes).ravel()
            return reading.whitened(np.column_stack([origin, -entry, -wanted]))

        # A reading's squared miss is a quadratic form in the corrections on its two sides, and 1.
        self._forms = np.array([own.T @ own for own in map(rows, readings)])
        self._shares = np.array(
            [[[_share(d, r.origin), _share(d, r.entry)] for r in readings] for d in drifts]
        )
        self._drifts, self._freedom = drifts, readings[0].aspect.freedom

    def fitted(self, sets: Sequence[tuple[int, ...]]) -> list[_Fit]:
        """For sets of drifts of one size, by reweighted least squares."""
        chosen, (readings, width) = np.array(sets, int), (len(self._forms), self._forms.shape[1] // 2)
        shares, size, power = self._shares[chosen], chosen.shape[1] * width, _TAIL + self._freedom
        squares = self._forms[:, :-1, :-1].reshape(readings, 2, width, 2, width).swapaxes(2, 3)
        pulls = -self._forms[:, -1, :-1].reshape(readings, 2, width)
        weights = np.ones((len(sets), readings))
        for _ in range(_ROUNDS):
            weighted = shares * weights[:, None, :, None]
            pairs = weighted[:, :, None, :, :, None] * shares[:, None, :, :, None, :]
            normal = np.tensordot(pairs, squares, 3).swapaxes(2, 3).reshape(len(sets), size, size) + np.eye(
                size
            )
            found = np.linalg.solve(normal, np.tensordot(weighted, pulls, 2).reshape(len(sets), size, 1))
            amounts = found.reshape(*chosen.shape, width)
            sides = np.einsum("skra,skw->rsaw", shares, amounts).reshape(readings, len(sets), -1)
            sides = np.dstack([sides, np.ones(sides.shape[:2])])
            misses = (sides @ self._forms * sides).sum(axis=2).T
            weights = power / (_TAIL + misses)
        left = power * np.log1p(misses / _TAIL).sum(axis=1) / 2
        costs = left + (np.square(found).sum(axis=(1, 2)) + np.linalg.slogdet(normal)[1]) / 2
        costs += [_rarity([self._drifts[n] for n in each]) for each in sets]
        return list(map(_Fit, costs.tolist(), sets, amounts, left.tolist()))


def _rarity(drifts: Sequence[Drift]) -> float:
    """What makes a unit a suspect counts for only one of its drifts."""
    return sum(drift.rarity for drift in drifts) + _AGAIN * (len(drifts) - len({d.units for d in drifts}))


def _share(drift: Drift, frames: Sequence[tuple[Point, float]]) -> float:
    return sum(weight * drift.share(point.unit.id, point.index) for point, weight in frames)
