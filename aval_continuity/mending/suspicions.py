"""The drifts that might explain some broken seams, and how rare each is by what `check` has found."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, starmap

from aval_continuity import remedies
from aval_continuity.features.lazy import lazy
from aval_continuity.mending.aspects import Aspect
from aval_continuity.mending.drifts import Drift, Stretch, through_takes
from aval_continuity.mending.mends import Situation
from aval_continuity.project import Seam
from aval_continuity.project.seams import inside_seam
from aval_continuity.thresholds import Threshold

_WHITE = 252  # levels

# Each of these adds to the rarity of a drift.
_ANY = Threshold(2.5, "nats, for any drift but a run-up, which has been seen frame by frame")
_FADING = Threshold(2, "nats, for one that is greatest at the start, where a generator is at its truest")
_REFERENCE = Threshold(3, "nats, for one at the start of the initial loop")
_BRIEF = Threshold(-2, "nats, at most, for one in only a part of its unit")
_BLAMED = Threshold(-3, "nats, for one that `check` has named in that unit")
_AS_NAMED = Threshold(-1, "nats, if it has the very shape that was named")
_UNNAMED = Threshold(1, "nats, if it has named none in that aspect")
_NO_RETOUCH = Threshold(4, "nats, if it has named none in any")
_UNSEEN = Threshold(3, "nats, for one in a unit whose seams all pass")
_IN_A_RING = Threshold(3, "nats, for one in a facing that it has not blamed, since its cuts are not measured")


def snaps(situation: Situation, aspect: Aspect) -> set[Seam]:
    """Where `check` has seen a drift go back to the frame that a generator was given."""
    named = ((situation.project.units[own.unit], own) for own in _named(situation, aspect))
    return {inside_seam(unit, at) for unit, own in named if (at := own.snap(unit.length))}


@dataclass
class Suspicions:
    """In one aspect."""

    situation: Situation
    aspect: Aspect
    broken: Collection[Seam]

    def drifts(self, units: Iterable[str], run_ups: Iterable[Stretch], *, is_free: bool) -> list[Drift]:
        """The `run_ups` have been seen in the pictures. If it `is_free`, no unit is the reference."""
        cuts = self.situation.draft.cuts
        named = (_stretch_of(own) for own in self._named if own.is_a_run_up(len(cuts[own.unit])))
        return [
            *(drift for unit in units for drift in self._of_unit(unit, is_free=is_free)),
            *(Drift((each,), self._rarity(each.unit)) for each in dict.fromkeys((*named, *run_ups))),
            *self._of_takes(),
            *self._of_batches(),
        ]

    @lazy
    def _named(self) -> list[remedies.Retouch]:
        return _named(self.situation, self.aspect)

    def _of_unit(self, unit: str, *, is_free: bool) -> Iterator[Drift]:
        """The whole of it, or a part between two jumps, may be off all through, or by degrees."""
        situation, cut = self.situation, self.situation.draft.cuts[unit]
        if any(seam.touches(unit) for seam in snaps(situation, self.aspect)):
            return  # its given frames are right, so it has only the run-up that was named
        named = list(map(_stretch_of, self._named))
        jumps = sorted(s.entry.index for s in self.broken if s.kind == "inside" and s.touches(unit))
        # A white backdrop is the page's own, and would turn into a grey box.
        is_white = self.aspect.name == "tone" and situation.painter.draw(cut[0])[0, 0].min() > _WHITE
        for frames in dict.fromkeys(starmap(range, ((0, len(cut)), *pairwise([0, *jumps, len(cut)])))):
            rarity = _ANY + self._rarity(unit) + _BRIEF * (1 - len(frames) / len(cut))
            is_first = unit == situation.project.initial_state.body.id and 2 * len(frames) > len(cut)
            reference, fading = (0, 0) if is_free else (_REFERENCE * is_first, _FADING)
            shapes: dict[tuple[float, float], float] = {} if reference and is_white else {(1, 1): reference}
            if len(frames) > 2:
                shapes |= {(0, 1): 0, (1, 0): reference + fading}
            for ends, more in shapes.items():
                stretch = Stretch(unit, frames, ends)
                more += _AS_NAMED * (stretch in named)
                yield Drift((stretch,), rarity + more, bool(reference and ends[0]))

    def _of_takes(self) -> Iterator[Drift]:
        """A ring's facings may share a sheet, but are no take."""
        situation = self.situation
        cut_between = {unit.id for seam in situation.seams if seam.is_cut for unit in seam.units}
        for stretches in through_takes(situation.draft, situation.project.initial_state.body.id):
            if cut_between.isdisjoint(each.unit for each in stretches):
                yield Drift(stretches, _ANY + min(self._rarity(each.unit) for each in stretches))

    def _of_batches(self) -> Iterator[Drift]:
        """Units that `check` has given the very same retouch were spoilt by one setting."""
        batches: dict[remedies.Retouch, list[Stretch]] = defaultdict(list)
        for own in self._named:
            batches[own.setting].append(_stretch_of(own))
        return (Drift(tuple(own), _ANY + _BLAMED + _AS_NAMED) for own in batches.values() if own[1:])

    def _rarity(self, unit: str) -> float:
        findings = self.situation.findings
        blamed = {finding.unit for finding in findings if finding.code in self.aspect.codes}
        is_facing = any(seam.is_cut and seam.touches(unit) for seam in self.situation.seams)
        return (
            _BLAMED * (unit in blamed)
            + _UNNAMED * (not blamed)
            + _NO_RETOUCH * (not any(isinstance(finding.remedy, remedies.Retouch) for finding in findings))
            + _UNSEEN * (not any(seam.touches(unit) for seam in self.broken))
            + _IN_A_RING * (is_facing and unit not in blamed)
        )


def _stretch_of(remedy: remedies.Retouch) -> Stretch:
    frames = range(*remedy.range)
    return Stretch(remedy.unit, frames, (remedy.share(frames[0]), remedy.share(frames[-1])))


def _named(situation: Situation, aspect: Aspect) -> list[remedies.Retouch]:
    found = (finding.remedy for finding in situation.findings if finding.code in aspect.codes)
    return [remedy for remedy in found if isinstance(remedy, remedies.Retouch)]
