"""What reports say of a problem is true of every seam in it."""

import pytest

from aval_continuity import check
from aval_continuity.project import Unit
from aval_continuity.remedies import AddFrames, MovePortal, deeds
from aval_continuity.remedies.sentences import fix_for
from aval_continuity.report.changes import gone_line
from aval_continuity.report.markdown import render_markdown
from aval_continuity.report.outcome import Outcome
from aval_continuity.report.text import explain, render_text
from aval_continuity.results import Finding, Problem
from tests.support import document, orbit, parse, save


def problem_of(*findings):
    return Problem(findings[0], tuple(f"seam{n}" for n in range(len(findings))), "id", findings)


def said(problem):
    return [line.strip() for line in explain(problem, [], None) if "Fix: " not in line]


def test_one_mistake_in_several_units_is_one_sentence_that_names_them_all(tmp_path):
    report = check(save(tmp_path, document(["a", "aa"], 9), [*orbit(), orbit()[0]] * 2))
    sentence = "Motion freezes for 1 frame from frame 8 back to frame 0 of each of a.body and aa.body."
    assert sentence in render_text(report)
    assert sentence in render_markdown("title", [Outcome("p", report)]).replace("`", "")
    assert gone_line(report.problems[0]) == f"stall: {sentence} It was at 2 seams."


def test_a_unit_is_not_found_inside_another_word():
    findings = (Finding("reversal", f"{unit} runs backwards.", "fix", unit) for unit in ("run", "a"))
    assert said(problem_of(*findings))[0].endswith(": Each of run and a runs backwards.")


@pytest.mark.parametrize(
    ("second", "remedy", "lead"),
    [
        ("skip", None, "Motion lurches ahead. There are 2 cases."),
        (
            "stall",
            MovePortal(unit="a", port="p", portal=1, frames=1, to=2),
            "A portal is on the wrong frame.",
        ),
    ],
)
def test_cases_that_differ_in_size_each_keep_their_own_sentence(second, remedy, lead):
    cases = ["It is 3 frames off in a.", "It is 1 frame off in b."]
    first, *rest = said(
        problem_of(
            Finding("skip", cases[0], "fix", "a", remedy=remedy),
            Finding(second, cases[1], "fix", "b", remedy=remedy),
        )
    )
    assert (lead in first, second in first, "frames off" in first, rest) == (True, True, False, cases)


@pytest.mark.parametrize(("spare", "said"), [(0, False), (2, True)])
def test_missing_frames_may_lie_just_beyond_the_range(spare, said):
    fix = fix_for(
        AddFrames(unit="a.body", before=8, frames=2, exact=False), parse(document(["a"], spare=spare))
    )
    assert ("try the range [0, 10]" in fix) == said


def test_frames_that_run_round_a_loops_end_are_listed_in_order():
    unit = Unit("a", "body", "art", 0, 8, True, {}, ())
    assert deeds.frames_of(unit, 6, 3) == "frames 0 and 6 to 7 of a"
