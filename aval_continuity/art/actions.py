"""Settle the name of each action, and the facing of each loop."""

from collections.abc import Sequence
from statistics import mode
from typing import NamedTuple

from aval_continuity.art.facing_guess import guess_facings
from aval_continuity.art.groups import Group, groups_of
from aval_continuity.art.loop import Loop
from aval_continuity.art.names import has_words, ids_for
from aval_continuity.art.playing import Manner, Manners
from aval_continuity.errors import UsageError
from aval_continuity.project import compass, limits
from aval_continuity.results.new_project import FacingsFrom
from aval_continuity.words import count, listing, natural, some

# Actions that are laid out alike share one guess, so that an edge between them keeps its facing.
Guesses = dict[tuple[str, ...], list[str]]


class Action(NamedTuple):
    """`loops` is by facing, clockwise. An action with no facings has one loop, under None."""

    id: str
    loops: dict[str | None, Loop]
    facings_from: FacingsFrom | None
    manner: Manner = Manner()

    def state(self, facing: str | None) -> str:
        return f"{self.id}_{facing}" if facing else self.id


def actions_of(
    loops: Sequence[Loop], facings: Sequence[str] | None, notes: list[str], manners: Manners | None = None
) -> list[Action]:
    """`facings` are those that the user gave. Raises `UsageError` where the art leaves something open."""
    groups = _of_one_size(groups_of(loops, facings), notes)
    rings = [group for group in groups if len(group.loops) > 1]
    if facings and len(facings) > 1 and not rings:
        raise UsageError(
            f"--facings has {len(facings)}, but the art has {count(len(loops), 'loop')}: "
            f"{some([loop.origin for loop in loops])}."
        )
    lone = (group.loops[0] for group in groups if rings and len(group.loops) == 1)
    if sides := [loop.origin for loop in lone if has_words(loop.name, "side")]:
        notes.append(
            f"Taken for an action, since side is not a facing: {some(sides)}. If it is one, name it left or "
            "right, and add a mirrored copy for the other."
        )
    names = ids_for([group.name for group in groups])
    plays = (manners or Manners()).of({name: group.loops for name, group in zip(names, groups, strict=True)})
    rings = [ring for name, ring in zip(names, groups, strict=True) if ring in rings and plays[name].turns]
    steps = 2 * sum(len(ring.loops) for ring in rings)
    if len(rings) > limits.RINGS or steps > limits.RING_STEPS:
        raise UsageError(
            f"the art has {len(rings)} rings with {steps} steps, and the limits are {limits.RINGS} and "
            f"{limits.RING_STEPS}. Choose among the actions with --only."
        )
    guesses: Guesses = {}
    return [
        _action(name, group, facings, guesses, notes)._replace(manner=plays[name])
        for name, group in zip(names, groups, strict=True)
    ]


def _of_one_size(groups: list[Group], notes: list[str]) -> list[Group]:
    """A lone loop of another size than the rings, such as a preview, is left out."""
    first = next((group for group in groups if len(group.loops) > 1), None)
    model = (first or groups[0]).loops[0]
    odd = [group for group in groups if first and len(group.loops) == 1 and group.loops[0].size != model.size]
    if odd:
        notes.append(f"Left out, as of another size: {some([group.loops[0].origin for group in odd])}.")
    kept = [group for group in groups if group not in odd]
    for loop in (loop for group in kept for loop in group.loops):
        loop.check_size()
        if loop.size != model.size:
            settle = "give --cell" if loop.form in ("line", "sheet") else "choose among them with --only"
            raise UsageError(
                f"{loop.origin} is {loop.size_text}, but {model.origin} is {model.size_text}, and "
                f"nothing says how they line up. Export them on one canvas, or {settle}."
            )
    return kept


def _action(
    name: str, group: Group, given: Sequence[str] | None, guesses: Guesses, notes: list[str]
) -> Action:
    if len(group.loops) == 1 and len(given or ()) != 1:
        return Action(name, {None: group.loops[0]}, None)
    basis: FacingsFrom
    if given:
        facings, basis = _overridden(group, given), "option"
    elif group.facings and group.reading:
        facings, basis = _checked(name, group.loops, group.facings), group.reading
        if basis != "words":
            reading = "degrees" if basis == "degrees" else "counting"
            notes.append(f"The numbers of {name} were read as {reading} clockwise from north, facing away.")
    elif len(group.loops) in compass.RINGS:
        layout = tuple("" if loop.form == "line" else loop.name[-1] for loop in group.loops)
        if layout not in guesses:
            guesses[layout] = guess_facings(group.loops)
        facings, basis = guesses[layout], "likeness"
        notes.append(
            f"No names give the facings of {name}, so they were ordered by likeness, and their names are "
            f"a guess: --facings {','.join(facings)}. If the contact sheet shows otherwise, run init again "
            "with that list corrected."
        )
    else:
        raise UsageError(
            f"{name} has {len(group.loops)} facings, not 4, 6, 8 or 16. Name them with --facings."
        )
    by_facing = dict(zip(facings, group.loops, strict=True))
    lengths = {loop: sum(loop.durations) or loop.length for loop in group.loops}
    if odd := [loop.origin for loop, length in lengths.items() if length != mode(lengths.values())]:
        notes.append(f"Not as long as the other loops of {name}: {some(odd)}.")
    return Action(name, {facing: by_facing[facing] for facing in compass.clockwise(facings)}, basis)


def _overridden(group: Group, given: Sequence[str]) -> Sequence[str]:
    """The list goes with the art's order. Where that is only alphabetical, it goes clockwise by the names."""
    if len(given) != len(group.loops):
        origins = some([loop.origin for loop in group.loops])
        raise UsageError(f"--facings has {len(given)}, but there are {len(group.loops)} loops: {origins}.")
    named = group.facings
    if not named or group.reading != "words" or len(set(named)) < len(named):
        return given
    clockwise = sorted(named, key=compass.POINTS.index)
    if list(given) in (named, clockwise):  # it only confirms the names
        return named
    spellings = [natural("/".join(loop.name)) for loop in group.loops]
    return [given[clockwise.index(facing)] for facing in named] if spellings == sorted(spellings) else given


def _checked(name: str, loops: Sequence[Loop], facings: list[str]) -> list[str]:
    for facing in facings:
        same = [loop.origin for loop, own in zip(loops, facings, strict=True) if own == facing]
        if len(same) > 1:
            raise UsageError(
                f"{some(same)} face the same way, {facing}. Keep one, or name them with --facings."
            )
    if lacking := compass.missing(facings):
        present = ",".join(sorted(facings, key=compass.POINTS.index))
        raise UsageError(
            f"{name} lacks the {'facings' if lacking[1:] else 'facing'} {listing(lacking)}. "
            f"Add what is missing, or give --facings {present} to do without."
        )
    return facings
