"""Which of several clips is the idle, the way in, the hover and the way out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import permutations
from statistics import mean
from typing import NamedTuple

from aval_continuity.art.facing_names import named_rings
from aval_continuity.art.loop import Loop
from aval_continuity.art.meeting import Ends
from aval_continuity.art.names import actions_in
from aval_continuity.art.role_names import roles_named
from aval_continuity.errors import UsageError
from aval_continuity.features.images import Image
from aval_continuity.project.switch_starter import ROLES, Role
from aval_continuity.results.new_project import RoleFrom
from aval_continuity.thresholds import Threshold
from aval_continuity.words import listing, some

Roles = Mapping[Role, int]  # clips, by their place in the art

_MEETS = Threshold(0.75, "of the way between the two states, for the gap where one clip follows another")
_LESS_USUAL = Threshold(0.15, "of that way: the mean gap that is worth a less usual reading")
_MOST_CLIPS = 8
_HOW = "Name them idle, hover-in, hover-loop and hover-out, or give them in that order with --as hover"


class Casting(NamedTuple):
    loops: dict[Role, Loop]
    bases: dict[Role, RoleFrom]


def cast(
    loops: Sequence[Loop], embedded: Callable[[Loop], Image], notes: list[str], *, asked: bool
) -> Casting | None:
    """None if they are no switch, unless one was `asked` for. Raises `UsageError` where that is open."""
    named = roles_named([loop.name for loop in loops])
    has_a_way = sum(map(bool, named)) > 1 and any(roles[:1] in (("enter",), ("leave",)) for roles in named)
    if not asked and not _may_be_a_switch(loops, named, has_a_way):
        return None
    readings = list(_readings(named, may_leave_out=has_a_way)) if len(loops) <= _MOST_CLIPS else []
    if not readings and (asked or has_a_way):
        raise UsageError(_clash(loops, named))
    if len(readings) == 1 and all(named):
        return _casting(loops, readings[0], named, "order", notes)
    if not readings:
        return None
    ends = Ends([embedded(loop) for loop in loops])

    def cost(roles: Roles) -> float:
        ranks = sum(named[clip].index(role) for role, clip in roles.items() if named[clip])
        oddities = ranks + 3 * (len(loops) - len(roles)) + ("leave" in roles and "enter" not in roles)
        # A way out ends as an intro does, and is far more usual than an intro without one.
        oddities += 2 * ("intro" in roles and "leave" not in roles and not named[roles["intro"]])
        # The ends are the same with the two states exchanged, so the order of the art settles that.
        is_late = roles.get("rest", 0) > roles.get("active", len(loops))
        return mean(ends.misfits(roles).values()) + _LESS_USUAL * (oddities + is_late / 4)

    def meets(roles: Roles) -> bool:
        unnamed = (gap for pair, gap in ends.misfits(roles).items() if not all(named[clip] for clip in pair))
        is_joined = asked or all(named) or "enter" in roles or "leave" in roles
        ways = [clip for role, clip in roles.items() if role in ("enter", "leave") and not named[clip]]
        return is_joined and all(map(ends.leads_elsewhere, ways)) and all(gap < _MEETS for gap in unnamed)

    if meeting := list(filter(meets, readings)):
        best = min(meeting, key=cost)
        return _casting(loops, best, named, "order" if asked and _is_in_order(best, named) else "ends", notes)
    if asked and (ordered := [r for r in readings if _is_in_order(r, named) and len(r) == len(loops)]):
        usual = [roles for roles in ordered if "rest" in roles and ("intro" not in roles or len(roles) > 4)]
        return _casting(loops, min(usual or ordered, key=cost), named, "order", notes)
    if asked or has_a_way or ends.are_loops_and_ways():
        unnamed = some([loop.origin for loop, roles in zip(loops, named, strict=True) if not roles])
        raise UsageError(
            f"neither their names nor their ends tell which part of a hover {unnamed} would be. {_HOW}. "
            "For loops or facings, give --as loop."
        )
    return None


def _may_be_a_switch(loops: Sequence[Loop], named: Sequence[Sequence[Role]], has_a_way: bool) -> bool:
    """Facings, or an action such as `walk`, make a character."""
    unnamed = [loop for loop, roles in zip(loops, named, strict=True) if not roles]
    rings = named_rings([loop.name for loop in loops])
    if any(loop.form == "line" for loop in loops) or any(ring.reading != "numbers" for ring in rings):
        return False
    if any(actions_in(loop.name[-1]) - {"idle", "hover"} for loop in (unnamed if has_a_way else loops)):
        return False
    return has_a_way or not unnamed or 3 <= len(loops) <= len(ROLES)


def _readings(named: Sequence[Sequence[Role]], may_leave_out: bool) -> Iterator[Roles]:
    """Each way to give roles that makes a graph. Only a clip whose name says nothing may go without."""
    for shape in _shapes():
        for clips in permutations(range(len(named)), len(shape)):
            spare = [roles for clip, roles in enumerate(named) if clip not in clips]
            roles = dict(zip(shape, clips, strict=True))
            fits = all(role in (named[clip] or ROLES) for role, clip in roles.items())
            # Without a resting loop, two loops could pass for anything, so names must say so.
            is_said = "rest" in roles or all(named[clip] for clip in clips)
            if fits and is_said and not any(spare) and (may_leave_out or not spare):
                yield roles


def _shapes() -> list[tuple[Role, ...]]:
    middles: list[tuple[Role, ...]] = [("enter", "active", "leave"), ("enter", "active"), ("enter", "leave")]
    rested: list[tuple[Role, ...]] = [
        ("rest", *m) for m in (*middles, ("active", "leave"), ("active",), ("enter",))
    ]
    return [*rested, *middles, *(("intro", *shape) for shape in rested), ("intro", "rest")]


def _is_in_order(roles: Roles, named: Sequence[Sequence[Role]]) -> bool:
    unnamed = [clip for clip in roles.values() if not named[clip]]
    return unnamed == sorted(unnamed)


def _casting(
    loops: Sequence[Loop], roles: Roles, named: Sequence[Sequence[Role]], basis: RoleFrom, notes: list[str]
) -> Casting:
    if spare := [loop.origin for clip, loop in enumerate(loops) if clip not in roles.values()]:
        notes.append(f"Left out, as neither name nor ends give a part to it: {some(spare)}.")
    if basis == "ends" and not any(named) and "intro" not in roles and "active" in roles:
        notes.append(
            f"Nothing says which loop is the resting one, so it is the first, {loops[roles['rest']].origin}. "
            "If it is the other, give the clips in playing order, from that one."
        )
    return Casting(
        {role: loops[clip] for role, clip in roles.items()},
        {role: "name" if named[clip] else basis for role, clip in roles.items()},
    )


def _clash(loops: Sequence[Loop], named: Sequence[Sequence[Role]]) -> str:
    for roles in filter(None, named):
        same = [loop.origin for loop, own in zip(loops, named, strict=True) if own == roles]
        if len(same) > 1:
            return (
                f"{listing(same[:4])} are named for the same part. Give only the clips that you want, or "
                "choose with --only; or give --as loop, to make each a looping state."
            )
    return (
        f"{some([loop.origin for loop in loops])} do not make a hover or a toggle, which has an intro, two "
        f"loops and a way in and out at most. {_HOW}; or give --as loop."
    )
