"""Judge each two actions that hard cuts join, and ask the other actions which of them is at fault."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from aval_continuity import remedies
from aval_continuity.features.figure import Figure, figure_of
from aval_continuity.features.subject_grid import scattered
from aval_continuity.features.tone import tone_error
from aval_continuity.project import Unit
from aval_continuity.project.links import Link
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.actions.facings import disagreements
from aval_continuity.verdict.actions.looks import Misfit, as_a_whole, by_its_ends
from aval_continuity.verdict.cause import Cause, Hypothesis
from aval_continuity.verdict.causes import colour
from aval_continuity.verdict.finding_log import FindingLog, Found
from aval_continuity.verdict.footage import Footage
from aval_continuity.verdict.judge_units import mended
from aval_continuity.verdict.rings.judge import ring_objections
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.verdict.trial.diagnosis import RETOUCHES

_Offers = dict[Misfit, tuple[Cause, Hypothesis]]

_LOOP, _OTHER = 0, 1  # the sides of a link
_SIDES_WITH = Threshold(0.7, "of a third action's difference from a loop, that it may have from the other")
_SAMPLED = 6  # frames that stand for a body
_LEAST = 4  # facings at which two actions are joined, for them to be compared as wholes


def judge_actions(footage: Footage, log: FindingLog, actions: Sequence[Sequence[Link]]) -> None:
    """Adds to `log`. Each body is taken as it will be once mended, since one bad camera spoils all alike."""
    for links in actions:
        thirds = {link: _thirds(link, actions) for link in links}
        units = [*dict.fromkeys(unit for link in links for unit in (*link.cut.way, *thirds[link]))]
        known = log.about(*units)
        comparison = _Comparison(footage, thirds, known, ring_objections(footage, log))
        log.add(footage.once(("actions", *links, *known), units, comparison.found))


def turns_round(remedy: remedies.Remedy, actions: Sequence[Sequence[Link]]) -> bool:
    """Whether it reverses an action that starts and ends at rest. One cut short would then seem whole."""
    returning = (link.other.id for links in actions for link in links if link.ending)
    return isinstance(remedy, remedies.ReverseFrames) and remedy.unit in returning


def _thirds(link: Link, actions: Sequence[Sequence[Link]]) -> list[Unit]:
    """The bodies of other actions that either of its own is linked to."""
    near = (each for each in chain(*actions) if each.cut.units & link.cut.units)
    return [*{unit: None for each in near for unit in each.cut.way if unit not in link.cut.units}]


class _Comparison:
    """Of two actions. `thirds` has their links."""

    def __init__(
        self,
        footage: Footage,
        thirds: Mapping[Link, Sequence[Unit]],
        known: Sequence[Finding],
        spoils_ring: Callable[[remedies.Remedy], bool],
    ) -> None:
        self._spoils_ring = spoils_ring
        self._footage, self._links, self._thirds, self._known = footage, list(thirds), thirds, known

    def found(self) -> list[Found]:
        links, clips = self._links, self._facings()
        misfits: list[Misfit] = []
        if figures := _figures_of(clips):
            ours, theirs = figures[::2], figures[1::2]
            if found := disagreements(links, ours, theirs):
                return found
            if all(link.other.loops for link in links):
                cuts = list(map(StepContext, (link.cut for link in links), clips[::2], clips[1::2]))
                misfits += as_a_whole(links, cuts, ours, theirs)
        misfits += (by_its_ends(link, *self._clips(link.cut.way)) for link in links if link.ending)
        offers = _first_offers(misfits, _OTHER)
        grades = {misfit: offer for misfit, offer in offers.items() if offer[0] is colour.CAUSE}
        moves = {misfit: offer for misfit, offer in offers.items() if misfit not in grades}
        return [*self._blamed(grades, misfits), *self._blamed(moves, misfits)]

    def _clips(self, units: Sequence[Unit], *, turning: bool = False) -> list[ReducedClip]:
        return [mended(clip, self._known) for clip in self._footage.clips(units, turning=turning)]

    def _facings(self) -> list[ReducedClip]:
        """Each link's two, or none. A ring that is out of order in itself is one problem already."""
        units = [unit for link in self._links for unit in link.cut.way]
        if len(set(units)) < max(len(units), 2 * _LEAST):
            return []
        is_shuffled = any(isinstance(finding.remedy, remedies.Reorder) for finding in self._known)
        return [] if is_shuffled else self._clips(units, turning=True)

    def _blamed(self, offers: _Offers, misfits: Sequence[Misfit]) -> Iterator[Found]:
        """All facings with one kind of fault are blamed alike. The `offers` are for the other action."""
        side, most = _OTHER, max(len(misfits) / 2, 1)
        if self._is_loop_odd(offers):
            of_loops = _first_offers(list(offers), _LOOP)
            # What is so of only a few facings, their ring would show.
            if len(offers) > most or not any(self._spoils_ring(own.remedy) for _, own in of_loops.values()):
                side, offers = _LOOP, of_loops
        if len(offers) > most:
            offers = offers | _shared(offers, misfits, side)
        for misfit, (cause, offer) in offers.items():
            unit, other = misfit.link.cut.way[side], misfit.link.cut.way[1 - side]
            if cause.code not in self._retouched(unit):
                lead = f"Once {other.id} is mended, " * bool(self._retouched(other))
                finding = cause.named(replace(offer, message=lead + offer.message))
                yield from ((seam, finding) for seam in misfit.link.seams)

    def _retouched(self, unit: Unit) -> set[str]:
        """For which codes."""
        return {f.code for f in self._known if f.unit == unit.id and isinstance(f.remedy, RETOUCHES)}

    def _is_loop_odd(self, offers: _Offers) -> bool:
        """Whether third actions are far more like the other action than like the loop."""
        gaps = np.zeros(2)
        for misfit, (cause, _) in offers.items():
            figures = _figures_of(self._clips([*misfit.link.cut.way, *self._thirds[misfit.link]]))
            for third in figures[2:]:
                gaps += list(map(partial(_apart, cause, third), figures[:2]))
        return bool(gaps[_OTHER] < _SIDES_WITH * gaps[_LOOP])


def _figures_of(clips: Sequence[ReducedClip]) -> list[Figure]:
    """Of all, or of none. An action that plays once may fall or spin, so only its start counts."""
    samples = (scattered(clip.frames, _SAMPLED) if clip.unit.loops else clip.frames[:1] for clip in clips)
    found = [figure_of(list(map(clip.features, frames))) for clip, frames in zip(clips, samples, strict=True)]
    return list(filter(None, found)) if all(found) else []


def _first_offers(misfits: Sequence[Misfit], side: int) -> _Offers:
    firsts = ((misfit, next(misfit.offers(misfit.link.cut.way[side]), None)) for misfit in misfits)
    return {misfit: first for misfit, first in firsts if first}


def _shared(offers: _Offers, misfits: Sequence[Misfit], side: int) -> _Offers:
    """One setting spoils all of an action alike, so the middling estimate goes to all that it helps."""
    by_size = sorted(offers, key=lambda misfit: size.value if (size := offers[misfit][1].size) else 0)
    cause, model = offers[by_size[len(by_size) // 2]]
    given = {misfit: model.given_to(misfit.link.cut.way[side]) for misfit in misfits}
    return {misfit: (cause, offer) for misfit, offer in given.items() if misfit.gains_by(offer.remedy)}


def _apart(cause: Cause, a: Figure, b: Figure) -> float:
    """In what that cause is about."""
    if cause is colour.CAUSE:
        return tone_error(a.colours, b.colours)
    across, down, size = (
        np.median(getattr(b, name) - getattr(a, name)) for name in ("across", "down", "size")
    )
    return float(np.linalg.norm([across, down, size * a.height / 2]))
