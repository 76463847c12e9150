"""What reports say about a baseline."""

from typing import NamedTuple

from aval_continuity.report.names import codes_of, sentences
from aval_continuity.results import Changes, Problem, Report
from aval_continuity.words import count, listing

NEWLY_UNCHECKABLE = "newly uncheckable"


class Split(NamedTuple):
    """A report's problems and unapproved cuts: those that lead, and those that are folded away."""

    problems: list[Problem]
    cuts: list[str]
    old_problems: list[Problem]
    old_cuts: list[str]


def split(report: Report) -> Split:
    """Without a baseline, everything leads."""
    cuts, changes = [seam.id for seam in report.seams if seam.status == "cut-review"], report.changes
    if changes is None:
        return Split(list(report.problems), cuts, [], [])
    return Split(
        [problem for problem in report.problems if problem.id not in changes.unchanged],
        list(changes.cuts),
        [problem for problem in report.problems if problem.id in changes.unchanged],
        [cut for cut in cuts if cut not in changes.cuts],
    )


def change_of(problem: Problem, changes: Changes | None) -> str:
    """`new`, `worse` or `unchanged`; nothing without a baseline."""
    if changes is None:
        return ""
    return "new" if problem.id in changes.new else "worse" if problem.id in changes.worse else "unchanged"


def why_worse(problem: Problem, changes: Changes | None) -> str:
    """A sentence, or nothing."""
    reason = changes.worse.get(problem.id) if changes else None
    return f"Worse than in the baseline: {reason}." if reason else ""


def gone_line(problem: Problem) -> str:
    """Of one that was fixed or approved. The words are the baseline's, so they may be anyone's."""
    seams = len(problem.seams)
    return f"{codes_of(problem)}: {' '.join(sentences(problem))}" + f" It was at {seams} seams." * (seams > 1)


def change_phrases(new: int, worse: int, cuts: int, fixed: int) -> dict[str, str]:
    """By kind of change, without those that did not happen."""
    phrases = {
        "new": (new, count(new, "new problem")),
        "worse": (worse, f"{count(worse, 'problem')} worse"),
        "cuts": (cuts, f"{count(cuts, 'new cut')} to look at"),
        "fixed": (fixed, f"{count(fixed, 'problem')} fixed"),
    }
    return {kind: phrase for kind, (number, phrase) in phrases.items() if number}


def since_baseline(new: int, worse: int, cuts: int, fixed: int, uncheckable: int = 0) -> str:
    """`Since the baseline: 1 new problem and 2 problems fixed`. Only a batch has `uncheckable` projects."""
    phrases = [f"{count(uncheckable, 'project')} {NEWLY_UNCHECKABLE}"] * bool(uncheckable)
    phrases += ["nothing new or worse"] * (not (new or worse or cuts or uncheckable))
    return f"Since the baseline: {listing([*phrases, *change_phrases(new, worse, cuts, fixed).values()])}"


def changes_headline(changes: Changes) -> str:
    return since_baseline(len(changes.new), len(changes.worse), len(changes.cuts), len(changes.fixed))


def unchanged_line(parts: Split) -> str:
    """`2 problems and 16 cuts to look at`, or nothing."""
    problems, cuts = len(parts.old_problems), len(parts.old_cuts)
    return listing(
        [count(problems, "problem")] * bool(problems) + [f"{count(cuts, 'cut')} to look at"] * bool(cuts)
    )
