"""For `init`: write and check a hover or a toggle."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Literal

from aval_continuity.art.embedder import Embedder
from aval_continuity.art.loop import Loop
from aval_continuity.art.sources import write_source
from aval_continuity.art.switch import SwitchArt
from aval_continuity.art.takes import Ranges
from aval_continuity.features.images import Image
from aval_continuity.operations.init_draft import InitDraft
from aval_continuity.operations.portals import broken_seams, mistakes, with_least_waits, with_sound_exits
from aval_continuity.operations.rechecking import Checker
from aval_continuity.project import Project, Unit, parse_project
from aval_continuity.project.document import DEFAULT_NAME
from aval_continuity.project.schema import Source
from aval_continuity.project.starter import project_text
from aval_continuity.project.switch_starter import FOLLOWS, ROLES, WORDS, Part, Role, switch_document
from aval_continuity.results.loops import left_out
from aval_continuity.results.new_project import NewPart, NewState

_MOST_TRIED = 5  # ways to cut a take


def draft_switch(
    art: SwitchArt, folder: Path, embedder: Embedder, checked: Checker, max_wait: int | None, notes: list[str]
) -> InitDraft:
    names, (rate, holds) = WORDS[art.kind].units, art.pace
    is_take = len(set(art.loops.values())) == 1
    ids = {loop: "take" if is_take else names[role] for role, loop in art.loops.items()}
    sources = {loop: write_source(folder, name, loop, rate, holds[loop]) for loop, name in ids.items()}
    media = {name: loop for loop, name in ids.items()}

    def embedded(unit: Unit) -> Image:
        loop = media[unit.source]
        return embedder.frames(loop, art.size, holds[loop]).vectors[unit.start : unit.end]

    project_of = partial(_project, art, sources, folder)
    ranges = _soundest(art.ranges, project_of, checked) if is_take else next(art.ranges)
    project = project_of(ranges)
    project = with_sound_exits(project, project.ports_in_use, embedded, checked)
    if not {"enter", "leave"} & ranges.keys() and any(
        s.kind == "departure" for s in broken_seams(checked(project))
    ):
        project = project_of(ranges, cuts=True)
        notes.append(
            "Nothing leads from one loop to the other, and no frames of them meet, so hard cuts join them."
        )
    elif ("enter" in ranges) != ("leave" in ranges):
        there, back = ("in", "out") if "enter" in ranges else ("out", "in")
        notes.append(
            f"There is no way {back}, so the way {there} plays backwards for it, and can turn at any frame."
        )
    project = with_least_waits(project, project.ports_in_use, max_wait or 0)
    if is_take:
        span = min(start for start, _ in ranges.values()), max(end for _, end in ranges.values())
        if outside := left_out(span, sum(holds[art.loops["rest"]])):
            notes.append(f"Left out of the take: {outside}.")
    parts = [_part(art, role, project.units[names[role]]) for role in ROLES if role in ranges]
    origins = {part.unit: part.origin for part in parts}
    states = [
        NewState(
            name,
            name,
            None,
            None,
            origins[state.body.id],
            (state.body.start, state.body.end),
            not state.body.loops,
        )
        for name, state in project.states.items()
    ]
    is_switch = "active" in ranges or "enter" in ranges
    return InitDraft(project, media, holds, states, art.kind if is_switch else "loop", parts)


def _soundest(ways: Iterator[Ranges], project_of: Callable[[Ranges], Project], checked: Checker) -> Ranges:
    """The first cuts that `check` passes, or else the best of a few. No join that failed is tried again."""
    tried: list[tuple[int, Ranges]] = []
    failed: set[tuple[int, int]] = set()
    for ranges in (ranges for ranges in ways if not failed & _joins(ranges)):
        report = checked(project_of(ranges))
        broken = broken_seams(report)
        tried.append((mistakes(report, broken), ranges))
        joins = _joins(ranges) & {(seam.from_.frame, seam.to.frame) for seam in broken}
        if not joins or len(tried) == _MOST_TRIED:
            break
        failed |= joins
    return min(tried, key=lambda each: each[0])[1]


def _joins(ranges: Ranges) -> set[tuple[int, int]]:
    """The frames on each side of the seams that these cuts make."""
    return {(ranges[a][1] - 1, ranges[b][0]) for a, b in FOLLOWS if a in ranges and b in ranges}


def _project(
    art: SwitchArt, sources: Mapping[Loop, Source], folder: Path, ranges: Ranges, *, cuts: bool = False
) -> Project:
    parts = {role: Part(sources[art.loops[role]], span) for role, span in ranges.items()}
    document = switch_document(art.kind, art.size, art.pace.rate, parts, cuts=cuts)
    return parse_project(folder / DEFAULT_NAME, project_text(document))


def _part(art: SwitchArt, role: Role, unit: Unit) -> NewPart:
    once: Literal["reversible", "once"] = "reversible" if unit.kind == "reversible" else "once"
    origin = art.loops[role].origin
    return NewPart(
        unit.id, role, art.bases[role], "loop" if unit.loops else once, origin, (unit.start, unit.end)
    )
