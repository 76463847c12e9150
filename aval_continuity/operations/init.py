"""From an artist's files to a checked project."""

import os
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from aval_continuity.errors import UsageError
from aval_continuity.operations.check import check
from aval_continuity.operations.loops import range_to_keep
from aval_continuity.outputs import new_folder
from aval_continuity.project.document import DEFAULT_NAME
from aval_continuity.project.ring_starter import Body, Cycle, rings_document
from aval_continuity.project.schema import PngSource
from aval_continuity.project.starter import project_text
from aval_continuity.results.new_project import NewProject, NewState
from aval_continuity.words import some

if TYPE_CHECKING:
    from aval_continuity.measure.run import Progress

PathLike = str | os.PathLike[str]

CONTACT_SHEET = "contact-sheet.png"


def init(
    art: PathLike | Sequence[PathLike],
    output: PathLike,
    *,
    cell: str | tuple[int, int] | None = None,
    spacing: int = 0,
    by: Literal["rows", "columns"] | None = None,
    facings: str | Sequence[str] | None = None,
    fps: str | float | Fraction | None = None,
    only: str | Sequence[str] = (),
    jobs: int | None = None,
    progress: "Progress | None" = None,
) -> NewProject:
    """Write a project for sheets, clips or folders of frames, with a contact sheet, and check it.

    `output` is a new or empty folder, which gets the whole project or nothing. The other arguments are the
    command's options. Raises `MediaError`, `OutputError`, or `UsageError` if the art leaves something open.
    """
    # Imported late: reading a project must not cost the start-up of PyAV, OpenCV and numba.
    from aval_continuity.art import compass, options
    from aval_continuity.art.actions import actions_of
    from aval_continuity.art.contact_sheet import contact_sheet, row_of
    from aval_continuity.art.delivery import read_loops
    from aval_continuity.art.rate import pace_of, parse_rate
    from aval_continuity.art.sources import write_source
    from aval_continuity.media.clips import open_clip
    from aval_continuity.media.png import write_png

    paths = [Path(path) for path in ([art] if isinstance(art, str | os.PathLike) else art)]
    if not paths:
        raise UsageError("init needs some art")
    chosen = options.Options(
        None if cell is None else options.parse_cell(cell),
        spacing,
        by,
        None if facings is None else options.parse_facings(facings),
        options.listed(only),
    )
    given_rate = None if fps is None else parse_rate(fps)
    notes: list[str] = []
    with new_folder(Path(output)) as folder:
        actions = actions_of(read_loops(paths, chosen, notes), chosen.facings, notes)
        every = [loop for action in actions for loop in action.loops.values()]
        rate, holds = pace_of(every, given_rate, notes)
        states, rows, decoded, cycles = [], [], [], {}
        for action in actions:
            bodies = []
            for facing, loop in action.loops.items():
                name = f"{action.id}_{facing}" if facing else action.id
                source, span = write_source(folder, name, loop, rate, holds[loop]), (0, sum(holds[loop]))
                if len(every) == 1 and loop.clip:
                    span = range_to_keep(loop.clip.retimed(rate, holds[loop]), jobs, notes)
                elif len(every) == 1 and loop.form == "folder" and isinstance(source, PngSource):
                    span = range_to_keep(open_clip(folder / source.directory), jobs, notes)
                if loop.clip and isinstance(source, PngSource):
                    decoded.append(loop.origin)
                bodies.append(Body(facing, source, span))
                states.append(NewState(name, action.id, facing, action.facings_from, loop.origin, span))
                rows.append(row_of(states[-1], loop, holds[loop]))
                if progress:
                    progress(len(states), len(every))
            cycles[action.id] = Cycle(bodies, compass.go_round([facing for facing in action.loops if facing]))
        size = every[0].size
        if decoded:
            notes.append(f"Written as PNG frames, for AVAL to read: {some(decoded)}.")
        (folder / DEFAULT_NAME).write_bytes(project_text(rings_document(size, rate, cycles, notes)))
        write_png(folder / CONTACT_SHEET, contact_sheet(rows))
        report = check(folder, jobs=jobs, progress=progress)
    written = Path(output, DEFAULT_NAME), Path(output, CONTACT_SHEET)
    return NewProject(*written, size, rate, tuple(states), tuple(notes), report)
