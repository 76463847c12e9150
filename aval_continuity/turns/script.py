"""Play a list of requests from start to finish, as `preview` shows it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from aval_continuity.errors import UsageError
from aval_continuity.project import Project
from aval_continuity.turns.player import Player, Request, Tick, TurnPolicy
from aval_continuity.turns.routes import check_states
from aval_continuity.words import did_you_mean, some

MOST_TICKS = 100_000


class Cue(NamedTuple):
    """A request, made while `tick` is on screen, or else as soon as the one before has landed."""

    state: str
    tick: int | None = None
    dwell: bool = False  # first let the body that is on screen play to its last frame


def parse_cue(project: Project, text: str) -> Cue:
    """`STATE` or `STATE@TICK`."""
    state, timed, tick = text.partition("@")
    check_states(project, state)
    if timed and not (re.fullmatch(r"[0-9]{1,9}", tick) and int(tick) < MOST_TICKS):
        raise UsageError(f"{text!r}: a tick is a whole number below {MOST_TICKS}, as in {state}@12")
    return Cue(state, int(tick) if timed else None)


def ring_tour(project: Project, ring_id: str) -> tuple[str, list[Cue]]:
    """The state to start in, and the requests that take every step of a ring.

    That is the initial state, unless no edge leads from there onto the ring.
    """
    rings = {ring.id: ring for ring in project.rings}
    if ring_id not in rings:
        hint = did_you_mean(ring_id, rings) or f"; the project has {some(list(rings)) or 'none'}"
        raise UsageError(f"there is no ring {ring_id!r}{hint}")
    states, initial = list(rings[ring_id].states), project.initial_state.id
    entries = [initial] if initial in states else [s for s in states if (initial, s) in project.edges_between]
    at = states.index(entries[0]) if entries else 0
    if rings[ring_id].cyclic:
        circle = states[at:] + states[: at + 1]
        tour = circle + circle[-2::-1]
    else:
        tour = states[at:] + states[-2::-1] + states[1 : at + 1]
    return initial if entries else states[0], [
        Cue(state, dwell=index > 0) for index, state in enumerate(tour)
    ]


def play(
    project: Project,
    cues: Sequence[Cue],
    *,
    turn_policy: TurnPolicy = "chain",
    initial_state: str | None = None,
) -> list[Tick]:
    """From the first frame to the end of one whole cycle of the last state. Raises `RouteError`."""
    player = Player(project, turn_policy=turn_policy, initial_state=initial_state)
    ticks = [player.tick()]

    def tick() -> None:
        if len(ticks) == MOST_TICKS:
            raise UsageError(f"this preview would pass the limit of {MOST_TICKS} frames")
        ticks.append(player.tick())

    request = Request(player.state, done=True)
    for cue in cues:
        if cue.tick is not None and cue.tick < ticks[-1].number:
            raise UsageError(
                f"{cue.state}@{cue.tick} is too early: the request before it is at tick {ticks[-1].number}"
            )
        while not request.done if cue.tick is None else ticks[-1].number < cue.tick:
            tick()
        while cue.dwell and ticks[-1].frame < project.units[ticks[-1].unit].length - 1:
            tick()
        request = player.set_state(cue.state)
        if request.error:
            raise request.error
    body = project.states[request.target].body
    while not request.done or ticks[-1].unit != body.id or (body.loops and ticks[-1].frame):
        tick()
    while ticks[-1].frame < body.length - 1:
        tick()
    return ticks
