"""Validate rings and expand them into steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from aval_continuity.project import limits, schema
from aval_continuity.project.adjacency import derived_id, neighbours, step_name
from aval_continuity.project.edges import CUT_NEEDS_HARD_CUT, PIVOT_KINDS, resolve_pivot, resolve_start
from aval_continuity.project.issues import Catalogue, Issues, JsonPath
from aval_continuity.project.model import Edge, Ring, State, Unit

Pair = tuple[str, str]


@dataclass
class RingExpander:
    """Expands rings one at a time into `edges`.

    `edges` starts with the authored ones, where None stands for an edge that is declared but broken.
    If the rings are `written_out`, every step is among those already.
    """

    states: Catalogue[State]
    units: Catalogue[Unit]
    edges: dict[Pair, Edge | None]
    issues: Issues
    written_out: bool = False
    notes: list[str] = field(default_factory=list)
    _ring_of: dict[str, str] = field(default_factory=dict)

    def expand(self, ring: schema.Ring, at: JsonPath) -> Ring | None:
        if not self._check_members(ring, at):
            return None
        size = len(ring.states)
        longest = ring.max_chained_steps
        if longest is None:
            longest = (size + 1) // 2 if ring.cyclic else size
        elif not 1 <= longest <= size:
            self.issues.add(
                (*at, "maxChainedSteps"),
                f"ring {ring.id!r}: maxChainedSteps is {longest}, "
                f"but must be between 1 and {size}, its length",
            )
        if ring.turn.continuity == "cut" and not isinstance(ring.turn.start, schema.CutStart):
            self.issues.add((*at, "turn", "continuity"), f"ring {ring.id!r}: {CUT_NEEDS_HARD_CUT}")
        overrides = self._index_overrides(ring, at)
        steps = []
        for pair, direction in neighbours(ring.states, ring.cyclic).items():
            if pair in self.edges:
                if pair in overrides:  # it has no effect, but must still make sense
                    self._derive(ring, at, pair, overrides[pair])
                edge = self.edges[pair]
                if edge and not self.written_out:
                    name = step_name(ring.id, ring.states, *pair)
                    unused = ", so its override has no effect" if pair in overrides else ""
                    self.notes.append(f"{name} is shadowed by the authored edge {edge.id}{unused}")
            elif self.written_out:
                self.issues.add(at, f"ring {ring.id!r} has no edge for the step {pair[0]}->{pair[1]}")
                continue
            else:
                edge = self._derive(ring, at, pair, overrides.get(pair))
            if edge:
                step = self.edges[pair] = replace(edge, ring=ring.id, step=direction)
                steps.append(step)
        states = tuple(ring.states)
        return Ring(
            ring.id,
            states,
            ring.cyclic,
            ring.tie_break,
            longest,
            tuple(steps),
            len(overrides),
            self.written_out,
        )

    def _check_members(self, ring: schema.Ring, at: JsonPath) -> bool:
        """Whether adjacency is well defined."""
        subject, size, here = f"ring {ring.id!r}", len(ring.states), (*at, "states")
        if size > limits.RING_STATES:
            self.issues.add(here, f"{subject} has {size} states; the limit is {limits.RING_STATES}")
            return False
        least = 3 if ring.cyclic else 2
        if size < least:
            kind = "a cyclic" if ring.cyclic else "an open"
            self.issues.add(
                here, f"{subject} has only {ring.states}; {kind} ring needs at least {least} states"
            )
        for index, state in enumerate(ring.states):
            self.states.find(state, (*here, index), subject)
            if state in ring.states[:index]:
                self.issues.add((*here, index), f"{subject} names the state {state!r} twice")
            elif state in self._ring_of:
                self.issues.add(
                    (*here, index),
                    f"state {state!r} is in ring {self._ring_of[state]!r} and in {subject}; "
                    "a state may be in one ring only",
                )
            self._ring_of.setdefault(state, ring.id)
        return least <= size == len(set(ring.states))

    def _index_overrides(self, ring: schema.Ring, at: JsonPath) -> dict[Pair, int]:
        steps = neighbours(ring.states, ring.cyclic)
        found: dict[Pair, int] = {}
        for index, override in enumerate(ring.overrides):
            pair, here = (override.from_, override.to), (*at, "overrides", index)
            subject = f"ring {ring.id!r}: the step {override.from_}->{override.to}"
            if pair not in steps:
                self.issues.add(here, f"{subject} cannot be overridden: those states are not neighbours")
            elif pair in found:
                self.issues.add(here, f"{subject} is overridden twice")
            else:
                found[pair] = index
        return found

    def _derive(self, ring: schema.Ring, at: JsonPath, pair: Pair, index: int | None) -> Edge | None:
        subject = f"ring {ring.id!r}: the step {pair[0]}->{pair[1]}"
        start, start_at = ring.turn.start, (*at, "turn", "start")
        continuity, transition, declared_at = ring.turn.continuity, None, at
        if index is not None:
            override, declared_at = ring.overrides[index], (*at, "overrides", index)
            if override.start:
                start, start_at = override.start, (*declared_at, "start")
            if override.continuity == "cut" and not isinstance(start, schema.CutStart):
                self.issues.add((*declared_at, "continuity"), f"{subject}: {CUT_NEEDS_HARD_CUT}")
            continuity = override.continuity or continuity
            transition = resolve_pivot(
                override, declared_at, PIVOT_KINDS, start, subject, self.units, self.issues
            )
        elif ring.turn.mode == "unit":
            self.issues.add(
                (*at, "turn", "mode"),
                f"{subject} has no pivot unit, though turn.mode is 'unit'; give it one in 'overrides'",
            )
        if isinstance(start, schema.CutStart):
            continuity = "cut"
        elif continuity == "cut":  # inherited from a hard-cut policy whose start is overridden
            continuity = "exact-authored"
        source, target = (self.states.items.get(name) for name in pair)
        if source is None or target is None:
            return None
        return Edge(
            derived_id(ring.id, ring.states, *pair),
            source,
            target,
            resolve_start(start, start_at, source, target, subject, self.issues),
            continuity,
            transition,
            declared_at,
            derived=True,
        )


def check_turn_edge(edge: schema.Edge, at: JsonPath, rings: Catalogue[Ring], issues: Issues) -> None:
    """An edge that calls itself a step must be one."""
    subject = f"turn edge {edge.id!r} ({edge.from_}->{edge.to})"
    if edge.kind is None and edge.ring is None and edge.step is None:
        return
    if edge.kind is None or edge.ring is None or edge.step is None:
        issues.add(at, f"{subject} needs all three of kind 'turn', 'ring' and 'step'")
        return
    ring = rings.find(edge.ring, (*at, "ring"), subject)
    if ring is None:
        return
    step = neighbours(ring.states, ring.cyclic).get((edge.from_, edge.to))
    if step is None:
        issues.add(at, f"{subject} joins states that are not neighbours in ring {ring.id!r}")
    elif step != edge.step:
        issues.add(
            (*at, "step"), f"{subject} has step {edge.step}, but in ring {ring.id!r} it is step {step}"
        )


def check_derived_ids(edges: Sequence[Edge], issues: Issues) -> None:
    """`edges` lists the authored ones first."""
    owners: dict[str, Edge] = {}
    for edge in edges:
        owner = owners.setdefault(edge.id, edge)
        if owner is not edge and edge.derived:
            issues.add(
                owner.declared_at if owner.derived else (*owner.declared_at, "id"),
                f"ring {edge.ring!r}: the step {edge.source.id}->{edge.target.id} gets the id {edge.id!r}, "
                f"which the edge {owner.source.id}->{owner.target.id} already has; rename one",
            )
