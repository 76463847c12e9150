"""Load a project: run every validation in turn, and assemble the result."""

import os
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar

from aval_continuity.project import footage, limits, rings, schema
from aval_continuity.project.aval_notes import project_note
from aval_continuity.project.document import parse_json, read_project_file
from aval_continuity.project.edges import resolve_edge
from aval_continuity.project.issues import Catalogue, Issues, JsonPath
from aval_continuity.project.model import Edge, Project, State, Unit
from aval_continuity.project.ring_recovery import recover_rings, ring_hints
from aval_continuity.project.shapes import read_document
from aval_continuity.project.triggers import trigger_faults
from aval_continuity.project.usage import limit_usage

T = TypeVar("T")
ProjectLike = Project | str | os.PathLike[str]

_LIST_LIMITS = {
    "sources": limits.SOURCES,
    "units": limits.UNITS,
    "states": limits.STATES,
    "edges": limits.EDGES,
    "rings": limits.RINGS,
}


def load_project(path: str | os.PathLike[str] = ".") -> Project:
    """Read a project file, or `motion.json` in a folder. Needs no media. Raises `ProjectError`."""
    return parse_project(*read_project_file(Path(path)))


def as_project(project: ProjectLike) -> Project:
    return project if isinstance(project, Project) else load_project(project)


def parse_project(path: Path, content: bytes, *, compiled: bool = False) -> Project:
    """The project that `content` would be if it were saved at `path`. A `compiled` one derives no steps."""
    issues = Issues(path)
    lists = _Lists(parse_json(content, issues), issues, compiled)
    fields = lists.fields
    if fields["project_version"] == "0.3" and "rings" in lists.data:
        issues.add(("projectVersion",), "projectVersion '0.3' has no rings; use '1.0' or '0.4'")

    initial = fields["initial_state"]
    sources = lists.resolve("sources", lambda item, at: footage.check_source(item, at, issues))
    units = lists.resolve("units", lambda item, at: footage.resolve_unit(item, at, sources, issues))
    states = lists.resolve("states", lambda item, at: footage.resolve_state(item, at, initial, units, issues))
    if initial is not None:
        states.find(initial, ("initialState",), "initialState")
    for unit, at in lists.entries("units"):
        if isinstance(unit, schema.Reversible):
            footage.check_residency(unit, at, states, issues)

    authored, undeclared = _authored_edges(lists, states, units, issues), "rings" not in lists.data
    expander = rings.RingExpander(states, units, authored, issues, written_out=compiled or undeclared)
    expanded = lists.resolve("rings", expander.expand)
    if undeclared and not issues.found:
        for found in recover_rings(list(filter(None, authored.values())), in_written_order=not compiled):
            if ring := expander.expand(found, ("edges",)):
                expanded.items[ring.id] = ring
                expander.notes.append(f"ring {ring.id} was recovered from the ids of its edges")
    for edge, at in lists.entries("edges"):
        rings.check_turn_edge(edge, at, expanded, issues)
    edges = tuple(edge for edge in expander.edges.values() if edge)
    rings.check_derived_ids(edges, issues)
    for use in limit_usage(sources.items, units.items, edges, tuple(expanded)):
        if use.used > use.limit:
            issues.add(use.declared_at, f"the project has {use.used} {use.name}; the limit is {use.limit}")
    issues.raise_any()

    return Project(
        path=path,
        content=content,
        width=fields["canvas"].width,
        height=fields["canvas"].height,
        frame_rate=Fraction(fields["frame_rate"].numerator, fields["frame_rate"].denominator),
        sources=sources.items,
        units=units.items,
        states=states.items,
        initial_state=states.items[initial],
        edges=edges,
        rings=tuple(expanded),
        notes=(
            *expander.notes,
            *ring_hints(edges, {state for ring in expanded for state in ring.states}),
            *map(project_note, trigger_faults(edges)),
        ),
        claims_opaque=not compiled and lists.data.get("alpha") == "opaque",
    )


class _Lists:
    """The file's top-level lists, some of whose entries may be broken."""

    def __init__(self, data: dict[str, Any], issues: Issues, compiled: bool) -> None:
        self._limits = _LIST_LIMITS | {"edges": limits.EDGES + limits.RING_STEPS * compiled}
        self.data = data
        self.fields = read_document(data, issues)
        self._issues = issues

    def entries(self, key: str) -> Iterator[tuple[Any, JsonPath]]:
        for index, item in enumerate(self.fields.get(key) or ()):
            if item is not None:
                yield item, (key, index)

    def written(self, key: str, name: str) -> list[str | None]:
        """What each entry, broken or not, says for `name`."""
        entries = self.data[key] if self.fields.get(key) else []
        values = [entry.get(name) if isinstance(entry, dict) else None for entry in entries]
        return [value if isinstance(value, str) else None for value in values]

    def resolve(self, key: str, resolver: Callable[[Any, JsonPath], T | None]) -> Catalogue[T]:
        noun, names = key.removesuffix("s"), self.written(key, "id")
        if len(names) > self._limits[key]:
            self._issues.add((key,), f"the project has {len(names)} {key}; the limit is {self._limits[key]}")
        unreadable = self.fields.get(key, []) is None or None in names
        catalogue = Catalogue[T](noun, None if unreadable else set(filter(None, names)), self._issues)
        seen = set()
        for item, at in self.entries(key):
            resolved = resolver(item, at)
            if item.id in seen:
                self._issues.add((*at, "id"), f"the {noun} id {item.id!r} is used twice")
            elif resolved is not None:
                catalogue.items[item.id] = resolved
            seen.add(item.id)
        return catalogue


def _authored_edges(
    lists: _Lists, states: Catalogue[State], units: Catalogue[Unit], issues: Issues
) -> dict[rings.Pair, Edge | None]:
    written = zip(lists.written("edges", "from"), lists.written("edges", "to"), strict=True)
    between: dict[rings.Pair, Edge | None] = {(a, b): None for a, b in written if a and b}
    edges = lists.resolve("edges", lambda item, at: resolve_edge(item, at, states, units, issues))
    for edge in edges:
        pair = edge.source.id, edge.target.id
        if first := between[pair]:
            message = f"edges {first.id!r} and {edge.id!r} both go from {pair[0]!r} to {pair[1]!r}; keep one"
            issues.add(edge.declared_at, message)
        between[pair] = first or edge
    for item, at in lists.entries("edges"):
        if item.transition and item.transition.reverse_of:
            edges.find(item.transition.reverse_of, (*at, "transition", "reverseOf"), f"edge {item.id!r}")
    return between
