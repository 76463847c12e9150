"""A Markdown summary that fits GitHub's step summary."""

import re
from collections.abc import Iterable, Iterator

from aval_continuity.report.names import fixes, headline, repetition, seam_titles, tally_line
from aval_continuity.report.outcome import Outcome
from aval_continuity.words import count, printable

MOST_BYTES = 1_000_000  # GitHub drops a step summary of over 1 MiB
_FOOTER_BYTES = 300


def render_markdown(title: str, outcomes: Iterable[Outcome]) -> str:
    """`outcomes` comes worst first, so that what is left out matters least."""
    blocks, room = [f"# {title}\n"], MOST_BYTES - _FOOTER_BYTES - len(title.encode())
    left_out = {"project": 0, "problem": 0, "cut list": 0, "note": 0}
    for outcome in outcomes:
        for kind, block in _blocks(outcome):
            room -= len(block.encode()) + 1
            if room < 0:
                left_out[kind] += 1
            else:
                blocks.append(block)
    if room < 0:
        missing = ", ".join(count(number, kind) for kind, number in left_out.items() if number)
        blocks.append(
            f"**Left out, to stay under 1 MiB: {missing}.** The JSON and JUnit reports have them all.\n"
        )
    return "\n".join(blocks)


def _blocks(outcome: Outcome) -> Iterator[tuple[str, str]]:
    title, report = f"## {_code(outcome.path)}\n\n", outcome.report
    if report is None:
        lines = "".join(f"    {line}\n" for line in printable(outcome.error or "").split("\n"))
        yield "project", f"{title}**Could not check.**\n\n{lines}"
        return
    yield "project", f"{title}**{headline(report)}.** {tally_line(report.summary)}.\n"
    titles = seam_titles(report)
    for problem in report.problems:
        finding, seams = problem.finding, ", ".join(_code(titles[seam]) for seam in problem.seams)
        said = _text(f"{finding.message} {repetition(problem)}".rstrip())
        yield "problem", f"- **{finding.code}** at {seams}: {said} *Fix:* {_text(' '.join(fixes(problem)))}\n"
    if unseen := [_code(titles[seam.id]) for seam in report.seams if seam.status == "cut-review"]:
        yield "cut list", f"- **Cuts that nobody has approved:** {', '.join(unseen)}\n"
    for note in report.notes:
        yield "note", f"- Note: {_text(note)}\n"


def _code(text: str) -> str:
    """Inside a code span nothing is markup, a link or a mention."""
    text = printable(text).replace("\n", "\\n")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"


def _text(sentence: str) -> str:
    """Our own sentences, whose ids may hold underscores, and dots that would make them links."""
    parts = re.split(r"([a-z][\w.:@-]*[._@][\w.:@-]*\w)", sentence)
    return "".join(
        _code(part) if i % 2 else re.sub(r"([\\`*_\[\]<>&~|$#])", r"\\\1", part)
        for i, part in enumerate(parts)
    )
