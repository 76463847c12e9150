"""For `init`: write and check loops, or a character's actions and their rings."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from aval_continuity.art import compass
from aval_continuity.art.actions import Action
from aval_continuity.art.contact_sheet import Row, thumbnails
from aval_continuity.art.loop import Loop
from aval_continuity.art.rate import pace_of
from aval_continuity.art.signing import Signer
from aval_continuity.art.sources import write_source
from aval_continuity.media.clips import open_clip
from aval_continuity.operations.draft import Draft
from aval_continuity.operations.loops import range_to_keep
from aval_continuity.project import parse_project
from aval_continuity.project.document import DEFAULT_NAME
from aval_continuity.project.ring_starter import Body, Cycle, rings_document
from aval_continuity.project.schema import PngSource
from aval_continuity.project.starter import project_text
from aval_continuity.results.new_project import NewState
from aval_continuity.words import count


def draft_actions(
    actions: Sequence[Action], folder: Path, given_rate: Fraction | None, signer: Signer, notes: list[str]
) -> Draft:
    every = [loop for action in actions for loop in action.loops.values()]
    rate, holds = pace_of(every, given_rate, notes)
    states, rows, media, cycles = [], [], {}, {}
    for action in actions:
        bodies = []
        for facing, loop in action.loops.items():
            name = f"{action.id}_{facing}" if facing else action.id
            source, span = write_source(folder, name, loop, rate, holds[loop]), (0, sum(holds[loop]))
            if len(every) == 1 and loop.form in ("clip", "folder"):
                place = folder / source.directory if isinstance(source, PngSource) else folder
                clip = loop.clip.retimed(rate, holds[loop]) if loop.clip else open_clip(place)
                span = range_to_keep(clip, signer.frames(loop, loop.size, holds[loop]), signer.jobs, notes)
            media[name] = loop
            bodies.append(Body(facing, source, span))
            states.append(NewState(name, action.id, facing, action.facings_from, loop.origin, span))
            rows.append(_row(states[-1], loop, holds[loop]))
            if signer.progress:
                signer.progress(len(states), len(every))
        cycles[action.id] = Cycle(bodies, compass.go_round([facing for facing in action.loops if facing]))
    document = rings_document(every[0].size, rate, cycles, notes)
    return Draft(parse_project(folder / DEFAULT_NAME, project_text(document)), media, holds, states, rows)


def _row(state: NewState, loop: Loop, holds: Sequence[int]) -> Row:
    guess = ["facing is a guess"] * (state.facings_from == "likeness")
    lines = [state.origin, count(state.range[1] - state.range[0], "frame"), *guess]
    return Row(state.id, state.facing, lines, thumbnails(loop, holds, [state.range])[0])
