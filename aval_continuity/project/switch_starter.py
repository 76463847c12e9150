"""A new project's file for a switch: a picture with two states, such as a hover or a toggle."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Literal, NamedTuple

from aval_continuity.project.schema import Source
from aval_continuity.project.starter import (
    RUNWAY,
    Json,
    finishing_edge,
    finite_unit,
    hard_cut,
    loop_unit,
    new_document,
    new_edge,
)

Switch = Literal["hover", "toggle"]
Role = Literal["intro", "rest", "enter", "active", "leave"]

ROLES: tuple[Role, ...] = "intro", "rest", "enter", "active", "leave"  # in playing order
FOLLOWS: tuple[tuple[Role, Role], ...] = (
    ("intro", "rest"),
    ("rest", "rest"),
    ("rest", "enter"),
    ("enter", "active"),
    ("enter", "leave"),
    ("active", "active"),
    ("active", "leave"),
    ("leave", "enter"),
    ("leave", "rest"),
)


class Words(NamedTuple):
    """What a kind of switch calls its `units` and `states`, and the events that turn it on and off."""

    units: Mapping[Role, str]
    states: Mapping[Role, str]
    events: tuple[str, str]
    bindings: Mapping[str, str]


WORDS: dict[Switch, Words] = {
    "hover": Words(
        dict(zip(ROLES, ("intro", "idle-loop", "hover-in", "hover-loop", "hover-out"), strict=True)),
        dict(zip(ROLES[1:], ("idle", "entering", "hover", "exiting"), strict=True)),
        ("hover.enter", "hover.leave"),
        {"engagement.on": "hover.enter", "engagement.off": "hover.leave"},
    ),
    "toggle": Words(
        dict(zip(ROLES, ("intro", "off-loop", "turn-on", "on-loop", "turn-off"), strict=True)),
        dict(zip(ROLES[1:], ("off", "turning-on", "on", "turning-off"), strict=True)),
        ("toggle", "toggle"),
        {"activate": "toggle"},
    ),
}


class Part(NamedTuple):
    source: Source
    range: tuple[int, int]


def switch_document(
    kind: Switch, size: tuple[int, int], rate: Fraction, parts: Mapping[Role, Part], *, cuts: bool = False
) -> Json:
    """Each loop has one portal, on its last frame. With `cuts`, loops with nothing between get hard cuts.

    `parts` has `rest`. It may lack `active` if it has both ways: the way in then holds its last frame.
    """
    words = WORDS[kind]
    both_ways = "enter" in parts and "leave" in parts
    names = {role: name for role, name in words.states.items() if both_ways or role in ("rest", "active")}
    if "active" not in parts:
        names["enter"] = names["active"]
    units = {role: _unit(words.units[role], role, parts[role], both_ways) for role in ROLES if role in parts}
    sources = list(dict.fromkeys(parts[role].source for role in units))
    bodies = {name: words.units[role] for role, name in names.items() if role in parts}
    document = new_document(size, rate, sources, list(units.values()), bodies)
    if "intro" in parts:
        document["states"][0]["initialUnit"] = words.units["intro"]
    if len(bodies) > 1:
        lengths = {role: part.range[1] - part.range[0] for role, part in parts.items()}
        graph = _Graph(names, lengths, words.events)
        document["edges"] = graph.both_ways() if both_ways else graph.one_way(units, cuts)
        document["bindings"] = [{"source": s, "event": event} for s, event in words.bindings.items()]
    return document


def _unit(name: str, role: Role, part: Part, both_ways: bool) -> Json:
    if role in ("rest", "active"):
        return loop_unit(name, part.source.id, part.range)
    if both_ways and role != "intro":
        return finite_unit(name, part.source.id, part.range)
    kind = "one-shot" if role == "intro" else "reversible"
    return {"id": name, "kind": kind, "source": part.source.id, "range": list(part.range)}


class _Graph(NamedTuple):
    names: Mapping[Role, str]
    lengths: Mapping[Role, int]
    events: tuple[str, str]

    def both_ways(self) -> list[Json]:
        on, off = self.events
        edges = [self._at_portal("rest", "enter", on), self._at_end("enter", "leave", off)]
        if "active" in self.lengths:
            edges.insert(1, self._at_end("enter", "active", None))
            edges.append(self._at_portal("active", "leave", off))
        return [*edges, self._at_end("leave", "enter", on), self._at_end("leave", "rest", None)]

    def one_way(self, units: Mapping[Role, Json], cuts: bool) -> list[Json]:
        """The way that there is plays backwards for the other, and can turn round at any frame."""
        (on, off), ends = self.events, (self.names["rest"], self.names["active"])
        if cuts:
            return [hard_cut(*ends, on), hard_cut(*ends[::-1], off)]
        edges = [self._at_portal("rest", "active", on), self._at_portal("active", "rest", off)]
        if unit := units.get("enter") or units.get("leave"):
            there, back = edges if "enter" in units else edges[::-1]
            unit["residency"] = {
                "endpoints": [{"state": s, "port": "default", "frames": RUNWAY} for s in ends]
            }
            there["transition"] = {"kind": "reversible", "unit": unit["id"], "direction": "forward"}
            back["transition"] = there["transition"] | {"direction": "reverse", "reverseOf": there["id"]}
            back["continuity"] = "exact-reverse"
        return edges

    def _at_portal(self, source: Role, target: Role, event: str) -> Json:
        start = {"type": "portal", "sourcePort": "default", "targetPort": "default"}
        wait = {"maxWaitFrames": self.lengths[source] - 1}
        return new_edge(self.names[source], self.names[target], event, start | wait)

    def _at_end(self, source: Role, target: Role, event: str | None) -> Json:
        return finishing_edge(self.names[source], self.names[target], event, self.lengths[source])
