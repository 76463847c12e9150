"""Many clips that were rendered together, with one wrong setting: a ring's pivots, as a rule."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec import structs

from aval_continuity.project import Seam, Unit
from aval_continuity.remedies import Remedy
from aval_continuity.results import Finding
from aval_continuity.verdict.cause import Hypothesis
from aval_continuity.verdict.trial.diagnosis import NEARER, RETOUCHES
from aval_continuity.verdict.trial.ledger import Ledger, at_both_ends

_LEAST = 4  # clips; the drift of fewer is solved for, each with its own amount
_SAMPLED = 4  # clips, at which the retouch is estimated and chosen


def match_batch(ledger: Ledger) -> None:
    """Adopt one retouch for the clips that are in doubt at both ends, if it helps most of them at both."""
    joins: dict[Unit, list[Seam]] = defaultdict(list)
    for seam in {seam.way: seam for seam in ledger.open if not seam.is_within_unit}.values():
        for unit in seam.way:
            joins[unit].append(seam)
    clips = [unit for unit, own in joins.items() if not unit.loops and unit in at_both_ends(own)]
    if sum(any(ledger.state(seam).is_broken for seam in joins[clip]) for clip in clips) < _LEAST:
        return

    def left(finding: Finding, clip: Unit) -> float:
        """The share of the difference that it leaves, at the join that it helps least."""
        remedy = _given_to(clip, finding).remedy
        assert remedy
        return max(ledger.now(seam, remedy).difference / ledger.now(seam).difference for seam in joins[clip])

    sample = [clips[n * len(clips) // _SAMPLED] for n in range(_SAMPLED)]
    offers = [finding for clip in sample for finding in islice(_as_a_whole(ledger, clip, joins[clip]), 1)]
    if best := min(offers, key=lambda offer: sum(left(offer, clip) for clip in sample), default=None):
        helped = [clip for clip in clips if left(best, clip) < NEARER]
        if len(helped) >= max(_LEAST, len(clips) / 2):
            ledger.adopt([_given_to(clip, best) for clip in helped])


def _given_to(unit: Unit, finding: Finding) -> Finding:
    assert finding.remedy
    offer = Hypothesis(finding.remedy, finding.message).given_to(unit)
    return structs.replace(finding, unit=unit.id, message=offer.message, remedy=offer.remedy)


def _as_a_whole(ledger: Ledger, clip: Unit, joins: Sequence[Seam]) -> Iterator[Finding]:
    def suits(remedy: Remedy) -> bool:
        return isinstance(remedy, RETOUCHES) and remedy.unit == clip.id and remedy.is_even_over(clip.length)

    return (found.findings[0] for seam in joins for found in ledger.trials_at(seam).single(suits))
