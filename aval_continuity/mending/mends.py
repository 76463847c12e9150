"""One way to remove some findings, and all that is known when ways are looked for."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from aval_continuity.features.images import Image
from aval_continuity.features.lazy import lazy
from aval_continuity.mending.draft import Cut, Draft
from aval_continuity.mending.painter import Painter
from aval_continuity.mending.pictures import Picture
from aval_continuity.mending.pixels import within
from aval_continuity.project import Point, Project, Seam, Unit, list_seams
from aval_continuity.project.links import facings_of_actions
from aval_continuity.project.seams import inside_seam_named
from aval_continuity.remedies import ReplaceFrames
from aval_continuity.results import Code, Finding, Report
from aval_continuity.results.fixes import Change

SLIGHT = ("pulse", "jump")  # any greater fault hides them

_GLIMPSE = 48  # pixels a side


class Stage(IntEnum):
    """The order in which mends are made in one go. Frames keep their numbers until `CUT`."""

    REBUILD = 0
    RETOUCH = 1
    BLEND_WITHIN = 2
    BLEND_TO_LOOP = 3
    BLEND_TO_CLIP = 4
    CUT = 5


def is_beyond_us(finding: Finding) -> bool:
    """Whether all of a unit was exported wrongly."""
    return finding.code == "mismatch" and isinstance(finding.remedy, ReplaceFrames)


class Probe(NamedTuple):
    """A new picture, and those that it must stay like. If it `adjoins` them, that holds for each part."""

    picture: Picture
    like: tuple[Picture, ...]
    adjoins: bool = True
    is_joined: bool = False  # if so, it is `like` what it was, and then what it meets at a seam


@dataclass(frozen=True, eq=False)
class Mend:
    """`frames` has, for each unit, the frames that it changes or that meet anew.

    With a `doubt`, which is a clause, it is only offered. With an `objection`, it is not even that.
    It `borrows` pictures from these other units.
    """

    findings: tuple[Finding, ...]
    changes: tuple[Change, ...]
    stage: Stage
    frames: Mapping[str, Sequence[int]]
    apply: Callable[[Draft], Draft]
    probes: tuple[Probe, ...] = ()
    doubt: str = ""
    objection: str = ""
    borrows: frozenset[str] = frozenset()

    @classmethod
    def of_cut(
        cls,
        finding: Finding,
        cut: Cut,
        frames: Sequence[int],
        change: Callable[[Cut], Cut],
        done: str,
        *,
        stage: Stage = Stage.CUT,
        probes: Sequence[Probe] = (),
        doubt: str = "",
        invented: str = "",
        is_remedy: bool = True,
    ) -> "Mend":
        """If it `is_remedy`, it is what the finding asks for."""
        unit = cut.unit.id
        said = Change(finding.code, unit, finding.remedy if is_remedy else None, done, invented or None, None)
        return cls(
            (finding,), (said,), stage, {unit: frames}, lambda d: d.edited(unit, change), tuple(probes), doubt
        )

    def clashes_with(self, other: "Mend") -> bool:
        """Whether the two, found apart, would mend the same frames twice.

        A retouch goes with any other, unless that borrows what it has yet to put right.
        """
        if (self.stage == Stage.RETOUCH) != (other.stage == Stage.RETOUCH):
            return not (self.borrows.isdisjoint(other.frames) and other.borrows.isdisjoint(self.frames))
        return any(not set(own).isdisjoint(other.frames.get(unit, ())) for unit, own in self.frames.items())

    @property
    def order(self) -> tuple[int, int]:
        """Later frames are cut first, so that none is renumbered before its turn."""
        return self.stage, -min((min(frames, default=0) for frames in self.frames.values()), default=0)


class Complaint(NamedTuple):
    """A finding's code at a `Situation.site`."""

    site: Hashable
    code: Code


@dataclass
class Situation:
    """A draft, the `project` that it was written as, and the `report` on that."""

    draft: Draft
    project: Project
    report: Report
    painter: Painter

    @lazy
    def seams(self) -> dict[Seam, tuple[Finding, ...]]:
        """Every seam, with its causes if it is in review."""
        listed = {seam.id: seam for seam in list_seams(self.project)}
        seams = {}
        for result in self.report.seams:
            seam = listed.get(result.id) or inside_seam_named(self.project, result.id)
            assert seam
            seams[seam] = result.causes if result.status == "review" else ()
        return seams

    @lazy
    def approved(self) -> list[Seam]:
        ids = {seam.id for seam in self.report.seams if seam.status == "approved"}
        return [seam for seam in self.seams if seam.id in ids]

    @lazy
    def findings(self) -> dict[Finding, list[Seam]]:
        found: dict[Finding, list[Seam]] = {}
        for seam, causes in self.seams.items():
            for finding in causes:
                found.setdefault(finding, []).append(seam)
        return found

    @lazy
    def complaints(self) -> list[tuple[Complaint, Seam, Finding]]:
        return [(Complaint(self.site(s), f.code), s, f) for s, found in self.seams.items() for f in found]

    @lazy
    def glimpses(self) -> Callable[[Unit], Image]:
        """Gives a row for each frame of a unit: its picture, very small."""

        def of(unit: str) -> Image:
            pictures = self.draft.cuts[unit].pictures
            return np.array([within(self.painter.image(picture), _GLIMPSE).ravel() for picture in pictures])

        cached = cache(of)
        return lambda unit: cached(unit.id)

    def site(self, seam: Seam) -> Hashable:
        """A name for it which outlasts a change of frame numbers."""
        if seam.kind == "inside":
            return self.draft.place(seam.entry)
        return seam.edge.id if seam.edge else seam.entry.unit.id, seam.kind

    @lazy
    def bad_frames(self) -> set[tuple[str, int]]:
        """Those that `check` has asked to be made again, each with its unit."""
        runs = (finding.remedy for finding in self.findings if isinstance(finding.remedy, ReplaceFrames))
        return {(r.unit, (r.first + n) % len(self.draft.cuts[r.unit])) for r in runs for n in range(r.frames)}

    def cut(self, point: Point) -> Cut:
        return self.draft.cuts[point.unit.id]

    def picture(self, point: Point) -> Picture:
        return self.cut(point)[point.index]

    def actions_of(self, unit: str) -> list[list[Unit]]:
        """All the facings of each ring, or other action, that has it."""
        actions = facings_of_actions(self.project, list(self.seams))
        return [bodies for bodies in actions if unit in (body.id for body in bodies)]

    def played(self, unit: str, frame: int) -> Picture | None:
        """Beyond the ends of a unit that plays once, it is what the unit is joined to."""
        cut = self.draft.cuts[unit]
        if cut.has(frame):
            return cut[frame]
        end, beyond = (0, -frame) if frame < 0 else (len(cut) - 1, frame - len(cut) + 1)
        others = (self.draft.at(other, way * (beyond - 1)) for other, way in self.joined(unit, end))
        return next(filter(None, others), None)

    def joined(self, unit: str, frame: int) -> Iterator[tuple[Point, int]]:
        """The far side of each join at this frame, loops first; with 1 if it plays after, or else -1."""
        sides = [
            (far, way)
            for seam in self.seams
            if seam.origin.unit != seam.entry.unit and not seam.is_cut
            for near, far, way in ((seam.origin, seam.entry, 1), (seam.entry, seam.origin, -1))
            if (near.unit.id, near.index) == (unit, frame)
        ]
        return iter(sorted(sides, key=lambda side: not side[0].unit.loops))
