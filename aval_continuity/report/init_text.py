"""What `init` prints."""

from collections.abc import Iterator
from itertools import groupby

from aval_continuity.report.names import headline
from aval_continuity.report.page_snippet import page_snippet
from aval_continuity.report.shell import path_word
from aval_continuity.report.text import heading, join_sections, paragraph
from aval_continuity.report.waits_text import render_waits
from aval_continuity.results.new_project import FacingsFrom, NewProject, NewState, RoleFrom
from aval_continuity.words import count, listing, printable

_BASES: dict[FacingsFrom, str] = {
    "words": "from the names",
    "degrees": "from the degrees in the names",
    "numbers": "from the numbers in the names",
    "likeness": "guessed by likeness",
    "option": "from --facings",
}
_ROLES_FROM: dict[RoleFrom, str] = {
    "name": "the names",
    "ends": "which ends meet",
    "order": "the order of the clips",
    "take": "one take",
    "option": "--cuts",
}
_PLAYS = {"loop": "loops", "once": "plays once", "reversible": "plays both ways"}


def render_new_project(made: NewProject, width: int | None = None) -> str:
    canvas = f"{made.size[0]}×{made.size[1]} at {float(made.frame_rate):.5g} fps"
    actions = groupby(() if made.parts else made.states, lambda state: state.action)
    sections = [
        *(_action(name, list(states)) for name, states in actions),
        _switch(made) if made.parts else [],
        list(render_waits(made.waits, width)),
        [paragraph(printable(note), 0, width, 2) for note in (*made.notes, *made.report.notes)],
        [
            printable(f"Wrote {made.path}: {count(len(made.states), 'state')}, {canvas}."),
            printable(f"Look at {made.contact_sheet} to confirm that each state shows what its name says."),
        ],
        [heading(headline(made.report)), *_next_commands(made)],
        [
            "On a page in that folder, built with @pixel-point/aval-element installed:",
            *(f"  {printable(line)}" for line in _snippet(made)),
        ],
    ]
    return join_sections(sections)


def _next_commands(made: NewProject) -> Iterator[str]:
    def path(name: str) -> str:
        return path_word(made.path.parent / name)

    commands = [f"avl-continuity check {path('')} -o {path('report.html')} --open"]
    if made.waits and made.parts:
        events = " ".join(made.waits[at].event for at in (0, -1))
        commands.append(f"avl-continuity preview {path('')} {events} -o {path('preview.mp4')}")
    compiled = "expanded.json" if made.report.rings else made.path.name
    if made.report.rings:
        commands.append(f"avl-continuity expand {path('')} -o {path(compiled)}")
    commands.append(f"npx @pixel-point/aval-compiler compile {path(compiled)} --out {path('dist')}")
    for position, command in enumerate(commands):
        yield printable(f"{'Then:' if position else 'Next:'} {command}")


def _snippet(made: NewProject) -> list[str]:
    label = " ".join(made.path.parent.name.split()) or "Animation"
    return page_snippet(label, made.size, answers=bool(made.parts and made.waits))


def _switch(made: NewProject) -> list[str]:
    bases = dict.fromkeys(_ROLES_FROM[part.role_from] for part in made.parts if part.role_from in _ROLES_FROM)
    rows = [(part.unit, str(list(part.range)), _PLAYS[part.plays]) for part in made.parts]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)) for row in rows]
    return [
        heading(f"A {made.kind}, from {listing(list(bases))}"),
        *(f"  {line}  {printable(part.origin)}" for line, part in zip(lines, made.parts, strict=True)),
    ]


def _action(name: str, states: list[NewState]) -> list[str]:
    basis = states[0].facings_from
    manner = ", played once" * states[0].once + ", there and back" * states[0].pingpong
    kind = (
        f"{count(len(states), 'facing')}, {_BASES[basis]}" if basis else "one state" if manner else "one loop"
    )
    lines = [heading(f"{name}: {kind}{manner}")]
    lengths = [count(state.range[1] - state.range[0], "frame") for state in states]
    names, frames = max(len(state.id) for state in states), max(map(len, lengths))
    for state, length in zip(states, lengths, strict=True):
        lines.append(f"  {state.id:{names}}  {length:>{frames}}  {printable(state.origin)}")
    return lines
