"""What the scorer should say of each step of a take."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from aval_continuity.features.images import Image
from aval_continuity.verdict.steps.scorer import CODES
from training.art.scenes import Place
from training.damage.faults import Fault
from training.damage.visibility import Step

# Columns of a step's label. Each answer has a weight, which is 0 where any answer will do.
BROKEN, BROKEN_WEIGHT, STRAY, STRAY_WEIGHT, CREEP, VISIBILITY = range(6)
RIGHT_CODES = slice(6, 6 + len(CODES))
NO_CREEP = -1  # in place of a position in `CREEPS`

SLIGHT = 0.6  # visibility from which damage is trained on
_FAIR = 0.3  # of the best code, that another right one is worth


class Damage(NamedTuple):
    fault: Fault
    seen: Mapping[Step, float]


def labels_of(
    slots: Sequence[Place | None], cyclic: bool, played: Sequence[Place], damages: Sequence[Damage]
) -> Image:
    """`played` is the take, and `slots` the same with some frames taken out, or room made for more."""
    times = [time for time, place in enumerate(slots) if place]
    labels = np.zeros((len(times) - (not cyclic), RIGHT_CODES.stop), np.float32)
    labels[:, [BROKEN_WEIGHT, STRAY_WEIGHT, CREEP]] = 1, 1, NO_CREEP
    for label, (time, then) in zip(labels, pairwise([*times, times[0] + len(slots)]), strict=False):
        origin, entry = slots[time], slots[then % len(slots)]
        assert origin and entry
        covered = [(origin, entry)] if then - time == 1 else _between(played, origin, entry)
        for damage in damages:
            _mark(label, damage, covered, then - time - len(covered))
    return labels


def _between(played: Sequence[Place], origin: Place, entry: Place) -> list[Step]:
    first = played.index(origin)
    onward = [*played[first:], *played[: first + 1]]
    return list(pairwise(onward[: onward.index(entry, 1) + 1]))


def _mark(label: Image, damage: Damage, covered: Sequence[Step], added: int) -> None:
    """One step of the run stands for the `covered` steps of the take, and for `added` frames more."""
    fault, origin, entry = damage.fault, covered[0][0], covered[-1][1]
    bad = [place[0] == fault.unit and place[1] in fault.frames for place in (origin, entry)]
    plainness = max(damage.seen.values())
    if bad[1]:
        label[[STRAY, STRAY_WEIGHT]] = 1, _weight(plainness)
    seen = [damage.seen[step] for step in covered if step in damage.seen]
    if not seen:
        label[BROKEN_WEIGHT] *= not (any(bad) and fault.span == "tail")
        return
    weight, is_gap = _weight(max(seen)), added or len(covered) > 1
    if is_gap and fault.frames and not any(bad):
        return
    if is_gap and fault.missing > 0 and not fault.frames:
        if added >= 0.7 * fault.missing:
            return
        weight *= added < 0.4 * fault.missing
    elif is_gap:
        weight *= max(seen) > 2 and fault.symptom != "freeze"
    label[[BROKEN, BROKEN_WEIGHT, VISIBILITY]] = 1, weight, max(seen)
    for place, code in enumerate(fault.codes):
        label[RIGHT_CODES][CODES.index(code)] = max(
            label[RIGHT_CODES][CODES.index(code)], _FAIR if place else 1
        )
    if fault.span in ("creep", "whole") and origin[0] != entry[0]:
        label[CREEP] = 0 if fault.span == "whole" else 1 if origin[0] == fault.unit else 2


def _weight(visibility: float) -> float:
    return 1 if visibility >= 1 else 0.3 * (visibility >= SLIGHT)
