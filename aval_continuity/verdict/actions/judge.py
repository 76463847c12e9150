"""Judge each two actions that hard cuts join, and ask the other actions which of them is at fault."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np
from msgspec import structs

from aval_continuity import remedies
from aval_continuity.features.figure import Figure
from aval_continuity.features.tone import tone_error
from aval_continuity.project import Unit
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.actions.facings import disagreements
from aval_continuity.verdict.actions.links import Link, figures_of
from aval_continuity.verdict.actions.looks import Misfit, as_a_whole, by_its_ends
from aval_continuity.verdict.cause import Cause, Hypothesis
from aval_continuity.verdict.causes import colour
from aval_continuity.verdict.finding_log import FindingLog, Found
from aval_continuity.verdict.footage import Footage
from aval_continuity.verdict.judge_units import mended
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.verdict.trial.diagnosis import RETOUCHES

_Offer = tuple[Cause, Hypothesis]

_SIDES_WITH = Threshold(0.7, "of a third action's difference from a loop, that it may have from the other")
_LEAST = 4  # facings at which two actions are joined, for them to be compared as wholes


def judge_actions(footage: Footage, log: FindingLog, actions: Sequence[Sequence[Link]]) -> None:
    """Adds to `log`. Each body is taken as it will be once mended, since one bad camera spoils all alike."""
    for links in actions:
        thirds = {
            link: [
                unit for each in chain(*actions) if link.loop in each.cut.way for unit in _beside(each, link)
            ]
            for link in links
        }
        units = [*dict.fromkeys(unit for link in links for unit in (*link.cut.way, *thirds[link]))]
        known = log.about(*units)
        judge = _Comparison(footage, thirds, known).found
        log.add(footage.once(("actions", *links, *known), units, judge))


def _beside(link: Link, other: Link) -> frozenset[Unit]:
    return link.cut.units - other.cut.units


class _Comparison:
    """Of two actions. `thirds` has their links, each with the other bodies that its loop is linked to."""

    def __init__(
        self, footage: Footage, thirds: Mapping[Link, Sequence[Unit]], known: Sequence[Finding]
    ) -> None:
        self._footage, self._links, self._thirds, self._known = footage, list(thirds), thirds, known

    def found(self) -> list[Found]:
        links, misfits = self._links, list[Misfit]()
        clips = self._facings()
        if figures := figures_of(clips):
            ours, theirs = figures[::2], figures[1::2]
            if found := disagreements(links, ours, theirs):
                return found
            if all(link.other.loops for link in links):
                cuts = list(map(StepContext, (link.cut for link in links), clips[::2], clips[1::2]))
                misfits += as_a_whole(links, cuts, ours, theirs)
        misfits += (
            by_its_ends(link, *self._clips(link.cut.way))
            for link in links
            if link.back and not link.other.loops
        )
        return list(self._blamed(misfits))

    def _clips(self, units: Sequence[Unit], *, turning: bool = False) -> list[ReducedClip]:
        return [mended(clip, self._known) for clip in self._footage.clips(units, turning=turning)]

    def _facings(self) -> list[ReducedClip]:
        """Each link's two, or none. A ring that is out of order in itself is one problem already."""
        units = [unit for link in self._links for unit in link.cut.way]
        if len(set(units)) < max(len(units), 2 * _LEAST):
            return []
        is_shuffled = any(isinstance(finding.remedy, remedies.Reorder) for finding in self._known)
        return [] if is_shuffled else self._clips(units, turning=True)

    def _blamed(self, misfits: Sequence[Misfit]) -> Iterator[Found]:
        """All the facings that have one kind of fault are blamed alike."""
        firsts = {
            misfit: first for misfit in misfits for first in islice(misfit.offers(misfit.link.other), 1)
        }
        for is_colour in (True, False):
            own = {m: first for m, first in firsts.items() if (first[0] is colour.CAUSE) == is_colour}
            if is_loop := self._is_loop_odd([(misfit.link, cause) for misfit, (cause, _) in own.items()]):
                own = {
                    misfit: first for misfit in own for first in islice(misfit.offers(misfit.link.loop), 1)
                }
            side = 0 if is_loop else 1
            if len(own) > max(len(misfits) / 2, 1):
                own |= dict(_shared(own, misfits, side))
            for misfit, (cause, offer) in own.items():
                unit, other = misfit.link.cut.way[side], misfit.link.cut.way[1 - side]
                if cause.code not in self._retouched(unit):
                    lead = f"Once {other.id} is mended, " * bool(self._retouched(other))
                    finding = cause.named(replace(offer, message=lead + offer.message))
                    yield from ((seam, finding) for seam in misfit.link.seams)

    def _retouched(self, unit: Unit) -> set[str]:
        """For which codes."""
        return {f.code for f in self._known if f.unit == unit.id and isinstance(f.remedy, RETOUCHES)}

    def _is_loop_odd(self, faults: Sequence[tuple[Link, Cause]]) -> bool:
        """Whether third actions are far more like the other action than like the loop."""
        gaps = np.zeros(2)
        for link, cause in faults:
            figures = figures_of(self._clips([*link.cut.way, *self._thirds[link]]))
            for third in figures[2:]:
                gaps += list(map(partial(_apart, cause, third), figures[:2]))
        return bool(gaps[1] < _SIDES_WITH * gaps[0])


def _shared(
    own: Mapping[Misfit, _Offer], misfits: Sequence[Misfit], side: int
) -> Iterator[tuple[Misfit, _Offer]]:
    """One setting spoils all of an action alike, so the middling estimate goes to all that it helps."""
    by_size = sorted(own, key=lambda misfit: size.value if (size := own[misfit][1].size) else 0)
    model = by_size[len(by_size) // 2]
    (cause, offer), name = own[model], model.link.cut.way[side].id
    for misfit in misfits:
        unit = misfit.link.cut.way[side]
        remedy = structs.replace(offer.remedy, unit=unit.id, range=(0, unit.length))
        if misfit.gains_by(remedy):
            yield (
                misfit,
                (cause, replace(offer, remedy=remedy, message=offer.message.replace(name, unit.id, 1))),
            )


def _apart(cause: Cause, a: Figure, b: Figure) -> float:
    """In what that cause is about."""
    if cause is colour.CAUSE:
        return tone_error(a.colours, b.colours)
    across, down, size = (
        np.median(getattr(b, name) - getattr(a, name)) for name in ("across", "down", "size")
    )
    return float(np.linalg.norm([across, down, size * a.height / 2]))
