"""Tell whether some art is a switch, and which frames play each of its parts."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

from aval_continuity.art import takes
from aval_continuity.art.casting import cast
from aval_continuity.art.conforming import canvas_of, common_canvas, common_pace
from aval_continuity.art.embedder import Embedder
from aval_continuity.art.loop import Loop
from aval_continuity.art.rate import Pace, pace_of
from aval_continuity.art.role_names import kind_named
from aval_continuity.art.takes import Ranges
from aval_continuity.errors import UsageError
from aval_continuity.project.starter import LEAST_FRAMES
from aval_continuity.project.switch_starter import Role, Switch
from aval_continuity.results.new_project import RoleFrom


class SwitchArt(NamedTuple):
    """`ranges` has the ways to cut the `loops`, best first. Those of a take are all one."""

    kind: Switch
    size: tuple[int, int]
    pace: Pace
    loops: dict[Role, Loop]
    bases: dict[Role, RoleFrom]
    ranges: Iterator[Ranges]


class Wishes(NamedTuple):
    """What the user said, if anything."""

    kind: Switch | None
    rate: Fraction | None
    cuts: Sequence[int]


def switch_of(
    loops: Sequence[Loop], wishes: Wishes, embedder: Embedder, notes: list[str]
) -> SwitchArt | None:
    """None if the art is loops or facings, and no switch was asked for. Raises `UsageError`."""
    if len(loops) == 1:
        return _of_take(loops[0], wishes, embedder, notes)
    if wishes.cuts:
        raise UsageError(f"--cuts is for one take, and the art has {len(loops)} clips")
    canvas = canvas_of(loops) or min(loop.size for loop in loops)
    casting = cast(
        loops, lambda loop: embedder.pictures(loop, canvas).vectors, notes, asked=bool(wishes.kind)
    )
    if casting is None:
        return None
    used = list(casting.loops.values())
    kind = wishes.kind or kind_named([loop.name for loop in used])
    size, pace = common_canvas(used, notes), common_pace(used, wishes.rate, notes)
    return _completed(SwitchArt(kind, size, pace, *casting, iter(())), notes)


def _of_take(take: Loop, wishes: Wishes, embedder: Embedder, notes: list[str]) -> SwitchArt | None:
    asked = bool(wishes.kind or wishes.cuts)
    if not asked and take.form not in ("clip", "folder"):
        return None
    on_pace: list[str] = []
    size, pace = common_canvas([take], notes), pace_of([take], wishes.rate, on_pace)
    kind, holds = wishes.kind or kind_named([take.name]), pace.holds[take]
    if wishes.cuts:
        ways = iter([takes.ranges_at(wishes.cuts, sum(holds))])
    else:
        embeddings, for_ever = (
            embedder.frames(take, size, holds),
            bool(take.clip and take.clip.plays_for_ever),
        )
        ways = takes.ways_to_split(embeddings, pace.rate, notes, asked=asked, plays_for_ever=for_ever)
    best = next(ways, None)
    if best is None and not asked:
        return None
    notes += on_pace
    if best:
        bases: dict[Role, RoleFrom] = dict.fromkeys(best, "option" if wishes.cuts else "take")
        return SwitchArt(kind, size, pace, dict.fromkeys(best, take), bases, chain([best], ways))
    if not takes.is_a_way_in(embeddings, pace.rate):
        raise UsageError(
            f"{take.origin} does not plainly rest in two different loops, nor go one way and stop, so it "
            f"makes no {kind}. Say where its parts start with --cuts, or give --as loop."
        )
    if sum(holds) / pace.rate > takes.A_TAKE:
        notes.append(
            f"All of {take.origin} is the way in. If it has loops, say where they start with --cuts."
        )
    return _completed(SwitchArt(kind, size, pace, {"enter": take}, {"enter": "take"}, iter(())), notes)


def _completed(art: SwitchArt, notes: list[str]) -> SwitchArt:
    """Each clip plays whole. Where a state has no loop, it gets the picture at that end of the way in."""
    holds, loops, bases = art.pace.holds, art.loops, art.bases
    ranges: Ranges = {role: (0, sum(holds[loop])) for role, loop in loops.items()}
    lacking: list[Role] = ["rest"] * ("rest" not in loops)
    lacking += ["active"] * ("enter" in loops and not {"active", "leave"} & loops.keys())
    for role in lacking:
        way, (start, end) = loops["enter"], ranges["enter"]
        still = way.still(last=role == "active")
        loops[role], bases[role] = still, "still"
        holds[still], ranges[role] = [LEAST_FRAMES], (0, LEAST_FRAMES)
        # The still shows that picture, which would stall if the way in showed it too.
        shorter = (start + holds[way][0], end) if role == "rest" else (start, end - holds[way][-1])
        if "leave" not in loops and shorter[1] - shorter[0] >= LEAST_FRAMES:
            ranges["enter"] = shorter
        notes.append(
            f"No clip loops {'before' if role == 'rest' else 'after'} the way in, so {still.origin} is held."
        )
    return art._replace(ranges=iter([ranges]))
