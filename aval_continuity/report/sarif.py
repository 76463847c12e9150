"""SARIF 2.1.0, as GitHub's code scanning reads it: each finding where its edge, ring or unit is declared."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
import xxhash

from aval_continuity.project import Project
from aval_continuity.project.spans import text_of, value_spans
from aval_continuity.report.names import CUT_ADVICE, meanings, seam_titles
from aval_continuity.results import Report, SeamResult, is_failing
from aval_continuity.version import __version__
from aval_continuity.words import count, printable

Result = dict[str, Any]

MOST_RESULTS = 5000  # GitHub shows no more of a run, and rejects one that has over 25,000

_APPROVE = "`avl-continuity check -o report.html` shows the seam, and `avl-continuity approve` accepts it."
# Each rule's id, level, meaning and help.
_OTHER_RULES = [
    ("cut-review", "note", CUT_ADVICE, _APPROVE),
    ("could-not-check", "error", "The project could not be checked.", "Mend what the message names."),
    (
        "left-out",
        "error",
        "There are more results than code scanning shows.",
        "The JSON and JUnit reports have them all. Approve the cuts that you have seen, to make room.",
    ),
]
# In a SARIF message, brackets make a link and braces a placeholder.
_ESCAPES = str.maketrans({c: f"\\{c}" for c in "\\[]"} | {c: c * 2 for c in "{}"})


def render_sarif(results: Iterable[Result]) -> Iterator[str]:
    """One run, in pieces. If there are too many results, the gravest stay, and one more counts the rest."""
    advice = f"Each result says how to fix it. {_APPROVE}"
    findings = [(code, "warning", meaning, advice) for code, meaning in meanings().items()]
    rules = [
        {
            "id": code,
            "shortDescription": {"text": meaning},
            "fullDescription": {"text": meaning},
            "help": {"text": advice},
            "defaultConfiguration": {"level": level},
        }
        for code, level, meaning, advice in findings + _OTHER_RULES
    ]
    tool = {"driver": {"name": "avl-continuity", "version": __version__, "rules": rules}}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    yield f'{{"$schema": "{schema}", "version": "2.1.0", "runs": [{{"tool": {json.dumps(tool)}, "results": ['
    for index, result in enumerate(_gravest(results)):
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
            region = _line(1) if project.encoding else _region(text, *spans[declared.declared_at])
            said = [(str(f.code), "warning", f"{f.message} Fix: {f.fix}") for f in seam.findings]
            seen: Counter[str] = Counter()
            for rule, level, message in said or [("cut-review", "note", CUT_ADVICE)]:
                seen[rule] += 1
                text_said = f"{titles[seam.id]}: {message}"
                yield _result(rule, level, text_said, uri, region, seam.id, seen[rule]) | _state(report, seam)


def _state(report: Report, seam: SeamResult) -> Result:
    """What is unchanged stays in the file: code scanning closes an alert that a run leaves out."""
    if (changes := report.changes) is None:
        return {}
    if seam.id not in changes.seams and seam.id not in changes.cuts:
        return {"baselineState": "unchanged"}
    is_new = any(seam.id in problem.seams for problem in report.problems if problem.id in changes.new)
    return {"baselineState": "new" if is_new or not seam.findings else "updated"}


def failure_of(error: str, shown_path: str) -> Result:
    return _result("could-not-check", "error", error, _uri(shown_path), _line(1))


def _gravest(results: Iterable[Result]) -> list[Result]:
    kept: dict[tuple[bool, int], list[Result]] = defaultdict(list)
    total = 0
    for result in results:
        total += 1
        level = {"error": 0, "note": 2}.get(str(result.get("level")), 1)
        if len(peers := kept[result.get("baselineState") == "unchanged", level]) < MOST_RESULTS:
            peers.append(result)
    ranked = [result for rank in sorted(kept) for result in kept[rank]]
    if total <= MOST_RESULTS:
        return ranked
    room = MOST_RESULTS - 1
    uri = ranked[room]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    message = (
        f"Left out, to stay within {MOST_RESULTS}: {count(total - room, 'result')}, starting in this file."
    )
    return [_result("left-out", "error", message, uri, _line(1)), *ranked[:room]]


def _uri(shown_path: str) -> str:
    return Path(shown_path).as_uri() if Path(shown_path).is_absolute() else quote(shown_path)


def _region(text: str, start: int, end: int) -> dict[str, int]:
    """The first line of a declaration. A pull request shows an alert only if all its lines changed."""
    line = text.count("\n", 0, start) + 1
    before, declared = (
        text[text.rfind("\n", 0, start) + 1 : start],
        text[start:end].partition("\n")[0].rstrip(),
    )
    column, width = (len(part.encode("utf-16-le", "surrogatepass")) // 2 for part in (before, declared))
    return {"startLine": line, "startColumn": column + 1, "endLine": line, "endColumn": column + width + 1}


def _line(number: int) -> dict[str, int]:
    return {"startLine": number, "startColumn": 1, "endLine": number, "endColumn": 2}


def line_hash(uri: str, rule: str, seam: str, occurrence: int) -> str:
    """What GitHub tells alerts apart by. A ring's steps all share one line, so ours hashes the seam."""
    digest = xxhash.xxh3_64_hexdigest(f"{uri} {rule} {seam}".encode())
    return f"{digest}:{occurrence}"


def _result(
    rule: str, level: str, message: str, uri: str, region: dict[str, int], seam: str = "", occurrence: int = 1
) -> Result:
    return {
        "ruleId": rule,
        "level": level,
        "message": {"text": printable(message).translate(_ESCAPES)},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        "partialFingerprints": {"primaryLocationLineHash": line_hash(uri, rule, seam, occurrence)},
    }
