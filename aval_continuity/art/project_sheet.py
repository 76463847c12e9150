"""The contact sheet of a project, drawn from its own media: a row for each unit, below its graph."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from pathlib import Path

import numpy as np

from aval_continuity.art.contact_sheet import Row, contact_sheet, thumbnail
from aval_continuity.art.graph_outline import outline
from aval_continuity.features.images import Image
from aval_continuity.media import source_reader
from aval_continuity.media.png import write_png
from aval_continuity.project import Project, Unit, compass
from aval_continuity.words import count, some

CONTACT_SHEET = "contact-sheet.png"

_MOST_FRAMES = 12  # in a row


def write_contact_sheet(
    folder: Path,
    project: Project,
    origins: Mapping[str, str],
    jobs: int,
    *,
    has_facings: bool,
    guessed: Collection[str] = (),
) -> None:
    """`origins` says where the art of each source is. States whose facing was `guessed` are marked.

    If the project `has_facings`, a state whose id is `<action>_<facing>` is one of that action's.
    """
    actions, facings = {name: name for name in project.states}, {}
    for name, state in project.states.items():
        action, _, facing = name.rpartition("_")
        if has_facings and action and facing in compass.POINTS:
            actions[name], facings[state.body.id] = action, facing
    frames = dict(_thumbnails(project, jobs))
    rows = [
        Row(
            title := unit.id.removesuffix(".body"),
            facings.get(unit.id),
            [origins[unit.source], *_remarks(project, unit), *["facing is a guess"] * (title in guessed)],
            frames[unit.id],
        )
        for unit in project.units.values()
    ]
    middles = {unit: list(own.values())[len(own) // 2] for unit, own in frames.items()}
    write_png(folder / CONTACT_SHEET, contact_sheet(rows, outline(project, actions, middles)))


def _thumbnails(project: Project, jobs: int) -> Iterator[tuple[str, dict[int, Image]]]:
    """Of each unit, its ends and frames evenly between, by their numbers in the source."""
    for source in dict.fromkeys(unit.source for unit in project.units.values()):
        shown: dict[str, list[int]] = {
            unit.id: np.linspace(unit.start, unit.end - 1, min(unit.length, _MOST_FRAMES))
            .round()
            .astype(int)
            .tolist()
            for unit in project.units.values()
            if unit.source == source
        }
        wanted = sorted({number for numbers in shown.values() for number in numbers})
        small: dict[int, Image] = {}
        with closing(source_reader(project, source, threads=jobs).read(wanted)) as pictures:
            for pending in pictures:
                rgba = pending.load().rgba(project.width, project.height)
                small |= dict.fromkeys(pending.numbers, thumbnail(rgba))
        yield from ((unit, {number: small[number] for number in numbers}) for unit, numbers in shown.items())


def _remarks(project: Project, unit: Unit) -> Iterator[str]:
    plays = "loop" if unit.loops else "reversible" if unit.kind == "reversible" else "once"
    yield f"{count(unit.length, 'frame')}, {plays}"
    if not all(edge.ring for edge in project.ports_in_use.get((unit.id, "default"), ())):
        yield f"portals: {some([str(unit.start + frame) for frame in unit.ports['default']])}"
