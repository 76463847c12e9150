"""What reports call things."""

from collections import Counter
from collections.abc import Iterable

from aval_continuity.project.adjacency import step_name
from aval_continuity.results import WORST_FIRST, Code, Report, RingResult, SeamResult, StepResult, Summary
from aval_continuity.words import count

MEANINGS: dict[Code, str] = {
    "stall": "Motion freezes for a frame.",
    "reversal": "Motion steps backwards.",
    "skip": "Motion lurches ahead.",
    "pop": "Something small appears or vanishes.",
    "colour": "Brightness or tint jumps.",
    "phase": "The stride jumps on a turn.",
    "offset": "The subject jumps sideways on a turn.",
    "scale": "The subject grows or shrinks on a turn.",
    "order": "The subject spins the wrong way.",
    "jump": "The picture changes more than AVAL's rule allows.",
}
CUT_ADVICE = "Nobody has approved this cut. Look at it once, since numbers cannot vouch for a pose."


def name_step(ring: RingResult, step: StepResult) -> str:
    return step_name(ring.id, ring.states, step.from_, step.to)


def frames_crossed(seam: SeamResult) -> str:
    """`source frame 95 to 0`."""
    origin = "any source frame" if seam.from_.frame is None else f"source frame {seam.from_.frame}"
    return f"{origin} to {seam.to.frame}"


def need_a_look(flagged: int, total: int, noun: str) -> str:
    return f"{flagged} of {count(total, noun)} {'needs' if 1 in (flagged, total) else 'need'} a look"


def headline(report: Report) -> str:
    """`2 of 16 steps need a look`, and the same for seams outside rings."""
    steps = [step.status for ring in report.rings for step in ring.steps]
    others = [seam.status for seam in report.seams if seam.ring is None]
    if not steps:
        return need_a_look(others.count("review"), len(others), "seam")
    line = need_a_look(steps.count("review"), len(steps), "step")
    if "review" in others:
        line += f"; {need_a_look(others.count('review'), len(others), 'other seam')}"
    return line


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


def worst_first(seams: Iterable[SeamResult]) -> list[SeamResult]:
    """By status, and then named causes before bare jumps."""

    def rank(seam: SeamResult) -> tuple[int, bool]:
        return WORST_FIRST.index(seam.status), all(finding.code == "jump" for finding in seam.findings)

    return sorted(seams, key=rank)


def explain(seam: SeamResult) -> str:
    """A line for each finding and for its fix."""
    return "\n".join(f"{f.code}: {f.message}\nFix: {f.fix}" for f in seam.findings) or CUT_ADVICE
