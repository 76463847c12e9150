"""Which loops are facings of one action, by their names alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aval_continuity.art.facing_names import Reading, named_rings
from aval_continuity.art.loop import Loop, Name
from aval_continuity.art.names import actions_in, words
from aval_continuity.errors import UsageError
from aval_continuity.project import compass
from aval_continuity.words import some


class Group(NamedTuple):
    """`loops` are in the art's order. `facings` has what their names say, if they say anything."""

    name: Name
    loops: list[Loop]
    facings: list[str] | None = None
    reading: Reading | None = None


def groups_of(loops: Sequence[Loop], facings: Sequence[str] | None) -> list[Group]:
    """In the art's order. `facings` are those that the user gave: empty if the art has none."""
    if facings is not None and len(facings) < 2:
        return [Group(loop.name, [loop]) for loop in loops]
    sheets = defaultdict(list)
    for loop in loops:
        if loop.form == "line":
            sheets[loop.name].append(loop)
    groups = [Group(name, lines) for name, lines in sheets.items()]
    rest = [loop for loop in loops if loop.form != "line"]
    groups += [
        Group(ring.name, [rest[member] for member in ring.members], ring.facings, ring.reading)
        for ring in named_rings([loop.name for loop in rest])
    ]
    if facings and len(facings) == len(loops) and not any(len(group.loops) == len(loops) for group in groups):
        return [Group(_shared_name(loops), list(loops))]
    grouped = {loop for group in groups for loop in group.loops}
    groups += _unnamed([loop for loop in loops if loop not in grouped], facings, beside_rings=bool(groups))
    return sorted(groups, key=lambda group: loops.index(group.loops[0]))


def _unnamed(loops: Sequence[Loop], facings: Sequence[str] | None, *, beside_rings: bool) -> Iterator[Group]:
    """Loops that lie side by side, and name the same action or none, are a ring if their number suits.

    Four that are called idle, walk, run and jump are not four sides of one thing.
    """
    families: dict[tuple[Name, frozenset[str]], list[Loop]] = defaultdict(list)
    for loop in loops:
        families[loop.name[:-1], actions_in(loop.name[-1])].append(loop)
    for (place, actions), family in families.items():
        among_actions = not actions and any(at == place and named for at, named in families)
        is_doubtful = among_actions or (beside_rings and not facings)
        if not is_doubtful and len(family) in ([len(facings)] if facings else compass.RINGS):
            yield Group(_shared_name(family), family)
        elif is_doubtful or family[0].form == "atlas" or len(family) <= (3 if actions else 1):
            yield from (Group(loop.name, [loop]) for loop in family)
        elif facings:
            yield Group(_shared_name(family), family)
        else:
            raise UsageError(
                f"no facings could be read from the names of {some([loop.origin for loop in family])}, and "
                f"{len(family)} loops are not a usual ring. Name them with --facings, in that order; or give "
                "--facings none, to make each a state of its own."
            )


def _shared_name(loops: Sequence[Loop]) -> Name:
    """Of each part, the words that all their names have."""

    def shared(parts: Sequence[str]) -> str:
        common = [word for word in words(parts[0]) if all(word in words(part) for part in parts)]
        return parts[0] if len(set(parts)) == 1 else " ".join(common)

    return tuple(map(shared, zip(*(loop.name for loop in loops), strict=False)))
