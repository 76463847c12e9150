"""What a player with rings shows, one tick at a time."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import Literal, get_args

from msgspec import Struct, field, structs

from aval_continuity.errors import AbortError, RouteError, UsageError
from aval_continuity.project import Edge, Point, Project, ProjectLike, Ring, State, load_playable
from aval_continuity.project.seams import Seam, arrival_of, departure_of, intro_seam, loop_seam
from aval_continuity.turns.routes import Plan, check_states, duration, next_edge, plan, route

TurnPolicy = Literal["chain", "direct"]


class TurnStep(Struct, frozen=True):
    """A step has landed. `remaining` counts the steps still to come."""

    ring: str
    from_: str = field(name="from")
    to: str
    remaining: int


class RingIntent(Struct, frozen=True):
    ring: str
    target: str


class Tick(Struct, frozen=True, rename="camel"):
    """One frame shown. `frame` counts from the unit's start, and `seam` was just crossed."""

    number: int
    state: str
    unit: str
    frame: int
    source: str
    source_frame: int
    seam: str | None
    turnstep: TurnStep | None


class Snapshot(Struct, frozen=True, rename="camel"):
    """`edge` is the one that is waited for or being played. `shown` is None before the first tick."""

    state: str
    phase: Literal["intro", "stable", "waiting", "transition"]
    edge: str | None
    ring_intent: RingIntent | None
    shown: Tick | None


@dataclass(eq=False)
class Request:
    """Ends exactly once: resolved, or with an `AbortError` or a `RouteError` as its `error`."""

    target: str
    done: bool = False
    error: AbortError | RouteError | None = None

    @property
    def resolved(self) -> bool:
        return self.done and self.error is None


class Player:
    """Deterministic: the same calls give the same ticks. It remembers one target, never a list of steps."""

    def __init__(
        self,
        project: ProjectLike = ".",
        *,
        turn_policy: TurnPolicy = "chain",
        initial_state: str | None = None,
        on_turnstep: Callable[[TurnStep], None] | None = None,
    ) -> None:
        if turn_policy not in get_args(TurnPolicy):
            raise UsageError(f"turn_policy must be 'chain' or 'direct', not {turn_policy!r}")
        self.project: Project = load_playable(project)
        self.turn_policy = turn_policy
        initial_state = initial_state or self.project.initial_state.id
        check_states(self.project, initial_state)
        self._on_turnstep = on_turnstep
        self._state = self.project.states[initial_state]
        self._point = Point(self._state.intro or self._state.body, -1)  # on screen; -1 before the first tick
        self._shown: Tick | None = None
        self._crossing: Edge | None = None  # has left its source, and has not landed
        self._request: Request | None = None
        self._intent: RingIntent | None = None

    @property
    def state(self) -> str:
        """Changes on the tick that shows a target's frame 0."""
        return self._state.id

    @property
    def rings(self) -> tuple[Ring, ...]:
        return self.project.rings

    def snapshot(self) -> Snapshot:
        edge = self._crossing or self._waiting()
        phase: Literal["stable", "waiting", "transition"]
        phase = "transition" if self._crossing else "waiting" if edge else "stable"
        edge_id = edge.id if edge else None
        return Snapshot(self.state, "intro" if self._in_intro else phase, edge_id, self._intent, self._shown)

    def plan_for(self, target: str) -> Plan:
        """The turn that `set_state(target)` would start. Changes nothing. Raises `RouteError`."""
        planned = plan(self.project, self._origin.id, target)
        if planned.steps and self._jumps(planned.steps[0].ring):
            jump = duration(self.project, 1)
            planned = structs.replace(planned, states=(target,), steps=(), best=jump, worst=jump)
        return self._rehearsed(planned) if self._crossing or self._in_intro else planned

    def set_state(self, target: str) -> Request:
        """Ask for a state. Asking again for the target in flight returns the same request."""
        if self._request and self._request.target == target:
            return self._request
        try:
            route(self.project, self._origin.id, target)
        except RouteError as error:
            return Request(target, True, error)
        ring = self.project.ring_of.get(self._origin.id)
        return self._aim(target, RingIntent(ring.id, target) if ring and target in ring.states else None)

    def send(self, event: str) -> Request | None:
        """Take the edge that `event` fires, and drop any turn. None if it fires nothing from here.

        The way back from a reversible edge that waits or plays comes first, and then the playing edge itself.
        """
        under_way = self._crossing or self._waiting()
        back = self.project.way_back(under_way) if under_way else None
        onward = (edge for edge in self.project.edges if edge.source is self._origin)
        for edge in (back, self._crossing, *onward):
            if edge and edge.event is not None and edge.event == event:
                return self._aim(edge.target.id, None)
        return None

    def tick(self) -> Tick:
        """Show the next frame."""
        left = self._crossing.source if self._crossing else self._state
        seam, landed = self._advance()
        turnstep = self._land(left, landed) if landed else None
        if self._request and self._is_settled_in(self._request.target):
            self._end()
        point = self._point
        number = self._shown.number + 1 if self._shown else 0
        shown = Tick(
            number, self.state, point.unit.id, point.index, *point.key, seam.id if seam else None, turnstep
        )
        self._shown = shown
        if turnstep and self._on_turnstep:
            self._on_turnstep(turnstep)
        return shown

    @property
    def _origin(self) -> State:
        """Where a request is routed from."""
        return self._crossing.target if self._crossing else self._state

    @property
    def _in_intro(self) -> bool:
        return self._point.unit.kind == "one-shot"

    def _rehearsed(self, planned: Plan) -> Plan:
        """With the times that a copy of this player takes. An intro or a pivot leaves no wait to chance."""
        twin = copy(self)
        twin._request = twin._on_turnstep = None
        request, ticks = twin.set_state(planned.to), 0
        turns_back = twin._crossing is not self._crossing
        while not request.done:
            twin.tick()
            ticks += 1
        steps = list(planned.steps)
        if steps:
            wait = 0 if turns_back else next_edge(self.project, planned.from_, planned.to).exits[0]
            steps[0] = structs.replace(steps[0], best_wait=wait, worst_wait=wait)
        time = duration(self.project, ticks)
        return structs.replace(planned, steps=tuple(steps), best=time, worst=time)

    def _is_settled_in(self, state: str) -> bool:
        return state == self.state and not self._crossing and not self._in_intro

    def _jumps(self, ring: str | None) -> bool:
        return self.turn_policy == "direct" and ring is not None

    def _waiting(self) -> Edge | None:
        if self._request is None or self._request.target == self._origin.id:
            return None
        return next_edge(self.project, self._origin.id, self._request.target)

    def _aim(self, target: str, intent: RingIntent | None) -> Request:
        if self._request and self._request.target != target:
            self._end(AbortError(f"the request for {self._request.target} gave way to one for {target}"))
        request = self._request = self._request or Request(target)
        self._intent = intent
        back = self.project.way_back(self._crossing) if self._crossing else None
        if back and back.transition and target == back.target.id:
            self._crossing, self._point = back, replace(self._point, direction=back.transition.direction)
        if self._is_settled_in(target):
            self._end()
        return request

    def _end(self, error: AbortError | None = None) -> None:
        assert self._request
        self._request.done, self._request.error = True, error
        self._request = self._intent = None

    def _advance(self) -> tuple[Seam | None, State | None]:
        """Move to the next frame. Returns the seam crossed, and the state landed in."""
        point = self._point
        onward = replace(point, index=point.index + (1 if point.direction == "forward" else -1))
        at_end = not 0 <= onward.index < point.unit.length
        edge = None
        if point.unit.kind == "body" and point.index >= 0:
            edge = self._waiting() or (self._completion() if at_end and not point.unit.loops else None)
        if edge and self._request and self._jumps(edge.ring):
            target = self.project.states[self._request.target]
            self._point = Point(target.body, 0)
            return None, target
        if edge and point.index in edge.exits:
            seam = departure_of(edge, point.index)
            self._crossing, self._point = edge if edge.transition else None, seam.entry
            return seam, None if edge.transition else edge.target
        if not at_end:
            self._point = onward
            return None, None
        landed = self._crossing.target if self._crossing else None
        if self._crossing:
            seam, self._crossing = arrival_of(self._crossing), None
        elif self._in_intro:
            seam = intro_seam(point.unit, self._state.body)
        elif point.unit.loops:
            seam = loop_seam(point.unit)
        else:
            return None, None  # a finite body holds its last frame
        self._point = seam.entry
        return seam, landed

    def _completion(self) -> Edge | None:
        return next((e for e in self.project.edges if e.source is self._state and e.on_completion), None)

    def _land(self, left: State, landed: State) -> TurnStep | None:
        self._state = landed
        ring = self.project.ring_of.get(left.id)
        if ring is None or landed.id not in ring.states:
            return None
        remaining = len(route(self.project, landed.id, self._intent.target)) if self._intent else 0
        return TurnStep(ring.id, left.id, landed.id, remaining)
