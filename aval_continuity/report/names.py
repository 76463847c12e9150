"""What reports call things."""

from collections import Counter
from functools import cache
from pathlib import Path

import msgspec

from aval_continuity.project.adjacency import step_name
from aval_continuity.remedies import Reorder
from aval_continuity.results import (
    Code,
    Problem,
    Report,
    RingResult,
    SeamResult,
    StepResult,
    Summary,
)
from aval_continuity.words import count, listing

MEANINGS_FILE = Path(__file__).with_name("meanings.json")  # written by docs/make_codes.py
CUT_ADVICE = "Nobody has approved this cut. Look at it once, since numbers cannot vouch for a pose."


def name_step(ring: RingResult, step: StepResult) -> str:
    return step_name(ring.id, ring.states, step.from_, step.to)


def frames_crossed(seam: SeamResult) -> str:
    """`source frame 95 to 0`."""
    origin = "any source frame" if seam.from_.frame is None else f"source frame {seam.from_.frame}"
    return f"{origin} to {seam.to.frame}"


@cache
def meanings() -> dict[Code, str]:
    """Of every code, worst first."""
    return msgspec.json.decode(MEANINGS_FILE.read_bytes(), type=dict[Code, str])


def headline(report: Report) -> str:
    """`1 problem at 2 of 16 steps; 13 cuts to look at`."""
    steps = [step.status for ring in report.rings for step in ring.steps]
    others = [seam.status for seam in report.seams if seam.ring is None]
    places = [
        f"{statuses.count('review')} of {count(len(statuses), noun)}"
        for statuses, noun in ((steps, "step"), (others, "other seam" if steps else "seam"))
        if "review" in statuses
    ]
    waiting = report.summary.cut_review
    if places:
        line = f"{count(len(report.problems), 'problem')} at {listing(places)}"
    else:
        line = "No problems" + f" at {count(len(report.seams), 'seam')}" * (not waiting)
    return line + f"; {count(waiting, 'cut')} to look at" * bool(waiting)


def repetition(problem: Problem) -> str:
    """A sentence on where else the same mistake was made, if anywhere."""
    units = list(dict.fromkeys(finding.unit for finding in problem.findings if finding.unit))[1:]
    if units and not isinstance(problem.finding.remedy, Reorder):
        return f"The same mistake is in {listing(units)}."
    cases = len({finding.message for finding in problem.findings})
    return f"That is the first of {cases} such cases." * (cases > 1)


def fixes(problem: Problem) -> list[str]:
    return list(dict.fromkeys(finding.fix for finding in (problem.finding, *problem.findings)))


def tally_line(summary: Summary) -> str:
    total = summary.passed + summary.review + summary.cut_review + summary.approved
    return (
        f"{count(total, 'seam')}: {summary.review} review, {summary.cut_review} cut-review, "
        f"{summary.approved} approved, {summary.passed} pass"
    )


def seam_titles(report: Report) -> dict[str, str]:
    """By seam id: its step's name, if it has one, with what tells it from the step's other seams."""
    steps = {step.edge: name_step(ring, step) for ring in report.rings for step in ring.steps}
    seams_of = Counter(seam.edge for seam in report.seams)
    titles = {seam.id: seam.id for seam in report.seams}
    for seam in report.seams:
        if seam.edge in steps:
            titles[seam.id] = steps[seam.edge] + f" ({seam.id.rpartition(':')[2]})" * (
                seams_of[seam.edge] > 1
            )
    return titles


def explain(seam: SeamResult) -> str:
    """A line for each finding and for its fix."""
    return "\n".join(f"{f.code}: {f.message}\nFix: {f.fix}" for f in seam.findings) or CUT_ADVICE
