"""What a user can say to settle what the art leaves open."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from aval_continuity.art.loop import Name
from aval_continuity.art.names import has_words, words
from aval_continuity.errors import UsageError
from aval_continuity.project import compass, limits
from aval_continuity.words import listing

Axis = Literal["rows", "columns"]
# Of a sheet: an action, and a range of cells in each facing. An action plays its ranges in their order.
Columns = tuple[tuple[str, int, int], ...]


@dataclass(frozen=True)
class Options:
    """`facings` is empty if the art has none, and None if it is left to the art."""

    cell: tuple[int, int] | None = None
    spacing: int = 0
    by: Axis | None = None
    facings: tuple[str, ...] | None = None
    only: tuple[str, ...] = ()
    columns: Columns = ()

    def __post_init__(self) -> None:
        if self.cell and not all(1 <= side <= limits.SIDE_PIXELS for side in self.cell):
            raise UsageError(f"--cell: each side must be from 1 to the limit of {limits.SIDE_PIXELS} pixels")
        if self.spacing < 0 or (self.spacing and not self.cell):
            raise UsageError("--spacing is the number of pixels between cells, and goes with --cell")
        if self.by not in (None, "rows", "columns"):
            raise UsageError(f"--by must be rows or columns, not {self.by!r}")

    def wants(self, name: Name) -> bool:
        return not self.only or any(has_words(name, wanted) for wanted in self.only)


def listed(value: str | Sequence[str]) -> tuple[str, ...]:
    items = value.split(",") if isinstance(value, str) else value
    return tuple(item.strip() for item in items if item.strip())


def parse_cell(value: str | tuple[int, int]) -> tuple[int, int]:
    if not isinstance(value, str):
        return value
    found = re.fullmatch(r"\s*(\d{1,9})\s*(?:[x×,]\s*(\d{1,9})\s*)?", value, re.IGNORECASE)
    if not found:
        raise UsageError(f"--cell is a width and a height in pixels, such as 64x96, not {value!r}")
    return int(found[1]), int(found[2] or found[1])


def parse_columns(value: str | Sequence[str]) -> Columns:
    """From `idle=1-4,walk=5-7+6`, which counts from 1 and includes both ends. There is one for each run."""
    columns: list[tuple[str, int, int]] = []
    for item in listed(value):
        found = re.fullmatch(r"(.*?\w)\s*[=:]([-+0-9\s]+)", item)
        runs = [_run(run) for run in found[2].split("+")] if found else []
        if not found or not all(runs):
            raise UsageError(
                "--columns has first and last columns, from 1, as in idle=1-4,walk=5-12, or several runs, "
                f"as in walk=5-7+6; not {item!r}"
            )
        if any(words(found[1]) == words(name) for name, _, _ in columns):
            raise UsageError(f"--columns has {found[1]} more than once. Join its runs with +, as in 5-7+6.")
        columns += [(found[1], run.start, run.stop) for run in runs]
    return tuple(columns)


def columns_text(columns: Columns) -> str:
    """As `--columns` takes them."""
    names = dict.fromkeys(name for name, _, _ in columns)
    return ",".join(f"{name}={runs_text(runs_of(name, columns))}" for name in names)


def runs_of(action: str, columns: Columns) -> list[range]:
    return [range(start, end) for own, start, end in columns if own == action]


def runs_text(runs: Sequence[range]) -> str:
    return "+".join(f"{run.start + 1}-{run.stop}" if run[1:] else str(run.stop) for run in runs)


def _run(text: str) -> range:
    """Empty unless it is a column, or a first and a last."""
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:-\s*([0-9]{1,9})\s*)?", text)
    return range(int(found[1]) - 1, int(found[2] or found[1])) if found and int(found[1]) else range(0)


def parse_facings(value: str | Sequence[str]) -> tuple[str, ...]:
    """Compass points, from any spelling that a name may have. `none` gives none."""
    names = listed(value)
    if [name.lower() for name in names] in ([], ["none"]):
        return ()
    in_degrees = all(re.fullmatch(r"-?\d{1,3}(\.\d+)?", name) for name in names)
    points = compass.from_degrees([float(name) for name in names]) if in_degrees else None
    facings = []
    for position, name in enumerate(names):
        facing = points[position] if points else compass.from_words("".join(words(name)))
        if facing is None:
            raise UsageError(
                f"--facings: {name!r} is not a facing. Use n, ne, e and so on, words such as down-left, "
                "or degrees."
            )
        facings.append(facing)
    if twice := [facing for facing in compass.POINTS if facings.count(facing) > 1]:
        raise UsageError(f"--facings has {listing(twice)} more than once")
    return tuple(facings)
