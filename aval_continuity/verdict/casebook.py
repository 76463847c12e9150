"""What has been found so far, and so what the footage would be like once it is mended."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar, cast

from aval_continuity import remedies
from aval_continuity.features.subject_grid import Rasters, SubjectGrid
from aval_continuity.measure.measurements import Measurements
from aval_continuity.project import Project, Seam, Unit
from aval_continuity.project.seams import frames_of
from aval_continuity.remedies.sentences import fix_for
from aval_continuity.results import Finding
from aval_continuity.verdict.clip import BLINDING, Clip

_RASTERS = 320  # that are kept for the next grid with the same cells; each takes up to 0.4 MB

T = TypeVar("T")
_Entry = tuple[Seam, Finding] | tuple[Unit, frozenset[int]]


class _Hearing(NamedTuple):
    entries: list[_Entry]
    result: object


class Casebook:
    """`findings` is by seam id, and `seams` has the seams that those are at."""

    def __init__(self, project: Project, measured: Measurements) -> None:
        self.project, self.measured = project, measured
        self.findings: dict[str, list[Finding]] = defaultdict(list)
        self.seams: dict[str, Seam] = {}
        self.strayed = False  # set by a judge that looks at more units than it named to `once`
        self._entries: list[_Entry] = []
        self._rasters = Rasters(measured.sketch, _RASTERS)
        self._of_unit: dict[str, dict[Finding, None]] = defaultdict(dict)
        self._doubted: dict[str, set[int]] = defaultdict(set)

    def once(self, name: Hashable, units: Sequence[Unit], judge: Callable[[], T]) -> T:
        """Call `judge`, which looks at these units alone; or, if they are as it last saw them, repeat it."""
        name = name, *((unit, *self.about(unit), frozenset(self._doubted[unit.id])) for unit in units)
        if (earlier := self.measured.conclusions.get(name)) and all(map(self._still_reads, earlier.entries)):
            for entry in earlier.entries:
                self._enter(entry)
            return cast(T, earlier.result)
        start, self.strayed = len(self._entries), False
        result = judge()
        if not self.strayed:
            self.measured.remember(name, units, _Hearing(self._entries[start:], result))
        return result

    def _still_reads(self, entry: _Entry) -> bool:
        """A fix may quote any part of the project."""
        _, what = entry
        return not (isinstance(what, Finding) and what.remedy) or what.fix == fix_for(
            what.remedy, self.project
        )

    def _enter(self, entry: _Entry) -> None:
        match entry:
            case Seam() as seam, Finding() as finding:
                self.add(seam, finding)
            case Unit() as unit, frozenset() as frames:
                self.doubt(unit, frames)

    def add(self, seam: Seam, finding: Finding) -> None:
        self._entries.append((seam, finding))
        self.seams[seam.id] = seam
        if finding not in self.findings[seam.id]:
            self.findings[seam.id].append(finding)
        if finding.unit and not isinstance(finding.remedy, remedies.MovePortal):
            self._of_unit[finding.unit][finding] = None

    def doubt(self, unit: Unit, frames: Iterable[int]) -> None:
        self._entries.append((unit, doubted := frozenset(frames)))
        self._doubted[unit.id] |= doubted

    def about(self, unit: Unit) -> list[Finding]:
        """The findings on its frames. Noise that is renewed at one step is no fault of theirs at another."""
        return [
            finding for finding in self._of_unit[unit.id] if not isinstance(finding.remedy, remedies.Reencode)
        ]

    def clips(self, units: Sequence[Unit], *, turning: bool = False) -> list[Clip]:
        """As they are, on one grid."""
        measured = self.measured
        keys = [key for unit in units for key in frames_of(unit)]
        places = (measured.places[key] for key in keys)
        grid = SubjectGrid((measured.width, measured.height), keys, places, self._rasters, turning=turning)
        return [Clip(unit, grid) for unit in units]

    def mended(self, clip: Clip, *beside: Unit, blinded: bool = True) -> Clip:
        """With the remedies found for it and the units `beside` it.

        One that would leave none has nothing to show.
        """
        for finding in (finding for unit in (clip.unit, *beside) for finding in self.about(unit)):
            if finding.remedy and (blinded or not isinstance(finding.remedy, BLINDING)):
                clip = after if (after := clip.after(finding.remedy)).frames else clip
        doubted = self._doubted[clip.unit.id]
        return clip if doubted <= clip.suspect else clip.doubting(doubted)

    def shows_nothing(self, clip: Clip) -> bool:
        """Whether every frame is empty; or is one flat colour, in a project that has pictures elsewhere."""
        unit, places = clip.unit, self.measured.places
        own = [places[key] for key in frames_of(unit)]
        if all(not place.rows and not place.fill[3] for place in own):
            return True
        first = clip.look(0).image[0, 0]
        is_flat = all(abs(clip.look(frame).image - first).max() < 0.01 for frame in range(unit.length))
        self.strayed |= is_flat
        return is_flat and (
            first[3] < 0.01 or any(self._has_detail(other) for other in self.project.units.values())
        )

    def _has_detail(self, unit: Unit) -> bool:
        cells, place = self.measured.sketch((unit.source, unit.start))
        return bool(cells.size) and int(abs(cells.astype(int) - place.fill).max()) > 2000
