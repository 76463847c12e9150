"""What a project file says, once its rings are expanded. Needs no media."""

from aval_continuity.project import Edge, Project, Ring, limits
from aval_continuity.project.compiled.bundle import Encoding
from aval_continuity.project.expansion import refusal_notes
from aval_continuity.project.usage import limit_usage
from aval_continuity.results import Report, worst
from aval_continuity.results.inspection import EdgeInfo, EncodingInfo, Inspection, LimitInfo, RingInfo
from aval_continuity.turns.routes import first_edges, plan


def inspect_project(project: Project, report: Report | None = None) -> Inspection:
    """With a `report`, each edge has its status too."""
    totals = limit_usage(project.sources, project.units, project.edges, project.rings)
    return Inspection(
        rings=tuple(_ring(project, ring) for ring in project.rings),
        edges=tuple(_edge(edge, report) for edge in project.edges),
        limits=(
            LimitInfo("states", len(project.states), limits.STATES),
            LimitInfo("authored edges", sum(not edge.derived for edge in project.edges), limits.EDGES),
            LimitInfo("rings", len(project.rings), limits.RINGS),
            LimitInfo(
                "states in a ring", max((len(r.states) for r in project.rings), default=0), limits.RING_STATES
            ),
            LimitInfo("units", len(project.units), limits.UNITS),
            LimitInfo("sources", len(project.sources), limits.SOURCES),
            *(LimitInfo(total.name, total.used, total.limit) for total in totals),
        ),
        notes=report.notes
        if report
        else (*project.notes, *(() if project.bundle else refusal_notes(project))),
        encodings=tuple(map(_encoding, project.bundle.encodings if project.bundle else ())),
    )


def _encoding(encoding: Encoding) -> EncodingInfo:
    rendition, layout = encoding.rendition, encoding.rendition.alpha_layout
    return EncodingInfo(
        codec=encoding.codec,
        rendition=rendition.id,
        width=layout.color_rect.width,
        height=layout.color_rect.height,
        bit_depth=rendition.bit_depth,
        alpha=layout.alpha_rect is not None,
        crf=encoding.crf,
    )


def _ring(project: Project, ring: Ring) -> RingInfo:
    turns = [plan(project, *pair) for pair in first_edges(project, ring)]
    return RingInfo(
        id=ring.id,
        states=ring.states,
        length=len(ring.states),
        cyclic=ring.cyclic,
        tie_break=ring.tie_break,
        max_chained_steps=ring.max_chained_steps,
        derived_steps=sum(step.derived for step in ring.steps),
        overrides=ring.overrides,
        shadowed=tuple(step.id for step in ring.steps if not (step.derived or ring.written_out)),
        slowest_turn=max(turns, key=lambda turn: turn.worst.frames),
    )


def _edge(edge: Edge, report: Report | None) -> EdgeInfo:
    return EdgeInfo(
        id=edge.id,
        from_=edge.source.id,
        to=edge.target.id,
        derived=edge.derived,
        ring=edge.ring,
        step=edge.step,
        mode=edge.mode if edge.ring or edge.mode != "cut" else "direct",
        start=edge.start.type,
        max_wait_frames=edge.start.max_wait_frames,
        unit=edge.transition.unit.id if edge.transition else None,
        status=worst(seam.status for seam in report.seams if seam.edge == edge.id) if report else None,
    )
