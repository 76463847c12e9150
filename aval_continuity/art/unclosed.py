"""Advice for an action that was looped, and plainly does not close."""

import re
from collections.abc import Sequence

import numpy as np

from aval_continuity.art.names import DEEDS, GAITS
from aval_continuity.art.takes import goes_one_way
from aval_continuity.measure.embeddings import Embeddings
from aval_continuity.thresholds import Threshold

_RESTS = re.compile("idle|rest|stance|stand")
_LEAP = Threshold(1.3, "times its usual step, for the step from an action's end to its start")


def advice_for(action: str, facings: Sequence[Embeddings]) -> str | None:
    """Its loops have findings at their seams. A gait that lacks a frame is no case for another manner."""
    said = re.findall("[a-z]+", action)
    is_deed, is_gait, is_rest = (any(map(kind.fullmatch, said)) for kind in (DEEDS, GAITS, _RESTS))
    if is_deed:
        return f"{action} does not end where it began. If it should play once, give --once {action}."
    strays, leaps = (2 * sum(map(test, facings)) > len(facings) for test in (goes_one_way, _leaps_back))
    if is_gait or not (strays or leaps):
        return None
    ways = [f"If it should play there and back, give --pingpong {action}"]
    ways += [f"if once, --once {action}"] * (not is_rest)
    return f"{action} does not end where it began. {'; '.join(ways)}."


def _leaps_back(embeddings: Embeddings) -> bool:
    steps = np.linalg.norm(embeddings.vectors - np.roll(embeddings.vectors, 1, axis=0), axis=1)
    return len(steps) > 2 and bool(steps[0] > _LEAP * np.median(steps[1:]))
