"""What `update` prints."""

from aval_continuity.report.names import headline
from aval_continuity.report.shell import path_word
from aval_continuity.report.text import heading, join_sections, paragraph
from aval_continuity.report.waits_text import render_waits
from aval_continuity.results.updates import SourceUpdate, Update, ValueUpdate
from aval_continuity.words import count, printable, some


def render_update(done: Update, width: int | None = None) -> str:
    title = f"{count(len(done.sources), 'source')} updated" if done.sources else "No art has changed"
    page = path_word(done.path.with_name("report.html"))
    sections = [
        [heading(title), *(printable(_source(source)) for source in done.sources)],
        [f"Unchanged: {some(done.unchanged)}."] * bool(done.sources and done.unchanged),
        [paragraph(_value(value), 0, width, 2) for value in done.values],
        list(render_waits(done.waits, width)) if done.values else [],
        [paragraph(printable(note), 0, width, 2) for note in (*done.notes, *done.report.notes)],
        [printable(f"What was replaced is in {done.kept}; delete that when you like.")] * bool(done.kept),
        [
            heading(headline(done.report)),
            printable(f"Next: avl-continuity check {path_word(done.path)} -o {page} --open"),
        ],
    ]
    return join_sections(sections)


def _source(source: SourceUpdate) -> str:
    before, after = source.frames
    return (
        f"  {source.id}: {f'{before} -> ' * (before != after)}{count(after, 'frame')}, from {source.origin}"
    )


def _value(value: ValueUpdate) -> str:
    before, after = (side if isinstance(side, int) else list(side) for side in (value.before, value.after))
    return f"{value.of}: {value.key} {before} -> {after}"
