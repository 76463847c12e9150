"""What `init` prints."""

from itertools import groupby

from aval_continuity.report.names import headline
from aval_continuity.report.shell import shell_word
from aval_continuity.report.text import heading, join_sections, paragraph
from aval_continuity.results.new_project import FacingsFrom, NewProject, NewState
from aval_continuity.words import count, printable

_BASES: dict[FacingsFrom, str] = {
    "words": "from the names",
    "degrees": "from the degrees in the names",
    "numbers": "from the numbers in the names",
    "likeness": "guessed by likeness",
    "option": "from --facings",
}


def render_new_project(made: NewProject, width: int | None = None) -> str:
    folder = made.path.parent
    # A name that starts with a hyphen would be taken for an option.
    quoted = [
        shell_word(f"./{p}" if str(p).startswith("-") else str(p)) for p in (folder, folder / "report.html")
    ]
    canvas = f"{made.size[0]}×{made.size[1]} at {float(made.frame_rate):.5g} fps"
    sections = [
        *(_action(name, list(states)) for name, states in groupby(made.states, lambda state: state.action)),
        [paragraph(printable(note), 0, width, 2) for note in (*made.notes, *made.report.notes)],
        [
            printable(f"Wrote {made.path}: {count(len(made.states), 'state')}, {canvas}."),
            printable(f"Look at {made.contact_sheet} to confirm that each state shows what its name says."),
        ],
        [
            heading(headline(made.report)),
            printable(f"Next: avl-continuity check {quoted[0]} -o {quoted[1]} --open"),
        ],
    ]
    return join_sections(sections)


def _action(name: str, states: list[NewState]) -> list[str]:
    basis = states[0].facings_from
    lines = [
        heading(f"{name}: {count(len(states), 'facing')}, {_BASES[basis]}" if basis else f"{name}: one loop")
    ]
    lengths = [count(state.range[1] - state.range[0], "frame") for state in states]
    names, frames = max(len(state.id) for state in states), max(map(len, lengths))
    for state, length in zip(states, lengths, strict=True):
        lines.append(f"  {state.id:{names}}  {length:>{frames}}  {printable(state.origin)}")
    return lines
