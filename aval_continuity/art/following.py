"""Where a source's units lie in a new render of it."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import islice

from aval_continuity.art.takes import Ranges, ranges_at, ways_to_split
from aval_continuity.errors import UsageError
from aval_continuity.features.closure import best_loops, shots
from aval_continuity.measure.embeddings import Embeddings
from aval_continuity.project import Unit
from aval_continuity.project.starter import LEAST_FRAMES
from aval_continuity.project.switch_starter import Role
from aval_continuity.words import some

Spans = dict[str, tuple[int, int]]  # by unit

_MOST_SPLITS = 3
_SLIGHT = 2  # frames that a loop may leave out, and still be all of its clip
_SHAPES: dict[tuple[bool, ...], tuple[Role, ...]] = {  # by which of the units loop
    (False, True, False, True, False): ("intro", "rest", "enter", "active", "leave"),
    (True, False, True, False): ("rest", "enter", "active", "leave"),
    (False, True, False, True): ("intro", "rest", "enter", "active"),
    (True, False, True): ("rest", "enter", "active"),
}


def ranges_to_try(
    units: Sequence[Unit], old: int, new: int, embedded: Callable[[], Embeddings], rate: Fraction, origin: str
) -> list[Spans]:
    """The likeliest first. The source had `old` frames, and has `new`. With none, raises `UsageError`."""
    spans: Spans = {unit.id: (unit.start, unit.end) for unit in units}
    kept = [spans] * (old == new)
    if len(set(spans.values())) > 1:
        splits = _splits(units, embedded, rate)
        if ways := kept + [spans for parts in splits if (spans := _spans_of(units, parts))]:
            return ways
        if splits:
            raise _lacking(units, splits[0], f"{origin} seems to have")
        raise UsageError(
            f"{origin} has {new} frames, and had {old}. It holds {some(list(spans))}, and nothing says where "
            "they now lie. Export it at the old length; or, if it is a hover's take, give --cuts."
        )
    ((start, end),) = set(spans.values())
    if kept:  # what was trimmed away may have been mended
        return kept + [dict.fromkeys(spans, (0, new))] * (end - start < new)
    # What was left out at each end may still be there, or may have been mended.
    found = [(start, new - (old - end)), (0, new)][:: -1 if new == end - start else 1]
    if units[0].loops and start + old - end > _SLIGHT:
        vectors, contrasts = embedded()
        best = best_loops(
            vectors, shots(vectors, contrasts), range(max((end - start) // 2, 3), 2 * (end - start) + 2), 1
        )
        found = [(start, end), *((ways[0].start, ways[0].end) for ways in best), *found]
    usable = [(a, b) for a, b in dict.fromkeys(found) if b - a >= LEAST_FRAMES and b <= new]
    return [dict.fromkeys(spans, span) for span in usable]


def ranges_at_cuts(units: Sequence[Unit], cuts: Sequence[int], frames: int, origin: str) -> Spans:
    """Raises `UsageError` unless the `cuts` give each unit its part of a take of so many `frames`."""
    if spans := _spans_of(units, parts := ranges_at(cuts, frames)):
        return spans
    raise _lacking(units, parts, f"--cuts gives {origin}")


def _lacking(units: Sequence[Unit], parts: Ranges, subject: str) -> UsageError:
    roles = _roles_of(units)
    lacking = [unit.id for unit in units if roles.get(unit.id) not in parts]
    return UsageError(
        f"{subject} no part for {some(lacking)}, and update removes no units. Say where each starts with "
        "--cuts; or, for other parts than the project has, run init again."
    )


def _splits(units: Sequence[Unit], embedded: Callable[[], Embeddings], rate: Fraction) -> list[Ranges]:
    if not _roles_of(units):
        return []
    return [*islice(ways_to_split(embedded(), rate, [], asked=True, plays_for_ever=False), _MOST_SPLITS)]


def _roles_of(units: Sequence[Unit]) -> dict[str, Role]:
    """If they lie as those of a hover's take do."""
    ordered = sorted(units, key=lambda unit: unit.start)
    roles = _SHAPES.get(tuple(unit.loops for unit in ordered), ())
    return {unit.id: role for unit, role in zip(ordered, roles, strict=False)}


def _spans_of(units: Sequence[Unit], parts: Ranges) -> Spans:
    roles = _roles_of(units)
    return {unit: parts[role] for unit, role in roles.items()} if {*roles.values()} <= {*parts} else {}


def followed(unit: Unit, start: int, end: int) -> Mapping[str, tuple[int, ...]]:
    """Its portals, each as far through the new range as it was through the old. The last frame stays last."""
    return {
        port: tuple(
            sorted({max(round((frame + 1) * (end - start) / unit.length), 1) - 1 for frame in portals})
        )
        for port, portals in unit.ports.items()
    }
