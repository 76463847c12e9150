"""SARIF 2.1.0: each finding at the line of the project file that declares its edge, ring or unit."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec

from aval_continuity.project import Project
from aval_continuity.project.spans import text_of, value_spans
from aval_continuity.report.names import CUT_ADVICE, MEANINGS, seam_titles
from aval_continuity.results import Report, is_failing
from aval_continuity.version import __version__
from aval_continuity.words import printable

Result = dict[str, Any]

_RULES = [
    *MEANINGS.items(),
    ("cut-review", CUT_ADVICE),
    ("could-not-check", "The project could not be checked."),
]
# In a SARIF message, brackets make a link and braces a placeholder.
_ESCAPES = str.maketrans({c: f"\\{c}" for c in "\\[]"} | {c: c * 2 for c in "{}"})


def render_sarif(results: Iterable[Result]) -> Iterator[str]:
    """One run, in pieces."""
    rules = [{"id": code, "shortDescription": {"text": text}} for code, text in _RULES]
    tool = {"driver": {"name": "avl-continuity", "version": __version__, "rules": rules}}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    yield f'{{"$schema": "{schema}", "version": "2.1.0", "runs": [{{"tool": {json.dumps(tool)}, "results": ['
    for index, result in enumerate(results):
        yield f"{',' * bool(index)}\n{msgspec.json.encode(result).decode()}"
    yield "\n]}]}\n"


def findings_of(project: Project, report: Report, shown_path: str) -> Iterator[Result]:
    titles = seam_titles(report)
    edges = {edge.id: edge for edge in project.edges}
    text = text_of(project.content)
    spans, uri = value_spans(text), _uri(shown_path)
    for seam in report.seams:
        if is_failing(seam.status, "cut-review"):
            declared = edges[seam.edge] if seam.edge else project.units[seam.from_.unit]
            line = text.count("\n", 0, spans[declared.declared_at][0]) + 1
            said = [(str(f.code), "warning", f"{f.message} Fix: {f.fix}") for f in seam.findings]
            for rule, level, message in said or [("cut-review", "note", CUT_ADVICE)]:
                result = _result(rule, level, f"{titles[seam.id]}: {message}", uri, line)
                yield result | {"partialFingerprints": {"seam/v1": seam.id}}


def failure_of(error: str, shown_path: str) -> Result:
    return _result("could-not-check", "error", error, _uri(shown_path), 1)


def _uri(shown_path: str) -> str:
    return Path(shown_path).as_uri() if Path(shown_path).is_absolute() else quote(shown_path)


def _result(rule: str, level: str, message: str, uri: str, line: int) -> Result:
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}
    text = printable(message).translate(_ESCAPES)
    return {
        "ruleId": rule,
        "level": level,
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
    }
