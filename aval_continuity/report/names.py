"""What reports call things."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

import msgspec

from aval_continuity.project.adjacency import step_name
from aval_continuity.remedies import MovePortal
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
    leads = "review" in steps
    others = [seam.status for seam in report.seams if seam.ring is None or not leads]
    places = [
        f"{statuses.count('review')} of {count(len(statuses), noun)}"
        for statuses, noun in ((steps, "step"), (others, "other seam" if leads else "seam"))
        if "review" in statuses
    ]
    waiting = report.summary.cut_review
    if places:
        line = f"{count(len(report.problems), 'problem')} at {listing(places)}"
    else:
        line = "No problems" + f" at {count(len(report.seams), 'seam')}" * (not waiting)
    return line + f"; {count(waiting, 'cut')} to look at" * bool(waiting)


def codes_of(problem: Problem) -> str:
    """A wrong portal may show as a `skip` at one seam and a `stall` at another."""
    return ", ".join(dict.fromkeys(finding.code for finding in problem.findings))


def sentences(problem: Problem) -> list[str]:
    """One that is true of all its seams. If that cannot give the sizes, one for each case follows."""
    cases = {finding.message: finding.unit or "" for finding in problem.findings}
    if len(cases) == 1:
        return list(cases)
    # Most often they differ only in the unit that they name.
    around = {
        tuple(re.split(rf"(?<![\w.-]){re.escape(unit)}(?![.-]?\w)", said)) for said, unit in cases.items()
    }
    if len(around) == 1 and len(parts := around.pop()) == 2:
        before, after = parts
        return [f"{before}{'each' if before else 'Each'} of {listing(list(cases.values()))}{after}"]
    codes = dict.fromkeys(finding.code for finding in problem.findings)
    if all(isinstance(finding.remedy, MovePortal) for finding in problem.findings):
        meaning = "A portal is on the wrong frame."
    else:
        meaning = " ".join(meanings().get(code, "") for code in codes)  # a baseline may have other codes
    return [f"{meaning} There are {len(cases)} cases.".lstrip(), *cases]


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
