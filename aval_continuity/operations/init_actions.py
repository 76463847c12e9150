"""For `init`: write and check loops, or a character's actions and their rings."""

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

from aval_continuity.art.actions import Action
from aval_continuity.art.embedder import Embedder
from aval_continuity.art.rate import pace_of
from aval_continuity.art.sources import write_source
from aval_continuity.art.unclosed import advice_for
from aval_continuity.media.clips import open_clip
from aval_continuity.operations.init_draft import InitDraft
from aval_continuity.operations.init_range import range_to_keep
from aval_continuity.operations.rechecking import Checker
from aval_continuity.project import Project, compass, parse_project
from aval_continuity.project.document import DEFAULT_NAME
from aval_continuity.project.ring_starter import Body, Cycle, rings_document
from aval_continuity.project.schema import PngSource
from aval_continuity.project.starter import project_text
from aval_continuity.results import Report
from aval_continuity.results.new_project import NewState
from aval_continuity.words import listing

_OF_THE_PICTURE = "colour", "glitch", "pulse"  # which are to be mended, and no reason for another graph


def draft_actions(
    actions: Sequence[Action],
    folder: Path,
    given_rate: Fraction | None,
    embedder: Embedder,
    checked: Checker,
    notes: list[str],
) -> InitDraft:
    every = [loop for action in actions for loop in action.loops.values()]
    rate, holds = pace_of(every, given_rate, notes)
    states, media, cycles = [], {}, {}
    for action in actions:
        bodies, (once, returns, turns) = [], action.manner
        for facing, loop in action.loops.items():
            name = action.state(facing)
            shown = action.manner.shown(holds[loop])
            source, span = write_source(folder, name, loop, rate, holds[loop], action.manner), (0, len(shown))
            if len(every) == 1 and loop.form in ("clip", "folder") and not (once or returns):
                place = folder / source.directory if isinstance(source, PngSource) else folder
                clip = loop.clip.retimed(rate, holds[loop]) if loop.clip else open_clip(place)
                span = range_to_keep(
                    clip, embedder.frames(loop, loop.size, holds[loop]), embedder.jobs, notes
                )
            media[name] = loop
            bodies.append(Body(facing, source, span))
            states.append(
                NewState(name, action.id, facing, action.facings_from, loop.origin, span, once, returns)
            )
            if embedder.progress:
                embedder.progress(len(states), len(every))
        cycles[action.id] = Cycle(
            bodies, compass.go_round([facing for facing in action.loops if facing]), once, turns
        )

    def project_of(said: list[str], cut: Collection[str] = ()) -> Project:
        document = rings_document(every[0].size, rate, cycles, said, cut)
        return parse_project(folder / DEFAULT_NAME, project_text(document))

    project = project_of(notes)
    played_once = [action for action in actions if action.manner.once]
    if abrupt := [action.id for action in _broken(checked(project), "departure", played_once)]:
        project = project_of([], abrupt)
        notes.append(
            f"The last frame of {listing(abrupt)} does not lead into the resting action, so a hard cut "
            "returns to it."
        )
    for action in _broken(checked(project), "loop", actions):
        if not action.manner.returns:
            facings = [embedder.pictures(loop, loop.size) for loop in action.loops.values()]
            if advice := advice_for(action.id, facings):
                notes.append(advice)
    return InitDraft(project, media, holds, states)


def _broken(report: Report, kind: str, actions: Sequence[Action]) -> Iterator[Action]:
    """Those whose motion breaks where they end, in most facings. In a few, it is a fault of those."""
    seams = (seam for seam in report.seams if seam.kind == kind and seam.status == "review")
    units = {seam.from_.unit for seam in seams if any(f.code not in _OF_THE_PICTURE for f in seam.causes)}
    for action in actions:
        broken = sum(f"{action.state(facing)}.body" in units for facing in action.loops)
        if 2 * broken > len(action.loops):
            yield action
