"""For `update`: read the art again, and find out which of it is new."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from aval_continuity.art.delivery import read_loops
from aval_continuity.art.loop import Loop
from aval_continuity.art.matching import Known, known_by_file, matched
from aval_continuity.art.options import Columns, Options
from aval_continuity.art.playing import Manner
from aval_continuity.art.record import ArtRecord, Place, digest_of, load_record
from aval_continuity.art.refitting import pace_in, require_canvas, require_columns, with_columns
from aval_continuity.art.sources import write_source
from aval_continuity.errors import UsageError
from aval_continuity.media.movie import source_length
from aval_continuity.mending.sequences import FOLDER as FIXED
from aval_continuity.project import Project, Unit
from aval_continuity.project.schema import Source
from aval_continuity.project.starter import LEAST_FRAMES
from aval_continuity.words import some


class Render(NamedTuple):
    """A source's art, written as `source` in the scratch folder. `units` have their ranges in the old art."""

    art: Sequence[Place]
    loop: Loop
    manner: Manner
    holds: list[int]
    source: Source
    digest: str
    old_frames: int
    units: Sequence[Unit]

    @property
    def frames(self) -> int:
        return len(self.manner.shown(self.holds))


class NewArt(NamedTuple):
    """`renders` has each source that there is art for. `rate` is the art's, and `frame_rate` the project's.

    `chosen` has the units whose portals were chosen for them, and have not been edited since.
    """

    record: ArtRecord
    renders: Mapping[str, Render]
    changed: Mapping[str, Render]
    rate: Fraction
    frame_rate: Fraction
    chosen: Collection[str]


def new_art(
    project: Project, given: Sequence[Path], columns: Columns, scratch: Path, notes: list[str]
) -> NewArt:
    """Raises `UsageError` unless it is plain which art is which, and that it fits the project.

    `columns`, if any, replace those that the art was last read with.
    """
    stored = load_record(project)
    if not given and not (stored and stored.sources):
        raise UsageError(
            f"{project.art_path} is not there to say where the art is. Name it: update PROJECT ART..."
        )
    record = stored or ArtRecord(1, Options(), project.frame_rate.as_integer_ratio(), {})
    record = structs.replace(record, options=with_columns(record.options, columns)) if columns else record
    units = _units_by_art(project, record)
    found = dict(_deliveries(project, record, list(units), given, notes))
    for name in () if columns else (name for name in found if name in record.sources):
        require_columns(found[name][1], record.sources[name].columns, record.options)
    loops = list(dict.fromkeys(loop.still_of[0] if loop.still_of else loop for _, loop in found.values()))
    require_canvas(loops, (project.width, project.height))
    was, fps = Fraction(*record.rate), record.fps and Fraction(*record.fps)
    rate, holds = pace_in(loops, was, fps or None, notes, is_all=found.keys() == units.keys())
    frame_rate, renders, changed = project.frame_rate if rate == was else rate, {}, {}
    for name, (art, loop) in found.items():
        known, current = record.sources.get(name), project.sources.get(name)
        manner, held = known.manner if known else Manner(), holds.get(loop, [LEAST_FRAMES])
        manner = manner._replace(returns=manner.returns and not loop.returns)
        source = write_source(scratch, name, loop, frame_rate, held, manner)
        digest, present = digest_of(scratch, source), current and digest_of(project.path.parent, current)
        old_frames = known.frames if known else source_length(project, name) if present else 0
        old_frames = max(old_frames, *(unit.end for unit in units[name]))
        renders[name] = Render(art, loop, manner, held, source, digest, old_frames, units[name])
        # The project's own copy may have been replaced with the art already; its ranges have yet to follow.
        is_in_place = digest == present and renders[name].frames == old_frames
        is_known = known is not None and digest == known.digest
        if not (is_in_place or is_known) or present == "" or frame_rate != project.frame_rate:
            changed[name] = renders[name]
            if known and present and present not in (digest, known.digest):
                notes.append(
                    f"The project's own copy of {name} had been changed. That is not in the new art."
                )
    portals = {unit: own.portals for source in record.sources.values() for unit, own in source.units.items()}
    chosen = {
        name for name, unit in project.units.items() if portals.get(name) == unit.ports.get("default", ())
    }
    return NewArt(record, renders, changed, rate, frame_rate, chosen)


def _units_by_art(project: Project, record: ArtRecord) -> dict[str, list[Unit]]:
    """The units of each source. One that `fix` gave new frames counts with the art that they came from."""
    homes = {
        unit: (name, own.range)
        for name, source in record.sources.items()
        for unit, own in source.units.items()
    }
    found: dict[str, list[Unit]] = defaultdict(list)
    for unit in project.units.values():
        if unit.source.startswith(f"{FIXED}.") and unit.id in homes:
            source, (start, end) = homes[unit.id]
            unit = replace(unit, source=source, start=start, end=end)
        found[unit.source].append(unit)
    return dict(found)


def _deliveries(
    project: Project, record: ArtRecord, sources: Sequence[str], given: Sequence[Path], notes: list[str]
) -> Iterator[tuple[str, tuple[Sequence[Place], Loop]]]:
    """Each source that there is art for, with where that is."""
    folder, own = project.path.parent, record.sources
    groups: dict[tuple[Place, ...], list[str]] = defaultdict(list)
    for name in sources:
        if given or name in own:
            groups[tuple(Place.of(path, folder) for path in given) or own[name].art].append(name)
    paths = {art: given or [path for place in art if (path := place.found(folder))] for art in groups}
    if not any(paths.values()):
        lost = some([place.absolute for art in groups for place in art])
        raise UsageError(
            f"the art is no longer at {lost or 'any known place'}. Name it: update PROJECT ART..."
        )
    for art, names in groups.items():
        # A still is taken from another source's art. A source whose art has moved may have left some here.
        stills = {name: own[name] for name in names if name in own and own[name].still}
        known = [
            Known(name, own[name].name, own[name].line)
            if name in own
            else known_by_file(project.sources[name])
            for name in sources
            if not (name in own and own[name].still)
        ]
        loops = read_loops(paths[art], record.options, notes) if paths[art] else []
        pairs = matched(known, loops, record.options.facings, notes)
        by_name = {(own[name].name, own[name].line): loop for name, loop in pairs.items() if name in own}
        for name, still in stills.items():
            if way := by_name.get((still.name, still.line)):
                pairs[name] = way.still(last=still.still == "last")
        yield from ((name, (art, pairs[name])) for name in names if name in pairs)
        if not given and (lacking := [name for name in names if name not in pairs]):
            notes.append(f"Left as it is, since its art is no longer there: {some(lacking)}.")
