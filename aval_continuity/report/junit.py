"""JUnit XML: one suite for a project, and one case for a seam."""

from collections.abc import Iterable, Iterator

import junitparser

from aval_continuity.report.names import explain, frames_crossed
from aval_continuity.report.outcome import Outcome
from aval_continuity.results import FailOn, SeamResult, is_failing
from aval_continuity.words import printable

Bad = junitparser.Error | junitparser.Failure


def render_junit(outcomes: Iterable[Outcome], fail_on: FailOn | None) -> Iterator[str]:
    """In pieces, so that a batch never holds more than one project."""
    yield '<?xml version="1.0" encoding="utf-8"?>\n<testsuites name="avl-continuity">\n'
    for outcome in outcomes:
        name = printable(outcome.path)
        suite = junitparser.TestSuite(name)
        if outcome.report:
            suite.add_testcases([_case(name, seam, fail_on or "review") for seam in outcome.report.seams])
        else:
            case = junitparser.TestCase(f"{name}: could not check", name)
            case.result = [_result(junitparser.Error, "could-not-check", printable(outcome.error or ""))]
            suite.add_testcase(case)
        yield suite.tostring().decode().strip() + "\n"  # type: ignore[no-untyped-call]
    yield "</testsuites>\n"


def _case(project: str, seam: SeamResult, fail_on: FailOn) -> junitparser.TestCase:
    # Some servers match cases by name alone, so the name is unique across projects too.
    case = junitparser.TestCase(f"{project}: {seam.id}", project)
    if is_failing(seam.status, fail_on):
        case.result = [_result(junitparser.Failure, seam.status, explain(seam))]
    else:
        case.system_out = f"{seam.status}: {frames_crossed(seam)}"
    return case


def _result(kind: type[Bad], name: str, text: str) -> Bad:
    result = kind(text.partition("\n")[0], name)
    result.text = text
    return result
