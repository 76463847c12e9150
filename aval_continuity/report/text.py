"""The terminal report. It carries ANSI styles, which click drops where the output is not a terminal."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import click

from aval_continuity.report.names import frames_crossed, headline, name_step, need_a_look, tally_line
from aval_continuity.results import Finding, Report, SeamResult, Status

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


def explain(finding: Finding, width: int | None) -> Iterator[str]:
    yield paragraph(f"{finding.code}: {finding.message}", 6, width, 2)
    yield paragraph(f"Fix: {finding.fix}", 8, width)


def join_sections(sections: Iterable[Sequence[str]]) -> str:
    """A blank line goes between each two sections. An empty section is left out."""
    return "\n\n".join("\n".join(section) for section in sections if section) + "\n"


def render_text(report: Report, width: int | None = None) -> str:
    sections = [
        [heading(headline(report))],
        *_rings(report, width),
        list(_cuts(report)),
        list(_others(report, width)),
        [heading("Notes"), *(paragraph(note, 2, width, 2) for note in report.notes)] if report.notes else [],
        [tally_line(report.summary)],
    ]
    return join_sections(sections)


def _rings(report: Report, width: int | None) -> Iterator[list[str]]:
    for ring in report.rings:
        flagged = [step for step in ring.steps if step.status == "review"]
        names = {step.edge: name_step(ring, step) for step in flagged}
        seams = [(names[s.edge], s) for s in report.seams if s.edge in names and s.status == "review"]
        title = f"Ring {ring.id}: {len(flagged)} of {len(ring.steps)} steps to review"
        yield [heading(title), *_explained(seams, width)]


def _cuts(report: Report) -> Iterator[str]:
    hard_cuts = {seam.edge: seam for seam in report.seams if seam.hard_cut}
    steps = [
        (r, step) for r in report.rings for step in r.steps if step.mode != "unit" and step.status != "review"
    ]
    if steps:
        unseen = sum(step.status == "cut-review" for _, step in steps)
        advice = (
            f"{unseen} to look at once, since numbers cannot vouch for a pose" if unseen else "all approved"
        )
        yield heading(f"Cut steps: {advice}")
    for ring, step in steps:
        detail = _detail(hard_cuts[step.edge]) if step.edge in hard_cuts else ""
        yield f"  {name_step(ring, step)} — {styled_status(step.status)}{detail}"


def _others(report: Report, width: int | None) -> Iterator[str]:
    seams = [seam for seam in report.seams if seam.ring is None]
    flagged = [(seam.id, seam) for seam in seams if seam.status == "review"]
    if report.rings and seams:
        yield heading(f"Other seams: {need_a_look(len(flagged), len(seams), 'seam')}")
    yield from _explained(flagged, width)
    for seam in seams:
        if seam.status == "cut-review":
            yield f"  {seam.id} — {styled_status(seam.status)}{_detail(seam)}"


def _explained(seams: Iterable[tuple[str, SeamResult]], width: int | None) -> Iterator[str]:
    """Seams that share their findings are listed together, above one explanation."""
    groups: dict[tuple[Finding, ...], list[str]] = defaultdict(list)
    for name, seam in seams:
        groups[seam.causes].append(f"  {name} — {styled_status(seam.status)}{_detail(seam)}")
    for findings in sorted(groups, key=lambda findings: findings[0].code == "jump"):
        yield from groups[findings]
        for finding in findings:
            yield from explain(finding, width)


def _detail(seam: SeamResult) -> str:
    if seam.hard_cut:
        best, worst = seam.hard_cut.best, seam.hard_cut.worst
        text = f"hard cut; best from source frame {best.frame}, worst from {worst.frame}"
    else:
        text = f"{'cut' if seam.cut else seam.kind}, {frames_crossed(seam)}"
    return click.style(f"  ({text})", dim=True)
