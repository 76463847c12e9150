"""`fix`, for a terminal."""

from collections.abc import Iterable

from aval_continuity.report.names import headline
from aval_continuity.report.text import explain, heading, join_sections, paragraph
from aval_continuity.results.fixes import Fixes
from aval_continuity.words import count


def render_fixes(fixes: Fixes, width: int | None = None) -> str:
    def section(title: str, sentences: Iterable[str | None]) -> list[str]:
        lines = [paragraph(sentence, 2, width, 2) for sentence in sentences if sentence]
        return [heading(title), *lines] if lines else []

    changes = fixes.changes
    sections = [
        section(count(len(changes), "change"), (f"{c.code}: {c.done}" for c in changes))
        or [heading("No seam was changed" if fixes.prepared else "Nothing was changed")],
        section("So that it compiles", fixes.prepared),
        section("Invented, so look at these", (change.invented for change in changes)),
        section("Cropped", (change.cropped for change in changes)),
        section(
            "Tried, and not kept",
            (f"{r.code}{f' in {r.unit}' if r.unit else ''}: {r.reason}." for r in fixes.refused),
        ),
        [heading(f"Now: {headline(fixes.report)}")],
        *(list(explain(problem, problem.seams, width)) for problem in fixes.report.problems),
        section("Notes", fixes.report.notes),
    ]
    return join_sections(sections)
