"""From an artist's files to a checked project."""

import os
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from aval_continuity.errors import UsageError
from aval_continuity.machine import threads_for
from aval_continuity.operations.rechecking import rechecking
from aval_continuity.outputs import new_folder
from aval_continuity.project.document import DEFAULT_NAME
from aval_continuity.project.schema import PngSource
from aval_continuity.results.new_project import NewProject, ProjectKind
from aval_continuity.results.waits import event_waits, overlong_waits
from aval_continuity.words import some

if TYPE_CHECKING:
    from aval_continuity.measure.run import Progress

PathLike = str | os.PathLike[str]


def init(
    art: PathLike | Sequence[PathLike],
    output: PathLike,
    *,
    kind: ProjectKind | None = None,
    cuts: str | Sequence[int] | None = None,
    max_wait: int | None = None,
    cell: str | tuple[int, int] | None = None,
    spacing: int = 0,
    by: Literal["rows", "columns"] | None = None,
    facings: str | Sequence[str] | None = None,
    fps: str | float | Fraction | None = None,
    only: str | Sequence[str] = (),
    columns: str | Sequence[str] = (),
    once: str | Sequence[str] = (),
    pingpong: str | Sequence[str] = (),
    loop: str | Sequence[str] = (),
    no_ring: str | Sequence[str] = (),
    jobs: int | None = None,
    progress: "Progress | None" = None,
) -> NewProject:
    """Write a project for sheets, clips or folders of frames, with a contact sheet, and check it.

    `output` is a new or empty folder, which gets the whole project or nothing. The other arguments are the
    command's options; `kind` is `--as`.
    Raises `MediaError`, `OutputError`, or `UsageError` if the art leaves something open.
    """
    # Imported late: reading a project must not cost the start-up of PyAV, OpenCV and numba.
    from aval_continuity.art import options
    from aval_continuity.art.actions import actions_of
    from aval_continuity.art.delivery import read_loops
    from aval_continuity.art.embedder import Embedder
    from aval_continuity.art.playing import Manners
    from aval_continuity.art.project_sheet import CONTACT_SHEET, write_contact_sheet
    from aval_continuity.art.rate import parse_rate
    from aval_continuity.art.record import Place
    from aval_continuity.art.switch import Wishes, switch_of
    from aval_continuity.art.takes import parse_cuts
    from aval_continuity.operations.init_actions import draft_actions
    from aval_continuity.operations.init_switch import draft_switch

    paths = [Path(path) for path in ([art] if isinstance(art, str | os.PathLike) else art)]
    if not paths:
        raise UsageError("init needs some art")
    chosen = options.Options(
        None if cell is None else options.parse_cell(cell),
        spacing,
        by,
        None if facings is None else options.parse_facings(facings),
        options.listed(only),
        options.parse_columns(columns),
    )
    manners = Manners(*map(options.listed, (once, pingpong, loop, no_ring)))
    if kind not in (None, *get_args(ProjectKind)):
        raise UsageError(f"--as must be loop, hover or toggle, not {kind!r}")
    if max_wait is not None and max_wait < 0:
        raise UsageError(f"--max-wait is a number of frames, not {max_wait}")
    wishes = Wishes(
        None if kind == "loop" else kind,
        None if fps is None else parse_rate(fps),
        () if cuts is None else parse_cuts(cuts),
    )
    is_switch = bool(wishes.kind or wishes.cuts)
    if is_switch and (kind == "loop" or chosen.facings or manners):
        raise UsageError(
            "--as hover, --as toggle and --cuts do not go with "
            "--as loop, --facings, --once, --pingpong, --loop or --no-ring"
        )
    notes: list[str] = []
    embedder = Embedder(threads_for(jobs), progress)
    with new_folder(Path(output)) as folder, rechecking(jobs, progress) as checked:
        loops = read_loops(paths, chosen, notes)
        may_be_switch = is_switch or (kind is None and chosen.facings is None and not manners)
        if switch := switch_of(loops, wishes, embedder, notes) if may_be_switch else None:
            draft = draft_switch(switch, folder, embedder, checked, max_wait, notes)
        else:
            draft = draft_actions(
                actions_of(loops, chosen.facings, notes, manners),
                folder,
                wishes.rate,
                embedder,
                checked,
                notes,
            )
        project = draft.project
        pngs = [name for name, source in project.sources.items() if isinstance(source, PngSource)]
        if decoded := [draft.media[name].origin for name in pngs if draft.media[name].clip]:
            notes.append(f"Written as PNG frames, for AVAL to read: {some(decoded)}.")
        notes += [] if max_wait is None else overlong_waits(project, max_wait)
        project.path.write_bytes(project.content)
        places = [Place.of(path, Path(output)) for path in paths]
        project.art_path.write_bytes(draft.record(places, chosen, wishes.rate).encoded())
        write_contact_sheet(
            folder,
            project,
            {name: loop.origin for name, loop in draft.media.items()},
            embedder.jobs,
            has_facings=any(state.facing for state in draft.states),
            guessed={state.id for state in draft.states if state.facings_from == "likeness"},
        )
        report = checked(project)
    return NewProject(
        Path(output, DEFAULT_NAME),
        Path(output, CONTACT_SHEET),
        (project.width, project.height),
        project.frame_rate,
        tuple(draft.states),
        tuple(notes),
        report,
        draft.kind,
        tuple(draft.parts),
        event_waits(project),
    )
