"""A sheet that has several actions side by side."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from aval_continuity.art.loop import Loop, Name
from aval_continuity.art.options import Axis, Options, runs_of, runs_text
from aval_continuity.errors import UsageError
from aval_continuity.media.convert import Original
from aval_continuity.words import some

Cell = tuple[Original, bool]  # and whether anything is drawn in it


def side_by_side(
    path: Path, name: Name, lines: Sequence[Sequence[Cell]], by: Axis, options: Options, notes: list[str]
) -> list[Loop]:
    """A loop for each action in each of the `lines`. Empty cells at the end of one are not frames."""
    across, length = "column" if by == "rows" else "row", max(map(len, lines))
    loops = []
    for action in dict.fromkeys(action for action, _, _ in options.columns):
        runs = runs_of(action, options.columns)
        if (end := max(run.stop for run in runs)) > length:
            raise UsageError(f"--columns: {action} ends at {end}, but {path} has only {length} {across}s")
        listed = runs_text(runs)
        for number, line in enumerate(lines if options.wants((*name, action)) else (), 1):
            origin = f"{path}{f' {by[:-1]} {number}' * (len(lines) > 1)} {across}s {listed}"
            cells = [cell for run in runs for cell in line[run.start : run.stop]]
            drawn = [at for at, (_, is_drawn) in enumerate(cells) if is_drawn]
            if not drawn:
                raise UsageError(f"--columns: nothing is drawn for {action}, in {origin}")
            frames = [frame for frame, _ in cells[: drawn[-1] + 1]]
            size = frames[0].shape[1], frames[0].shape[0]
            form: Literal["line", "sheet"] = "line" if len(lines) > 1 else "sheet"
            loop = Loop((*name, action), origin, form, size, partial(iter, frames), len(frames))
            loops.append(replace(loop, line=number, columns=length))
    used = {at for _, start, end in options.columns for at in range(start, end)}
    if spare := [str(at + 1) for at in range(length) if at not in used]:
        notes.append(
            f"Left out of {path.name}, as not in --columns: {across}{'s' * (len(spare) > 1)} {some(spare)}."
        )
    return loops
