"""What reports call things."""

from aval_continuity.project.adjacency import step_name
from aval_continuity.results import Report, RingResult, SeamResult, StepResult, Summary
from aval_continuity.words import count


def name_step(ring: RingResult, step: StepResult) -> str:
    return step_name(ring.id, ring.states, step.from_, step.to)


def frames_crossed(seam: SeamResult) -> str:
    """`source frame 95 to 0`."""
    origin = "any source frame" if seam.from_.frame is None else f"source frame {seam.from_.frame}"
    return f"{origin} to {seam.to.frame}"


def need_a_look(flagged: int, total: int, noun: str) -> str:
    return f"{flagged} of {count(total, noun)} {'needs' if flagged == 1 else 'need'} a look"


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
