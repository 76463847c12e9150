"""A Markdown summary that fits GitHub's step summary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from aval_continuity.report import changes
from aval_continuity.report.names import codes_of, fixes, headline, seam_titles, sentences, tally_line
from aval_continuity.report.outcome import Outcome
from aval_continuity.results import Problem, Report
from aval_continuity.words import count, printable

MOST_BYTES = 1_000_000  # GitHub drops a step summary of over 1 MiB
_FOOTER_BYTES = 400
_UNFOLD = "</details>\n"

Block = tuple[str, str]  # what it is, for when it is left out; and its text


def render_markdown(title: str, outcomes: Iterable[Outcome], folded: Iterable[Outcome] = ()) -> str:
    """`outcomes` comes worst first, so that what is left out matters least.

    `folded` has the projects in which nothing has changed since a baseline.
    """
    blocks, room = [f"# {title}\n"], MOST_BYTES - _FOOTER_BYTES - len(title.encode())
    left_out = {"project": 0, "problem": 0, "cut list": 0, "note": 0}
    open_folds = 0
    for kind, block in _all_blocks(outcomes, folded):
        room -= len(block.encode()) + 1
        if room >= 0:
            blocks.append(block)
            open_folds += {"fold": 1, "unfold": -1}.get(kind, 0)
        elif kind in left_out:
            left_out[kind] += 1
    blocks += [_UNFOLD] * open_folds
    if missing := ", ".join(count(number, kind) for kind, number in left_out.items() if number):
        blocks.append(
            f"**Left out, to stay under 1 MiB: {missing}.** The JSON and JUnit reports have them all.\n"
        )
    return "\n".join(blocks)


def _all_blocks(outcomes: Iterable[Outcome], folded: Iterable[Outcome]) -> Iterator[Block]:
    for outcome in outcomes:
        yield from _blocks(outcome)
    rest = (block for outcome in folded for block in _blocks(outcome, compare=False))
    yield from _fold("Projects with nothing new", rest)


def _fold(summary: str, blocks: Iterator[Block]) -> Iterator[Block]:
    if first := next(blocks, None):
        yield "fold", f"<details><summary>{summary}</summary>\n"
        yield first
        yield from blocks
        yield "unfold", _UNFOLD


def _blocks(outcome: Outcome, compare: bool = True) -> Iterator[Block]:
    title, report = f"## {_code(outcome.path)}\n\n", outcome.report
    if report is None:
        lines = "".join(f"    {line}\n" for line in printable(outcome.error or "").split("\n"))
        yield "project", f"{title}**Could not check.**\n\n{lines}"
        return
    parts, notes = changes.split(report), [("note", f"- Note: {_text(note)}\n") for note in report.notes]
    if not (compare and report.changes):
        yield "project", f"{title}**{headline(report)}.** {tally_line(report.summary)}.\n"
        yield from _items(report, report.problems, parts.cuts + parts.old_cuts)
        yield from notes
        return
    yield "project", f"{title}**{changes.changes_headline(report.changes)}.** {tally_line(report.summary)}.\n"
    yield from _items(report, parts.problems, parts.cuts, "New or changed cuts")
    for label, problems in (("Fixed", report.changes.fixed), ("Approved", report.changes.approved)):
        for problem in problems:
            yield "problem", f"- **{label}:** {_code(changes.gone_line(problem))}\n"
    unchanged = changes.unchanged_line(parts)
    rest = [*_items(report, parts.old_problems, parts.old_cuts), *notes]
    yield from _fold(f"Unchanged: {unchanged}" if unchanged else "Notes", iter(rest))


def _items(
    report: Report,
    problems: Iterable[Problem],
    cuts: Sequence[str],
    cuts_are: str = "Cuts that nobody has approved",
) -> Iterator[Block]:
    titles = seam_titles(report)
    for problem in problems:
        change = changes.change_of(problem, report.changes)
        label = f"{change.capitalize()}: " * (change in ("new", "worse")) + codes_of(problem)
        seams = ", ".join(_code(titles[seam]) for seam in problem.seams)
        said = _text(" ".join([changes.why_worse(problem, report.changes), *sentences(problem)]).lstrip())
        yield "problem", f"- **{label}** at {seams}: {said} *Fix:* {_text(' '.join(fixes(problem)))}\n"
    if cuts:
        yield "cut list", f"- **{cuts_are}:** {', '.join(_code(titles[cut]) for cut in cuts)}\n"


def _code(text: str) -> str:
    """Inside a code span nothing is markup, a link or a mention."""
    text = printable(text).replace("\n", "\\n")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"


def _text(sentence: str) -> str:
    """Our own sentences, whose ids may hold underscores, and dots that would make them links."""
    parts = re.split(r"((?:[\w.-]+/)*[a-z][\w.:@-]*[._@][\w.:@-]*\w)", sentence)
    return "".join(
        _code(part) if i % 2 else re.sub(r"([\\`*_\[\]<>&~|$#])", r"\\\1", part)
        for i, part in enumerate(parts)
    )
