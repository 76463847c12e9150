"""How much a project uses of the limits that are totals, and not the length of one list."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from aval_continuity.project import limits
from aval_continuity.project.issues import JsonPath
from aval_continuity.project.model import Edge, Ring, Unit
from aval_continuity.project.schema import PngSource, Source


class Usage(NamedTuple):
    name: str
    used: int
    limit: int
    declared_at: JsonPath


def limit_usage(
    sources: Mapping[str, Source], units: Mapping[str, Unit], edges: Sequence[Edge], rings: Sequence[Ring]
) -> list[Usage]:
    lengths = {name: s.frame_count for name, s in sources.items() if isinstance(s, PngSource)}
    for unit in units.values():
        lengths[unit.source] = max(lengths.get(unit.source, 0), unit.end)
    seams = sum(unit.loops for unit in units.values()) + any(
        unit.kind == "one-shot" for unit in units.values()
    )
    for edge in edges:
        portals = edge.source.body.ports.get(edge.start.source_port or "", ())
        seams += max(len(portals), 1) + (edge.transition is not None)
    return [
        Usage("ring steps", sum(len(ring.steps) for ring in rings), limits.RING_STEPS, ("rings",)),
        Usage("frames", sum(lengths.values()), limits.FRAMES, ("sources",)),
        Usage("seams", seams, limits.SEAMS, ("units",)),
    ]
