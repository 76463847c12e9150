"""Judge whether two actions agree on which way is which. Each may turn smoothly, from another start."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

import numpy as np

from aval_continuity import remedies
from aval_continuity.features.figure import Figure, figure_of
from aval_continuity.features.images import Values
from aval_continuity.features.ring_order import portrait_distances
from aval_continuity.features.subject_grid import scattered
from aval_continuity.project import Project, Seam, Unit
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes import mismatch
from aval_continuity.verdict.finding_log import FindingLog, Found
from aval_continuity.verdict.footage import Footage
from aval_continuity.verdict.steps.clip import ReducedClip

Pairs = Sequence[tuple[Unit, Unit]]

_ALL_NEARER = Threshold(0.9, "of the difference between two actions, once all of one is turned or reflected")
_TWO_NEARER = Threshold(0.6, "of the difference at two facings, once those are exchanged")
_LEAST = 4  # facings at which two actions are joined
_SAMPLED = 6  # frames that stand for a body


def judge_facings(footage: Footage, log: FindingLog, seams: Sequence[Seam]) -> Iterator[Found]:
    """A ring that is out of order in itself is one problem already."""
    cuts = [seam for seam in seams if seam.kind == "cut"]
    for pairs in _joined_actions(footage.project, cuts):
        units = [unit for pair in pairs for unit in pair]
        if not any(isinstance(finding.remedy, remedies.Reorder) for finding in log.about(*units)):
            finding, odd = footage.once("facings", units, partial(_judged, footage, pairs))
            yield from ((cut, finding) for cut in cuts if finding and cut.units in map(frozenset, odd))


def _joined_actions(project: Project, cuts: Sequence[Seam]) -> list[Pairs]:
    """A ring's bodies in their order, each with the one that an event cuts to. Two rings count once."""
    targets: dict[tuple[str, str], dict[str, Unit]] = defaultdict(dict)
    for edge in (cut.edge for cut in cuts if cut.edge):
        if edge.event and (ring := project.ring_of.get(edge.source.id)):
            targets[ring.id, edge.event][edge.source.id] = edge.target.body
    found: dict[frozenset[Unit], Pairs] = {}
    for ring in project.rings:
        for own in (own for (name, _), own in targets.items() if name == ring.id):
            pairs = [(project.states[state].body, own[state]) for state in ring.states if state in own]
            units = frozenset(unit for pair in pairs for unit in pair)
            if len(pairs) >= _LEAST and len(units) == 2 * len(pairs):
                found.setdefault(units, pairs)
    return list(found.values())


def _judged(footage: Footage, pairs: Pairs) -> tuple[Finding | None, Pairs]:
    """Also gives the pairs that do not match."""
    ours, theirs = zip(*pairs, strict=True)
    clips = footage.clips([*ours, *theirs], turning=True)
    if len(figures := list(filter(None, map(_figure, clips)))) < len(clips):
        return None, []
    order = _better_order(portrait_distances(figures)[0][len(pairs) :, : len(pairs)])
    moved = [at for at, like in enumerate(order) if at != like]
    finding = mismatch.of_facings([(theirs[at], ours[order[at]]) for at in moved]) if moved else None
    return finding, [pairs[at] for at in moved]


def _figure(clip: ReducedClip) -> Figure | None:
    """An action that plays once may fall or spin, so only its start counts."""
    frames = scattered(clip.frames, _SAMPLED) if clip.unit.loops else clip.frames[:1]
    return figure_of(list(map(clip.features, frames)))


def _better_order(apart: Values) -> list[int]:
    """For each row, the column that it is like, if some simple slip fits far better than none."""
    plain = np.arange(len(apart))
    turned = ((start + way * plain) % len(plain) for way in (1, -1) for start in plain)
    best = min(turned, key=lambda order: float(apart[plain, order].sum()))
    if apart[plain, best].sum() < _ALL_NEARER * apart.trace():
        return [*best.tolist()]
    order = plain.tolist()
    for a, b in combinations(range(len(apart)), 2):
        exchanged, now = apart[a, b] + apart[b, a], apart[a, a] + apart[b, b]
        if (order[a], order[b]) == (a, b) and exchanged < _TWO_NEARER * now:
            order[a], order[b] = b, a
    return [*order]
