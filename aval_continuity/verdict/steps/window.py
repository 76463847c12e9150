"""A run of frames that knows where they come from, and what the scorer says of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.features.lazy import lazy
from aval_continuity.features.steps.order import HELD
from aval_continuity.features.steps.run import FrameRun
from aval_continuity.project import Unit
from aval_continuity.verdict.steps.proofs import FROZEN, STILL, holds_of, repeats, stops_dead, vanishing
from aval_continuity.verdict.steps.scorer import CODES, Scores, score

_PROVED = 2  # the least strength of a break that is proved
_LIKE_A_FREEZE = [CODES.index("glitch"), CODES.index("skip")]


class Shot(NamedTuple):
    unit: Unit
    frame: int
    features: FrameFeatures


class Window(FrameRun):
    def __init__(
        self,
        slots: Sequence[Shot | None],
        *,
        cyclic: bool,
        entry: int | None = None,
        loops: tuple[bool, bool] | None = None,
        twins: Sequence[FrameFeatures] = (),
    ) -> None:
        frames = [shot and shot.features for shot in slots]
        super().__init__(frames, cyclic=cyclic, entry=entry, loops=loops, twins=twins)
        self.shots = [shot for shot in slots if shot]

    def shot(self, index: int) -> Shot:
        return self.shots[index % len(self.shots)]

    @lazy
    def scores(self) -> Scores:
        scores = score(self)
        stall = CODES.index("stall")
        for step in repeats(self):
            scores.strengths[step], scores.chances[step, stall] = max(scores.strengths[step], _PROVED), 1
        if self.seam is not None and stops_dead(self) and scores.strengths[self.seam] < _PROVED:
            # What the scorer makes of a break that it does not see is no guide to a remedy.
            scores.strengths[self.seam], scores.chances[self.seam] = _PROVED, np.equal(CODES, "skip")
        if gone := vanishing(self):
            ends = np.mod([gone.start - 1, gone.stop - 1], self.size)
            if scores.strengths[ends].max() < 0:
                scores.strengths[ends], scores.chances[ends] = _PROVED, np.equal(CODES, "glitch")
                scores.strays[(np.array(gone) - 1) % self.size] = 1
        holds = holds_of(self, FROZEN)
        # Frames that seem stray or lost may only be frozen, if there was motion before them.
        for hold in holds if len(holds) == 1 and self.has(holds[0].first - 1) else ():
            end, paces = (hold.first + hold.steps) % self.size, np.roll(self.paces, -hold.first)
            if paces[: hold.steps].max() < STILL / 2 < paces[-1] < 0.8 * paces[hold.steps % self.size]:
                scores.chances[end, stall] += scores.chances[end, _LIKE_A_FREEZE].sum()
        return scores

    @property
    def has_holds(self) -> bool:
        """Whether the footage holds its pictures as a habit."""
        return len(holds_of(self, HELD[0])) > 1

    def name_of(self, step: int) -> tuple[str, int]:
        """The unit and the frame that it leads into."""
        shot = self.shot(step + 1)
        return shot.unit.id, shot.frame

    def strengths(self) -> dict[tuple[str, int], float]:
        return {self.name_of(at): float(self.scores.strengths[at]) for at in range(self.size) if self.has()}

    def steps_not_in(self, other: "Window") -> list[int]:
        """Those that it does not have between the same two pictures, in the same time."""
        theirs = set(other._steps())
        return [at for at, step in enumerate(self._steps()) if step not in theirs]

    def _steps(self) -> list[tuple[FrameFeatures, FrameFeatures, int]]:
        steps = zip(self.starts.tolist(), self.ends.tolist(), self.spans.tolist(), strict=True)
        return [(self.frames[start], self.frames[end], span) for start, end, span in steps]
