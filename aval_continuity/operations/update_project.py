"""For `update`: make the project's ranges, portals and waits follow its new art."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from msgspec import structs

from aval_continuity.art.embedder import Embedder
from aval_continuity.art.following import Spans, followed, ranges_at_cuts, ranges_to_try
from aval_continuity.art.record import ArtRecord, source_record, unit_record
from aval_continuity.mending.ranges import embedder as project_embedder
from aval_continuity.operations.portals import PortKey, broken_seams, mistakes, with_sound_exits
from aval_continuity.operations.rechecking import Checker
from aval_continuity.operations.update_art import NewArt, Render
from aval_continuity.project import Edge, Project
from aval_continuity.project.editing import with_portals, with_sources, with_waits
from aval_continuity.project.schema import PngSource, Source
from aval_continuity.results import Report


def followed_project(
    project: Project, art: NewArt, cuts: Sequence[int], scratch: str, embedder: Embedder, checked: Checker
) -> Project:
    """It reads the new media from the folder `scratch`, beside its file. `cuts`, if any, are a take's."""
    staged = [_within(scratch, new.source) for new in art.changed.values()]

    def trial(choice: Mapping[str, Spans]) -> Project:
        units = [
            replace(old, source=name, start=start, end=end, ports=followed(old, start, end))
            for name, spans in choice.items()
            for unit, (start, end) in spans.items()
            for old in [project.units[unit]]
        ]
        return with_sources(project, staged, units, art.frame_rate)

    ways = {name: _ways(new, project, cuts, art.frame_rate, embedder) for name, new in art.changed.items()}
    ranged = trial(_soundest(ways, lambda choice: checked(trial(choice))))
    if (as_named := _as_named(ranged, art)) and _faults(checked(as_named)) < _faults(checked(ranged)):
        ranged = as_named
    result = _with_exits(project, ranged, art, embedder.jobs, checked)
    # A wait that was as short as it could be still is.
    tight = {edge.id for edge in project.edges if edge.start.max_wait_frames == _least_wait(edge)}
    return with_waits(result, {edge.id: _least_wait(edge) for edge in result.edges if edge.id in tight})


def _as_named(project: Project, art: NewArt) -> Project | None:
    """With units that play each other's sources back on their namesakes, if any of those has new art."""
    named = ((unit, unit.id.removesuffix(".body")) for unit in project.units.values())
    homes = {unit: home for unit, home in named if home in project.sources and home != unit.source}
    players = {unit.source: unit for unit in homes}
    if sorted(players) != sorted(homes.values()) or art.changed.keys().isdisjoint(players):
        return None
    units = [unit.showing(players[home]) for unit, home in homes.items()]
    return with_sources(project, [], units, project.frame_rate)


def _faults(report: Report) -> int:
    return mistakes(report, broken_seams(report))


def _ways(
    new: Render, project: Project, cuts: Sequence[int], rate: Fraction, embedder: Embedder
) -> list[Spans]:
    if cuts and len(new.units) > 1:
        return [ranges_at_cuts(new.units, cuts, new.frames, new.loop.origin)]
    if new.manner.returns and new.frames != new.old_frames:
        return [{unit.id: (0, new.frames) for unit in new.units}]
    embedded = partial(embedder.frames, new.loop, (project.width, project.height), new.holds)
    return ranges_to_try(new.units, new.old_frames, new.frames, embedded, rate, new.loop.origin)


def _soundest(
    ways: Mapping[str, Sequence[Spans]], checked: Callable[[Mapping[str, Spans]], Report]
) -> dict[str, Spans]:
    """Each source tries its next ranges until they are sound, and keeps those with the fewest mistakes."""
    best: dict[str, Spans] = {}
    fewest = dict.fromkeys(ways, math.inf)
    for turn in range(max(map(len, ways.values()))):
        trying = {name: own[turn] for name, own in ways.items() if turn < len(own) and fewest[name]}
        report = checked(best | trying)
        broken = broken_seams(report)
        for name, spans in trying.items():
            faults = mistakes(report, (seam for seam in broken if {seam.from_.unit, seam.to.unit} & {*spans}))
            if faults < fewest[name]:
                best[name], fewest[name] = spans, faults
    return best


def with_media(staged: Project, art: NewArt) -> Project:
    """With the paths that the new media will have."""
    return with_sources(staged, [new.source for new in art.changed.values()], [], art.frame_rate)


def record_after(art: NewArt, project: Project) -> ArtRecord:
    sources = dict(art.record.sources)
    for name, new in art.renders.items():
        playing = [unit for unit in project.units.values() if unit.source == name]
        now = playing if name in art.changed else new.units
        units = {unit.id: unit_record(unit, chosen=False) for unit in now}
        sources[name] = source_record(new.art, new.loop, new.manner, new.frames, new.digest, units)
    for name, own in sources.items():  # a loop's portals also follow the clip that it leads into
        units = {
            unit: structs.replace(known, portals=project.units[unit].ports["default"])
            if unit in art.chosen
            else known
            for unit, known in own.units.items()
        }
        sources[name] = structs.replace(own, units=units)
    return structs.replace(art.record, rate=art.rate.as_integer_ratio(), sources=sources)


def _with_exits(before: Project, project: Project, art: NewArt, jobs: int, checked: Checker) -> Project:
    """Portals that `init` chose are chosen again. The user's own move only with their body's length."""
    ports = list(_affected(project, art))
    chosen = [port for port in ports if port[0] in art.chosen and port[1] == "default"]
    moved = [p for p in ports if p not in chosen and before.units[p[0]].length != project.units[p[0]].length]
    sound = with_sound_exits(project, [*chosen, *moved], project_embedder(project, jobs), checked)
    portals = {(unit, port): sound.units[unit].ports[port] for unit, port in chosen}
    for unit, port in moved:
        exits = sound.units[unit].ports[port]
        nearest = {
            min(exits, key=partial(project.units[unit].apart, frame))
            for frame in project.units[unit].ports[port]
        }
        portals[unit, port] = tuple(sorted(nearest))
    return with_portals(project, portals)


def _affected(project: Project, art: NewArt) -> Iterator[PortKey]:
    """Those with new art on either side. A ring's cuts keep their phase, which no picture shows."""
    for port, edges in project.ports_in_use.items():
        units = [edges[0].source.body, *(e.transition.unit if e.transition else e.target.body for e in edges)]
        if any(unit.source in art.changed for unit in units) and not any(edge.ring for edge in edges):
            yield port


def _least_wait(edge: Edge) -> int:
    return 1 if edge.start.type == "cut" else edge.source.body.least_wait(edge.exits)


def _within(folder: str, source: Source) -> Source:
    if isinstance(source, PngSource):
        return structs.replace(source, directory=f"{folder}/{source.directory}")
    return structs.replace(source, path=f"{folder}/{source.path}")
