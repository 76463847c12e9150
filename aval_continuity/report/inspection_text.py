"""`inspect`, for a terminal."""

from collections.abc import Iterator, Sequence

from aval_continuity.report.plan_text import spell_duration
from aval_continuity.report.text import heading, join_sections, styled_status
from aval_continuity.results.inspection import EdgeInfo, EncodingInfo, Inspection, RingInfo
from aval_continuity.words import count


def render_inspection(inspection: Inspection) -> str:
    encodings = [_encoding(encoding) for encoding in inspection.encodings]
    sections = [
        [heading(f"Encodings: {len(encodings)}"), *_table(encodings)] if encodings else [],
        *(list(_ring(ring)) for ring in inspection.rings),
        [heading(f"Edges: {len(inspection.edges)}"), *_table([_edge(edge) for edge in inspection.edges])],
        [heading("Limits"), *_table([[use.name, f"{use.used} of {use.limit}"] for use in inspection.limits])],
        [heading("Notes"), *(f"  {note}" for note in inspection.notes)] if inspection.notes else [],
    ]
    return join_sections(sections)


def _ring(ring: RingInfo) -> Iterator[str]:
    yield heading(f"Ring {ring.id}: {count(ring.length, 'state')}, {'cyclic' if ring.cyclic else 'open'}")
    yield f"  {' '.join(ring.states)}"
    yield (
        f"  {count(ring.derived_steps, 'derived step')}, {count(ring.overrides, 'override')}, "
        f"{len(ring.shadowed)} shadowed; ties go {ring.tie_break}; "
        f"at most {count(ring.max_chained_steps, 'step')} in a turn"
    )
    slowest = ring.slowest_turn
    yield (
        f"  slowest turn: {slowest.from_} to {slowest.to}, {count(len(slowest.steps), 'step')}, "
        f"up to {spell_duration(slowest.worst)}"
    )


def _encoding(encoding: EncodingInfo) -> list[str]:
    return [
        f"{encoding.codec}/{encoding.rendition}",
        f"{encoding.width}×{encoding.height}",
        f"{encoding.bit_depth}-bit",
        "packed alpha" if encoding.alpha else "opaque",
        "" if encoding.crf is None else f"crf {encoding.crf}",
    ]


def _edge(edge: EdgeInfo) -> list[str]:
    return [
        edge.id,
        f"{edge.from_} -> {edge.to}",
        "derived" if edge.derived else "authored",
        f"unit {edge.unit}" if edge.unit else edge.mode,
        f"waits up to {edge.max_wait_frames}",
        styled_status(edge.status) if edge.status else "",
    ]


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield ("  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))).rstrip()
