"""A valid project, with references resolved and ring steps written out as edges."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from aval_continuity.outputs import APPROVALS_SUFFIX
from aval_continuity.project.issues import JsonPath
from aval_continuity.project.schema import Continuity, Direction, PngSource, Source, place_of

if TYPE_CHECKING:
    from aval_continuity.project.compiled.bundle import Bundle, Encoding

StepMode = Literal["cut", "hard-cut", "unit"]


@dataclass(frozen=True)
class Unit:
    """Frames `start` to `end` (half-open) of a source. `ports` gives each port's sorted portal frames."""

    id: str
    kind: Literal["body", "bridge", "reversible", "one-shot"]
    source: str
    start: int
    end: int
    loops: bool
    ports: Mapping[str, tuple[int, ...]] = field(compare=False)
    declared_at: JsonPath

    @property
    def length(self) -> int:
        return self.end - self.start

    def apart(self, a: int, b: int) -> int:
        """The frames between two of its own, the shorter way round if it loops."""
        return min(abs(a - b), self.length - abs(a - b)) if self.loops else abs(a - b)

    def showing(self, other: "Unit") -> "Unit":
        """With another's frames and portals in place of its own."""
        ports = {port: other.ports.get(port, (other.length - 1,)) for port in self.ports}
        return replace(self, source=other.source, start=other.start, end=other.end, ports=ports)

    def least_wait(self, portals: Sequence[int]) -> int:
        """The longest run of frames that are not portals: the least legal `maxWaitFrames`."""
        before_first = portals[-1] - self.length if self.loops else -1
        return max(later - earlier - 1 for earlier, later in pairwise((before_first, *portals)))


@dataclass(frozen=True)
class State:
    id: str
    body: Unit
    intro: Unit | None


@dataclass(frozen=True)
class Start:
    """`source_port` is set for a portal start alone. `declared_at` may be shared by a ring's steps."""

    type: Literal["portal", "finish", "cut"]
    source_port: str | None
    target_port: str
    max_wait_frames: int
    declared_at: JsonPath


@dataclass(frozen=True)
class Transition:
    unit: Unit
    direction: Direction


@dataclass(frozen=True)
class Edge:
    """An authored edge or a derived step. `ring` and `step` are set when it is a step of a ring."""

    id: str
    source: State
    target: State
    start: Start
    continuity: Continuity
    transition: Transition | None
    declared_at: JsonPath
    event: str | None = None
    on_completion: bool = False
    ring: str | None = None
    step: Literal[1, -1] | None = None
    derived: bool = False

    @property
    def mode(self) -> StepMode:
        if self.start.type == "cut":
            return "hard-cut"
        return "unit" if self.transition else "cut"

    @property
    def is_cut(self) -> bool:
        """A hard cut, or a ring step with no pivot."""
        return self.mode == "hard-cut" or (self.mode == "cut" and self.ring is not None)

    @property
    def exits(self) -> Sequence[int]:
        """The frames of the source body, counted from its start, after which this edge may leave."""
        body = self.source.body
        if self.start.source_port is not None:
            return body.ports[self.start.source_port]
        return (body.length - 1,) if self.start.type == "finish" else range(body.length)


@dataclass(frozen=True)
class Ring:
    """One that is `written_out` was found among ordinary edges, or in a manifest: no file declares it."""

    id: str
    states: tuple[str, ...]
    cyclic: bool
    tie_break: Literal["forward", "backward"]
    max_chained_steps: int
    steps: tuple[Edge, ...]
    overrides: int
    written_out: bool = False


@dataclass(frozen=True)
class Project:
    """`content` is the file as it was read. `edges` holds the authored edges, then the derived steps.

    With a `bundle` and an `encoding`, it is compiled: its frames come from that encoding, and `content` is
    its graph in the form of a project file. With a `bundle` alone, it is the source to hold that against.
    """

    path: Path
    content: bytes = field(repr=False)
    width: int
    height: int
    frame_rate: Fraction
    sources: Mapping[str, Source]
    units: Mapping[str, Unit]
    states: Mapping[str, State]
    initial_state: State
    edges: tuple[Edge, ...]
    rings: tuple[Ring, ...]
    notes: tuple[str, ...]
    claims_opaque: bool = False  # its `alpha` is "opaque", and AVAL holds it to that
    bundle: "Bundle | None" = None
    encoding: "Encoding | None" = None

    @cached_property
    def edges_between(self) -> Mapping[tuple[str, str], Edge]:
        """Each edge by the ids of the states that it joins."""
        return {(edge.source.id, edge.target.id): edge for edge in self.edges}

    @cached_property
    def ring_of(self) -> Mapping[str, Ring]:
        """Each ring by the ids of its states."""
        return {state: ring for ring in self.rings for state in ring.states}

    @cached_property
    def ports_in_use(self) -> Mapping[tuple[str, str], Sequence[Edge]]:
        """The edges that leave by each port, which is named by its unit's id and its own."""
        users: dict[tuple[str, str], list[Edge]] = {}
        for edge in self.edges:
            if edge.start.source_port:
                users.setdefault((edge.source.body.id, edge.start.source_port), []).append(edge)
        return users

    def way_back(self, edge: Edge) -> Edge | None:
        """The opposite edge, if `edge` can turn into it part way: both play one reversible unit."""
        opposite = self.edges_between.get((edge.target.id, edge.source.id))
        there, back = edge.transition, opposite.transition if opposite else None
        reversible = there and back and there.unit.kind == "reversible" and there.unit == back.unit
        return opposite if reversible and there != back else None

    def bodies_of(self, ring: Ring) -> list[Unit]:
        return [self.states[state].body for state in ring.states]

    def media_path(self, source: Source) -> Path:
        return place_of(source, self.path.parent)

    @property
    def approvals_path(self) -> Path:
        """A bundle's lie beside its folder, which is shipped, and which the next compile replaces."""
        if not (self.bundle and self.encoding):
            return self.path.with_name(self.path.stem + APPROVALS_SUFFIX)
        if not self.bundle.is_folder:
            return self.path.with_name(self.path.name + APPROVALS_SUFFIX)
        folder = Path(os.path.abspath(self.path))  # noqa: PTH100 - "." has no name, and a link keeps its own
        return folder.parent / f"{folder.name}.bundle{APPROVALS_SUFFIX}"

    @property
    def art_path(self) -> Path:
        """Where `init` notes the art that it read."""
        return self.path.with_name(f"{self.path.stem}.art.json")

    def input_files(self) -> Iterator[Path]:
        """Everything that a check reads. Of a sequence, which may claim a million, the frames that exist."""
        yield from (self.path, self.approvals_path, *(self.bundle.files if self.bundle else ()))
        for source in () if self.encoding else self.sources.values():
            yield (place := self.media_path(source))
            if isinstance(source, PngSource):
                with suppress(OSError):
                    yield from [Path(entry) for entry in os.scandir(place) if source.has_file(entry.name)]

    def media_files(self) -> list[Path]:
        return [folder / name for folder, names in self.media_names() for name in names]

    def media_names(self) -> Iterator[tuple[Path, Iterable[str]]]:
        """For each source, a folder and the names of its files there; and then the same for a bundle."""
        for source in () if self.encoding else self.sources.values():
            place = self.media_path(source)
            if isinstance(source, PngSource):
                yield place, map(source.file_name, range(source.frame_count))
            else:
                yield place.parent, [place.name]
        if self.bundle:
            yield self.bundle.files[0].parent, [file.name for file in self.bundle.files]
