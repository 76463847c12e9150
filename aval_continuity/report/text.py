"""The terminal report. It carries ANSI styles, which click drops where the output is not a terminal."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence

import click

from aval_continuity.report import changes
from aval_continuity.report.names import (
    codes_of,
    fixes,
    frames_crossed,
    headline,
    name_step,
    seam_titles,
    sentences,
    tally_line,
)
from aval_continuity.results import Problem, Report, SeamResult, Status
from aval_continuity.words import count, listing, printable

_MOST_LISTED = 16  # cases or seams of one problem; the other formats have them all
_COLOURS: dict[Status, str] = {"review": "red", "cut-review": "yellow", "approved": "cyan", "pass": "green"}


def styled_status(status: Status) -> str:
    return click.style(status, fg=_COLOURS[status], bold=status == "review")


def heading(text: str) -> str:
    return click.style(text, bold=True)


def paragraph(text: str, indent: int, width: int | None, hanging: int = 0) -> str:
    """With no `width`, as in a log, a sentence stays on one line and can be searched for."""
    if width is None:
        return " " * indent + text
    first, rest = " " * indent, " " * (indent + hanging)
    return textwrap.fill(
        text,
        width,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )


def explain(problem: Problem, places: Sequence[str], width: int | None) -> Iterator[str]:
    """What is wrong, a line for each of the `places` that show it, and what to do."""
    said, *cases = sentences(problem)
    yield paragraph(f"{heading(codes_of(problem))}: {said}", 0, width, 2)
    yield from _first([paragraph(case, 2, width, 2) for case in cases])
    yield from _first([f"  {place}" for place in places])
    yield from (paragraph(f"Fix: {fix}", 2, width, 2) for fix in fixes(problem))


def _first(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_LISTED
    return lines[:_MOST_LISTED] + [f"  and {more} more"] * (more > 0)


def join_sections(sections: Iterable[Sequence[str]]) -> str:
    """A blank line goes between each two sections. An empty section is left out."""
    return "\n\n".join("\n".join(section) for section in sections if section) + "\n"


def render_text(report: Report, width: int | None = None) -> str:
    titles, seams = seam_titles(report), {seam.id: seam for seam in report.seams}

    def place(seam: SeamResult) -> str:
        return f"{titles[seam.id]} — {styled_status(seam.status)}{_detail(seam)}"

    if report.changes:
        return join_sections(_changes(report, lambda name: place(seams[name]), width))
    sections = [
        [heading(headline(report))],
        *(
            list(explain(problem, [place(seams[name]) for name in problem.seams], width))
            for problem in report.problems
        ),
        list(_cuts(report)),
        _notes(report, width),
        [tally_line(report.summary)],
    ]
    return join_sections(sections)


def _changes(report: Report, place: Callable[[str], str], width: int | None) -> Iterator[list[str]]:
    """What is new or worse in full, and a line for each other problem."""
    assert report.changes
    parts = changes.split(report)
    yield [heading(changes.changes_headline(report.changes))]
    for problem in parts.problems:
        places = [place(name) for name in problem.seams]
        why = changes.why_worse(problem, report.changes) or "New since the baseline."
        yield [paragraph(heading(why), 0, width), *explain(problem, places, width)]
    if parts.cuts:
        yield [heading("New or changed cuts, to look at once"), *(f"  {place(cut)}" for cut in parts.cuts)]
    for title, problems in (("Fixed", report.changes.fixed), ("Approved", report.changes.approved)):
        said = [printable(changes.gone_line(problem)) for problem in problems]
        yield [heading(title)] * bool(said) + [paragraph(line, 2, width, 2) for line in said]
    if unchanged := changes.unchanged_line(parts):
        listed = (f"  {problem.id}, at {count(len(problem.seams), 'seam')}" for problem in parts.old_problems)
        yield [heading(f"Unchanged: {unchanged}"), *listed]
    yield _notes(report, width)
    yield [tally_line(report.summary)]


def _notes(report: Report, width: int | None) -> list[str]:
    return [heading("Notes")] * bool(report.notes) + [paragraph(note, 2, width, 2) for note in report.notes]


def _cuts(report: Report) -> Iterator[str]:
    """A line for each step or edge that is a cut and has no problem. Those that need a look come first."""
    hard_cuts = {seam.edge: seam for seam in report.seams if seam.hard_cut}
    cuts = [
        (name_step(ring, step), step.edge, step.status)
        for ring in report.rings
        for step in ring.steps
        if step.mode != "unit"
    ]
    cuts += [(seam.id, seam.edge or "", seam.status) for seam in hard_cuts.values() if seam.ring is None]
    settled = "the others are approved" if any(cut[2] == "review" for cut in cuts) else "all approved"
    if cuts := [cut for cut in cuts if cut[2] != "review"]:
        unseen = sum(status == "cut-review" for *_, status in cuts)
        advice = f"{unseen} to look at once, since numbers cannot vouch for a pose"
        yield heading(f"Cut steps: {advice if unseen else settled}")
    for name, edge, status in sorted(cuts, key=lambda cut: cut[2] != "cut-review"):
        yield f"  {name} — {styled_status(status)}{_detail(hard_cuts[edge]) if edge in hard_cuts else ''}"


def _detail(seam: SeamResult) -> str:
    if seam.hard_cut:
        best, worst = seam.hard_cut.best.frame, seam.hard_cut.worst.frame
        text = f"hard cut; best from source frame {best}, worst from {worst}"
        text = f"hard cut, from source frame {best}" if best == worst else text
    else:
        text = f"{'cut' if seam.cut else seam.kind}, {frames_crossed(seam)}"
    if showing := [shown.name for shown in seam.encodings if shown.findings]:
        text += "; in every encoding" if len(showing) == len(seam.encodings) else f"; in {listing(showing)}"
    return click.style(f"  ({text})", dim=True)
