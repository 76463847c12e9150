"""One step that is being judged, with the frames around it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import cv2

from aval_continuity import remedies
from aval_continuity.features.images import Values
from aval_continuity.features.lazy import lazy
from aval_continuity.features.look import Look
from aval_continuity.project import Point, Seam, Unit
from aval_continuity.project.issues import JsonPath
from aval_continuity.remedies import Remedy
from aval_continuity.results import Metrics
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict import aval_rule
from aval_continuity.verdict.bars import only, strength_of
from aval_continuity.verdict.clip import Clip, Grid
from aval_continuity.verdict.detector import Detector
from aval_continuity.verdict.window import Shot, Window

Habit = Literal["lurch", "rest"]
Others = Callable[[Unit], Iterable["Site"]]

_VISIBLE = Threshold(0.012, "RMS over the subject, between two pictures that should be one", "visible")
_REACH = 16  # frames on each side of a seam between two units


def no_others(unit: Unit) -> Iterable["Site"]:
    return ()


@dataclass(frozen=True, eq=False)
class Site:
    """Playback goes from the clip `source` to the clip `target`. Within a unit, they are one clip.

    `figures` are AVAL's for the seam. `cycle` is the length that the unit's ring says a loop should have,
    and `habit` what most of the ring's loops do at their seams, if that is too slight to tell in one.
    `others` gives a unit's other seams.
    """

    seam: Seam
    source: Clip
    target: Clip
    figures: Metrics | None = None
    cycle: int | None = None
    habit: Habit | None = None
    others: Others = no_others

    @property
    def grid(self) -> Grid:
        return self.source.grid

    @property
    def within_unit(self) -> bool:
        return self.seam.kind in ("loop", "inside")

    @property
    def at_seam(self) -> bool:
        return self.seam.kind != "inside"

    @property
    def spare(self) -> int:
        """How many frames longer the loop is than its ring says."""
        return len(self.source.slots) - self.cycle if self.cycle else 0

    def after(self, remedy: Remedy) -> "Site":
        seam = self.seam
        if isinstance(remedy, remedies.MovePortal) and (remedy.unit, remedy.portal, "departure") == (
            seam.origin.unit.id,
            seam.origin.index,
            seam.kind,
        ):
            seam = replace(seam, origin=Point(seam.origin.unit, remedy.to))
        source = self.source.after(remedy)
        target = source if self.target is self.source else self.target.after(remedy)
        return replace(self, seam=seam, source=source, target=target)

    def leading_up(self, frames: int, ahead: int = 0) -> list[Shot | None]:
        """What plays up to the seam and, with `ahead`, what the source would have shown after it."""
        return self._run(self.source, self.seam.origin, 1 - frames, ahead)

    def leading_on(self, frames: int, behind: int = 0) -> list[Shot | None]:
        """What plays from the seam on and, with `behind`, what leads into that in the target."""
        return self._run(self.target, self.seam.entry, -behind, frames - 1)

    def _run(self, clip: Clip, point: Point, first: int, last: int) -> list[Shot | None]:
        """From `first` to `last` ticks after `point`. If its frame is gone, the seam closes up."""
        forward, leaving = point.direction == "forward", point is self.seam.origin
        at = clip.position(point.index + 1) - 1 if forward == leaving else clip.position(point.index - 0.6)
        wrap = not self.within_unit
        if forward:
            return clip.shots(at + first, at + last + 1, wrap=wrap)
        return clip.shots(at - last, at - first + 1, wrap=wrap)[::-1]

    @lazy
    def _placed(self) -> tuple[Detector, int]:
        if self.within_unit:
            return self.source.detector_at(self.source.position(self.seam.entry.index) * (not self.at_seam))
        before = self.leading_up(min(_REACH, len(self.source.slots) + 1))
        window = Window(before + self.leading_on(min(_REACH, len(self.target.slots) + 1)), cyclic=False)
        return Detector(window), window.step_into(len(before))

    @property
    def window(self) -> Window:
        return self.detector.window

    @property
    def step(self) -> int:
        return self._placed[1]

    def look(self, ticks: int) -> Look | None:
        """The frame shown so many ticks after the last one before the step, if it is in the window."""
        index, window = self.step + ticks, self.window
        return window.shot(index).look if window.cyclic or 0 <= index < len(window.shots) else None

    @property
    def pair(self) -> tuple[Look, Look]:
        return self.window.shot(self.step).look, self.window.shot(self.step + 1).look

    @lazy
    def twins(self) -> list[tuple[Look, Look]]:
        """Frames of the two sides that would be the same pictures, if both had one motion; but that differ.

        A loop shows what should have come next. There are two pairs, the nearest to the seam first, or none.
        """
        if self.within_unit:
            return []
        ahead, behind = (
            (self.leading_up(0, 2), self.leading_on(2)),
            (self.leading_up(2)[::-1], self.leading_on(0, 2)[::-1]),
        )
        runs = ahead if self.source.unit.loops else behind
        pairs = [(a.look, b.look) for a, b in zip(*runs, strict=False) if a and b]
        return pairs if len(pairs) == 2 and all(cv2.norm(a.fine, b.fine) > _VISIBLE for a, b in pairs) else []

    @property
    def keeps_backdrop(self) -> bool:
        """Whether both sides have the same backdrop, so that only the subject can be at fault."""
        return self.grid.backdrop is not None and self.grid.backdrop.is_alike_in(
            *(look.image for look in self.pair)
        )

    @lazy
    def likelier_at_fault(self) -> Unit:
        """The unit that more often meets others badly.

        Failing that: a clip between two states is made to fit them, and later states to fit the first.
        """

        def case_against(unit: Unit) -> tuple[float, bool, JsonPath]:
            return self._broken_elsewhere(unit), unit.kind != "body", unit.declared_at

        return (
            self.source.unit
            if self.within_unit
            else max(self.source.unit, self.target.unit, key=case_against)
        )

    def _broken_elsewhere(self, unit: Unit) -> float:
        """The share of a unit's seams with third units that are broken."""
        ours = {self.source.unit, self.target.unit}
        broken = [
            other.is_broken for other in self.others(unit) if {other.source.unit, other.target.unit} != ours
        ]
        return sum(broken) / max(len(broken), 1)

    @property
    def detector(self) -> Detector:
        return self._placed[0]

    @lazy
    def strength(self) -> float:
        return self.detector.strength(self.step, at_seam=self.at_seam)

    @property
    def is_broken(self) -> bool:
        return self.strength >= 1

    @property
    def is_suspect(self) -> bool:
        """Whether there is something to explain, for us or for AVAL."""
        return self.is_broken or bool(self.figures and aval_rule.fails(self.figures))

    @property
    def ratios(self) -> Values:
        return self.detector.ratios[:, self.step]

    def strength_in(self, *measures: str) -> float:
        """The step's strength in these measures alone."""
        return float(strength_of(self.ratios, among=only(*measures)))

    def other_steps(self) -> Iterator[tuple[tuple[str, int], float]]:
        """The strength of every other step in the window, by the unit and the frame that it leads into."""
        for step in range(self.window.size):
            if step != self.step:
                shot = self.window.shot(step + 1)
                yield (shot.unit.id, shot.frame), self.detector.strength(step, at_seam=False)
