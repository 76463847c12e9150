"""A sprite sheet with no JSON: a grid of equal cells."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from aval_continuity.art.columns import side_by_side
from aval_continuity.art.loop import Loop, Name
from aval_continuity.art.margins import likelier_cell
from aval_continuity.art.options import Axis, Options
from aval_continuity.errors import MediaError, UsageError
from aval_continuity.features import cells
from aval_continuity.media.convert import Original
from aval_continuity.media.still import read_header, read_image
from aval_continuity.project import compass, limits
from aval_continuity.words import count

# Times the variance between facings that the other reading gives. Rows are the custom, and need less.
_FOR_ROWS, _FOR_COLUMNS = 1.2, 2.0
_HAZE = 4 / 255  # the most alpha that a ground may have, and be meant as clear
_SPECK = 16 / 255  # and what may stray into a gutter, such as the last of a soft shadow


def sheet_loops(
    path: Path, name: Name, options: Options, notes: list[str], *, whole: bool, sheets: int
) -> list[Loop]:
    """A loop for each row or column; or, if the sheet is known to be `whole`, one that reads on like text.

    It is one of so many `sheets`.
    """
    if options.cell:
        _starts(path, read_header(path).size, options.cell, options.spacing)
    sheet = read_image(path)
    cleared = _without_haze(sheet)
    ink = cells.ink_of(cleared)
    extent = sheet.shape[1], sheet.shape[0]
    solid = ink & (sheet[..., 3] > _SPECK * np.iinfo(sheet.dtype).max)
    size = options.cell or _size_by_gutters(path, ink if cells.cell_size(ink) else solid)
    lefts, tops = _past_margin(ink, _starts(path, extent, size, options.spacing), size)
    boxes = [[np.s_[y : y + size[1], x : x + size[0]] for x in lefts] for y in tops]
    drawn = np.array([[ink[box].any() for box in row] for row in boxes])
    if not drawn.any():
        raise MediaError(path, "nothing is drawn on this sheet.")
    if len(lefts) * size[0] < extent[0] or len(tops) * size[1] < extent[1]:
        _check_remainder(path, ink[tops[-1] + size[1] :], ink[:, lefts[-1] + size[0] :], options)
    if not options.spacing and cleared[..., 3].min() == 0 and _cut_share(solid, (lefts, tops), size) > 0.5:
        notes.append(f"The cells of {path.name} cut through what is drawn. Is --cell right?")

    rows, columns = _used(drawn.any(axis=1)), _used(drawn.any(axis=0))
    grid = [[sheet[box] for box in row[:columns]] for row in boxes[:rows]]
    drawn = drawn[:rows, :columns]
    if min(rows, columns) == 1 and not options.by:
        # A strip is one loop, unless there are too few strips for each to be one of the facings.
        whole = whole or sheets >= len(options.facings or ())
    reading: Axis = "columns" if columns == 1 < rows else "rows"
    by = options.by or (reading if whole or options.columns else _axis(path, grid, options))
    if by == "columns":
        grid, drawn = [list(column) for column in zip(*grid, strict=True)], drawn.T
    lengths = [_used(line) for line in drawn]
    lines = [line[:length] for line, length in zip(grid, lengths, strict=True)]
    found = f"{path} has {count(rows, 'row')} of {count(columns, 'cell')}, each {size[0]}×{size[1]}"
    found += "" if options.cell else " by its gutters"
    found += "." if whole else f", and a {by[:-1]} for each facing."
    if empty := (len(tops) if by == "columns" else len(lefts)) * len(lines) - sum(lengths):
        found += f" Left out: {count(empty, 'empty cell')} at the end of a {by[:-1]}."
    notes += [found] * (size != extent)
    if options.columns:
        cells_drawn = [list(zip(line, marks, strict=False)) for line, marks in zip(lines, drawn, strict=True)]
        runs = [[cell for line in cells_drawn for cell in line]] if whole else cells_drawn
        return side_by_side(path, name if sheets > 1 else name[:1], runs, by, options, notes)
    if whole:
        frames = [cell for line in lines for cell in line]
        return [Loop(name, str(path), "sheet", size, partial(iter, frames), len(frames))]
    if not all(lengths):
        raise MediaError(path, f"{by[:-1]} {lengths.index(0) + 1} is empty. Draw it, or correct --cell.")
    return [
        Loop(name, f"{path} {by[:-1]} {number}", "line", size, partial(iter, line), len(line), line=number)
        for number, line in enumerate(lines, 1)
    ]


def _without_haze(sheet: Original) -> Original:
    """A sheet that was reduced to a palette may have a ground that is not quite clear, in several colours."""
    ground = sheet[..., 3].min()
    if not 0 < ground <= _HAZE * np.iinfo(sheet.dtype).max:
        return sheet
    cleared = sheet.copy()
    cleared[..., 3] -= ground
    return cleared


def _size_by_gutters(path: Path, ink: cells.Ink) -> tuple[int, int]:
    size, sheet = cells.cell_size(ink), f"this {ink.shape[1]}×{ink.shape[0]} sheet"
    settle = "--cell WxH, and --spacing if there are gaps between the cells"
    if size is None or _holds_pairs(ink, size[0]) or _holds_pairs(ink.T, size[1]):
        raise UsageError(f"{path}: no clear gutters show the cell size of {sheet}. Give {settle}.")
    if cells.creep(ink, size):
        cell = "{}x{}".format(*size)
        raise UsageError(
            f"{path}: cells of {cell} divide {sheet}, but the sprites creep across them, as they would if it "
            f"had a margin or gaps. If it has none, give --cell {cell}; otherwise give {settle}."
        )
    if other := likelier_cell(ink, size):
        cell, likelier = ("{}x{}".format(*each) for each in (size, other[0]))
        spacing = f" --spacing {other[1]}" * bool(other[1])
        raise UsageError(
            f"{path}: cells of {cell} divide {sheet}, but so do cells of {likelier} with a margin or gaps. "
            f"Give --cell {likelier}{spacing}, or --cell {cell}."
        )
    return size


def _holds_pairs(ink: cells.Ink, side: int) -> bool:
    """Whether each half of every cell has a shape in its middle, as if thin and wide frames took turns."""
    if side % 2 or cells.cut_share(ink, side // 2):
        return False
    return bool(ink[:, side // 4 :: side // 2].any(axis=0).all())


def _past_margin(ink: cells.Ink, starts: list[range], cell: tuple[int, int]) -> list[range]:
    """What the cells leave over is a margin all round, unless they spoil more of the art when centred."""
    across, down = (
        whole - at[-1] - side - at[0] for whole, at, side in zip(ink.shape[::-1], starts, cell, strict=True)
    )
    if across != down or across % 2 or not across:
        return starts

    def spoilt(grid: list[range]) -> tuple[int, float]:
        xs, ys = (np.add.outer(at, range(side)).ravel() for at, side in zip(grid, cell, strict=True))
        return -int(ink[np.ix_(ys, xs)].sum()), _cut_share(ink, grid, cell)

    centred = [range(at.start + across // 2, at.stop + across // 2, at.step) for at in starts]
    is_texture = all(side.bit_count() == 1 for side in ink.shape)  # which is padded at the right and below
    return min((starts, centred) if is_texture else (centred, starts), key=spoilt)


def _cut_share(ink: cells.Ink, starts: Sequence[range], cell: tuple[int, int]) -> float:
    inside = ink[starts[1][0] : starts[1][-1] + cell[1], starts[0][0] : starts[0][-1] + cell[0]]
    return max(cells.cut_share(inside, starts[0].step), cells.cut_share(inside.T, starts[1].step))


def _used(drawn: ArrayLike) -> int:
    """How many there are, up to the last that is drawn."""
    return int(np.flatnonzero(drawn).max(initial=-1)) + 1


def _starts(path: Path, extent: tuple[int, int], cell: tuple[int, int], spacing: int) -> list[range]:
    """Where the cells begin, across and down. The spacing goes round the outside too if that fits exactly."""
    pitches = [side + spacing for side in cell]
    framed = all((whole - spacing) % pitch == 0 for whole, pitch in zip(extent, pitches, strict=True))
    starts = [
        range(spacing * framed, whole - side + 1, pitch)
        for whole, side, pitch in zip(extent, cell, pitches, strict=True)
    ]
    if not all(starts):
        raise UsageError(
            f"{path}: --cell {cell[0]}x{cell[1]} is larger than the sheet, {extent[0]}×{extent[1]}"
        )
    if max(cell) > limits.SIDE_PIXELS or len(starts[0]) * len(starts[1]) > limits.SHEET_CELLS:
        raise UsageError(
            f"{path}: cells of {cell[0]}×{cell[1]} are over the limit of {limits.SHEET_CELLS:,} to a sheet, "
            f"or of {limits.SIDE_PIXELS} pixels a side. Correct --cell."
        )
    return starts


def _check_remainder(path: Path, below: cells.Ink, beside: cells.Ink, options: Options) -> None:
    """A sheet may be padded, as to a power of two, but nothing that is drawn may be lost."""
    if below[options.spacing :].any() or beside[:, options.spacing :].any():
        raise UsageError(
            f"{path}: cells of that size do not divide this {below.shape[1]}×{beside.shape[0]} sheet. "
            "Correct --cell, or give --spacing if there are gaps between the cells."
        )


def _axis(path: Path, grid: list[list[Original]], options: Options) -> Axis:
    """Which way the facings lie: by their number if that settles it, and by the pictures if not."""
    sizes: Sequence[int] = [len(options.facings)] if options.facings else list(compass.RINGS)
    rows, columns = len(grid), len(grid[0])
    shape = f"{path}: it has {count(rows, 'row')} and {count(columns, 'column')}"
    if rows in sizes and columns not in sizes:
        return "rows"
    if options.facings and columns not in sizes:
        raise UsageError(f"{shape}, but --facings has {sizes[0]}. Correct --facings or --cell.")
    if options.facings and rows not in sizes:
        return "columns"
    contrast = cells.row_contrast(grid)
    if rows in sizes and contrast > _FOR_ROWS:
        return "rows"
    if columns in sizes and 1 / contrast > _FOR_COLUMNS:
        return "columns"
    settle = "--by rows or --by columns" if columns in sizes else "--facings, to name them"
    raise UsageError(
        f"{shape}, and it is not plain which are facings. Give {settle}; or --facings none, "
        "if the sheet is one loop."
    )
