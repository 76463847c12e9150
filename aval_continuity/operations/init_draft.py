"""A new project whose footage has been written, and whose file has not."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from aval_continuity.art.loop import Loop
from aval_continuity.art.options import Options
from aval_continuity.art.playing import Manner
from aval_continuity.art.record import ArtRecord, Place, digest_of, source_record, unit_record
from aval_continuity.project import Project
from aval_continuity.results.new_project import NewPart, NewState, ProjectKind


class InitDraft(NamedTuple):
    """`media` has the art of each source, and `holds` the frames that each of its pictures lasts."""

    project: Project
    media: Mapping[str, Loop]
    holds: Mapping[Loop, list[int]]
    states: Sequence[NewState]
    kind: ProjectKind = "loop"
    parts: Sequence[NewPart] = ()

    def record(self, art: Sequence[Place], options: Options, fps: Fraction | None) -> ArtRecord:
        project, sources = self.project, {}
        manners = {state.id: Manner(state.once, state.pingpong) for state in self.states if not self.parts}
        for name, loop in self.media.items():
            units = {
                unit.id: unit_record(
                    unit, chosen=bool(self.parts) and (unit.id, "default") in project.ports_in_use
                )
                for unit in project.units.values()
                if unit.source == name
            }
            manner = manners.get(name, Manner())
            digest = digest_of(project.path.parent, project.sources[name])
            sources[name] = source_record(
                art, loop, manner, len(manner.shown(self.holds[loop])), digest, units
            )
        rate = project.frame_rate.as_integer_ratio()
        return ArtRecord(1, options, rate, sources, fps.as_integer_ratio() if fps else None)
