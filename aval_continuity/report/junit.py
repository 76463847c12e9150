"""JUnit XML: one suite for a project, and one case for a seam."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from aval_continuity.report.names import CUT_ADVICE, frames_crossed
from aval_continuity.report.outcome import Outcome
from aval_continuity.results import FailOn, is_failing
from aval_continuity.words import printable


def render_junit(outcomes: Iterable[Outcome], fail_on: FailOn | None) -> Iterator[str]:
    """In pieces, so that a batch never holds more than one project."""
    yield '<?xml version="1.0" encoding="utf-8"?>\n<testsuites name="avl-continuity">\n'
    for outcome in outcomes:
        indent(suite := _suite(outcome, fail_on or "review"))
        yield tostring(suite, "unicode") + "\n"
    yield "</testsuites>\n"


def _suite(outcome: Outcome, fail_on: FailOn) -> Element:
    project = printable(outcome.path)
    suite = Element("testsuite", name=project)

    def case(name: str) -> Element:
        # Some servers match cases by name alone, so the name is unique across projects too.
        return SubElement(suite, "testcase", name=f"{project}: {name}", classname=project)

    if (report := outcome.report) is None:
        _add_result(case("could not check"), "error", "could-not-check", outcome.error or "")
    else:
        changed = {*report.changes.seams, *report.changes.cuts} if report.changes else set()
        for seam in sorted(report.seams, key=lambda seam: seam.id not in changed):
            if is_failing(status := report.gated_status(seam), fail_on):
                said = "\n".join(f"{f.code}: {f.message}\nFix: {f.fix}" for f in seam.findings)
                _add_result(case(seam.id), "failure", status, said or CUT_ADVICE)
            elif is_failing(seam.status, fail_on):
                SubElement(case(seam.id), "skipped", message="No worse than in the baseline")
            else:
                SubElement(case(seam.id), "system-out").text = f"{seam.status}: {frames_crossed(seam)}"
    errors, failures, skipped = (str(len(suite.findall(f"*/{t}"))) for t in ("error", "failure", "skipped"))
    suite.attrib.update(tests=str(len(suite)), errors=errors, failures=failures, skipped=skipped, time="0")
    return suite


def _add_result(case: Element, tag: str, kind: str, text: str) -> None:
    text = printable(text)
    SubElement(case, tag, message=text.partition("\n")[0], type=kind).text = text
