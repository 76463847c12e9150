"""How well the ends of some clips meet, for each way of giving them the roles of a switch."""

from collections.abc import Mapping, Sequence

import numpy as np

from aval_continuity.features.images import Image
from aval_continuity.features.joins import FAINT, Joins
from aval_continuity.project.switch_starter import FOLLOWS, Role
from aval_continuity.thresholds import Threshold

_FAR_NEARER = Threshold(2, "times as near")


class Ends:
    def __init__(self, clips: Sequence[Image]) -> None:
        joins = Joins(clips)
        starts = np.array(joins.firsts)
        ends = starts + [len(clip) for clip in clips]
        exits = [joins.gaps(np.arange(a + 1, b + 1), starts) for a, b in zip(starts, ends, strict=True)]
        self._from_last = np.array([gaps[-1] for gaps in exits])
        self._from_any = np.array([np.fmin.reduce(gaps) for gaps in exits])
        edges = np.concatenate([starts, ends - 1])
        self._apart = joins.apart(edges, edges)

    def misfits(self, cast: Mapping[Role, int]) -> dict[tuple[int, int], float]:
        """For each two clips that play in a row, their gap as a share of the way between the two states."""
        lasts = len(self._from_last)
        if "enter" in cast or "leave" in cast:
            ways = [cast[role] for role in ("enter", "leave") if role in cast]
            way = min(self._apart[clip, lasts + clip] for clip in ways)
        else:
            way = self._apart[cast["rest"], cast.get("active", cast.get("intro", 0))]
        found = {}
        for before, after in FOLLOWS:
            if before in cast and after in cast:
                has_portals = before in ("rest", "active") and before != after
                pair = cast[before], cast[after]
                gap = (self._from_any if has_portals else self._from_last)[pair]
                found[pair] = min(float((gap + FAINT) / (way + FAINT)), 1)
        return found

    def leads_elsewhere(self, clip: int) -> bool:
        """Whether its end leads into some other clip better than into its own start."""
        return bool(self._from_last[clip].argmin() != clip)

    def are_loops_and_ways(self) -> bool:
        """Whether some clip ends where it began, and two others each end far nearer to another's start."""
        own = np.diag(self._from_last)
        nearest = self._from_last.min(axis=1)
        return bool((own == nearest).any() and (own > _FAR_NEARER * (nearest + FAINT)).sum() >= 2)
