"""Play a list of requests and events from start to finish, as `preview` shows it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from aval_continuity.errors import UsageError
from aval_continuity.project import Project
from aval_continuity.project.bindings import bindings_of
from aval_continuity.turns.player import Player, Request, Tick, TurnPolicy
from aval_continuity.turns.routes import check_states
from aval_continuity.words import did_you_mean, some

MOST_TICKS = 100_000

_EVENT = "event:"  # before a name that a state has too


class Cue(NamedTuple):
    """A request or an event, made while `tick` is on screen, or else as soon as the one before has landed."""

    name: str
    tick: int | None = None
    dwell: bool = False  # first let the body that is on screen play to its last frame
    is_event: bool = False


def parse_cue(project: Project, text: str) -> Cue:
    """`STATE` or `EVENT`, with or without `@TICK`. One that is both is the state; see `_EVENT`."""
    written, timed, tick = text.partition("@")
    name, events = (
        written.removeprefix(_EVENT),
        list(dict.fromkeys(e.event for e in project.edges if e.event)),
    )
    is_event = name != written or (name not in project.states and bool(events))
    if is_event and name not in events:
        known = events if name != written else [*events, *project.states]
        hint = did_you_mean(name, known) or f"; its events are {some(events) or 'none'}"
        raise UsageError(
            f"the project has no {'event' if name != written else 'state or event'} {name!r}{hint}"
        )
    if not is_event:
        check_states(project, name)
    if timed and not (re.fullmatch(r"[0-9]{1,9}", tick) and int(tick) < MOST_TICKS):
        raise UsageError(f"{text!r}: a tick is a whole number below {MOST_TICKS}, as in {written}@12")
    return Cue(name, int(tick) if timed else None, is_event=is_event)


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
    notes: list[str] | None = None,
) -> list[Tick]:
    """From the first frame to the end of one whole cycle of the last state. Raises `RouteError`.

    `notes` gets a sentence for each event that was late, or did nothing.
    """
    show = _Show(Player(project, turn_policy=turn_policy, initial_state=initial_state))
    for cue in cues:
        if cue.tick is not None and cue.tick < show.now.number:
            raise UsageError(
                f"{cue.name}@{cue.tick} is too early: the request before it is at tick {show.now.number}"
            )
        if cue.tick is not None:
            while show.now.number < cue.tick:
                show.tick()
        elif cue.is_event and show.has_begun:
            show.settle()
        else:
            while not show.request.done:
                show.tick()
        while cue.dwell and show.now.frame < project.units[show.now.unit].length - 1:
            show.tick()
        show.take(cue)
    show.settle()
    if notes is not None:
        notes += show.notes
    return show.ticks


class _Show:
    """A player, and all that it has shown."""

    def __init__(self, player: Player) -> None:
        self._player, self._project = player, player.project
        self.ticks, self.notes = [player.tick()], list[str]()
        self.request, self.has_begun = Request(player.state, done=True), False
        self._held: tuple[str, int] | None = None  # an event that found the player busy, and its tick
        bindings = bindings_of(self._project)
        self._engagement = bindings.get("engagement.on"), bindings.get("engagement.off")

    @property
    def now(self) -> Tick:
        return self.ticks[-1]

    def tick(self) -> None:
        if len(self.ticks) == MOST_TICKS:
            raise UsageError(f"this preview would pass the limit of {MOST_TICKS} frames")
        state = self.now.state
        self.ticks.append(self._player.tick())
        if self._held and self.now.state != state:
            self._send(*self._held)

    def take(self, cue: Cue) -> None:
        self.has_begun = True
        if cue.is_event:
            self._send(cue.name, self.now.number)
            return
        self.request = self._player.set_state(cue.name)
        if self.request.error:
            raise self.request.error

    def settle(self) -> None:
        """Play on until a body that leads nowhere by itself has been shown whole.

        Bodies that complete into one another without end are shown once each.
        """
        onward = {edge.source.id for edge in self._project.edges if edge.on_completion}
        passed: set[str] = set()
        while True:
            while not self.request.done or not self._is_in_body(from_its_start=True):
                self.tick()
            state, request = self._project.states[self.now.state], self.request
            while self.now.frame < state.body.length - 1 and self._is_in_body() and self.request is request:
                self.tick()
            if self.request is not request:
                continue
            if state.body.loops or state.id not in onward or state.id in passed:
                return
            passed.add(state.id)
            self.tick()

    def _is_in_body(self, *, from_its_start: bool = False) -> bool:
        body = self._project.states[self.now.state].body
        return self.now.unit == body.id and not (from_its_start and body.loops and self.now.frame)

    def _send(self, event: str, since: int) -> None:
        """AVAL's element sends the pointer's state again after a transition, if the player was busy."""
        is_busy, request = not self.request.done, self._player.send(event)
        if event in self._engagement:
            self._held = (event, since) if is_busy and not request else None
        if request:
            self.request = request
        if request and since < self.now.number:
            self.notes.append(
                f"{event} fired no edge at tick {since}. It was sent again at tick {self.now.number}, as "
                "AVAL's element would send it."
            )
        elif not request and not (is_busy and event in self._engagement):
            self.notes.append(f"{event} did nothing at tick {since}: it fires no edge from {self.now.state}.")
